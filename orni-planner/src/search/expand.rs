//! Flying up to sixteen branches side by side.

use core::f64::consts::FRAC_PI_2;

use orni_dynamics::FlightModel;
use orni_dynamics::lanes::{Controls, Motion, Stepper};
use orni_math::{Isa, Kernel, LANES, Mask, Real};

use super::Node;
use crate::budget::Meter;
use crate::task::{STRIDE, Task};

/// Kept from the limits on angles and from the clearance, for the lanes' error (rad, m).
const ANGLE_MARGIN: f64 = 0.01;
const CLEARANCE_MARGIN: f64 = 0.02;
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
    model: &'a FlightModel,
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
        for (column, value) in self.motion.iter_mut().zip(node.motion.to_array()) {
            column[lane] = value;
        }
        (self.tail[lane], self.frequency[lane]) = (tail as f32, frequency as f32);
        (self.nodes[lane], self.free[lane]) = (node, node.free);
        self.count += 1;
    }

    /// The kernel that flies the batch. It returns whether there is budget left.
    pub(super) fn flight<'a, 'b>(
        &'a mut self,
        model: &'a FlightModel,
        task: &'a Task<'a>,
        time_step: f64,
        meter: &'a mut Meter<'b>,
    ) -> BatchFlight<'a, 'b> {
        BatchFlight { batch: self, model, task, time_step, meter }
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
                motion: Motion::from_array(core::array::from_fn(|field| self.motion[field][lane])),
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
        let (Self { batch, model, task, time_step, meter }, zero) = (self, isa.f32x16());
        let select = I::F32x16::select;
        let controls = Controls {
            tail: zero.load(&batch.tail),
            frequency: zero.load(&batch.frequency),
            flapping: batch.flapping,
        };
        let start = Motion::from_array(batch.motion).map(
            #[inline(always)]
            |column| zero.load(&column),
        );
        let (equations, wind) = (model.lane_equations(), task.wind.map(|speed| speed as f32));
        let mut stepper = Stepper::new(equations, start, controls, zero.constant(time_step), wind);
        let (slowest, fastest) = equations.speed_range(controls.frequency);
        let (goal_x, mut free, mut flown) =
            (zero.constant(task.goal.x), zero.load(&batch.free), zero);
        let mut alive = (slowest * zero.constant(1.02)).at_most(start.speed);
        let mut in_budget = true;
        while in_budget && stepper.running().any() {
            let (before, mut step) = (stepper.motion, stepper.next_step(STRIDE));
            stepper.advance(step);
            let passed = goal_x.below(stepper.motion.x) & zero.below(step);
            if passed.any() {
                let share = (goal_x - before.x) / (stepper.motion.x - before.x);
                stepper.motion = before.zip(
                    stepper.motion,
                    #[inline(always)]
                    |from, to| select(passed, (to - from).mul_add(share, from), to),
                );
                step = select(passed, step * share, step);
                stepper.remaining = select(passed, zero, stepper.remaining);
                batch.arrived |= passed.bits();
            }
            let now = stepper.motion;
            flown = flown + step;
            alive = alive
                & now.pitch().abs().at_most(zero.constant(task.limits.max_pitch - ANGLE_MARGIN))
                & now.attack.abs().at_most(zero.constant(FRAC_PI_2 - ANGLE_MARGIN))
                & (slowest * zero.constant(1.02)).at_most(now.speed)
                & now.speed.at_most(fastest);
            let mut work = if batch.flapping { 2 } else { 1 };
            if task.terrain.is_some() {
                free = free - (now.x - before.x).abs() - (now.z - before.z).abs();
                let due = (free.below(zero) & alive).bits();
                if due != 0 {
                    let mut chords = [[0.0; LANES]; 4];
                    for (column, lanes) in chords.iter_mut().zip([before.x, before.z, now.x, now.z])
                    {
                        lanes.store(column);
                    }
                    free.store(&mut batch.free);
                    measure_room(task, &chords, due, &mut batch.free);
                    free = zero.load(&batch.free);
                    alive = alive & zero.at_most(free);
                    work += 2 * due.count_ones() as usize;
                }
            }
            stepper.remaining = select(alive, stepper.remaining, zero);
            in_budget = meter.spend(work);
        }
        for (column, lanes) in batch.motion.iter_mut().zip(stepper.motion.to_array()) {
            lanes.store(column);
        }
        free.store(&mut batch.free);
        flown.store(&mut batch.duration);
        batch.survived = (alive & stepper.remaining.at_most(zero)).bits();
        in_budget
    }
}

/// Sets `free` to the room left around the chord of each lane that is `due`.
#[inline(never)]
fn measure_room(task: &Task<'_>, chords: &[Column; 4], due: u64, free: &mut Column) {
    let Some(terrain) = task.terrain else { return };
    for lane in (0..LANES).filter(|lane| due >> lane & 1 == 1) {
        let [a, b] = [0, 2].map(|end| [chords[end][lane].into(), chords[end + 1][lane].into()]);
        let distance = terrain.distance(task.on_site(a), task.on_site(b), task.clearance + HORIZON);
        // A start may be at the clearance itself, so the margin grows over the first metre.
        free[lane] = (distance - task.clearance - CLEARANCE_MARGIN * a[0].clamp(0.0, 1.0)) as f32;
    }
}
