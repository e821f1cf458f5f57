//! Plans of any length, optimised as a whole in time linear in their length.

use alloc::vec::Vec;

use orni_dynamics::{Flight, Model, ModelExt, Violation};
use orni_optim::{SqpOptions, StagedProgram, StagedSqp, Stop, Summary};
use orni_world::Point;

use super::course::Course;
use super::program::price;
use super::refinement::aim;
use super::staged::{LongProgram, Nominal, Sizes, steer};
use super::strokes::{drop_slivers, has_strokes, round_strokes};
use super::variables::confine;
use super::{Effort, Refinement, Shaping};
use crate::{Meter, Overrun, Plan, Problem, Shooting, verify_within};

/// A tracked plan's margins are this many times the usual, since the true flight only keeps near the
/// lanes' path, and they cover this violation.
const TRACKED: (f64, f64) = (3.0, 0.05);
/// A plan that is left with more violation than this is not worth correcting.
const HOPELESS: f64 = 0.5;
/// The last this many maneuvers are corrected from where the true flight has got to.
const ENDING: usize = 10;
/// The true flight is this fine, so that verification agrees with it over kilometres.
const FINENESS: f64 = 2.0;
/// A clearance's residual above this binds the plan.
const BINDING: f64 = -0.1;
/// An untracked plan that is left with this many times the aim has failed by more than lanes err.
const STUCK: f64 = 3.0;
/// The violation that is enough while strokes are averaged, since rounding them undoes more.
const AVERAGED_TOLERANCE: f64 = 0.16;
/// Exact strokes do not mend a plan that averaged ones leave with this violation.
const BEYOND_STROKES: f64 = 0.8;
/// Averaged strokes may cost this many times what exact ones come to.
const STROKES_SAVE: f64 = 1.3;
/// The effort on each round of placing flaps.
const PLACING: (usize, f64) = (25, 1e-3);
/// After each round, a flap of fewer strokes than this is dropped.
const SLIVERS: [f64; 2] = [0.2, 0.5];

/// The memory of the stage-wise optimiser. Only [`new`](Self::new) allocates.
pub struct LongRefinement<M: Model> {
    course: Course<M>,
    nominal: Vec<Nominal<M>>,
    solver: StagedSqp<Sizes<M>>,
}

impl<M: Model> LongRefinement<M> {
    /// For plans of up to this many `maneuvers`, of a model with at most 3 controls.
    pub fn new(maneuvers: usize) -> Self {
        let (mut course, constraints) = (
            Course::with_capacity(maneuvers),
            Course::<M>::constraint_count(maneuvers) + maneuvers,
        );
        course.constraints.reserve(constraints);
        Self {
            course,
            nominal: Vec::with_capacity(maneuvers),
            solver: StagedSqp::new(maneuvers, constraints),
        }
    }

