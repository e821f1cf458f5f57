//! Random problems, solved by the optimiser and written as sequences to learn.

use orni_dynamics::averaged::Motion;
use orni_dynamics::{AveragedManeuver, AveragedModel, AveragedState};
use orni_nn::{Activation, Layer, Runner};
use orni_trajectory::{Budget, Effort, Goal, Meter, Problem, Refinement, Shaping, Shooting, Task};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::proposal::{OUTPUTS, View, WAYS};
use super::strategy::{SKETCHES, Sources};
use super::trims::Trims;
use crate::attempts::{HybridSettings, SKETCH_LENGTH};
use crate::proposer::{self, Curriculum, Lesson, Output, Teaching};

const EFFORT: Effort =
    Effort { descents: 50, shaping: Shaping { evenness: 0.03, reserve: 0.0 }, ..Effort::EXACT };
/// A solution from a sketch replaces the network's own only if it is this much cheaper, so that
/// similar problems keep similar solutions.
const WORTH_SWITCHING: f64 = 0.985;
/// The share of problems that are also solved from a sketch once there is a network.
const SECOND_OPINIONS: f64 = 0.5;
/// The share of problems in the vertical plane.
const PLANAR: f64 = 0.35;

impl Teaching for AveragedModel {
    const CURRICULUM: Curriculum = Curriculum {
        layers: &[
            Layer::dense(48, Activation::Tanh),
            Layer::lstm(48),
            Layer::dense(48, Activation::Tanh),
            Layer::dense(OUTPUTS, Activation::Linear),
        ],
        outputs: &[Output::Tail, Output::Share, Output::Share, Output::Free],
        problems: 40_000,
        epochs: 120,
    };

    fn teacher(&self) -> proposer::Teacher<'_> {
        let trims = Trims::new(self);
        let scaling = trims.scaling(self);
        Box::new(move |pupil, random| {
            let problem = draw(self, &trims, random);
            if problem.validate_for(self).is_err() {
                return Vec::new();
            }
            let shooting = Shooting::new(&scaling, Task::new(self, &problem));
            let (refinement, meter) =
                (Refinement::new(SKETCH_LENGTH), Meter::new(Budget::default()));
            Teacher { shooting, trims: &trims, refinement, meter }.lessons(pupil, random)
        })
    }
}

struct Teacher<'a> {
    shooting: Shooting<'a, AveragedModel>,
    trims: &'a Trims,
    refinement: Refinement<AveragedModel>,
    meter: Meter<'static>,
}

