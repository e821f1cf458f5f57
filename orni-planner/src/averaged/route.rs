//! A cheap route through the waypoints: A* over the moves of a Dubins airplane.
//!
//! A move flies one step along an arc and a slope, and costs the energy of steady flight on that
//! slope. One kind of move follows the shortest path to the next target, so in free air the search
//! goes straight there. A move is checked against the site only when it leaves the queue.

use alloc::collections::BinaryHeap;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::f64::consts::{FRAC_PI_4, TAU};

use orni_math::{distance, length};
use orni_trajectory::Meter;
use orni_world::Point;

use super::dubins::{Path, Pose};
use super::trims::{Task, Trims};

/// A step is as long as an arc of this angle at the least radius (rad).
const STEP_TURN: f64 = FRAC_PI_4;
/// The moves: along the shortest path, straight, left and right; each towards the target's height,
/// climbing and diving.
const TURNS: [Option<f64>; 4] = [None, Some(0.0), Some(STEP_TURN), Some(-STEP_TURN)];
const SLOPES: usize = 3;
/// A route climbs and dives at up to this share of the steepest steady slope.
const SLOPE_SHARE: f64 = 0.85;
/// A full turn costs this share more than flying straight.
const TURN_PRICE: f64 = 0.2;
/// The way left counts for this many times its price in cruise, besides its true cost. That keeps the
/// search from fanning out, and bounds how much dearer the route can be.
const GREED: f64 = 1.5;
/// A move that just keeps the clearance costs this many steps of cruise more than one with all the
/// wanted room.
const CROWDING_PRICE: f64 = 2.0;
/// The work of expanding a node, in steps on lanes.
const EXPANSION_WORK: usize = 12;

/// A corner of the route.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Corner {
    pub point: Point,
    /// The waypoints passed up to and including it; the goal counts as one more.
    pub passed: usize,
}

#[derive(Clone, Copy)]
struct Node {
    pose: Pose,
    z: f64,
    /// The energy from the start (J).
    cost: f32,
    parent: u32,
    passed: u32,
}

/// The memory of a search.
pub(super) struct Router {
    nodes: Vec<Node>,
    /// The bits of a move's positive estimate, its node, and its code.
    queue: BinaryHeap<Reverse<(u32, u32, u8)>>,
    /// The hashes of the cells that hold a node, by open addressing; 0 is a free slot.
    cells: Vec<u32>,
    /// The result, from the start on.
    pub corners: Vec<Corner>,
}

/// One search's problem.
struct Search<'a> {
    task: &'a Task<'a>,
    trims: &'a Trims,
    radius: f64,
    step: f64,
}

impl Router {
    pub(super) fn new(nodes: usize) -> Self {
        Self {
            nodes: Vec::with_capacity(nodes),
            queue: BinaryHeap::with_capacity(4 * nodes),
            cells: Vec::with_capacity((2 * nodes).next_power_of_two()),
            corners: Vec::with_capacity(nodes / 4),
        }
    }

