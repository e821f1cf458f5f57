//! Flying up to sixteen branches side by side.

use orni_dynamics::published::{Controls, Motion};
use orni_dynamics::{FlightModel, Model, Stepper};
use orni_math::{Isa, Kernel, LANES, Mask, Real, Vector, each};
use orni_trajectory::constraints::Margins;
use orni_trajectory::{Meter, STRIDE};

use super::node::Node;
use crate::published::scales::Task;

/// A branch keeps this share of refinement's margins, so that it fits wherever a plan could.
const MARGIN_SHARE: f64 = 2.0 / 3.0;
/// How far a terrain query looks (m).
const HORIZON: f64 = 4.0;

type Column = [f32; LANES];

/// Nodes, each with the controls to apply to it, stored field by field.
pub(super) struct Batch {
    flapping: bool,
    count: usize,
    nodes: [Node; LANES],
    motion: [Column; 6],
    free: Column,
    tail: Column,
    frequency: Column,
    /// Time flown (s).
    duration: Column,
    /// One bit per lane.
    arrived: u64,
    survived: u64,
}

pub(super) struct Outcome {
    pub node: Node,
    pub duration: f32,
    /// Whether it was cut at the goal's x, which ends its branch.
    pub arrived: bool,
}

pub(super) struct BatchFlight<'a, 'b> {
    batch: &'a mut Batch,
    task: &'a Task<'a>,
    time_step: f64,
    meter: &'a mut Meter<'b>,
}

impl Batch {
    pub(super) fn new(flapping: bool) -> Self {
        // A spare lane has no airspeed, and so never runs.
        let zeros = [0.0; LANES];
        Self {
            flapping,
            count: 0,
            nodes: [Node::default(); LANES],
            motion: [zeros; 6],
            free: zeros,
            tail: zeros,
            frequency: zeros,
            duration: zeros,
            arrived: 0,
            survived: 0,
        }
    }

    pub(super) fn push(&mut self, node: Node, tail: f64, frequency: f64) {
        let lane = self.count;
        for (column, value) in self.motion.iter_mut().zip(node.motion.values()) {
            column[lane] = value;
        }
        (self.tail[lane], self.frequency[lane]) = (tail as f32, frequency as f32);
        (self.nodes[lane], self.free[lane]) = (node, node.free);
        self.count += 1;
    }

    /// The kernel that flies the batch. It returns whether there is budget left.
    pub(super) fn flight<'a, 'b>(
        &'a mut self,
        task: &'a Task<'a>,
        time_step: f64,
        meter: &'a mut Meter<'b>,
    ) -> BatchFlight<'a, 'b> {
        BatchFlight { batch: self, task, time_step, meter }
    }

    /// The children that kept within the limits, clear of the terrain, and moved forward.
    pub(super) fn outcomes(&self, model: &FlightModel) -> impl Iterator<Item = Outcome> {
        let power = model.vehicle().power;
        let forward = |lane: usize| self.motion[0][lane] > self.nodes[lane].motion.x;
        let lanes =
            (0..self.count).filter(move |&lane| self.survived >> lane & 1 == 1 && forward(lane));
        lanes.map(move |lane| {
            let (parent, duration) = (self.nodes[lane], self.duration[lane]);
            let node = Node {
                motion: each!(|field| self.motion[field][lane]),
                cost: parent.cost + power.at(self.frequency[lane].into()) as f32 * duration,
                free: self.free[lane],
                link: parent.link,
            };
            Outcome { node, duration, arrived: self.arrived >> lane & 1 == 1 }
        })
    }
}

impl Kernel for BatchFlight<'_, '_> {
    type Output = bool;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> bool {
        let (Self { batch, task, time_step, meter }, zero) = (self, isa.f32x16());
        let select = I::F32x16::select;
        let controls =
            Controls { tail: zero.load(&batch.tail), frequency: zero.load(&batch.frequency) };
        let start: Motion<_> = each!(|field| zero.load(&batch.motion[field]));
        let (model, margins) = (task.model, Margins::LANES.times(MARGIN_SHARE));
        let mut stepper = Stepper::new(model, start, controls, zero.constant(time_step), task.wind);
        let (goal_x, mut free, mut flown) =
            (zero.constant(task.goal.x), zero.load(&batch.free), zero);
        // A start may be on a limit itself.
        let mut alive = within_limits(model, &start, &controls, -1e-4);
        let mut in_budget = true;
        loop {
            let (before, mut step) = (stepper.motion, stepper.next_step(STRIDE));
            if !(in_budget && zero.below(step).any()) {
                break;
            }
            stepper.advance(step);
            let passed = goal_x.below(stepper.motion.x) & zero.below(step);
            if passed.any() {
                let share = (goal_x - before.x) / (stepper.motion.x - before.x);
                let after = stepper.motion;
                stepper.motion = each!(|i| select(
                    passed,
                    (after.at(i) - before.at(i)).mul_add(share, before.at(i)),
                    after.at(i)
                ));
                step = select(passed, step * share, step);
                stepper.remaining = select(passed, zero, stepper.remaining);
                batch.arrived |= passed.bits();
            }
            let now = stepper.motion;
            flown = flown + step;
            alive = alive & within_limits(model, &now, &controls, margins.limit);
            if !task.site.is_empty() {
                free = free - (now.x - before.x).abs() - (now.z - before.z).abs();
                let due = (free.below(zero) & alive).bits();
                if due != 0 {
                    let mut chords = [[0.0; LANES]; 4];
                    for (column, lanes) in chords.iter_mut().zip([before.x, before.z, now.x, now.z])
                    {
                        lanes.store(column);
                    }
                    free.store(&mut batch.free);
                    measure_room(task, &margins, &chords, due, meter, &mut batch.free);
                    free = zero.load(&batch.free);
                    alive = alive & zero.at_most(free);
                }
            }
            stepper.remaining = select(alive, stepper.remaining, zero);
            in_budget = meter.spend(1 + usize::from(batch.flapping));
        }
        for (column, lanes) in batch.motion.iter_mut().zip(stepper.motion.values()) {
            lanes.store(column);
        }
        free.store(&mut batch.free);
        flown.store(&mut batch.duration);
        batch.survived = (alive & stepper.remaining.at_most(zero)).bits();
        in_budget
    }
}

#[inline(always)]
fn within_limits<R: Real>(
    model: &FlightModel,
    motion: &Motion<R>,
    controls: &Controls<R>,
    margin: f64,
) -> R::Mask {
    let ([pitch, attack, speed], most) =
        (model.residuals(motion, controls), motion.speed.constant(-margin));
    pitch.at_most(most) & attack.at_most(most) & speed.at_most(most)
}

/// Sets `free` to the room left around the chord of each lane that is `due`.
#[inline(never)]
fn measure_room(
    task: &Task<'_>,
    margins: &Margins,
    chords: &[Column; 4],
    due: u64,
    meter: &mut Meter<'_>,
    free: &mut Column,
) {
    for lane in (0..LANES).filter(|lane| due >> lane & 1 == 1) {
        let chord = [0, 2].map(|end| [chords[end][lane].into(), 0.0, chords[end + 1][lane].into()]);
        let room = task.site.room(task.origin, chord, HORIZON, meter);
        free[lane] = (room - margins.clearance_along(chord, task.goal.position())) as f32;
    }
}
