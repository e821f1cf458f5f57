//! What files and reports read from either built-in model.

use orni_dynamics::{AveragedModel, AveragedState, FlightModel, Model, State};
use orni_trajectory::ProblemError;

/// The part of [`Ornithopter`](crate::Ornithopter) that lets one table, report or plot serve both
/// models. An [`AveragedState`] holds the state of either.
pub trait Instruments: Model<State: Into<AveragedState>> {
    /// The same state as this model's. It fails if a field that the model lacks is not 0.
    fn own_state(state: AveragedState) -> Result<Self::State, ProblemError>;

    /// The aerodynamic force along the body's up axis, in weights, of a `motion` with these `rates`.
    fn load_factor(&self, motion: &Self::Motion<f64>, rates: &Self::Motion<f64>) -> f64;
}

impl Instruments for FlightModel {
    fn own_state(state: AveragedState) -> Result<State, ProblemError> {
        let AveragedState { x, z, u, w, pitch, pitch_rate, y, roll, heading, tail, frequency } =
            state;
        let lacking = [
            ("start.y", y),
            ("start.roll", roll),
            ("start.heading", heading),
            ("start.tail", tail),
            ("start.frequency", frequency),
        ];
        match lacking.into_iter().find(|&(_, value)| value != 0.0) {
            Some((key, _)) => Err(ProblemError::NeedsAveraged(key)),
            None => Ok(State { x, z, u, w, pitch, pitch_rate }),
        }
    }

    fn load_factor(&self, motion: &Self::Motion<f64>, rates: &Self::Motion<f64>) -> f64 {
        // The force swings with the stroke, whose phase only the rates know.
        let gravity = self.vehicle().gravity;
        let (sin_path, cos_path) = libm::sincos(motion.path_angle);
        let lift = motion.speed * rates.path_angle / gravity + cos_path;
        let drag = -rates.speed / gravity - sin_path;
        let (sin_attack, cos_attack) = libm::sincos(motion.attack);
        lift * cos_attack + drag * sin_attack
    }
}

impl Instruments for AveragedModel {
    fn own_state(state: AveragedState) -> Result<AveragedState, ProblemError> {
        Ok(state)
    }

    fn load_factor(&self, motion: &Self::Motion<f64>, _: &Self::Motion<f64>) -> f64 {
        self.equations(0.0).load_factor(motion)
    }
}
