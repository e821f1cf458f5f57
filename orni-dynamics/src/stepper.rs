//! One maneuver in each lane, step by step.

use orni_math::{Real, Scalar, Vector, apart, each};

use crate::{Model, ModelExt, Wind, runge_kutta};

/// Flies one maneuver in each lane, with steps that follow the model's
/// [time constant](Model::time_constant): for writing planners.
///
/// Call [`advance`](Self::advance) with [`next_step`](Self::next_step) until that is zero in every
/// lane. A lane that stops with time left has diverged. Limits are the caller's to check.
pub struct Stepper<'a, M: Model, R: Real> {
    /// The present motion.
    pub motion: M::Motion<R>,
    /// Time left in the maneuver (s). Set a lane to zero to stop it.
    pub remaining: R,
    /// The wind, for the origin that the motion's position is measured from.
    pub wind: Wind<'a>,
    pub(crate) model: &'a M,
    pub(crate) control: M::Control<R>,
    /// The rates at the last stage of the last step.
    pub(crate) latest_rates: M::Motion<R>,
    /// Time into the maneuver (s).
    elapsed: R,
    /// The wing's phase, in cycles within ±½. Wrapping it at each step keeps it accurate in `f32`.
    phase: R,
}

impl<M: Model, R: Real> Clone for Stepper<'_, M, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M: Model, R: Real> Copy for Stepper<'_, M, R> {}

impl<'a, M: Model, R: Real> Stepper<'a, M, R> {
    /// Holds `control` for `duration` (s) from `motion`. The lanes must all be in one
    /// [mode](Model::mode).
    #[inline(always)]
    pub fn new(
        model: &'a M,
        motion: M::Motion<R>,
        control: M::Control<R>,
        duration: R,
        wind: Wind<'a>,
    ) -> Self {
        let zero = duration.constant(0.0);
        let latest_rates = Vector::filled(zero);
        Self {
            motion,
            remaining: duration,
            wind,
            model,
            control,
            latest_rates,
            elapsed: zero,
            phase: zero,
        }
    }

    /// Takes the maneuver to have begun `elapsed` seconds ago.
    #[inline(always)]
    #[must_use]
    pub fn resumed(self, elapsed: R) -> Self {
        Self { phase: self.phase_after(elapsed), elapsed, ..self }
    }

    /// The next step (s): `stride` time constants, or the time left, or zero in a lane that has
    /// stopped. RK4 is stable up to a `stride` of about 2.6.
    #[inline(always)]
    pub fn next_step(&self, stride: f64) -> R {
        let (Self { motion, control, latest_rates, .. }, left) = (self, self.remaining);
        let (zero, constant) = (
            left.constant(0.0),
            self.model.time_constant(motion, control, latest_rates, self.elapsed),
        );
        let shortest = left * left.constant(if R::Scalar::DOUBLE { 1e-9 } else { 1e-6 });
        let step = (constant * left.constant(stride)).max(shortest).min(left);
        // Rounded as the time left will be, so that the steps add up to the duration in `f32` too.
        R::select(zero.below(constant), left - (left - step), zero)
    }

    /// Takes one RK4 step of `step` seconds.
    #[inline(always)]
    pub fn advance(&mut self, step: R) {
        let (motion, rates) = apart(
            #[inline(always)]
            || {
                self.preview(
                    None,
                    step,
                    #[inline(always)]
                    |_, _| (),
                )
            },
        );
        self.commit(step, motion, rates);
    }

    /// Where a step would lead, and the rates at its last stage. `first` may hold the present rates.
    /// It shows `watch` each motion that it evaluates, and the rates there.
    #[inline(always)]
    pub(crate) fn preview(
        &self,
        first: Option<M::Motion<R>>,
        step: R,
        mut watch: impl FnMut(&M::Motion<R>, &M::Motion<R>),
    ) -> (M::Motion<R>, M::Motion<R>) {
        runge_kutta(
            self.motion,
            first,
            step,
            M::LAGS,
            #[inline(always)]
            |offset| self.model.lagged(&self.motion, &self.control, offset),
            #[inline(always)]
            |motion, offset| {
                let rates = self.rates(motion, offset);
                watch(motion, &rates);
                rates
            },
        )
    }

    /// Takes a step that has been [previewed](Self::preview).
    #[inline(always)]
    pub(crate) fn commit(&mut self, step: R, motion: M::Motion<R>, latest_rates: M::Motion<R>) {
        (self.motion, self.latest_rates) = (motion, latest_rates);
        (self.remaining, self.elapsed) = (self.remaining - step, self.elapsed + step);
        self.phase = self.phase_after(step);
    }

    /// The rates at `motion`, `offset` seconds from now, with the velocity over the ground.
    #[inline(always)]
    pub(crate) fn rates(&self, motion: &M::Motion<R>, offset: R) -> M::Motion<R> {
        let phase = self.phase_after(offset);
        let conditions = if M::FEELS_SHEAR {
            self.wind.conditions(M::position(motion)[2], phase)
        } else {
            self.wind.uniform_conditions(phase)
        };
        let rates = self.model.rates(motion, &self.control, &conditions);
        each!(|i| if i < M::AXES { rates.at(i) + conditions.wind[M::axis(i)] } else { rates.at(i) })
    }

    #[inline(always)]
    fn phase_after(&self, offset: R) -> R {
        let Some(frequency) = self.model.stroke_frequency(&self.control) else { return self.phase };
        let phase = frequency.mul_add(offset, self.phase);
        phase - phase.nearest()
    }
}

impl<'a, M: Model> Stepper<'a, M, f64> {
    /// The same flight in every lane of the type of `like`.
    #[inline(always)]
    pub(crate) fn spread<R: Real<Scalar = f64>>(&self, like: R) -> Stepper<'a, M, R> {
        Stepper {
            motion: each!(|i| like.splat(self.motion.at(i))),
            remaining: like.splat(self.remaining),
            wind: self.wind,
            model: self.model,
            control: each!(|i| like.splat(self.control.at(i))),
            latest_rates: each!(|i| like.splat(self.latest_rates.at(i))),
            elapsed: like.splat(self.elapsed),
            phase: like.splat(self.phase),
        }
    }
}
