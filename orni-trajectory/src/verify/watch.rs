//! The constraints along a path, each as it seems and with the error to spare.

use orni_dynamics::{Model, ModelExt, Step, Violation};
use orni_math::{Real, Vector, distance, each, length};
use orni_world::Point;

use crate::budget::Verifying;
use crate::constraints::{Margins, passage};
use crate::{Fault, Meter, Problem, Waypoint};

/// The site is queried again once the path could be this near the clearance, besides its drift (m).
const NEAR: f64 = 0.05;
/// How far a query looks (m).
const HORIZON: f64 = 4.0;
/// No step arches a residual by half of this between its ends. So limits with more slack, all through
/// a flight whose drift is as small (m), need no closer look.
const AMPLE: (f64, f64) = (1.0, 0.01);
/// A residual this small is rounding, as from a start that is exactly on a limit.
const ROUNDING: f64 = 1e-9;

/// How sure a condition is to hold. The order is from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Holds,
    /// It fails only by the measured error, which finer steps would shrink.
    WithinError,
    /// It fails only by the fixed margin.
    WithinMargin,
    Fails,
}

impl Standing {
    /// Of a residual with no margin, which must hold with `margin` and `error` to spare. NaN fails.
    pub(super) fn of(residual: f64, margin: f64, error: f64) -> Self {
        match residual {
            _ if residual + margin + error <= ROUNDING => Self::Holds,
            _ if residual + margin <= ROUNDING => Self::WithinError,
            _ if residual <= ROUNDING => Self::WithinMargin,
            _ => Self::Fails,
        }
    }
}

/// Watches the finer flight, whose positions are measured from the problem's start.
#[derive(Clone)]
pub(super) struct Watch<'a, M: Model> {
    model: &'a M,
    problem: &'a Problem<M::State>,
    origin: Point,
    /// The limits' residuals at the end of the last step.
    residuals: M::Residuals<f64>,
    /// The peak of each, and the least room from the site (m), since the flights were last compared.
    peaks: M::Residuals<f64>,
    least_room: f64,
    /// A lower bound on the present room, from the last query and the way flown since (m).
    room: f64,
    /// The greatest gaps between the flights so far: in each residual, and in position (m).
    residual_gaps: M::Residuals<f64>,
    pub drift: f64,
    /// The worst standing of the limits and the clearance, and the first fault that had it.
    pub worst: (Standing, Fault),
    /// The waypoints that the path seems to have passed, and those that it surely has.
    pub passed: [usize; 2],
}

impl<'a, M: Model> Watch<'a, M> {
    pub(super) fn new(model: &'a M, problem: &'a Problem<M::State>, origin: Point) -> Self {
        Self {
            model,
            problem,
            origin,
            residuals: Vector::filled(0.0),
            peaks: Vector::filled(f64::NEG_INFINITY),
            least_room: f64::INFINITY,
            room: if problem.site.is_empty() { f64::INFINITY } else { 0.0 },
            residual_gaps: Vector::filled(0.0),
            drift: 0.0,
            worst: (Standing::Holds, Fault::Clearance),
            passed: [0; 2],
        }
    }

    /// Starts a maneuver at `motion`.
    pub(super) fn begin(&mut self, motion: &M::Motion<f64>, control: &M::Control<f64>) {
        self.residuals = self.model.residuals(motion, control);
        self.peaks = self.residuals;
        self.settle();
    }

    /// Looks at one step. Returns false, having recorded nothing, if the budget stopped that.
    #[inline]
    pub(super) fn step(&mut self, step: &Step<'_, M>, meter: &mut Meter<'_>) -> bool {
        if self.room < f64::INFINITY && !self.clearance(step, meter) {
            return false;
        }
        let after = self.model.residuals(&step.to, &step.control);
        let ends: M::Residuals<f64> = each!(|i| Real::max(self.residuals.at(i), after.at(i)));
        let peaks = match ends.values().all(|residual| residual < -AMPLE.0) {
            true => each!(|i| ends.at(i) + 0.5 * AMPLE.0),
            false => step.peak_residuals(&[self.residuals, after]),
        };
        // With the new peak second, a NaN is kept.
        self.peaks = each!(|i| Real::max(self.peaks.at(i), peaks.at(i)));
        self.residuals = after;
        if self.passed[1] < self.problem.waypoints.len() {
            self.waypoints(step);
        }
        true
    }

