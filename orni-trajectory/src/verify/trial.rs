//! A fine and a coarse flight of the same maneuvers.

use orni_dynamics::{Flight, Model, ModelExt, Segment, Violation};
use orni_math::{Vector, distance, each};
use orni_world::Point;

use super::watch::{Standing, Watch};
use crate::constraints::{ARRIVAL_FAULTS, Margins, arrival};
use crate::{Fault, Meter, Problem};

/// Kept from the goal's tolerance for error that both flights share: this far (m), or this share of
/// the tolerance if that is less.
const MISS_MARGIN: (f64, f64) = (0.008, 0.2);
/// A stroke's aerodynamics are fitted polynomials. Their error moves the end by less than this, for
/// each second of flapping (m/s).
const STROKE_ERROR: f64 = 2e-5;
/// A way on must keep clear for this long (s): enough for a glide to meet what lies ahead of it.
pub(super) const WAY_ON_TIME: f64 = 10.0;

/// What a [`Trial`] makes of a plan.
pub(super) struct Verdict {
    pub fault: Option<Fault>,
    pub finer_may_help: bool,
}

/// The budget stopped a maneuver after this long (s).
pub(super) struct Stopped(f64);

/// Positions are measured from the start, to round alike wherever that is.
#[derive(Clone)]
pub(super) struct Trial<'a, M: Model> {
    model: &'a M,
    problem: &'a Problem<M::State>,
    origin: Point,
    fine: Flight<'a, M>,
    coarse: Flight<'a, M>,
    /// The finer flight's motion after the last step that was watched.
    end: M::Motion<f64>,
    watch: Watch<'a, M>,
    last: Option<M::Maneuver>,
    energy: f64,
    flapping_time: f64,
}

impl<'a, M: Model> Trial<'a, M> {
    pub(super) fn new(model: &'a M, problem: &'a Problem<M::State>, fineness: f64) -> Self {
        let start = M::motion_of(problem.start);
        let (origin, end) = (M::position(&start), M::moved_to(&start, [0.0; 3]));
        let flight =
            Flight::from_motion(model, end).with_wind(problem.wind().measured_from(origin[2]));
        Self {
            model,
            problem,
            origin,
            fine: flight.clone().with_fineness(fineness),
            coarse: flight.with_fineness(fineness / 2.0),
            end,
            watch: Watch::new(model, problem, origin),
            last: None,
            energy: 0.0,
            flapping_time: 0.0,
        }
    }

    /// Flies a whole plan. A broken limit does not end it, so that the miss is the true one. If the
    /// budget stops it, returns the maneuver under way and how much of that was flown (s).
    pub(super) fn fly_plan(
        &mut self,
        maneuvers: &[M::Maneuver],
        meter: &mut Meter<'_>,
    ) -> Result<(), (usize, f64)> {
        for (index, &maneuver) in maneuvers.iter().enumerate() {
            let flown = self.fly_checked(maneuver, index + 1 == maneuvers.len(), meter);
            if !flown.map_err(|Stopped(flown)| (index, flown))? {
                break;
            }
        }
        Ok(())
    }

