//! The state and controls in the coordinates that the equations use.

use orni_math::{Real, vector, wrap_angle};

use super::{Maneuver, State};
use crate::Segment;

vector! {
    /// A [`State`] in wind axes, or its rate of change.
    pub struct Motion {
        /// Position forward (m).
        x,
        /// Position up (m).
        z,
        /// Airspeed (m/s).
        speed,
        /// Angle of the air velocity above the horizon (rad).
        path_angle,
        /// Angle of attack (rad).
        attack,
        /// Pitch rate (rad/s).
        pitch_rate,
    }
}

vector! {
    /// What a [`Maneuver`] holds.
    #[derive(serde::Serialize, serde::Deserialize)]
    pub struct Controls {
        /// Tail deflection (rad).
        tail,
        /// Flapping frequency (Hz); 0 is a glide.
        frequency,
    }
}

impl<R: Real> Motion<R> {
    /// Pitch (rad).
    #[inline(always)]
    pub fn pitch(&self) -> R {
        self.path_angle + self.attack
    }
}

impl Segment<Controls<f64>> for Maneuver {
    fn new(Controls { tail, frequency }: Controls<f64>, duration: f64) -> Self {
        Self { tail, frequency, duration }
    }

    fn control(&self) -> Controls<f64> {
        Controls { tail: self.tail, frequency: self.frequency }
    }

    fn duration(&self) -> f64 {
        self.duration
    }
}

impl From<State> for Motion<f64> {
    fn from(state: State) -> Self {
        let attack = libm::atan2(state.w, state.u);
        Self {
            x: state.x,
            z: state.z,
            speed: state.airspeed(),
            path_angle: state.pitch - attack,
            attack,
            pitch_rate: state.pitch_rate,
        }
    }
}

impl From<Motion<f64>> for State {
    fn from(motion: Motion<f64>) -> Self {
        let (sin, cos) = libm::sincos(motion.attack);
        Self {
            x: motion.x,
            z: motion.z,
            u: motion.speed * cos,
            w: motion.speed * sin,
            pitch: wrap_angle(motion.pitch()),
            pitch_rate: motion.pitch_rate,
        }
    }
}
