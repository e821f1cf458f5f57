//! States, maneuvers and measurements, in one form for both flight models.

use orni::AveragedState;
use orni::dynamics::{Model, Segment};
use orni::math::{Vector, each};

/// A position, a velocity or a rate of turn.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrniVector {
    /// Along x.
    pub x: f64,
    /// Along y.
    pub y: f64,
    /// Along z.
    pub z: f64,
}

/// Where a vehicle is and how it moves. For the published model, y, roll, heading, tail and
/// frequency are 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrniState {
    /// Position forward (m).
    pub x: f64,
    /// Position to the left (m).
    pub y: f64,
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
    /// Roll, right wing down (rad).
    pub roll: f64,
    /// Heading, anticlockwise from x seen from above (rad).
    pub heading: f64,
    /// Where the tail servo now is (rad).
    pub tail: f64,
    /// The motor's present flapping frequency (Hz).
    pub frequency: f64,
}

/// Controls held for a time.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrniManeuver {
    /// Tail deflection (rad); negative raises the nose.
    pub tail: f64,
    /// Flapping frequency (Hz); 0 is a glide.
    pub frequency: f64,
    /// The setpoint of the roll loop (rad); positive turns right. The published model ignores it.
    pub roll: f64,
    /// How long they are held (s).
    pub duration: f64,
}

/// What the sensors say.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrniMeasurement {
    /// Its tail and frequency are not read, nor for the published model its y, roll and heading.
    pub state: OrniState,
    /// Whether `ground_velocity` is given. With it, gusts are felt at once.
    pub has_ground_velocity: bool,
    /// Velocity over the ground (m/s).
    pub ground_velocity: OrniVector,
}

/// A moment of a flight.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrniFlight {
    /// The time since it began (s).
    pub time: f64,
    /// The state.
    pub state: OrniState,
    /// Velocity over the ground (m/s).
    pub ground_velocity: OrniVector,
    /// The energy used so far (J).
    pub energy: f64,
}

impl From<[f64; 3]> for OrniVector {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<OrniVector> for [f64; 3] {
    fn from(OrniVector { x, y, z }: OrniVector) -> Self {
        [x, y, z]
    }
}

impl OrniState {
    pub(crate) fn of(state: impl Into<AveragedState>) -> Self {
        let AveragedState { x, y, z, u, w, pitch, pitch_rate, roll, heading, tail, frequency } =
            state.into();
        Self { x, y, z, u, w, pitch, pitch_rate, roll, heading, tail, frequency }
    }

    pub(crate) fn values(self) -> [f64; 11] {
        let Self { x, y, z, u, w, pitch, pitch_rate, roll, heading, tail, frequency } = self;
        [x, y, z, u, w, pitch, pitch_rate, roll, heading, tail, frequency]
    }
}

impl From<OrniState> for AveragedState {
    fn from(state: OrniState) -> Self {
        let OrniState { x, y, z, u, w, pitch, pitch_rate, roll, heading, tail, frequency } = state;
        Self { x, y, z, u, w, pitch, pitch_rate, roll, heading, tail, frequency }
    }
}

impl OrniManeuver {
    pub(crate) fn of<M: Model>(maneuver: M::Maneuver) -> Self {
        let control = |index| maneuver.control().values().nth(index).unwrap_or(0.0);
        let [tail, frequency, roll] = [0, 1, 2].map(control);
        Self { tail, frequency, roll, duration: maneuver.duration() }
    }

    pub(crate) fn to_model<M: Model>(self) -> M::Maneuver {
        let controls = [self.tail, self.frequency, self.roll];
        Segment::new(each!(|i| controls[i]), self.duration)
    }
}