    /// Sets the corners to a route that wants `room` (m) beyond the clearance, with turns `width`
    /// times the least. If it finds none, the best start on one is followed by straight lines.
    pub(super) fn find(
        &mut self,
        task: &Task<'_>,
        trims: &Trims,
        (room, width): (f64, f64),
        meter: &mut Meter<'_>,
    ) {
        let drift = 1.0 + length(task.wind.at(0.0)) / trims.cruise.speed;
        let radius = width * trims.radius * drift * drift;
        let step = if task.planar {
            0.5 * trims.length()
        } else {
            (STEP_TURN * radius).min(3.0 * trims.length())
        };
        let search = Search { task, trims, radius, step };
        let start = &task.start;
        self.nodes.clear();
        self.nodes.push(Node {
            pose: Pose { x: start.x, y: start.y, heading: start.heading },
            z: start.z,
            cost: 0.0,
            parent: 0,
            passed: 0,
        });
        self.queue.clear();
        self.cells.clear();
        // Clearing a table for the largest search would outlast a small one.
        let most = (200.0 * search.way_left(&self.nodes[0]).0 / step + 1000.0)
            .min(self.nodes.capacity() as f64) as usize;
        self.cells.resize((2 * most).next_power_of_two().min(self.cells.capacity()), 0);
        let mut best = (f64::INFINITY, 0);
        self.expand(&search, 0);
        while let Some(Reverse((_, parent, code))) =
            self.queue.pop().filter(|_| self.nodes.len() < most && meter.spend(1))
        {
            let from = self.nodes[parent as usize];
            let mut node = Node { parent, ..search.moved(&from, &search.path(&from), code) };
            let free = task.site.room(task.origin, [point(&from), point(&node)], room, meter);
            if !(free > 0.0) || (node.passed == from.passed && !self.claim(search.cell(&node))) {
                continue;
            }
            node.cost += (CROWDING_PRICE * (1.0 - free / room) * step * trims.cruise.price) as f32;
            self.nodes.push(node);
            let (index, way) = (self.nodes.len() - 1, search.way_left(&node).0);
            best = if way < best.0 { (way, index) } else { best };
            if node.passed as usize > task.waypoints.len() || !meter.spend(EXPANSION_WORK) {
                break;
            }
            self.expand(&search, index);
        }
        self.trace(&search, best.1);
    }

    fn expand(&mut self, search: &Search<'_>, index: usize) {
        let count = SLOPES * if search.task.planar { 1 } else { TURNS.len() };
        if self.queue.len() + count > self.queue.capacity() {
            let mut moves = core::mem::take(&mut self.queue).into_vec();
            let kept = moves.len() / 2;
            moves.select_nth_unstable_by_key(kept, |Reverse(entry)| *entry);
            moves.truncate(kept);
            self.queue = moves.into();
        }
        let (from, path) = (self.nodes[index], search.path(&self.nodes[index]));
        for code in 0..count as u8 {
            let node = search.moved(&from, &path, code);
            let (way, energy) = search.way_left(&node);
            let estimate = node.cost + (energy + GREED * search.trims.cruise.price * way) as f32;
            if !search.task.planar || node.pose.x <= search.task.goal.x + 1e-6 {
                self.queue.push(Reverse((estimate.to_bits(), index as u32, code)));
            }
        }
    }

    /// Marks a cell, and returns whether it was free.
    fn claim(&mut self, cell: u32) -> bool {
        let mut slot = cell as usize % self.cells.len();
        while self.cells[slot] != 0 && self.cells[slot] != cell {
            slot = (slot + 1) % self.cells.len();
        }
        core::mem::replace(&mut self.cells[slot], cell) != cell
    }

    fn trace(&mut self, search: &Search<'_>, last: usize) {
        let lineage = core::iter::successors(Some(last), |&index| {
            (index > 0).then(|| self.nodes[index].parent as usize)
        });
        let passed = self.nodes[last].passed as usize;
        self.corners.clear();
        // A route too long for the memory keeps only some of its corners, but all of its targets.
        let spare = self.corners.capacity().saturating_sub(search.task.waypoints.len() + 3).max(1);
        let stride = lineage.clone().count().div_ceil(spare);
        for (place, index) in lineage.enumerate() {
            let node = &self.nodes[index];
            if place % stride == 0
                || index == 0
                || node.passed > self.nodes[node.parent as usize].passed
            {
                self.corners.push(Corner { point: point(node), passed: node.passed as usize });
            }
        }
        self.corners.reverse();
        let rest = passed..=search.task.waypoints.len();
        self.corners
            .extend(rest.map(|index| Corner { point: search.target(index), passed: index + 1 }));
    }
}

fn point(node: &Node) -> Point {
    [node.pose.x, node.pose.y, node.z]
}