    /// Refines and verifies `plan.maneuvers`, as [`Refinement::refine`] does. `passes` holds, for each
    /// waypoint, the maneuver that must end in it, in rising order.
    #[allow(
        clippy::too_many_arguments,
        reason = "they are those of `Refinement::refine`, and two more"
    )]
    pub fn refine(
        &mut self,
        ending: &mut Refinement<M>,
        mut shooting: Shooting<'_, M>,
        problem: &Problem<M::State>,
        passes: &[usize],
        effort: Effort,
        meter: &mut Meter<'_>,
        plan: &mut Plan<M>,
    ) -> Summary {
        let model = shooting.task.model;
        self.course.adopt(&mut ending.course);
        let summary = self.optimise(&shooting, passes, effort, meter, &mut plan.maneuvers);
        let hopeless =
            summary.stop == Stop::Dominated || !(summary.violation <= HOPELESS && meter.spend(0));
        if hopeless || !effort.tracked {
            verify_within(model, problem, meter, Overrun::Cut, plan);
            let stuck = !effort.tracked
                && summary.violation > STUCK * aim(&shooting).max(SqpOptions::DEFAULT.tolerance);
            if hopeless || stuck || plan.arrives() || !meter.spend(0) {
                return summary;
            }
        }
        // The ending knows nothing of waypoints, so it begins after the last if there is room.
        let count = plan.maneuvers.len();
        let first = count
            .saturating_sub(ENDING)
            .max(passes.last().map_or(0, |last| last + 1).min(count.saturating_sub(3)));
        shooting.task.start = self.track(&shooting, first, meter, &mut plan.maneuvers);
        let last = ending.finish(shooting, problem, first, Effort::TOUCH, meter, plan);
        if plan.arrives() { summary } else { last.after(summary) }
    }

    /// The chord of each maneuver that the site held back in the last plan, from the problem's start,
    /// and whether the solid is above it.
    pub fn tight_spots(&self) -> impl Iterator<Item = ([Point; 2], bool)> {
        self.nominal.iter().zip(&self.course.stages).flat_map(|((_, start), stage)| {
            let chord = [M::position(start), M::position(&stage.end())];
            let sides = [false, true].into_iter().zip(&stage.contacts);
            sides.filter(|(_, side)| side.value > BINDING).map(move |(above, _)| (chord, above))
        })
    }

    /// Settles where to flap, then for how many strokes, and then the rest, as far as `effort` asks.
    fn optimise(
        &mut self,
        shooting: &Shooting<'_, M>,
        passes: &[usize],
        effort: Effort,
        meter: &mut Meter<'_>,
        maneuvers: &mut Vec<M::Maneuver>,
    ) -> Summary {
        let (model, mut shooting, mut tolerance) = (shooting.task.model, *shooting, aim(shooting));
        if effort.tracked {
            (shooting.margins, tolerance) = (shooting.margins.times(TRACKED.0), TRACKED.1);
        }
        let mut summary = Summary::unstarted(Stop::Undefined);
        if effort.place_flaps {
            let relaxed = Shooting { relaxed: true, ..shooting.averaging() };
            let effort = Effort { descents: PLACING.0, cost_tolerance: PLACING.1, ..effort };
            for least in SLIVERS {
                summary = self
                    .solve(&relaxed, passes, effort, AVERAGED_TOLERANCE, meter, maneuvers)
                    .after(summary);
                drop_slivers(model, least, maneuvers);
                if summary.stop == Stop::Dominated {
                    confine(&shooting, maneuvers);
                    return summary;
                }
            }
        }
        if effort.recount_strokes && has_strokes(model, maneuvers) {
            summary = self
                .solve(&shooting.averaging(), passes, effort, AVERAGED_TOLERANCE, meter, maneuvers)
                .after(summary);
            round_strokes(model, maneuvers);
            if !(summary.violation < BEYOND_STROKES) || summary.stop == Stop::Dominated {
                confine(&shooting, maneuvers);
                return summary;
            }
        }
        self.solve(&shooting, passes, effort, tolerance, meter, maneuvers).after(summary)
    }

    /// One run of the solver. The course may hold the first stages already, and is left as the plan's.
    fn solve(
        &mut self,
        shooting: &Shooting<'_, M>,
        passes: &[usize],
        effort: Effort,
        tolerance: f64,
        meter: &mut Meter<'_>,
        maneuvers: &mut [M::Maneuver],
    ) -> Summary {
        let Self { course, nominal, solver } = self;
        confine(shooting, maneuvers);
        let kept = course.claim(shooting, maneuvers);
        nominal.clear();
        if maneuvers.is_empty()
            || passes.len() < shooting.task.waypoints.len()
            || !course.fly(shooting, kept, maneuvers, meter)
        {
            return Summary::unstarted(if meter.is_exhausted() {
                Stop::OutOfBudget
            } else {
                Stop::Undefined
            });
        }
        let (price, shaping) = (price(shooting, course), effort.shaping);
        let strokes = has_strokes(shooting.task.model, maneuvers);
        let program =
            &mut LongProgram { shooting, course, nominal, passes, meter, shaping, price, strokes };
        program.add_waypoints();
        program.accept();
        let mut options = SqpOptions::DEFAULT;
        (options.descents, options.restorations) = (effort.descents, 30);
        (options.tolerance, options.cost_tolerance) = (tolerance, effort.cost_tolerance);
        (options.initial_damping, options.far_violation) = (effort.damping, effort.far_violation);
        // Only without shaping is the cost an energy.
        if shaping == Shaping::NONE {
            options.cutoff =
                effort.cutoff / price * if shooting.averaged { STROKES_SAVE } else { 1.0 };
        }
        let summary = solver.solve(program, options);
        maneuvers
            .iter_mut()
            .zip(&*nominal)
            .for_each(|(maneuver, (block, _))| *maneuver = block.base);
        summary
    }

    /// Flies in `f64` under the solver's feedback, so that the true flight keeps to the lanes' path,
    /// and writes the maneuvers so flown. Returns the motion at which the one at `last` starts.
    fn track(
        &mut self,
        shooting: &Shooting<'_, M>,
        last: usize,
        meter: &mut Meter<'_>,
        maneuvers: &mut [M::Maneuver],
    ) -> M::Motion<f64> {
        self.solver.hold_nominal(SqpOptions::DEFAULT);
        let task = &shooting.task;
        let mut flight = Flight::from_motion(task.model, task.start)
            .with_wind(task.wind)
            .with_fineness(FINENESS);
        for (index, (maneuver, nominal)) in
            maneuvers.iter_mut().zip(&self.nominal).enumerate().take(last)
        {
            *maneuver = steer(shooting, nominal, &flight.motion(), false, |offset| {
                self.solver.feedback(index, offset, 0.0)
            });
            // A flight that fails here fails again in verification, which reports it.
            let _ =
                flight.fly(*maneuver, |_| meter.spend(2).then_some(()).ok_or(Violation::Duration));
        }
        flight.motion()
    }
}
