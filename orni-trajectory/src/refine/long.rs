//! Long flights and waypoints, optimised as a whole in time linear in their length.

use alloc::vec::Vec;

use orni_dynamics::{Flight, MAX_DURATION, Model, ModelExt, Segment, Violation};
use orni_math::{Vector, distance, each};
use orni_optim::{
    LinearStage, MAX_CONTROLS, Policy, ROW, Row, SqpOptions, StagedProgram, StagedSqp, Stop,
    Summary,
};

use super::course::{Course, TERMINAL};
use super::program::{MULTIPLICATIONS_PER_STEP, price};
use super::variables::{Block, confine, shortest};
use super::{Effort, Refinement};
use crate::constraints::passage;
use crate::shooting::{Gradient, Stage};
use crate::{Meter, Plan, Problem, Shooting};

/// The margins are this many times the usual, since the true flight only tracks the lanes' path.
const MARGINS: f64 = 3.0;
/// The violation to get under, which those margins cover.
const TOLERANCE: f64 = 0.05;
/// The metric's weight on a metre of position, and on each other value of the motion in its own
/// scale, beside 1 for a unit step of a control. They keep a step within reach of the linear model.
const POSITION_METRIC: f64 = 0.03;
const MOTION_METRIC: f64 = 0.5;
/// The last this many maneuvers are corrected from where the true flight has got to.
const ENDING: usize = 10;
/// The true flight is this fine, so that verification agrees with it over kilometres.
const FINENESS: f64 = 2.0;

/// The memory of the optimiser for long plans. Only [`new`](Self::new) allocates.
pub struct LongRefinement<M: Model> {
    course: Course<M>,
    /// Each maneuver of the nominal plan, with its variables' sizes and the motion that it starts from.
    nominal: Vec<(Block<M>, M::Motion<f64>)>,
    solver: StagedSqp,
}