    fn clearance(&mut self, step: &Step<'_, M>, meter: &mut Meter<'_>) -> bool {
        let (chord, bulge) = (step.chord(), step.bulge());
        let mut room = self.room - distance(chord[0], chord[1]) - bulge;
        if !(room > NEAR + 2.0 * self.drift) {
            let reach = HORIZON + 2.0 * self.drift;
            room = self.problem.site.room(self.origin, chord, reach, &mut Verifying(meter)) - bulge;
            if !meter.spend_verifying(0) {
                return false;
            }
        }
        (self.room, self.least_room) = (room, Real::min(self.least_room, room));
        true
    }

    fn waypoints(&mut self, step: &Step<'_, M>) {
        // The drift is known only up to the last comparison, a step or two ago.
        let sure = Margins::VERIFICATION.distance + step.bulge() + 1.5 * self.drift;
        for (passed, margin) in self.passed.iter_mut().zip([Margins::VERIFICATION.distance, sure]) {
            let mut after = 0.0;
            while let Some(next) = self.problem.waypoints.get(*passed) {
                let next = Waypoint::new(next.position().plus(-1.0, self.origin), next.tolerance);
                let (residual, share) = passage(&next, step.chord(), after, margin);
                if !(residual <= 0.0) {
                    break;
                }
                (*passed, after) = (*passed + 1, share);
            }
        }
    }

    /// Measures the gap from the `coarse` flight, which is at a `share` of the finer one's `step`, and
    /// judges the steps since the last comparison.
    #[inline]
    pub(super) fn compare(&mut self, step: &Step<'_, M>, share: f64, coarse: &M::Motion<f64>) {
        let gap = M::position(&step.motion_at(share)).plus(-1.0, M::position(coarse));
        if !(gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2] <= self.drift * self.drift) {
            self.drift = Real::max(self.drift, length(gap));
        }
        let ample = self.drift < AMPLE.1 && self.peaks.values().all(|peak| peak < -0.5 * AMPLE.0);
        if !ample {
            let (ours, theirs) = (
                self.model.residuals(&step.motion_at(share), &step.control),
                self.model.residuals(coarse, &step.control),
            );
            self.residual_gaps =
                each!(|i| Real::max(self.residual_gaps.at(i), (ours.at(i) - theirs.at(i)).abs()));
        }
        if !(ample && self.least_room > NEAR + self.drift) {
            self.settle();
        }
    }

    /// Judges the steps since the flights were last compared.
    #[inline]
    pub(super) fn settle(&mut self) {
        let margins = Margins::VERIFICATION;
        for index in 0..M::Residuals::<f64>::LEN {
            let standing =
                Standing::of(self.peaks.at(index), margins.limit, self.residual_gaps.at(index));
            if standing > self.worst.0 {
                self.worst = (standing, M::limit(index).violation.into());
            }
        }
        self.record(Standing::of(-self.least_room, margins.distance, self.drift), Fault::Clearance);
        (self.peaks, self.least_room) = (Vector::filled(f64::NEG_INFINITY), f64::INFINITY);
    }

    /// Records a limit that is broken for certain.
    pub(super) fn fail(&mut self, violation: Violation) {
        self.record(Standing::Fails, violation.into());
    }

    #[inline]
    pub(super) fn record(&mut self, standing: Standing, fault: Fault) {
        if standing > self.worst.0 {
            self.worst = (standing, fault);
        }
    }
}
