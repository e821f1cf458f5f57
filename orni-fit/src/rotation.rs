//! Vectors, and the ways that logs write an attitude.

use std::array::from_fn;
use std::f64::consts::TAU;

pub(crate) type Vector = [f64; 3];

pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

pub(crate) fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

pub(crate) fn difference(a: Vector, b: Vector) -> Vector {
    from_fn(|i| a[i] - b[i])
}

/// The same angle, from −π to π.
pub(crate) fn wrap(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}

/// A unit quaternion (Hamilton's convention) that turns the body's axes into the world's.
#[derive(Clone, Copy)]
pub(crate) struct Rotation {
    w: f64,
    xyz: Vector,
}

impl Rotation {
    /// `None` unless the length is near 1. Trackers write zeros or NaN for a body that is lost.
    pub(crate) fn from_quaternion([w, x, y, z]: [f64; 4]) -> Option<Self> {
        let length = (w * w + x * x + y * y + z * z).sqrt();
        let unit = Self { w: w / length, xyz: [x, y, z].map(|part| part / length) };
        (0.5..1.5).contains(&length).then_some(unit)
    }

    /// Turns about x, then about the new y, and then about the new z (rad).
    pub(crate) fn from_intrinsic_xyz(angles: Vector) -> Self {
        let [x, y, z] = from_fn(|axis| {
            let (sine, w) = (angles[axis] / 2.0).sin_cos();
            Self { w, xyz: from_fn(|i| if i == axis { sine } else { 0.0 }) }
        });
        x.times(y).times(z)
    }

    fn times(self, other: Self) -> Self {
        let across = cross(self.xyz, other.xyz);
        Self {
            w: self.w * other.w - dot(self.xyz, other.xyz),
            xyz: from_fn(|i| self.w * other.xyz[i] + other.w * self.xyz[i] + across[i]),
        }
    }

    /// The rotation that is `share` of the way to a nearby one.
    pub(crate) fn towards(self, other: Self, share: f64) -> Option<Self> {
        // A quaternion and its negative are the same rotation.
        let sign = (self.w * other.w + dot(self.xyz, other.xyz)).signum();
        let mix = |from: f64, to: f64| from + share * (sign * to - from);
        let [x, y, z] = from_fn(|i| mix(self.xyz[i], other.xyz[i]));
        Self::from_quaternion([mix(self.w, other.w), x, y, z])
    }

    pub(crate) fn apply(self, vector: Vector) -> Vector {
        let once = cross(self.xyz, vector);
        let twice = cross(self.xyz, once);
        from_fn(|i| vector[i] + 2.0 * (self.w * once[i] + twice[i]))
    }
}

/// Roll, pitch and heading, from where the nose and the top of the body point.
pub(crate) fn attitude(nose: Vector, top: Vector) -> Vector {
    let left = cross(top, nose);
    [left[2].atan2(top[2]), nose[2].atan2(nose[0].hypot(nose[1])), nose[1].atan2(nose[0])]
}

/// Where the nose points.
pub(crate) fn nose([_, pitch, heading]: Vector) -> Vector {
    [pitch.cos() * heading.cos(), pitch.cos() * heading.sin(), pitch.sin()]
}
