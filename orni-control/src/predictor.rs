//! The flight that the pilot expects: its model, with gusts that die away and a servo that lags.
//!
//! Changes are worked out in `f32`, which is all that a Cortex-M4 has in hardware, and summed in `f64`.

use orni_dynamics::{Conditions, ModelExt, Stepper, Wind};
use orni_math::{Vector, decay, each};
use orni_trajectory::Disturbances;
use orni_world::Site;

use crate::flyer::Flyer;

/// The tail (rad), the frequency (Hz) and the roll (rad).
pub(crate) type Controls = [f64; 3];
pub(crate) const TAIL: usize = 0;
pub(crate) const FREQUENCY: usize = 1;
pub(crate) const ROLL: usize = 2;

/// The most values in a [`Point`]: the motion, the gust and the servos.
pub(crate) const VALUES: usize = 11 + 3 + 3;
/// Clocks that differ by less than this are taken to agree (s).
pub(crate) const INSTANT: f64 = 1e-6;
/// A finite difference, in [scales](orni_dynamics::Model::scale): well above the rounding of `f32`.
pub(crate) const NUDGE: f64 = 4e-3;
/// A residual this far past a limit is a tumble: 0.3 rad, or 1.5 m/s. It is as bad as this impact (m/s).
pub(crate) const TUMBLE: f64 = 3.0;
pub(crate) const TUMBLE_SPEED: f64 = 12.0;
/// A step, in the model's time constants.
const STRIDE: f32 = 1.5;
/// Bounds the work of a flight that is leaving the model's range.
const MAX_STEPS_PER_SECOND: f32 = 400.0;

/// All that the future of a flight depends on.
#[derive(Clone)]
pub(crate) struct Point<M: Flyer> {
    pub motion: M::Motion<f64>,
    /// The wind beyond the steady one (m/s).
    pub gust: [f64; 3],
    /// The last controls, but for a tail that is still on its way.
    pub servos: Controls,
    /// The stroke so far, in cycles, where the model follows it.
    pub phase: f64,
}

impl<M: Flyer> Copy for Point<M> {}

impl<M: Flyer> Point<M> {
    pub const MOTION: usize = <M::Motion<f64>>::LEN;
    /// How many values the motion and the gust have, and how many there are with the servos.
    pub const AIR: usize = Self::MOTION + M::AXES;
    pub const LEN: usize = Self::AIR + <M::Control<f64>>::LEN;

    pub fn calm(motion: M::Motion<f64>, servos: Controls) -> Self {
        Self { motion, gust: [0.0; 3], servos, phase: 0.0 }
    }

    pub fn position(&self) -> [f64; 3] {
        M::position(&self.motion)
    }

    pub fn values(&self) -> [f64; VALUES] {
        const { assert!(Self::LEN <= VALUES) };
        each!(|i| match i {
            i if i < Self::MOTION => self.motion.at(i),
            i if i < Self::AIR => self.gust[M::axis(i - Self::MOTION)],
            i if i < Self::LEN => self.servos[i - Self::AIR],
            _ => 0.0,
        })
    }

    /// The same, with `change` added to the value at `index`.
    pub fn nudged(mut self, index: usize, change: f64) -> Self {
        match index {
            i if i < Self::MOTION => self.motion = self.motion.with(i, self.motion.at(i) + change),
            i if i < Self::AIR => self.gust[M::axis(i - Self::MOTION)] += change,
            i => self.servos[i - Self::AIR] += change,
        }
        self
    }
}

pub(crate) fn to_model<M: Flyer>(controls: Controls) -> M::Control<f64> {
    each!(|i| controls[i])
}

pub(crate) fn from_model<M: Flyer>(control: M::Control<f64>) -> Controls {
    each!(|i| if i < <M::Control<f64>>::LEN { control.at(i) } else { 0.0 })
}

/// The least and the greatest controls of the mode that `controls` are in.
pub(crate) fn range<M: Flyer>(model: &M, controls: Controls) -> [Controls; 2] {
    model.control_range(model.mode(&to_model::<M>(controls))).map(from_model::<M>)
}

/// The mean and the last place of a tail that goes `from` one place `to` another for `duration` (s).
/// A model with lags of its own takes the command as it is.
pub(crate) fn servo<M: Flyer>([from, to]: [f64; 2], duration: f64, lag: f64) -> [f64; 2] {
    if M::LAGS > 0 || lag == 0.0 {
        return [to; 2];
    }
    let (lags, behind) = ((duration as f32 / lag as f32).clamp(1e-6, 1e6), (from - to) as f32);
    let settled = -libm::expm1f(-lags);
    [settled / lags, 1.0 - settled].map(|share| to + f64::from(share * behind))
}

