//! RK4 with a step that follows the vehicle and its speed.

use core::f64::consts::TAU;

use orni_math::{Real, Scalar, sin_cos};

use super::{Equations, Motion};
use crate::{MAX_AIRSPEED, MIN_AIRSPEED};

// Rates that, like the pitching mode's, a step must resolve: so many per stroke, per radian that
// gravity and the wing can turn a slow flight's path, and per radian of a glide's change of attack.
const RATE_PER_STROKE: f64 = 28.0;
const RATE_PER_TURN: f64 = 6.0;
const RATE_PER_ATTACK: f64 = 80.0;
/// The rate of attack assumed until one is known, which makes a glide's first step short (rad/s).
const FIRST_ATTACK_RATE: f64 = 2.0;

/// A maneuver in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Controls<R> {
    /// Tail deflection (rad).
    pub tail: R,
    /// Flapping frequency (Hz).
    pub frequency: R,
    /// Whether the lanes flap. They all do or none does, since a glide costs half as much.
    pub flapping: bool,
}

/// Flies one maneuver in each lane. No lane's result depends on its neighbours.
///
/// Call [`advance`](Self::advance) with [`next_step`](Self::next_step) while any lane is
/// [`running`](Self::running). Limits are the caller's to check.
#[derive(Clone, Copy, Debug)]
pub struct Stepper<'a, R: Real> {
    equations: &'a Equations<R::Scalar>,
    controls: Controls<R>,
    wind: [R; 2],
    attack_rate: R,
    /// The present state.
    pub motion: Motion<R>,
    /// Time left in the maneuver (s). Set a lane to zero to stop it.
    pub remaining: R,
    /// The least and greatest angle of attack that the last step evaluated or ended on. In `f64` only.
    pub(crate) attack_range: [R; 2],
    /// The wing's phase, in strokes.
    pub(crate) phase: R,
}

impl<'a, R: Real> Stepper<'a, R> {
    /// A maneuver of `duration` (s) from `motion`, in a `wind` (m/s, forward and up).
    #[inline(always)]
    pub fn new(
        equations: &'a Equations<R::Scalar>,
        motion: Motion<R>,
        controls: Controls<R>,
        duration: R,
        wind: [R::Scalar; 2],
    ) -> Self {
        Self {
            equations,
            controls,
            wind: [duration.splat(wind[0]), duration.splat(wind[1])],
            attack_rate: duration.constant(FIRST_ATTACK_RATE),
            attack_range: [motion.attack; 2],
            motion,
            remaining: duration,
            phase: duration.constant(0.0),
        }
    }

    /// The lanes that have time left and an airspeed that can be integrated. A lane that stops
    /// with time left has diverged.
    #[inline(always)]
    pub fn running(&self) -> R::Mask {
        let speed = self.motion.speed;
        speed.constant(0.0).below(self.remaining)
            & speed.constant(MIN_AIRSPEED).at_most(speed)
            & speed.at_most(speed.constant(MAX_AIRSPEED))
    }

    /// The next step (s): `stride` over the fastest rate in the motion, or the time left, or zero
    /// in a lane that is not running. RK4 is stable up to a `stride` of about 2.6.
    #[inline(always)]
    pub fn next_step(&self, stride: f64) -> R {
        let (speed, frequency) = (self.motion.speed, self.controls.frequency);
        let turning = (frequency * frequency).mul_add(
            speed.splat(self.equations.stroke_acceleration),
            speed.splat(self.equations.gravity()),
        );
        let cycling = if self.controls.flapping {
            frequency * speed.constant(RATE_PER_STROKE)
        } else {
            self.attack_rate.abs() * speed.constant(RATE_PER_ATTACK)
        };
        // Each rate is multiplied by the speed, to divide only once.
        let rate = (speed * speed * speed.splat(self.equations.stiffness))
            .max(turning * speed.constant(RATE_PER_TURN))
            .max(speed * cycling);
        let shortest = self.remaining * speed.constant(if R::Scalar::DOUBLE { 1e-9 } else { 1e-6 });
        let step = (speed * speed.constant(stride) / rate).max(shortest).min(self.remaining);
        // Rounded as the time left will be, so that the steps add up to the duration in `f32` too.
        let step = self.remaining - (self.remaining - step);
        R::select(self.running(), step, speed.constant(0.0))
    }

    /// Takes one RK4 step of `step` seconds.
    #[inline(always)]
    pub fn advance(&mut self, step: R) {
        let zero = step.constant(0.0);
        let (start, half) = (self.motion, step * step.constant(0.5));
        let (sixth, third) = (step * step.constant(1.0 / 6.0), step * step.constant(1.0 / 3.0));
        let (mut end, mut probe, mut offset) = (start, start, zero);
        let mut range = [start.attack; 2];
        for (weight, next_offset) in [(sixth, half), (third, half), (third, step), (sixth, zero)] {
            let rates = self.equations.rates(probe, &self.controls, self.stroke(offset));
            end = end.plus(weight, rates);
            probe = start.plus(next_offset, rates);
            offset = next_offset;
            range = [range[0].min(probe.attack), range[1].max(probe.attack)];
            self.attack_rate = rates.attack;
        }
        end.x = self.wind[0].mul_add(step, end.x);
        end.z = self.wind[1].mul_add(step, end.z);
        if R::Scalar::DOUBLE {
            self.attack_range = [range[0].min(end.attack), range[1].max(end.attack)];
        }
        self.motion = end;
        self.remaining = self.remaining - step;
        if self.controls.flapping {
            self.phase = self.phase_after(step);
        }
    }

    /// The sine and cosine of the wing's phase `offset` seconds from now.
    #[inline(always)]
    pub(crate) fn stroke(&self, offset: R) -> Option<(R, R)> {
        if self.controls.flapping {
            Some(sin_cos(self.phase_after(offset) * offset.constant(TAU)))
        } else {
            None
        }
    }

    #[inline(always)]
    fn phase_after(&self, offset: R) -> R {
        let phase = self.controls.frequency.mul_add(offset, self.phase);
        phase - phase.nearest()
    }
}
