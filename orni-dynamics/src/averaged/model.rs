//! A checked averaged vehicle with its equations ready to run.

use orni_math::{Constant, Element, OutOfRange, Real, Vector, check_key, each, sin_cos};

use super::{
    AveragedManeuver, AveragedState, AveragedVehicle, Commands, Equations, Motion, Surface,
};
use crate::airframe::{LinearSurface, stiffness};
use crate::violation::{PER_RADIAN, PER_SPEED};
use crate::{
    Airframe, Conditions, Limit, MAX_AIRSPEED, MIN_AIRSPEED, Model, VehicleError, Violation,
};

/// A residual for each weight of load past the limit.
const PER_WEIGHT: f64 = 3.0;
/// The rate that a step must resolve, per radian a second that gravity can turn the path.
const RATE_PER_TURN: f64 = 4.0;
/// The lags are exact, but their effect on the flight is sampled. So a maneuver's time constant
/// starts at this many tail lags, and grows by this share of the time since.
const FIRST_LAGS: f64 = 1.3;
const GROWTH: f64 = 0.6;

/// The stroke-averaged flight model of one [`AveragedVehicle`].
#[derive(Clone, Debug)]
pub struct AveragedModel {
    vehicle: AveragedVehicle,
    equations: Equations<Constant>,
    /// The fastest pitching mode's rate per airspeed (1/m).
    stiffness: Constant,
}

impl AveragedModel {
    /// Checks the vehicle's parameters and prepares its equations.
    pub fn new(vehicle: AveragedVehicle) -> Result<Self, VehicleError> {
        vehicle.check_ranges()?;
        let linear = |surface: Surface| LinearSurface {
            lift: 0.5 * vehicle.air_density * surface.area * surface.lift_slope,
            forward_arm: surface.forward_arm,
        };
        let stiffness = stiffness(
            vehicle.mass,
            vehicle.pitch_inertia,
            linear(vehicle.wing),
            linear(vehicle.tail),
        );
        VehicleError::check_stiffness(stiffness)?;
        // Thrust does the most work at half of the speed at which it vanishes.
        let most_work = vehicle.flapping.thrust * vehicle.flapping.advance / 4.0;
        VehicleError::check_power(vehicle.power.flapping, most_work)?;
        let exact = Equations::new(&vehicle);
        Ok(Self { vehicle, equations: each!(|i| exact.at(i).into()), stiffness: stiffness.into() })
    }

    /// The vehicle.
    pub fn vehicle(&self) -> &AveragedVehicle {
        &self.vehicle
    }

    /// The same airframe with its mass and its parasite drag multiplied by these factors. They are
    /// not checked, and [`vehicle`](Self::vehicle) does not show them.
    #[must_use]
    pub fn with_errors(&self, mass: f64, drag: f64) -> Self {
        let mut vehicle = self.vehicle;
        vehicle.mass *= mass;
        vehicle.body_drag *= drag;
        vehicle.wing.drag *= drag;
        vehicle.tail.drag *= drag;
        let exact = Equations::new(&vehicle);
        Self { equations: each!(|i| exact.at(i).into()), ..*self }
    }

    /// Its equations, in every lane of the type of `like`.
    #[inline(always)]
    pub fn equations<R: Real>(&self, like: R) -> Equations<R> {
        each!(|i| self.equations.at(i).like(like))
    }
}

impl Airframe for AveragedVehicle {
    type Model = AveragedModel;

    fn model(&self) -> Result<AveragedModel, VehicleError> {
        AveragedModel::new(*self)
    }
}

/// The horizontal airspeed along the heading (m/s).
#[inline(always)]
fn forward_airspeed<R: Real>(motion: &Motion<R>) -> R {
    let ((sin_attack, cos_attack), (sin_pitch, cos_pitch)) =
        (sin_cos(motion.attack), sin_cos(motion.pitch));
    motion.speed * cos_attack.mul_add(cos_pitch, sin_attack * sin_pitch * sin_cos(motion.roll).1)
}

impl Model for AveragedModel {
    type Motion<T: Element> = Motion<T>;
    type Control<T: Element> = Commands<T>;
    type Residuals<T: Element> = [T; 5];
    type State = AveragedState;
    type Maneuver = AveragedManeuver;

    const AXES: usize = 3;
    const FEELS_SHEAR: bool = true;
    const LAGS: usize = 3;
    const TURNING_CONTROL: Option<usize> = Some(2);

    #[inline(always)]
    fn rates<R: Real>(
        &self,
        motion: &Motion<R>,
        control: &Commands<R>,
        conditions: &Conditions<R>,
    ) -> Motion<R> {
        self.equations(motion.speed).rates(motion, control, conditions, None)
    }

    #[inline(always)]
    fn energy<R: Real>(
        &self,
        from: &Motion<R>,
        to: &Motion<R>,
        control: &Commands<R>,
        duration: R,
    ) -> R {
        self.equations(duration).energy(from.frequency, to.frequency, control.frequency, duration)
    }

    #[inline(always)]
    fn residuals<R: Real>(&self, motion: &Motion<R>, _: &Commands<R>) -> [R; 5] {
        let (limits, speed) = (&self.vehicle.limits, motion.speed);
        let (per_radian, per_speed) = (speed.constant(PER_RADIAN), speed.constant(PER_SPEED));
        let load = self.equations(speed).load_factor(motion);
        [
            (speed.constant(limits.min_airspeed) - forward_airspeed(motion)) * per_speed,
            (speed - speed.constant(limits.max_airspeed)) * per_speed,
            (motion.attack.abs() - speed.constant(limits.max_attack)) * per_radian,
            (motion.pitch.abs() - speed.constant(limits.max_pitch)) * per_radian,
            (load.abs() - speed.constant(limits.max_load)) * speed.constant(PER_WEIGHT),
        ]
    }

