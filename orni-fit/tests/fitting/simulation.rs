//! Logs of a known vehicle, in gusts and with a stroke's ripple.

use std::array::from_fn;
use std::f64::consts::{PI, TAU};

use orni_dynamics::averaged::{Commands, Equations, Motion};
use orni_dynamics::{
    AveragedManeuver, AveragedModel, AveragedState, AveragedVehicle, Conditions, Flight, Violation,
    runge_kutta,
};
use orni_fit::{Channel, Log};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// The time between rows (s).
pub const TICK: f64 = 0.01;

/// x, y, z, roll, pitch and heading; then the tail, frequency and roll commands, and the power.
pub type Row = [f64; 10];

/// Flies at random for `seconds`. `roughness` scales the noise, the gusts and the ripple, which at 1
/// are 2 mm, 5 cm/s and half the weight.
pub fn fly(vehicle: &AveragedVehicle, seed: u64, seconds: f64, roughness: f64) -> Vec<Row> {
    let (equations, mut rng) = (Equations::new(vehicle), ChaCha8Rng::seed_from_u64(seed));
    let normal =
        |rng: &mut ChaCha8Rng, size: f64| roughness * size * rng.sample::<f64, _>(StandardNormal);
    let full = vehicle.limits.max_frequency;
    let mut motion = Motion { z: 30.0, heading: 3.0, ..start(vehicle).into() };
    let mut commands = Commands { tail: 0.0, frequency: 0.0, roll: 0.0 };
    let (mut wind, mut phase, mut dither) = ([0.0; 3], 0.0, 0.0);
    let row = |tick: usize| {
        if tick.is_multiple_of(100) {
            commands.frequency = full * [0.0, 0.6, 0.75, 0.9][rng.random_range(0..4)];
            commands.roll = rng.random_range(-0.35..0.35);
        }
        if tick.is_multiple_of(30) {
            dither = rng.random_range(-0.07..0.07);
        }
        let Motion { x, y, z, roll, pitch, heading, .. } = motion;
        let [x, y, z] = [x, y, z].map(|length| length + normal(&mut rng, 0.002));
        let [roll, pitch, heading] =
            [roll, pitch, heading].map(|angle| angle + normal(&mut rng, 0.004));
        commands.tail = -0.12 + 0.25 * motion.pitch + dither;
        let power = vehicle.power.at(motion.frequency) * (1.0 + normal(&mut rng, 0.05));

        // The equations take the wind's rate as shear times climb, so a huge climb makes it the shear.
        let change: [f64; 3] = from_fn(|i| -wind[i] + normal(&mut rng, 0.05 * (2.0 / TICK).sqrt()));
        let mut conditions = Conditions::still(0.0);
        (conditions.wind[2], conditions.shear) = (1e9, Some(change.map(|rate| rate / 1e9)));
        let rates = |now: &Motion<f64>, elapsed: f64| {
            let swing =
                (now.frequency / full).powi(2) * (phase + TAU * now.frequency * elapsed).sin();
            let mut rates =
                equations.rates(now, &commands, &conditions, Some(roughness * 5.0 * swing));
            let [x, y, z] = from_fn(|i| wind[i] + change[i] * elapsed);
            (rates.x, rates.y, rates.z) = (rates.x + x, rates.y + y, rates.z + z);
            Motion { pitch_rate: rates.pitch_rate + roughness * 10.0 * swing, ..rates }
        };
        let (next, _) =
            runge_kutta(motion, None, TICK, 3, |t| equations.lagged(&motion, &commands, t), rates);
        phase += PI * (motion.frequency + next.frequency) * TICK;
        (motion, wind) = (next, from_fn(|i| wind[i] + change[i] * TICK));
        let heading = (heading + PI).rem_euclid(TAU) - PI;
        [x, y, z, roll, pitch, heading, commands.tail, commands.frequency, commands.roll, power]
    };
    (0..(seconds / TICK) as usize).map(row).collect()
}

/// Level flight at a lift coefficient of 1.
fn start(vehicle: &AveragedVehicle) -> AveragedState {
    AveragedState::level(
        (2.0 * vehicle.mass * vehicle.gravity / (vehicle.air_density * vehicle.wing.area)).sqrt(),
    )
}

/// A log of the `rows`, with the given `channels`.
pub fn log(rows: &[Row], channels: &[Channel]) -> Log {
    let time: Vec<_> = (0..rows.len()).map(|tick| tick as f64 * TICK).collect();
    let columns: [Vec<_>; 10] = from_fn(|i| rows.iter().map(|row| row[i]).collect());
    let poses =
        Log::from_columns("log", &time, from_fn(|i| &*columns[i]), from_fn(|i| &*columns[3 + i]));
    let add = |log: Log, &channel: &Channel| {
        log.with_channel(channel, &time, &columns[6 + channel as usize]).unwrap()
    };
    channels.iter().fold(poses.unwrap(), add)
}

/// The median distance (m) between two vehicles after two seconds of the same random commands.
pub fn gap(one: &AveragedVehicle, other: &AveragedVehicle) -> f64 {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let models = [one, other].map(|vehicle| AveragedModel::new(*vehicle).unwrap());
    let mut gaps: [f64; 21] = from_fn(|_| {
        let mut flights = models.each_ref().map(|model| Flight::new(model, start(one)));
        for _ in 0..4 {
            let frequency =
                one.limits.max_frequency * [0.0, 0.6, 0.75, 0.9][rng.random_range(0..4)];
            let maneuver = AveragedManeuver::new(rng.random_range(-0.11..0.0), frequency, 0.5)
                .with_roll(rng.random_range(-0.4..0.4));
            flights
                .iter_mut()
                .for_each(|flight| flight.fly(maneuver, |_| Ok::<_, Violation>(())).unwrap());
        }
        let [a, b] = flights.map(|flight| flight.state());
        (a.x - b.x).hypot(a.y - b.y).hypot(a.z - b.z)
    });
    gaps.sort_by(f64::total_cmp);
    gaps[gaps.len() / 2]
}
