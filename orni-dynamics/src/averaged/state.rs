//! The averaged model's state and maneuver.

use orni_math::{vector, wrap_angle};
use serde::{Deserialize, Serialize};

use crate::{Segment, State};

/// Where a stroke-averaged vehicle is, how it moves, and where its actuators are. A planar [`State`]
/// converts into one. In files, the last five fields may be left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AveragedState {
    /// Position forward (m).
    pub x: f64,
    /// Position up (m).
    pub z: f64,
    /// Velocity through the air along the body's forward axis (m/s).
    pub u: f64,
    /// Velocity through the air along the body's down axis (m/s).
    pub w: f64,
    /// Pitch, nose up (rad).
    pub pitch: f64,
    /// Pitch rate about the body's own axis (rad/s).
    pub pitch_rate: f64,
    /// Position to the left (m).
    #[serde(default)]
    pub y: f64,
    /// Roll, right wing down (rad).
    #[serde(default)]
    pub roll: f64,
    /// Heading, anticlockwise from x seen from above (rad).
    #[serde(default)]
    pub heading: f64,
    /// Where the tail servo now is (rad).
    #[serde(default)]
    pub tail: f64,
    /// The motor's present flapping frequency (Hz).
    #[serde(default)]
    pub frequency: f64,
}

impl AveragedState {
    /// At the origin, flying level along x at `speed` m/s, with the motor stopped.
    pub fn level(speed: f64) -> Self {
        State::level(speed).into()
    }

    /// The same motion at another position (m).
    #[must_use]
    pub fn at(self, x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z, ..self }
    }

    /// Speed through the air (m/s).
    pub fn airspeed(self) -> f64 {
        libm::hypot(self.u, self.w)
    }

    /// Angle of attack (rad).
    pub fn attack(self) -> f64 {
        libm::atan2(self.w, self.u)
    }
}

impl From<State> for AveragedState {
    fn from(State { x, z, u, w, pitch, pitch_rate }: State) -> Self {
        Self { x, z, u, w, pitch, pitch_rate, ..Self::default() }
    }
}

/// Commands held for a time. The actuators lag behind them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AveragedManeuver {
    /// Tail deflection (rad); negative raises the nose.
    pub tail: f64,
    /// Flapping frequency (Hz); 0 is a glide.
    pub frequency: f64,
    /// The setpoint of the autopilot's roll loop (rad); positive turns right.
    #[serde(default)]
    pub roll: f64,
    /// How long the commands are held (s).
    pub duration: f64,
}

impl AveragedManeuver {
    /// Wings level, with `tail` (rad) and `frequency` (Hz) for `duration` (s).
    pub const fn new(tail: f64, frequency: f64, duration: f64) -> Self {
        Self { tail, frequency, roll: 0.0, duration }
    }

    /// Sets the roll command (rad).
    #[must_use]
    pub const fn with_roll(self, roll: f64) -> Self {
        Self { roll, ..self }
    }
}

vector! {
    /// An [`AveragedState`] with airspeed and angle of attack, or its rate of change.
    pub struct Motion {
        /// Position forward (m).
        x,
        /// Position to the left (m).
        y,
        /// Position up (m).
        z,
        /// Airspeed (m/s).
        speed,
        /// Angle of attack (rad).
        attack,
        /// Pitch (rad).
        pitch,
        /// Pitch rate about the body's own axis (rad/s).
        pitch_rate,
        /// Heading (rad), which counts whole turns.
        heading,
        /// The tail's deflection (rad).
        tail,
        /// The motor's frequency (Hz).
        frequency,
        /// Roll (rad).
        roll,
    }
}

vector! {
    /// What an [`AveragedManeuver`] holds.
    #[derive(serde::Serialize, serde::Deserialize)]
    pub struct Commands {
        /// Tail deflection (rad).
        tail,
        /// Flapping frequency (Hz).
        frequency,
        /// Roll (rad).
        roll,
    }
}

impl Segment<Commands<f64>> for AveragedManeuver {
    fn new(Commands { tail, frequency, roll }: Commands<f64>, duration: f64) -> Self {
        Self { tail, frequency, roll, duration }
    }

    fn control(&self) -> Commands<f64> {
        Commands { tail: self.tail, frequency: self.frequency, roll: self.roll }
    }

    fn duration(&self) -> f64 {
        self.duration
    }
}

impl From<AveragedState> for Motion<f64> {
    fn from(state: AveragedState) -> Self {
        let AveragedState { x, y, z, pitch, pitch_rate, roll, heading, tail, frequency, .. } =
            state;
        let (speed, attack) = (state.airspeed(), state.attack());
        Self { x, y, z, speed, attack, pitch, pitch_rate, heading, tail, frequency, roll }
    }
}

impl From<Motion<f64>> for AveragedState {
    fn from(motion: Motion<f64>) -> Self {
        let Motion { x, y, z, speed, attack, pitch, pitch_rate, heading, tail, frequency, roll } =
            motion;
        let ((sin, cos), heading) = (libm::sincos(attack), wrap_angle(heading));
        Self {
            x,
            y,
            z,
            u: speed * cos,
            w: speed * sin,
            pitch,
            pitch_rate,
            roll,
            heading,
            tail,
            frequency,
        }
    }
}