impl Search<'_> {
    /// The waypoint at `index`, or the goal after the last.
    fn target(&self, index: usize) -> Point {
        self.task.waypoint(index).map_or(self.task.goal.position(), |waypoint| waypoint.position())
    }

    /// The shortest path from above to the node's next target.
    fn path(&self, node: &Node) -> Path {
        let ([x, y, _], last) =
            (self.target(node.passed as usize), node.passed as usize == self.task.waypoints.len());
        if self.task.planar {
            return Path::straight(x - node.pose.x);
        }
        let heading = self.task.goal.heading_arc().filter(|&(_, half)| last && half < 0.25 * TAU);
        Path::shortest(node.pose, [x, y], heading.map(|(middle, _)| middle), self.radius)
    }

    /// The node that the move `code` leads to, given the `path` from `from`.
    fn moved(&self, from: &Node, path: &Path, code: u8) -> Node {
        let (turn, [dive, climb]) = (
            TURNS[usize::from(code) / SLOPES],
            self.trims.slopes().map(|slope| SLOPE_SHARE * slope),
        );
        let (target, way) = (self.target(from.passed as usize), path.length().max(1e-3));
        let (rise, last_step) = (target[2] - from.z, turn.is_none() && way < 1.4 * self.step);
        let run = if last_step { way } else { self.step };
        let pose = turn.map_or_else(
            || path.follow(from.pose, run),
            |turn| from.pose.after(run, turn * run / (STEP_TURN * self.radius)),
        );
        // Speed can be traded for a little height in the last step.
        let slack = if last_step { 0.1 * self.trims.length() / run } else { 0.0 };
        let slope = [(rise / way).min(climb + slack).max(dive - slack), climb, dive]
            [usize::from(code) % SLOPES];
        let turning = (pose.heading - from.pose.heading).abs() / STEP_TURN;
        let cost = run
            * (self.trims.on_slope(slope).price + TURN_PRICE * turning * self.trims.cruise.price);
        let arrived = last_step && (slope * run - rise).abs() < 1e-6;
        Node {
            pose,
            z: from.z + slope * run,
            cost: from.cost + cost as f32,
            parent: 0,
            passed: from.passed + u32::from(arrived),
        }
    }

    /// The way from a node through the remaining targets (m) and its energy (J), with no site.
    fn way_left(&self, node: &Node) -> (f64, f64) {
        let (next, last) = (node.passed as usize, self.task.waypoints.len());
        if next > last {
            return (0.0, 0.0);
        }
        let leg = |way: f64, rise: f64| {
            let way = self.trims.way_for(way, rise / SLOPE_SHARE).max(1e-3);
            (way, way * self.trims.on_slope(rise / way).price)
        };
        let first = leg(self.path(node).length(), self.target(next)[2] - node.z);
        // Each later leg is charged a whole circle, so that passing a waypoint never seems a loss.
        (next..last).fold(first, |(way, energy), index| {
            let (from, to) = (self.target(index), self.target(index + 1));
            let more = leg(distance(from, to) + TAU * self.radius, to[2] - from[2]);
            (way + more.0, energy + more.1.max(more.0 * self.trims.cruise.price))
        })
    }

    /// A non-zero hash of the node's place, heading and progress, each rounded to about a step.
    fn cell(&self, node: &Node) -> u32 {
        let (across, up) = (0.7 * self.step, if self.task.planar { 0.05 } else { 0.2 } * self.step);
        let heading = orni_math::wrap_angle(node.pose.heading) / STEP_TURN;
        let parts =
            [node.pose.x / across, node.pose.y / across, node.z / up, heading, node.passed.into()];
        let hash = parts.iter().fold(1u64, |hash, part| {
            (hash ^ libm::floor(part + 0.5) as i64 as u64)
                .wrapping_mul(0x9e37_79b9_7f4a_7c15)
                .rotate_left(29)
        });
        ((hash >> 16) as u32).max(1)
    }
}