impl Teacher<'_> {
    /// The problem's best plan, and the best way on from where the pupil's own first maneuvers lead.
    /// Without the second it would never see the states that its errors take it to.
    fn lessons(&mut self, pupil: Option<&mut Runner>, random: &mut ChaCha8Rng) -> Vec<Lesson> {
        let (shooting, mut proposal) = (self.shooting, Vec::new());
        let view = View::new(&shooting.task, self.trims);
        if let Some(pupil) = pupil {
            view.propose(pupil, &shooting, &mut self.refinement, &mut self.meter, &mut proposal);
        }
        let mut best = self.optimise(proposal.clone(), 0);
        let kept_proposal = best.is_some();
        let mut sources =
            Sources::new(self.trims.clone(), HybridSettings { bands: 64, ..HybridSettings::SMALL });
        let sketches = match best {
            Some(_) if random.random_bool(SECOND_OPINIONS) => {
                &SKETCHES[random.random_range(0..3)..][..1]
            }
            Some(_) => &[],
            None => &SKETCHES[..3],
        };
        for &sketch in sketches {
            let mut plan = Vec::with_capacity(2 * SKETCH_LENGTH);
            sources.sketch(&shooting, sketch, &mut self.meter, &mut plan);
            let cheaper = |(energy, _): &(f64, _)| {
                best.as_ref().is_none_or(|best| *energy < WORTH_SWITCHING * best.0)
            };
            best = self.optimise(plan, 0).filter(cheaper).or(best);
        }
        let Some((energy, plan)) = best else { return Vec::new() };
        let first = random.random_range(1..SKETCH_LENGTH - 3);
        // A way on that is much dearer belongs to another kind of plan, and would only confuse.
        let recovery = kept_proposal
            .then(|| self.optimise(proposal, first))
            .flatten()
            .filter(|(dearer, _)| *dearer < 1.1 * energy);
        let plans = [(plan, 0)].into_iter().chain(recovery.map(|(_, plan)| (plan, first)));
        plans.filter_map(|(plan, first)| self.write(&view, &plan, first)).collect()
    }

    /// The energy of `plan` once optimised from its maneuver `first` on, if it then solves the problem.
    fn optimise(
        &mut self,
        mut plan: Vec<AveragedManeuver>,
        first: usize,
    ) -> Option<(f64, Vec<AveragedManeuver>)> {
        let mut rest = self.shooting;
        rest.task.start =
            self.fly(plan.get(..first).filter(|_| plan.len() == SKETCH_LENGTH)?, |_, _| ())?;
        (self.refinement.solve(&rest, &mut plan[first..], EFFORT, &mut self.meter).violation
            < 0.06)
            .then_some(())?;
        let power = self.shooting.task.model.vehicle().power;
        Some((
            plan.iter().map(|maneuver| power.at(maneuver.frequency) * maneuver.duration).sum(),
            plan,
        ))
    }

    /// Shows `visit` each maneuver's place and start, and returns where the last ends.
    fn fly(
        &mut self,
        plan: &[AveragedManeuver],
        mut visit: impl FnMut(usize, &Motion<f64>),
    ) -> Option<Motion<f64>> {
        plan.iter().enumerate().try_fold(self.shooting.task.start, |motion, (index, &maneuver)| {
            visit(index, &motion);
            self.shooting.fly(motion, maneuver, &mut self.meter)
        })
    }

    /// Only the maneuvers from `first` on are to be learned.
    fn write(
        &mut self,
        view: &View<'_>,
        plan: &[AveragedManeuver],
        first: usize,
    ) -> Option<Lesson> {
        let (mut lesson, turning) =
            (Lesson::default(), f32::from(u8::from(!self.shooting.task.planar)));
        self.fly(plan, |index, motion| {
            let (inputs, usual) = view.inputs(motion, plan.len() - index);
            // The tail's range is wide, and a small share of it moves the path far.
            let weights = if index < first { [0.0; OUTPUTS] } else { [4.0, 0.5, turning, 1.0] };
            lesson.push(&inputs, &view.targets(plan[index], usual), &weights);
        })?;
        Some(lesson)
    }
}

/// A start in ordinary flight, and a goal on any side from a dive to a climb away.
fn draw(model: &AveragedModel, trims: &Trims, random: &mut ChaCha8Rng) -> Problem<AveragedState> {
    let (vehicle, planar, gliding) =
        (model.vehicle(), random.random_bool(PLANAR), random.random_bool(0.4));
    let mut between = |low: f64, high: f64| low + (high - low) * random.random::<f64>();
    let speed = (trims.cruise.speed * between(0.7, 1.8)).min(0.9 * vehicle.limits.max_airspeed);
    let attack =
        vehicle.wing.stall_angle * between(-0.1, 0.7) * (1.3 * trims.cruise.speed / speed).min(1.0);
    let start = AveragedState {
        u: speed * attack.cos(),
        w: speed * attack.sin(),
        pitch: attack + between(-0.35, 0.35),
        pitch_rate: between(-0.5, 0.5) * between(0.0, 1.0) / trims.time,
        roll: if planar {
            0.0
        } else {
            vehicle.limits.max_roll * between(-1.0, 1.0) * between(0.0, 1.0).powi(2)
        },
        tail: (trims.cruise.tail + between(-0.08, 0.08))
            .clamp(vehicle.limits.min_tail, vehicle.limits.max_tail),
        frequency: if gliding { 0.0 } else { vehicle.limits.max_frequency * between(0.4, 1.0) },
        ..AveragedState::default()
    };
    let way = trims.length() * (WAYS[0] + (WAYS[1] - WAYS[0]) * between(0.0, 1.0).powf(1.3));
    let turn = if planar { 0.0 } else { (way / trims.radius).min(4.5) * between(-1.0, 1.0) };
    let arc = turn.abs() * trims.radius;
    let end = super::dubins::Pose::default().after(arc, turn).after(way - arc, 0.0);
    let [dive, climb] = trims.slopes();
    // Plans change fastest near the flattest glide.
    let share = between(-1.0, 1.0);
    let slope = -trims.sink
        + 0.85 * share.abs().powf(1.3) * if share < 0.0 { dive } else { climb + trims.sink };
    let goal = Goal::at(end.x, slope * way + trims.speed_height(speed) * between(0.0, 1.0));
    Problem::new(start, if planar { goal } else { goal.with_y(end.y) })
}