    /// Flies one maneuver of a plan, which may be its `last`. Returns whether it got to its end.
    pub(super) fn fly_checked(
        &mut self,
        maneuver: M::Maneuver,
        last: bool,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stopped> {
        if let Err(violation) = self.model.check_maneuver(maneuver, last) {
            self.watch.fail(violation);
        }
        self.fly(maneuver, 0.0, Standing::Fails, meter)
    }

    /// Flies a maneuver that began `elapsed` seconds ago, while the path stands no worse than
    /// `tolerated`. Returns whether it got to its end.
    pub(super) fn fly(
        &mut self,
        maneuver: M::Maneuver,
        elapsed: f64,
        tolerated: Standing,
        meter: &mut Meter<'_>,
    ) -> Result<bool, Stopped> {
        let (from, control, began) = (self.end, maneuver.control(), self.fine.time());
        let stroked = self.model.stroke_frequency(&control).is_some();
        let (mut now, mut stopped) = (began, false);
        let mut fly = || -> Result<bool, Violation> {
            let (mut fine, mut coarse) =
                (self.fine.steps(maneuver, elapsed)?, self.coarse.steps(maneuver, elapsed)?);
            self.watch.begin(&from, &control);
            let mut ahead = coarse.advance();
            while fine.advance()? {
                let step = fine.latest();
                stopped = !(meter.spend_verifying(2 << usize::from(stroked))
                    && self.watch.step(step, meter));
                if stopped {
                    return Ok(false);
                }
                (self.end, now) = (step.to, step.time);
                while ahead == Ok(true) && coarse.latest().time <= now {
                    let rough = coarse.latest();
                    self.watch.compare(step, 1.0 - (now - rough.time) / step.duration, &rough.to);
                    ahead = coarse.advance();
                }
                if let Err(violation) = ahead {
                    // Only the coarse flight has left the model's range, so the gap is unknown.
                    self.watch.drift = f64::INFINITY;
                    self.watch.record(Standing::WithinError, violation.into());
                }
                if self.watch.worst.0 > tolerated {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let whole = fly();
        self.watch.settle();
        whole.inspect_err(|&violation| self.watch.fail(violation)).ok();
        let flown = if whole == Ok(true) { maneuver.duration() } else { now - began };
        if flown > 0.0 {
            self.energy += self.model.energy(&from, &self.end, &control, flown);
            self.flapping_time += if stroked { flown } else { 0.0 };
            self.last = Some(maneuver.with_duration(elapsed + flown));
        }
        if stopped {
            // The flights are out of step, so neither their ends nor any way on can be trusted.
            self.coarse = Flight::from_motion(self.model, Vector::filled(f64::NAN));
            return Err(Stopped(flown));
        }
        Ok(whole == Ok(true))
    }

    /// Where the finer flight has got to, from the problem's start.
    pub(super) fn motion(&self) -> &M::Motion<f64> {
        &self.end
    }

    /// Where the finer flight has got to, in the site's coordinates.
    pub(super) fn end(&self) -> M::Motion<f64> {
        M::moved_to(&self.end, M::position(&self.end).plus(1.0, self.origin))
    }

    pub(super) fn energy(&self) -> f64 {
        self.energy
    }

    pub(super) fn miss(&self) -> f64 {
        distance(M::position(&self.end), self.problem.goal.position().plus(-1.0, self.origin))
    }

    /// Whether the path so far surely keeps the limits and the clearance.
    pub(super) fn is_clear(&self) -> bool {
        self.watch.worst.0 == Standing::Holds
    }

    /// The first condition that fails, with the path's before the goal's.
    pub(super) fn verdict(&self) -> Verdict {
        let (path, arrival) = (self.watch.worst, self.arrival());
        let fault = match (path, arrival) {
            ((Standing::Fails, fault), _) | ((Standing::Holds, _), (Standing::Fails, fault)) => {
                Some(fault)
            }
            ((Standing::Holds, _), (Standing::Holds, _)) => {
                self.exceeds_battery().then_some(Fault::Energy)
            }
            ((Standing::Holds, _), _) => Some(Fault::NarrowArrival),
            _ => Some(Fault::NarrowPath),
        };
        Verdict { fault, finer_may_help: path.0.max(arrival.0) == Standing::WithinError }
    }

    fn exceeds_battery(&self) -> bool {
        self.problem.goal.max_energy.is_some_and(|most| !(self.energy * (1.0 + 1e-5) <= most))
    }

    /// The worst standing of the waypoints and the goal, and the first fault that has it.
    fn arrival(&self) -> (Standing, Fault) {
        let (goal, wind) = (&self.problem.goal, self.problem.wind().measured_from(self.origin[2]));
        // With nothing flown there is no error.
        let flown = f64::from(u8::from(self.last.is_some()));
        let waypoints = match self.watch.passed.map(|passed| passed == self.problem.waypoints.len())
        {
            [_, true] => Standing::Holds,
            [true, false] => Standing::WithinError,
            _ => Standing::Fails,
        };
        let margin = flown * MISS_MARGIN.0.min(MISS_MARGIN.1 * goal.tolerance)
            + STROKE_ERROR * self.flapping_time;
        let miss = Standing::of(self.miss() - goal.tolerance, margin, self.watch.drift);
        let at = |motion, margins| arrival(self.model, goal, motion, wind, &margins);
        let (coarse, margins) = (self.coarse.motion(), Margins::VERIFICATION.times(flown));
        let (bare, padded, rough) =
            (at(&self.end, Margins::NONE), at(&self.end, margins), at(&coarse, Margins::NONE));
        let limits = (0..bare.len()).filter(|&i| bare[i] != f64::NEG_INFINITY).map(|i| {
            (
                Standing::of(bare[i], padded[i] - bare[i], (bare[i] - rough[i]).abs()),
                ARRIVAL_FAULTS[i],
            )
        });
        let all = [(miss, Fault::Miss)].into_iter().chain(limits);
        all.fold(
            (waypoints, Fault::Waypoint),
            |worst, next| if next.0 > worst.0 { next } else { worst },
        )
    }

    /// A maneuver that keeps the limits and the clearance for [`WAY_ON_TIME`] from here, if any of
    /// the [`steady_controls`] does and the battery has lasted so far.
    pub(super) fn way_on(mut self, meter: &mut Meter<'_>) -> Option<M::Maneuver> {
        if let Some(last) = self.last.filter(|last| last.duration() < self.model.min_duration()) {
            let rest = last.with_duration(self.model.min_duration() - last.duration());
            self.fly(rest, last.duration(), Standing::Holds, meter).ok()?;
        }
        if !self.is_clear() || self.exceeds_battery() {
            return None;
        }
        steady_controls(self.model).map(|control| M::Maneuver::new(control, WAY_ON_TIME)).find(
            |&maneuver| {
                let mut onward = self.clone();
                matches!(onward.fly(maneuver, 0.0, Standing::Holds, meter), Ok(true))
                    && onward.is_clear()
            },
        )
    }
}

/// A grid over every mode's controls, from the middle of each range outwards. The first control,
/// which sets the pitch, has the finest steps.
pub(super) fn steady_controls<M: Model>(
    model: &M,
) -> impl Iterator<Item = M::Control<f64>> + Clone {
    const SHARES: [f64; 9] = [0.5, 0.625, 0.375, 0.75, 0.25, 0.875, 0.125, 1.0, 0.0];
    const COARSE_SHARES: [f64; 3] = [0.5, 1.0, 0.0];
    (0..M::MODES).flat_map(move |mode| {
        let [low, high] = model.control_range(mode);
        let levels = move |i: usize| match i {
            _ if low.at(i) == high.at(i) => &SHARES[..1],
            0 => &SHARES[..],
            _ => &COARSE_SHARES[..],
        };
        let count = (0..M::Control::<f64>::LEN).map(|i| levels(i).len()).product();
        (0..count).map(move |mut code: usize| {
            each!(|i| {
                let share = levels(i)[code % levels(i).len()];
                code /= levels(i).len();
                (low.at(i) + share * (high.at(i) - low.at(i))).min(high.at(i))
            })
        })
    })
}
