//! RK4 in `f64` with the error of every step under control.
//!
//! The rates at a step's end, which the next step starts from anyway, give a third-order solution
//! beside RK4's. Their difference estimates the local error. That estimate assumes smooth rates, so
//! a step that meets a [switch](Model::switches) is held instead to its length times the spread of
//! its rates, which bounds the error of any jump. Steps close in on a switch before they cross it.

use orni_math::{Isa, Kernel, Real, Vector, dispatch, each};

use crate::{MAX_SWITCHES, Model, ModelExt, Step, Stepper, Violation};

/// The longest step at a fineness of 1, in time constants. Twice this is still stable.
const STRIDE: f64 = 1.3;
/// The local error allowed at a fineness of 1, in the model's [scale](Model::scale). The estimate is
/// of the lower order, and most of it is in fast modes that die away, so the true error is far less.
const SMOOTH_TOLERANCE: f64 = 2e-4;
/// The same for the bound on a jump's error.
const JUMP_TOLERANCE: f64 = 3e-4;
/// Below this, rounding would swamp the estimates.
const LEAST_TOLERANCE: f64 = 1e-10;
/// A flight that needs a shorter step has met a singularity (s).
const SHORTEST_STEP: f64 = 1e-14;
/// The first step tried across a jump, as a share of a full step.
const CROSSING_SHARE: f64 = 1.0 / 64.0;
/// A step towards a switch covers this share of the time to it.
const APPROACH: f64 = 0.94;

/// The model's switches, and the wind's.
type Switches = [f64; MAX_SWITCHES + 1];

/// A maneuver under way.
pub(crate) struct Adaptive<'a, M: Model> {
    pub stepper: Stepper<'a, M, f64>,
    /// The last step, which ends on the present motion and rates. Before the first it has no length.
    pub step: Step<'a, M>,
    /// The switches at the present motion.
    switches: Switches,
    stride: f64,
    /// 1 over each tolerance.
    per_smooth_error: f64,
    per_jump_error: f64,
    /// The bound on the next step that the last ones' errors set (s).
    longest: f64,
    /// The bound on it that a switch ahead sets (s).
    approach: f64,
    /// A step short enough to cross a jump (s), once one has been tried.
    crossing: Option<f64>,
}

/// A step that has been taken but not accepted.
struct Trial<M: Model> {
    motion: M::Motion<f64>,
    /// The rates at its last stage, and at its end.
    last_stage: M::Motion<f64>,
    rates: M::Motion<f64>,
    switches: Switches,
    met_switch: bool,
    /// Its error over the tolerance.
    error: f64,
}

impl<'a, M: Model> Adaptive<'a, M> {
    /// Errors are about `fineness` to the fourth power smaller than at 1.
    pub(crate) fn new(stepper: Stepper<'a, M, f64>, fineness: f64) -> Self {
        let cubed = fineness * fineness * fineness;
        let Stepper { motion, control, model, .. } = stepper;
        let rates = [stepper.rates(&motion, 0.0); 2];
        Self {
            step: Step {
                from: motion,
                to: motion,
                duration: 0.0,
                time: 0.0,
                rates,
                control,
                model,
            },
            switches: switches(&stepper, &stepper.motion),
            stepper,
            stride: STRIDE / fineness,
            per_smooth_error: 1.0 / (SMOOTH_TOLERANCE / (cubed * fineness)).max(LEAST_TOLERANCE),
            per_jump_error: 1.0 / (JUMP_TOLERANCE / cubed).max(1e3 * LEAST_TOLERANCE),
            longest: f64::INFINITY,
            approach: f64::INFINITY,
            crossing: None,
        }
    }

    /// Takes one step of a maneuver that will end at `end_time` (s).
    #[inline(always)]
    pub(crate) fn advance(&mut self, end_time: f64) -> Result<(), Violation> {
        dispatch(Advance(self, end_time))
    }

    #[inline(always)]
    fn advance_in<R: Real<Scalar = f64>>(
        &mut self,
        like: R,
        end_time: f64,
    ) -> Result<(), Violation> {
        let full = self.stepper.next_step(self.stride);
        if !(full > 0.0) {
            return Err(Violation::Airspeed);
        }
        let crossing = self.crossing.unwrap_or(full * CROSSING_SHARE);
        let mut step = Real::min(full, Real::min(self.longest, Real::max(self.approach, crossing)));
        let trial = loop {
            let trial = self.attempt(like, step);
            if trial.error <= 1.0 {
                break trial;
            }
            step = self.shorten(
                step,
                trial.error,
                trial.met_switch.then_some(trial.switches),
                self.crossing.unwrap_or(crossing),
            );
            if step < SHORTEST_STEP {
                return Err(Violation::Airspeed);
            }
        };
        // The error grows with the fourth power of the step. A flight can slide along a switch, so
        // steps recover from a crossing by degrees.
        self.longest = match trial.error {
            _ if trial.met_switch => 16.0 * step,
            ..1e-3 => Real::max(5.0 * step, self.longest),
            ..0.04 => Real::max(2.0 * step, self.longest),
            ..0.3 => Real::max(1.25 * step, self.longest),
            _ => step,
        };
        self.approach = f64::INFINITY;
        for i in 0..MAX_SWITCHES + usize::from(M::FEELS_SHEAR) {
            let (before, now) = (self.switches[i], trial.switches[i]);
            let closing = if now < 0.0 { now - before } else { before - now };
            if now.abs() * step < 2.0 * full * closing {
                self.approach = self.approach.min(APPROACH * step * now.abs() / closing);
            }
        }
        self.stepper.commit(step, trial.motion, trial.last_stage);
        let last = &mut self.step;
        (last.from, last.to, last.rates) = (last.to, trial.motion, [last.rates[1], trial.rates]);
        (last.duration, last.time, self.switches) =
            (step, end_time - self.stepper.remaining, trial.switches);
        Ok(())
    }