/// `motion` in `f32`, with its position as the origin.
fn local<M: Flyer>(motion: &M::Motion<f64>) -> M::Motion<f32> {
    each!(|i| if i < M::AXES { 0.0 } else { motion.at(i) as f32 })
}

fn single<M: Flyer>(controls: Controls) -> M::Control<f32> {
    each!(|i| controls[i] as f32)
}

#[derive(Clone)]
pub(crate) struct Predictor<M: Flyer> {
    pub model: M,
    pub site: Site,
    /// The steady wind beyond the site's (m/s).
    pub drift: [f64; 3],
    pub expected: Disturbances,
}

impl<M: Flyer> Predictor<M> {
    pub fn wind(&self, gust: [f64; 3]) -> Wind<'_> {
        let uniform = self.site.wind_vector().plus(1.0, self.drift).plus(1.0, gust);
        Wind::from(uniform).by_height(self.site.wind_by_height())
    }

    /// Over the ground (m/s).
    pub fn velocity(&self, point: &Point<M>) -> [f64; 3] {
        let (motion, glide) = (local::<M>(&point.motion), single::<M>([0.0; 3]));
        let through_air = M::position(&self.model.rates(&motion, &glide, &Conditions::still(0.0)));
        let wind = self.wind(point.gust).at(point.position()[2]);
        each!(|i| f64::from(through_air[i]) + wind[i])
    }

    /// The finite difference for the value at `index`.
    pub fn nudge(&self, point: &Point<M>, index: usize) -> f64 {
        let is_motion = index < Point::<M>::MOTION;
        NUDGE * if is_motion { self.model.scale(&point.motion).at(index) } else { 0.5 }
    }

    /// The steps that `duration` (s) needs. Neighbouring flights share them, to differ smoothly.
    pub fn steps(&self, from: &Point<M>, controls: Controls, duration: f64) -> usize {
        let (motion, control) = (local::<M>(&from.motion), single::<M>(controls));
        let step = STRIDE * self.model.time_constant(&motion, &control, &Vector::filled(0.0), 1.0);
        1 + (duration as f32 * (1.0 / step).min(MAX_STEPS_PER_SECOND)) as usize
    }

    pub fn fly(&self, from: &Point<M>, controls: Controls, duration: f64) -> Point<M> {
        self.fly_in(from, controls, duration, self.steps(from, controls, duration), 0.0)
    }

    /// In so many `steps`, with gusts that die away to a downdraught of `sag` (m/s).
    /// In `f32` the published model's stall is rounded enough to differentiate.
    #[inline(never)]
    pub fn fly_in(
        &self,
        from: &Point<M>,
        held: Controls,
        duration: f64,
        steps: usize,
        sag: f64,
    ) -> Point<M> {
        let time = duration as f32;
        let kept = decay(time / self.expected.gust_time as f32);
        let settled = [0.0, 0.0, -sag as f32];
        let faded: [f32; 3] = each!(|i| (1.0 - kept) * (from.gust[i] as f32 - settled[i]));
        let gust: [f64; 3] = each!(|i| from.gust[i] - f64::from(faded[i]));
        let [mean, last] =
            servo::<M>([from.servos[TAIL], held[TAIL]], duration, self.expected.tail_lag);
        let (local, push) = (local::<M>(&from.motion), M::push(&from.motion, faded.map(f64::from)));
        let start = each!(|i| local.at(i) + push.at(i) as f32);
        let control = single::<M>(held.with(TAIL, mean));
        let wind = self.wind(gust).measured_from(from.position()[2]);
        let stroke = self.model.stroke_frequency(&to_model::<M>(held));
        let mut stepper = Stepper::new(&self.model, start, control, time, wind)
            .resumed(stroke.map_or(0.0, |frequency| from.phase as f32 / frequency as f32));
        (0..steps).for_each(|_| stepper.advance(time / steps as f32));
        Point {
            motion: each!(|i| from.motion.at(i) + f64::from(stepper.motion.at(i) - local.at(i))),
            gust,
            servos: held.with(TAIL, last),
            phase: stroke.map_or(0.0, |frequency| (from.phase + frequency * duration) % 1.0),
        }
    }

    /// How far `point` is past the worst of the vehicle's limits; infinite if it is not a number.
    pub fn excess(&self, point: &Point<M>) -> f64 {
        let residuals = self.model.residuals(&point.motion, &to_model::<M>(point.servos));
        let known = point.motion.values().all(f64::is_finite);
        residuals.values().fold(if known { f64::NEG_INFINITY } else { f64::INFINITY }, f64::max)
    }
}
