//! A plan as an optimal control problem, with a stage for each maneuver.

use alloc::vec::Vec;
use core::marker::PhantomData;

use orni_dynamics::{MAX_DURATION, Model, ModelExt, Segment};
use orni_math::{Real, Vector, distance, each};
use orni_optim::{Dimensions, LinearStage, MAX_CONTROLS, Policy, Row, StagedProgram};

use super::Shaping;
use super::course::{Course, TERMINAL};
use super::program::MULTIPLICATIONS_PER_STEP;
use super::variables::{Block, fixed_stroke, shortest};
use crate::constraints::passage;
use crate::shooting::{Gradient, Stage};
use crate::{Meter, Shooting};

/// Strokes take a flight further from its linear model, so a plan with any is this much stiffer.
const STROKES_STIFFEN: f64 = 2.0;
/// The controls of a maneuver with strokes are this much stiffer again.
const STROKE_CONTROLS_STIFFEN: f64 = 3.0;
/// Its duration is this much freer with exact strokes, since much depends on where the last one ends.
const STROKE_DURATION_FREED: f64 = 0.2;
/// The stiffness is as stated for a maneuver of this many natural times, and goes with the fourth root.
const USUAL_DURATION: f64 = 0.6;
/// How many natural times a relaxed maneuver may shrink by in one step, beyond half of itself.
const VANISHING: f64 = 0.1;

/// A stage's controls are the maneuver's, and then its duration.
pub(super) struct Sizes<M>(PhantomData<M>);

impl<M: Model> Dimensions for Sizes<M> {
    const STATES: usize = M::Motion::<f64>::LEN;
    const CONTROLS: usize = M::Control::<f64>::LEN + 1;
}

/// A maneuver of the nominal plan with its variables' sizes, and the motion that it starts from.
pub(super) type Nominal<M> = (Block<M>, <M as Model>::Motion<f64>);

/// A nominal maneuver, changed by the steps that `policy` gives for a flight that is at `motion`.
pub(super) fn steer<M: Model>(
    shooting: &Shooting<'_, M>,
    (block, start): &Nominal<M>,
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
            .min(longest(shooting, duration)),
    )
}

/// The most that one step may make of a `duration` (s). A maneuver that more than doubles is far from
/// its linear model, and a trial that strays could otherwise be steered into minutes of flight.
fn longest<M: Model>(shooting: &Shooting<'_, M>, duration: f64) -> f64 {
    (2.0 * duration + shooting.task.model.min_duration()).min(MAX_DURATION)
}

/// The waypoints' constraints come last.
pub(super) struct LongProgram<'a, 'b, M: Model> {
    pub shooting: &'a Shooting<'a, M>,
    pub course: &'a mut Course<M>,
    pub nominal: &'a mut Vec<Nominal<M>>,
    pub passes: &'a [usize],
    pub meter: &'a mut Meter<'b>,
    /// Only its reserve counts, as evenness is no cost of one stage.
    pub shaping: Shaping,
    /// The energy that counts as a cost of 1 (J).
    pub price: f64,
    /// Whether any maneuver has strokes.
    pub strokes: bool,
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

    /// The cost of a maneuver's shape. `add` gets its derivatives.
    fn shape(&self, maneuver: M::Maneuver, add: impl FnMut(usize, &M::Control<f64>, f64)) -> f64 {
        self.shaping.cost(self.shooting.task.model, self.shooting.scaling, &[maneuver], add)
    }

    /// The diagonal that stands for the Hessian of the stage at `index`.
    fn metric(&self, index: usize) -> Row {
        let ((block, start), Shooting { task, scaling, averaged, .. }) =
            (&self.nominal[index], self.shooting);
        let (states, controls, scale) =
            (M::Motion::<f64>::LEN, M::Control::<f64>::LEN, task.model.scale(start));
        let length = (block.base.duration() / (USUAL_DURATION * scaling.time)).max(1.0 / 3.0);
        let all = Real::sqrt(Real::sqrt(length)) * if self.strokes { STROKES_STIFFEN } else { 1.0 };
        let [control, duration] = match task.model.stroke_frequency(&block.base.control()) {
            None => [1.0; 2],
            Some(_) => {
                [STROKE_CONTROLS_STIFFEN, if *averaged { 1.0 } else { STROKE_DURATION_FREED }]
            }
        };
        each!(|i| all
            * match i.checked_sub(states) {
                None => scaling.motion_stiffness.at(i) / (scale.at(i) * scale.at(i)),
                Some(i) if i < controls => control * scaling.control_stiffness.at(i),
                Some(i) if i == controls => duration * scaling.duration_stiffness,
                _ => 0.0,
            })
    }

    /// How far each control of the stage at `index` may step.
    fn bounds(&self, index: usize) -> [[f64; 2]; MAX_CONTROLS] {
        let (shooting, block) = (self.shooting, &self.nominal[index].0);
        let (control, duration) = (block.base.control(), block.base.duration());
        let next = self.nominal.get(index + 1).map(|(next, _)| &next.base);
        let fixed = fixed_stroke(shooting, &block.base, next).is_some();
        let held = shooting.scaling.stroke_control.filter(|_| fixed);
        let (range, controls) = (shooting.task.control_range(&control), M::Control::<f64>::LEN);
        // A maneuver that more than halves is far from its linear model too.
        let vanishing = if shooting.relaxed { VANISHING * shooting.scaling.time } else { 0.0 };
        let durations = [
            shortest(shooting, next.is_none()).max(0.5 * duration - vanishing),
            longest(shooting, duration),
        ];
        each!(|i| if i < controls && block.control_step.at(i) > 0.0 && held != Some(i) {
            range.map(|end| (end.at(i) - control.at(i)) / block.control_step.at(i))
        } else if i == controls && !fixed {
            durations.map(|end| (end - duration) / block.duration_step)
        } else {
            [0.0; 2]
        })
    }

    pub(super) fn add_waypoints(&mut self) {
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
    fn stages(&self) -> usize {
        self.nominal.len()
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
        let shapes =
            self.course.stages.iter().map(|stage| self.shape(stage.maneuver, |_, _, _| ()));
        self.course.energy() / self.price + shapes.sum::<f64>()
    }

    fn constraints(&self) -> &[f64] {
        &self.course.constraints
    }

    fn linearise(
        &self,
        index: usize,
        least: f64,
        linear: &mut LinearStage,
        add: &mut dyn FnMut(usize, Row),
    ) {
        let (stage, (block, _), values) =
            (&self.course.stages[index], &self.nominal[index], &self.course.constraints);
        let last = index + 1 == self.nominal.len();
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
        let mut cost = Gradient::default();
        cost.add(1.0 / self.price, &stage.energy.gradient);
        self.shape(block.base, |_, control, duration| {
            (cost.control, cost.duration) =
                (cost.control.plus(1.0, *control), cost.duration + duration);
        });
        let _: M::Motion<()> =
            each!(|i| linear.dynamics[i] = row(&stage.end.at(i).gradient, block));
        (linear.gradient, linear.metric, linear.bounds) =
            (row(&cost, block), self.metric(index), self.bounds(index));
        let (curvature, step) = (
            self.shaping.curvature(self.shooting.scaling, block.base.duration()),
            block.control_step,
        );
        let _: M::Control<()> =
            each!(|i| linear.curvature[i] = curvature.at(i) * step.at(i) * step.at(i));
    }

    fn spend(&mut self, multiplications: usize) -> bool {
        self.meter.spend(multiplications / MULTIPLICATIONS_PER_STEP)
    }
}
