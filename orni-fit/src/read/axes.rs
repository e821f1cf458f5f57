//! From a tracker's axes to orni's.

use serde::Deserialize;

use crate::log::Pose;
use crate::rotation::{Rotation, Vector, attitude, cross, dot};

/// One of a log's axes, or its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Axis(Vector);

impl Axis {
    pub(super) const Y: Self = Self([0.0, 1.0, 0.0]);
    pub(super) const Z: Self = Self([0.0, 0.0, 1.0]);
    pub(super) const MINUS_Z: Self = Self([0.0, 0.0, -1.0]);
    const X: Self = Self([1.0, 0.0, 0.0]);
}

impl TryFrom<String> for Axis {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
        let axis = match text.strip_prefix(['-', '+']).unwrap_or(&text) {
            "x" | "X" => Self::X,
            "y" | "Y" => Self::Y,
            "z" | "Z" => Self::Z,
            _ => return Err(format!("the axis is {text:?}, but must be x, y, z, -x, -y or -z")),
        };
        Ok(Self(axis.0.map(|part| sign * part)))
    }
}

/// The axes that a mapping file names. The others are those of the log's format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Axes {
    up: Option<Axis>,
    nose: Option<Axis>,
    top: Option<Axis>,
}

/// Right-handed axes of the world and of the body, as a log has them.
pub(super) struct Frame {
    /// Orni's x, y and z.
    world: [Vector; 3],
    nose: Vector,
    top: Vector,
}

impl Axes {
    /// Fills the gaps, for a format whose vertical is `usual_up`.
    pub(super) fn frame(self, usual_up: Axis) -> Result<Frame, String> {
        let up = self.up.unwrap_or(usual_up);
        let (nose, top) = (self.nose.unwrap_or(Axis::X).0, self.top.unwrap_or(up).0);
        if dot(nose, top) != 0.0 {
            return Err("the body's nose and top lie along one axis; set both in [axes]".to_owned());
        }
        let forward = if up.0[0] == 0.0 { Axis::X.0 } else { Axis::Y.0 };
        Ok(Frame { world: [forward, cross(up.0, forward), up.0], nose, top })
    }
}

impl Frame {
    /// With no `rotation`, the pose is a lost frame.
    pub(super) fn pose(&self, time: f64, position: Vector, rotation: Option<Rotation>) -> Pose {
        let convert = |vector| self.world.map(|axis| dot(axis, vector));
        let attitude = rotation.map_or([f64::NAN; 3], |rotation| {
            attitude(convert(rotation.apply(self.nose)), convert(rotation.apply(self.top)))
        });
        Pose { time, position: convert(position), attitude }
    }
}