    #[inline(always)]
    fn attempt<R: Real<Scalar = f64>>(&self, like: R, step: f64) -> Trial<M> {
        let (stepper, first) = (&self.stepper, self.step.rates[1]);
        let (mut seen, mut slopes, mut stage) = ([self.switches; 3], [first; 3], 0);
        let (lanes, length) = (stepper.spread(like), like.splat(step));
        let (motion, last_stage) = lanes.preview(
            Some(each!(|i| like.splat(first.at(i)))),
            length,
            #[inline(always)]
            |motion, rates| {
                (seen[stage], slopes[stage]) =
                    (switches(stepper, &lone::<M, R>(motion)), lone::<M, R>(rates));
                stage += 1;
            },
        );
        let rates = lone::<M, R>(&lanes.rates(&motion, length));
        let (motion, last_stage) = (lone::<M, R>(&motion), lone::<M, R>(&last_stage));
        let end = switches(stepper, &motion);
        const { assert!(MAX_SWITCHES + 1 == 3) };
        let met: [bool; 3] = each!(|i| {
            let (start, [early, late, last]) =
                (self.switches[i], [seen[0][i], seen[1][i], seen[2][i]]);
            // A parabola through the samples bounds how far the flight can graze between them.
            let unseen = 0.25 * (start + end[i] - early - late).abs();
            let low = Real::min(Real::min(early, late), Real::min(last, end[i])) - unseen;
            let high = Real::max(Real::max(early, late), Real::max(last, end[i])) + unseen;
            if start < 0.0 { high >= 0.0 } else { low < 0.0 }
        });
        let met_switch = met[0] | met[1] | met[2];
        let scale = self.stepper.model.scale(&self.stepper.motion);
        // A sum, so that a NaN is never lost.
        let gap = |a: &M::Motion<f64>, b: &M::Motion<f64>| {
            let integrated = 0..M::Motion::<f64>::LEN - M::LAGS;
            integrated.fold(0.0, |sum, i| sum + (a.at(i) - b.at(i)).abs() * scale.at(i).recip())
        };
        let error = if met_switch {
            let spread = slopes
                .iter()
                .fold(gap(&rates, &first), |most, slope| Real::max(gap(slope, &first), most));
            0.5 * step * spread * self.per_jump_error
        } else {
            step * (1.0 / 6.0) * self.per_smooth_error * gap(&last_stage, &rates)
        };
        Trial { motion, last_stage, rates, switches: end, met_switch, error }
    }

    /// The step to try after one with too large an `error`. `met` holds the switches at its end, if it
    /// met one.
    #[cold]
    fn shorten(&mut self, step: f64, error: f64, met: Option<Switches>, crossing: f64) -> f64 {
        let Some(end) = met else {
            self.longest = step * Real::sqrt(Real::sqrt(0.5 / error)).max(0.1);
            return self.longest;
        };
        if step <= crossing {
            return *self.crossing.insert(step * (0.7 / error).max(0.01));
        }
        let crossed = self.switches.into_iter().zip(end).filter(|(a, b)| a * b < 0.0);
        let share = crossed.map(|(a, b)| 0.8 * a / (a - b)).reduce(f64::min).unwrap_or(0.4);
        (share * step).max(crossing)
    }
}

struct Advance<'s, 'a, M: Model>(&'s mut Adaptive<'a, M>, f64);

impl<M: Model> Kernel for Advance<'_, '_, M> {
    type Output = Result<(), Violation>;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> Self::Output {
        self.0.advance_in(isa.f64(), self.1)
    }
}

#[inline(always)]
fn lone<M: Model, R: Real<Scalar = f64>>(motion: &M::Motion<R>) -> M::Motion<f64> {
    each!(|i| motion.at(i).lane(0))
}

#[inline(always)]
fn switches<M: Model>(stepper: &Stepper<'_, M, f64>, motion: &M::Motion<f64>) -> Switches {
    let own = stepper.model.switches(motion, &stepper.control);
    let shear = if M::FEELS_SHEAR { stepper.wind.switch(M::position(motion)[2]) } else { 1.0 };
    each!(|i| if i < MAX_SWITCHES { own[i] } else { shear })
}