impl<M: Model> LongRefinement<M> {
    /// For plans of up to this many `maneuvers`, of a model with at most 3 controls.
    pub fn new(maneuvers: usize) -> Self {
        const {
            assert!(
                M::Control::<f64>::LEN < MAX_CONTROLS
                    && M::Motion::<f64>::LEN + M::Control::<f64>::LEN + 1 < ROW
            )
        };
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
        let mut cautious = shooting;
        cautious.margins = shooting.margins.times(MARGINS);
        let summary = self.optimise(&cautious, passes, effort, meter, &mut plan.maneuvers);
        if summary.violation > 10.0 * TOLERANCE || !meter.spend(0) {
            crate::verify_within(shooting.task.model, problem, meter, crate::Overrun::Cut, plan);
            return summary;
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

    fn optimise(
        &mut self,
        shooting: &Shooting<'_, M>,
        passes: &[usize],
        effort: Effort,
        meter: &mut Meter<'_>,
        maneuvers: &mut [M::Maneuver],
    ) -> Summary {
        let Self { course, nominal, solver } = self;
        confine(shooting, maneuvers);
        if maneuvers.is_empty()
            || passes.len() < shooting.task.waypoints.len()
            || !course.fly(shooting, 0, maneuvers, meter)
        {
            return Summary::unstarted(if meter.is_exhausted() {
                Stop::OutOfBudget
            } else {
                Stop::Undefined
            });
        }
        let program = &mut LongProgram {
            price: price(shooting, course),
            shooting,
            course,
            nominal,
            passes,
            meter,
        };
        program.add_waypoints();
        program.accept();
        let mut options = SqpOptions::DEFAULT;
        (options.descents, options.restorations) = (effort.descents, 30);
        (options.tolerance, options.cost_tolerance) = (TOLERANCE, effort.cost_tolerance);
        let summary = solver.solve(program, options);
        solver.hold_nominal(options);
        maneuvers
            .iter_mut()
            .zip(&*nominal)
            .for_each(|(maneuver, (block, _))| *maneuver = block.base);
        summary
    }

    /// Flies in `f64` under the solver's feedback, so that the true flight keeps to the lanes' path,
    /// and writes the maneuvers so flown. Returns the motion at which the one at `last` starts.
    fn track(
        &self,
        shooting: &Shooting<'_, M>,
        last: usize,
        meter: &mut Meter<'_>,
        maneuvers: &mut [M::Maneuver],
    ) -> M::Motion<f64> {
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

/// A nominal maneuver, changed by the steps that `policy` gives for a flight that is at `motion`.
fn steer<M: Model>(
    shooting: &Shooting<'_, M>,
    (block, start): &(Block<M>, M::Motion<f64>),
    motion: &M::Motion<f64>,
    last: bool,
    policy: impl Fn(&Row) -> [f64; MAX_CONTROLS],
) -> M::Maneuver {
    let steps = policy(&each!(|i| if i < M::Motion::<f64>::LEN {
        motion.at(i) - start.at(i)
    } else {
        0.0
    }));
    let (control, duration) = (block.base.control(), block.base.duration());
    let [low, high] = shooting.task.control_range(&control);
    Segment::new(
        each!(|i| (control.at(i) + steps[i] * block.control_step.at(i))
            .max(low.at(i))
            .min(high.at(i))),
        (duration + steps[M::Control::<f64>::LEN] * block.duration_step)
            .max(shortest(shooting, last))
            .min(MAX_DURATION),
    )
}

/// A stage's controls are the maneuver's, and then its duration. The waypoints' constraints come last.
struct LongProgram<'a, 'b, M: Model> {
    shooting: &'a Shooting<'a, M>,
    course: &'a mut Course<M>,
    nominal: &'a mut Vec<(Block<M>, M::Motion<f64>)>,
    passes: &'a [usize],
    meter: &'a mut Meter<'b>,
    price: f64,
}

impl<M: Model> LongProgram<'_, '_, M> {
    /// A waypoint's residual, and its gradient with respect to the end of its maneuver.
    fn waypoint(&self, index: usize) -> Option<(f64, M::Motion<f64>)> {
        let (waypoint, end) = (
            self.shooting.task.waypoint(index)?,
            M::position(&self.course.stages[self.passes[index]].end()),
        );
        let margin = self.shooting.margins.distance.min(0.7 * waypoint.tolerance);
        let (away, length) =
            (end.plus(-1.0, waypoint.position()), distance(end, waypoint.position()).max(1e-6));
        let gradient = M::moved_to(&Vector::filled(0.0), away.map(|part| part / length));
        Some((passage(&waypoint, [end; 2], 0.0, margin).0, gradient))
    }

    fn add_waypoints(&mut self) {
        for index in 0..self.passes.len() {
            let residual = self.waypoint(index).map_or(f64::NEG_INFINITY, |(residual, _)| residual);
            self.course.constraints.push(residual);
        }
    }
}

/// A gradient as the solver's row, in the unit steps of `block`.
fn row<M: Model, T: orni_math::Element + Into<f64>>(
    gradient: &Gradient<M, T>,
    block: &Block<M>,
) -> Row {
    let (states, controls) = (M::Motion::<f64>::LEN, M::Control::<f64>::LEN);
    each!(|i| match i.checked_sub(states) {
        None => gradient.motion.at(i).into(),
        Some(i) if i < controls => gradient.control.at(i).into() * block.control_step.at(i),
        Some(i) if i == controls => gradient.duration.into() * block.duration_step,
        _ => 0.0,
    })
}

impl<M: Model> StagedProgram for LongProgram<'_, '_, M> {
    fn dimensions(&self) -> [usize; 3] {
        [self.nominal.len(), M::Motion::<f64>::LEN, M::Control::<f64>::LEN + 1]
    }

    fn equalities(&self) -> usize {
        if self.shooting.task.planar { 2 } else { 3 }
    }

    fn roll_out(&mut self, policy: Policy<'_>) -> bool {
        self.course.stages.clear();
        for (index, nominal) in self.nominal.iter().enumerate() {
            let (motion, last) = (self.course.end(self.shooting), index + 1 == self.nominal.len());
            let maneuver =
                steer(self.shooting, nominal, &motion, last, |offset| policy(index, offset));
            if !self.course.extend(self.shooting, maneuver, self.meter) {
                return false;
            }
        }
        self.course.evaluate_constraints(self.shooting);
        self.add_waypoints();
        true
    }

    fn accept(&mut self) {
        let starts =
            [self.shooting.task.start].into_iter().chain(self.course.stages.iter().map(Stage::end));
        self.nominal.clear();
        self.nominal.extend(
            self.course
                .stages
                .iter()
                .map(|stage| Block::new(self.shooting, stage.maneuver, 0))
                .zip(starts),
        );
    }

    fn cost(&self) -> f64 {
        self.course.energy() / self.price
    }

    fn constraints(&self) -> &[f64] {
        &self.course.constraints
    }

    fn linearise(&self, index: usize, least: f64, add: &mut dyn FnMut(usize, Row)) -> LinearStage {
        let (stage, (block, start), values) =
            (&self.course.stages[index], &self.nominal[index], &self.course.constraints);
        let (task, last) = (&self.shooting.task, index + 1 == self.nominal.len());
        for offset in 0..Stage::<M>::CONSTRAINTS {
            let id = Course::<M>::constraint_count(index) + offset;
            if values[id] > least {
                add(id, row(&stage.constraint(offset).gradient, block));
            }
        }
        for id in (0..TERMINAL).filter(|&id| last && (id < self.equalities() || values[id] > least))
        {
            add(id, row(&stage.pull_back(&self.course.terminal[id]), block));
        }
        if let Some((place, (_, gradient))) = self
            .passes
            .binary_search(&index)
            .ok()
            .and_then(|place| Some((place, self.waypoint(place)?)))
        {
            add(
                Course::<M>::constraint_count(self.nominal.len()) + place,
                row(&stage.pull_back(&gradient), block),
            );
        }
        let (states, scale, control) =
            (M::Motion::<f64>::LEN, task.model.scale(start), block.base.control());
        let mut linear = LinearStage {
            gradient: [0.0; ROW].plus(1.0 / self.price, row(&stage.energy.gradient, block)),
            ..LinearStage::default()
        };
        let _: M::Motion<()> = each!(|i| {
            linear.dynamics[i] = row(&stage.end.at(i).gradient, block).map(|part| part as f32);
            linear.metric[i] = if i < M::AXES {
                POSITION_METRIC
            } else {
                MOTION_METRIC / (scale.at(i) * scale.at(i))
            };
        });
        let (range, controls) = (task.control_range(&control), M::Control::<f64>::LEN);
        for i in (0..controls).filter(|&i| block.control_step.at(i) > 0.0) {
            linear.bounds[i] =
                range.map(|end| (end.at(i) - control.at(i)) / block.control_step.at(i));
        }
        // A maneuver that more than halves or doubles is far from its linear model.
        let duration = block.base.duration();
        let durations = [
            shortest(self.shooting, last).max(0.5 * duration),
            (2.0 * duration + task.model.min_duration()).min(MAX_DURATION),
        ];
        linear.bounds[controls] = durations.map(|end| (end - duration) / block.duration_step);
        linear.metric[states..=states + controls].fill(1.0);
        linear
    }

    fn spend(&mut self, multiplications: usize) -> bool {
        self.meter.spend(multiplications / MULTIPLICATIONS_PER_STEP)
    }
}
