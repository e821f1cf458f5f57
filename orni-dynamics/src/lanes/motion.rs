//! The state in the coordinates that the equations use.

use orni_math::Real;

use crate::State;

/// A [`State`] in wind axes, or its rate of change.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion<R> {
    /// Position forward (m).
    pub x: R,
    /// Position up (m).
    pub z: R,
    /// Airspeed (m/s).
    pub speed: R,
    /// Angle of the air velocity above the horizon (rad), within ±π.
    pub path_angle: R,
    /// Angle of attack (rad), within ±π.
    pub attack: R,
    /// Pitch rate (rad/s).
    pub pitch_rate: R,
}

impl<R: Copy> Motion<R> {
    /// From the fields in order.
    #[inline(always)]
    pub fn from_array([x, z, speed, path_angle, attack, pitch_rate]: [R; 6]) -> Self {
        Self { x, z, speed, path_angle, attack, pitch_rate }
    }

    /// The fields in order.
    #[inline(always)]
    pub fn to_array(self) -> [R; 6] {
        [self.x, self.z, self.speed, self.path_angle, self.attack, self.pitch_rate]
    }

    /// Applies `f` to each field.
    #[inline(always)]
    pub fn map<T>(self, f: impl Fn(R) -> T) -> Motion<T> {
        self.zip(
            self,
            #[inline(always)]
            |value, _| f(value),
        )
    }

    /// Applies `f` to each pair of fields.
    #[inline(always)]
    pub fn zip<O, T>(self, other: Motion<O>, f: impl Fn(R, O) -> T) -> Motion<T> {
        Motion {
            x: f(self.x, other.x),
            z: f(self.z, other.z),
            speed: f(self.speed, other.speed),
            path_angle: f(self.path_angle, other.path_angle),
            attack: f(self.attack, other.attack),
            pitch_rate: f(self.pitch_rate, other.pitch_rate),
        }
    }
}

impl<R: Real> Motion<R> {
    /// Pitch (rad).
    #[inline(always)]
    pub fn pitch(&self) -> R {
        self.path_angle + self.attack
    }

    /// `self + scale · other`.
    #[inline(always)]
    pub(crate) fn plus(self, scale: R, other: Self) -> Self {
        self.zip(
            other,
            #[inline(always)]
            |base, rate| rate.mul_add(scale, base),
        )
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
            pitch: motion.pitch(),
            pitch_rate: motion.pitch_rate,
        }
    }
}
