//! The filter's state: the vehicle's motion, and the disturbances that act on it.

use orni_math::{LANES, Real, sin_cos};

use crate::flights::Sighting;

/// x, y and z, measured from the last sighting so that `f32` is precise enough (m).
pub(crate) const POSITION: usize = 0;
pub(crate) const ROLL: usize = 3;
pub(crate) const PITCH: usize = 4;
pub(crate) const HEADING: usize = 5;
/// The states before this one are those that a pose measures.
pub(crate) const MEASURED: usize = 6;
pub(crate) const SPEED: usize = 6;
pub(crate) const ATTACK: usize = 7;
pub(crate) const PITCH_RATE: usize = 8;
/// Along x, y and z (m/s).
pub(crate) const WIND: usize = 9;
/// The stroke's swing in lift and in pitching moment, as accelerations at full frequency. Each is
/// a pair that turns once in a stroke, and the first of the pair is the present value.
pub(crate) const LIFT_RIPPLE: usize = 12;
pub(crate) const MOMENT_RIPPLE: usize = 14;
/// The states before this one are uncertain. The actuators follow from their commands alone.
pub(crate) const ESTIMATED: usize = 16;
pub(crate) const TAIL: usize = 16;
pub(crate) const FREQUENCY: usize = 17;
pub(crate) const STATES: usize = 18;
/// Where each value of the model's `Motion` is.
pub(crate) const MOTION: [usize; 11] =
    [0, 1, 2, SPEED, ATTACK, PITCH, PITCH_RATE, HEADING, TAIL, FREQUENCY, ROLL];

pub(crate) type State = [f32; STATES];
/// A state in each lane.
pub(crate) type States = [[f32; LANES]; STATES];

/// The estimated states that a sighting suggests, in still air.
pub(crate) fn sighted(sighting: &Sighting) -> [f32; ESTIMATED] {
    let mut state = [0.0; STATES];
    state[ROLL..MEASURED].copy_from_slice(&sighting.pose.attitude);
    let [u, _, w] = Airflow::of(&state).on_body(sighting.velocity);
    (state[SPEED], state[ATTACK]) = (u.hypot(w), w.atan2(u));
    std::array::from_fn(|i| state[i] as f32)
}

/// How the vehicle lies in the air: its airspeed, and the sine and cosine of each angle.
pub(crate) struct Airflow<R> {
    speed: R,
    attack: (R, R),
    roll: (R, R),
    pitch: (R, R),
    heading: (R, R),
}

impl<R: Real> Airflow<R> {
    #[inline(always)]
    pub(crate) fn of(state: &[R; STATES]) -> Self {
        Self {
            speed: state[SPEED],
            attack: sin_cos(state[ATTACK]),
            roll: sin_cos(state[ROLL]),
            pitch: sin_cos(state[PITCH]),
            heading: sin_cos(state[HEADING]),
        }
    }

    /// Unit vectors along the heading, to its left, and up.
    #[inline(always)]
    pub(crate) fn level_axes(&self) -> [[R; 3]; 3] {
        let ((sin, cos), zero) = (self.heading, self.speed.constant(0.0));
        [[cos, sin, zero], [-sin, cos, zero], [zero, zero, zero.constant(1.0)]]
    }

    /// A vector of the world on the body's forward, right and down axes.
    #[inline(always)]
    fn on_body(&self, [x, y, z]: [R; 3]) -> [R; 3] {
        let ((sin_heading, cos_heading), (sin_pitch, cos_pitch)) = (self.heading, self.pitch);
        let (ahead, right) = (x * cos_heading + y * sin_heading, x * sin_heading - y * cos_heading);
        let (below, (sin_roll, cos_roll)) = (ahead * sin_pitch - z * cos_pitch, self.roll);
        [
            ahead * cos_pitch + z * sin_pitch,
            right * cos_roll + below * sin_roll,
            below * cos_roll - right * sin_roll,
        ]
    }

    /// The change in state when the wind suddenly changes by a small `gust` (m/s). The ground
    /// velocity stays as it was, and the nose swings round to keep the sideslip at zero.
    #[inline(always)]
    pub(crate) fn gust(&self, gust: [R; 3]) -> [R; STATES] {
        let ((sin_attack, cos_attack), (sin_pitch, cos_pitch)) = (self.attack, self.pitch);
        let ([forward, right, down], (sin_roll, cos_roll)) = (self.on_body(gust), self.roll);
        let level_speed = self.speed * (cos_attack * cos_pitch + sin_attack * cos_roll * sin_pitch);
        let swing = right / level_speed;
        let mut change = [swing.constant(0.0); STATES];
        change[WIND..][..3].copy_from_slice(&gust);
        change[SPEED] = -(forward * cos_attack + down * sin_attack);
        change[ATTACK] = (forward * sin_attack - down * cos_attack) / self.speed;
        (change[PITCH], change[HEADING]) = (swing * sin_roll * cos_pitch, swing * cos_roll);
        change
    }
}

#[test]
fn a_gust_leaves_the_ground_velocity_as_it_was() {
    use orni_dynamics::{AveragedModel, AveragedVehicle, Conditions, Model};
    use orni_math::Vector;

    let bird = AveragedModel::new(AveragedVehicle::bird()).unwrap();
    let velocity = |state: [f64; STATES]| {
        let motion = Vector::from_fn(|i| state[MOTION[i]]);
        let rates = bird.rates(&motion, &Default::default(), &Conditions::still(0.0));
        [0, 1, 2].map(|i| rates.at(i) + state[WIND + i])
    };
    let mut state = [0.0; STATES];
    state[ROLL..PITCH_RATE].copy_from_slice(&[0.5, -0.4, 2.0, 5.0, 0.3]);
    let change = Airflow::of(&state).gust([1e-4, -2e-4, 3e-4]);
    let after = velocity(state.plus(1.0, change));
    approx::assert_abs_diff_eq!(after[..], velocity(state)[..], epsilon = 1e-7);
}