    fn limit(index: usize) -> Limit {
        match index {
            0 => Limit::new("min_airspeed", Violation::Airspeed),
            1 => Limit::new("max_airspeed", Violation::Airspeed),
            2 => Limit::new("max_attack", Violation::Attack),
            3 => Limit::new("max_pitch", Violation::Pitch),
            _ => Limit::new("max_load", Violation::Load),
        }
    }

    #[inline(always)]
    fn pitch(&self, motion: &Motion<f64>) -> f64 {
        motion.pitch
    }

    #[inline(always)]
    fn heading(&self, motion: &Motion<f64>) -> f64 {
        motion.heading
    }

    #[inline(always)]
    fn control_range(&self, _: usize) -> [Commands<f64>; 2] {
        let limits = self.vehicle.limits;
        [
            Commands { tail: limits.min_tail, frequency: 0.0, roll: -limits.max_roll },
            Commands {
                tail: limits.max_tail,
                frequency: limits.max_frequency,
                roll: limits.max_roll,
            },
        ]
    }

    fn is_in_plane(&self, start: &Motion<f64>) -> bool {
        [start.y, start.roll, start.heading] == [0.0; 3]
    }

    fn control_violation(index: usize) -> Violation {
        [Violation::Tail, Violation::Frequency, Violation::Roll][index.min(2)]
    }

    #[inline(always)]
    fn min_duration(&self) -> f64 {
        self.vehicle.limits.min_duration
    }

    fn check_start(&self, start: &AveragedState) -> Result<(), OutOfRange> {
        let (limits, motion) = (self.vehicle.limits, Motion::from(*start));
        let either_way = |limit: f64| [-limit, limit];
        check_key!("start", "u", start.u, [0.0, MAX_AIRSPEED], "m/s")?;
        check_key!("start", "w", start.w, either_way(MAX_AIRSPEED), "m/s")?;
        check_key!("start", "pitch", start.pitch, either_way(limits.max_pitch), "rad")?;
        check_key!("start", "pitch_rate", start.pitch_rate, either_way(30.0), "rad/s")?;
        check_key!("start", "roll", start.roll, either_way(1.5), "rad")?;
        check_key!(
            "start",
            "heading",
            start.heading,
            either_way(4.0 * core::f64::consts::PI),
            "rad"
        )?;
        check_key!(
            "start",
            "tail",
            start.tail,
            [limits.min_tail.min(0.0), limits.max_tail.max(0.0)],
            "rad"
        )?;
        check_key!("start", "frequency", start.frequency, [0.0, limits.max_frequency], "Hz")?;
        let speeds = [limits.min_airspeed, limits.max_airspeed];
        check_key!("start", "airspeed", motion.speed, speeds, "m/s")?;
        check_key!(
            "start",
            "angle of attack",
            motion.attack,
            either_way(limits.max_attack),
            "rad"
        )?;
        // The sines are polynomials, which must not refuse a start that is exactly on the limit.
        check_key!(
            "start",
            "forward airspeed",
            (forward_airspeed(&motion) + 1e-9).min(motion.speed),
            speeds,
            "m/s"
        )?;
        let load = self.equations(0.0).load_factor(&motion);
        check_key!("start", "load factor", load, either_way(limits.max_load), "weights")
    }

    #[inline(always)]
    fn scale(&self, motion: &Motion<f64>) -> Motion<f64> {
        let frequency = 0.2 * self.vehicle.limits.max_frequency.max(1.0);
        let speed = 0.25 * motion.speed;
        Motion {
            x: 1.0,
            y: 1.0,
            z: 1.0,
            speed,
            attack: 0.2,
            pitch: 0.2,
            pitch_rate: 1.0,
            heading: 0.2,
            tail: 0.2,
            frequency,
            roll: 0.3,
        }
    }

    #[inline(always)]
    fn time_constant<R: Real>(
        &self,
        motion: &Motion<R>,
        _: &Commands<R>,
        _: &Motion<R>,
        elapsed: R,
    ) -> R {
        let (speed, equations) = (motion.speed, self.equations(elapsed));
        let covered = speed.constant(MIN_AIRSPEED).at_most(speed)
            & speed.at_most(speed.constant(MAX_AIRSPEED));
        // Each rate is multiplied by the speed, to divide only once.
        let wash = equations.wash * motion.frequency;
        let pitching =
            wash.mul_add(wash * speed.constant(0.5), speed * speed) * self.stiffness.like(speed);
        let rate = pitching.max(equations.gravity * speed.constant(RATE_PER_TURN));
        let first = speed.constant(FIRST_LAGS * self.vehicle.actuators.tail_lag);
        (R::select(covered, speed, speed.constant(0.0)) / rate)
            .min(elapsed.mul_add(speed.constant(GROWTH), first))
    }

    #[inline(always)]
    fn lagged<R: Real>(&self, motion: &Motion<R>, control: &Commands<R>, elapsed: R) -> Motion<R> {
        self.equations(elapsed).lagged(motion, control, elapsed)
    }
}
