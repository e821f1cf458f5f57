//! What a pilot must know of a model, beyond what a planner does.

use orni_dynamics::{
    AveragedModel, AveragedState, Conditions, FlightModel, Model, State, averaged, published,
};
use orni_math::{Vector, sin_cos};

/// What is measured of a state: x, y, z, u, w, pitch, pitch rate, roll and heading.
pub type Sensed = [f64; 9];

/// A [`Model`] that can be flown in closed loop.
///
/// Its controls are the tail, the frequency and, if it turns, the roll, in that order. Its motion
/// has at most 11 values, and it has at most 5 limits.
pub trait Flyer: Model {
    /// The same airframe with its mass and its parasite drag multiplied by these factors.
    #[must_use]
    fn with_errors(&self, mass: f64, drag: f64) -> Self;

    /// The change of `motion`, to first order, that adds `[x, y, z]` to its velocity through the air
    /// (m/s). A gust does this.
    fn push(motion: &Self::Motion<f64>, velocity: [f64; 3]) -> Self::Motion<f64>;

    /// What is measured of `state`.
    fn sensed(state: &Self::State) -> Sensed;

    /// The same from a `motion`, to the precision of `f32`. It is asked for at every measurement.
    fn sensed_in(motion: &Self::Motion<f64>) -> Sensed {
        Self::sensed(&(*motion).into())
    }

    /// `state` with these values in place of its own.
    fn with_sensed(state: Self::State, sensed: Sensed) -> Self::State;

    /// For a model that averages the stroke away: the wing's frequency (Hz), and how far its lift
    /// swings for each unit of [`ripple`](orni_trajectory::Disturbances::ripple) (m/s²).
    fn hidden_stroke(&self, motion: &Self::Motion<f64>) -> [f64; 2] {
        let _ = motion;
        [0.0; 2]
    }

    /// The [rates](Model::rates) with that swing at `lift` (m/s²).
    fn rippled_rates(
        &self,
        motion: &Self::Motion<f64>,
        control: &Self::Control<f64>,
        conditions: &Conditions<f64>,
        lift: f64,
    ) -> Self::Motion<f64> {
        let _ = lift;
        self.rates(motion, control, conditions)
    }
}

impl Flyer for FlightModel {
    fn with_errors(&self, mass: f64, drag: f64) -> Self {
        FlightModel::with_errors(self, mass, drag)
    }

    fn push(motion: &published::Motion<f64>, velocity: [f64; 3]) -> published::Motion<f64> {
        let ([x, _, z], (sin, cos)) =
            (velocity.map(|v| v as f32), sin_cos(motion.path_angle as f32));
        let [speed, turn] =
            [x * cos + z * sin, (z * cos - x * sin) / motion.speed as f32].map(f64::from);
        published::Motion { speed, path_angle: turn, attack: -turn, ..Vector::filled(0.0) }
    }

    fn sensed(&State { x, z, u, w, pitch, pitch_rate }: &State) -> Sensed {
        [x, 0.0, z, u, w, pitch, pitch_rate, 0.0, 0.0]
    }

    fn sensed_in(motion: &published::Motion<f64>) -> Sensed {
        let (speed, (sin, cos)) = (motion.speed as f32, sin_cos(motion.attack as f32));
        let [u, w] = [speed * cos, speed * sin].map(f64::from);
        [motion.x, 0.0, motion.z, u, w, motion.pitch(), motion.pitch_rate, 0.0, 0.0]
    }

    fn with_sensed(_: State, [x, _, z, u, w, pitch, pitch_rate, ..]: Sensed) -> State {
        State { x, z, u, w, pitch, pitch_rate }
    }
}

impl Flyer for AveragedModel {
    fn with_errors(&self, mass: f64, drag: f64) -> Self {
        AveragedModel::with_errors(self, mass, drag)
    }

    fn push(motion: &averaged::Motion<f64>, [x, y, z]: [f64; 3]) -> averaged::Motion<f64> {
        let [(sin_attack, cos_attack), (sin_pitch, cos_pitch), (sin_roll, cos_roll), (sin, cos)] =
            [motion.attack, motion.pitch, motion.roll, motion.heading].map(sin_cos);
        let (ahead, right) = (x * cos + y * sin, x * sin - y * cos);
        let (along, below) = (ahead * cos_pitch + z * sin_pitch, ahead * sin_pitch - z * cos_pitch);
        let (side, down) =
            (below * sin_roll + right * cos_roll, below * cos_roll - right * sin_roll);
        // The model has no sideslip, so the nose swings into the new airflow.
        let forward = motion.speed * (cos_attack * cos_pitch + sin_attack * cos_roll * sin_pitch);
        averaged::Motion {
            speed: along * cos_attack + down * sin_attack,
            attack: (down * cos_attack - along * sin_attack) / motion.speed,
            pitch: -side * cos_pitch * sin_roll / forward,
            heading: -side * cos_roll / forward,
            ..Vector::filled(0.0)
        }
    }

    fn sensed(state: &AveragedState) -> Sensed {
        let AveragedState { x, y, z, u, w, pitch, pitch_rate, roll, heading, .. } = *state;
        [x, y, z, u, w, pitch, pitch_rate, roll, heading]
    }

    fn with_sensed(state: AveragedState, sensed: Sensed) -> AveragedState {
        let [x, y, z, u, w, pitch, pitch_rate, roll, heading] = sensed;
        AveragedState { x, y, z, u, w, pitch, pitch_rate, roll, heading, ..state }
    }

    fn hidden_stroke(&self, motion: &averaged::Motion<f64>) -> [f64; 2] {
        let share = motion.frequency / self.vehicle().limits.max_frequency.max(f64::EPSILON);
        [motion.frequency, self.vehicle().gravity * share * share]
    }

    fn rippled_rates(
        &self,
        motion: &averaged::Motion<f64>,
        control: &averaged::Commands<f64>,
        conditions: &Conditions<f64>,
        lift: f64,
    ) -> averaged::Motion<f64> {
        self.equations(0.0).rates(motion, control, conditions, Some(lift))
    }
}
