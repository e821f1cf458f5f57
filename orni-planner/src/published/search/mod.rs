//! OSPA's tree search on vector lanes.
//!
//! The tree grows level by level. Every maneuver of a set is applied to every node of the frontier,
//! sixteen flights at a time, and the best child in each band of height goes on. Only the frontier
//! holds states; behind it each node is a parent index and a class.

mod expand;
mod guide;
mod node;

use alloc::vec::Vec;

use orni_dynamics::{Maneuver, ModelExt};
use orni_math::{LANES, Vector, dispatch, each, sin_cos};

pub(crate) use guide::Guide;

use super::maneuver_set::ManeuverSet;
use super::scales::Task;
use expand::{Batch, Outcome};
use node::{Link, Node};
use orni_trajectory::Meter;

/// The most nodes that a tree remembers: 64 MB.
const MAX_HISTORY: usize = 1 << 24;
const VACANT: (f32, u32) = (f32::INFINITY, u32::MAX);

/// The settings of one search.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<'a> {
    pub set: &'a ManeuverSet,
    pub may_flap: bool,
    /// The duration of each maneuver (s).
    pub time_step: f64,
    /// K_w, at most `u16::MAX`.
    pub bands: usize,
    /// K_d (m).
    pub corridor: f64,
    pub max_levels: usize,
    pub guide: Guide<'a>,
}

/// The best end of a branch so far.
#[derive(Clone, Copy)]
struct Leaf {
    score: f32,
    level: usize,
    link: Link,
    duration: f32,
}

/// The memory of a search.
#[derive(Clone, Default)]
pub(crate) struct Tree {
    frontier: Vec<Node>,
    children: Vec<Node>,
    /// Each band's best rank so far, and that child.
    bands: Vec<(f32, u32)>,
    /// The links of every frontier after the start's, level after level.
    history: Vec<Link>,
    level_starts: Vec<u32>,
}

impl Tree {
    /// Room to search within these sizes without allocating.
    pub(crate) fn with_capacity(bands: usize, classes: usize, levels: usize) -> Self {
        Self {
            frontier: Vec::with_capacity(bands),
            children: Vec::with_capacity(bands * classes),
            bands: Vec::with_capacity(bands),
            history: Vec::with_capacity(bands * levels),
            level_starts: Vec::with_capacity(levels),
        }
    }

    /// Puts the best branch in `maneuvers`, which is empty if none beats staying at the start, and
    /// returns its score.
    pub(crate) fn search(
        &mut self,
        task: &Task<'_>,
        sweep: &Sweep<'_>,
        meter: &mut Meter<'_>,
        maneuvers: &mut Vec<Maneuver>,
    ) -> f32 {
        let root = Node { motion: each!(|i| task.start.at(i) as f32), ..Node::default() };
        let score = sweep.guide.score(task, &root);
        let mut best = Leaf { score, level: 0, link: Link::default(), duration: 0.0 };
        self.frontier.clear();
        self.frontier.extend((task.goal.x > 0.0).then_some(root));
        self.history.clear();
        self.level_starts.clear();
        for level in 1..=sweep.max_levels {
            self.children.clear();
            let in_budget = self.grow(task, sweep, meter, level, &mut best);
            if !in_budget || self.children.is_empty() || self.history.len() > MAX_HISTORY {
                break;
            }
            self.keep_best_per_band(task, sweep);
        }
        self.trace(&best, sweep, maneuvers);
        best.score
    }

    /// Flies every maneuver from the frontier. Returns whether there is budget left.
    fn grow(
        &mut self,
        task: &Task<'_>,
        sweep: &Sweep<'_>,
        meter: &mut Meter<'_>,
        level: usize,
        best: &mut Leaf,
    ) -> bool {
        let Self { frontier, children, .. } = self;
        for flapping in [false, true].into_iter().filter(|&flapping| sweep.may_flap || !flapping) {
            let classes = (0..=u8::MAX).zip(sweep.set.controls()).filter(|&(_, &(tail, f))| {
                let maneuver = Maneuver::flap(tail, f, sweep.time_step);
                maneuver.is_flapping() == flapping
                    && task.model.check_maneuver(maneuver, false).is_ok()
            });
            let parents = 0..frontier.len() as u16;
            let mut pending = classes
                .flat_map(|(class, _)| parents.clone().map(move |parent| Link { parent, class }))
                .peekable();
            while pending.peek().is_some() {
                let mut batch = Batch::new(flapping);
                for link in pending.by_ref().take(LANES) {
                    let (tail, frequency) = sweep.set.controls()[usize::from(link.class)];
                    batch.push(
                        Node { link, ..frontier[usize::from(link.parent)] },
                        tail,
                        frequency,
                    );
                }
                let in_budget = dispatch(batch.flight(task, sweep.time_step, meter));
                for Outcome { node, duration, arrived } in batch.outcomes(task.model) {
                    if !in_corridor(task, &node, sweep.corridor as f32) {
                        continue;
                    }
                    let score = sweep.guide.score(task, &node);
                    if score < best.score {
                        *best = Leaf { score, level, link: node.link, duration };
                    }
                    // A score is never less than the cost, which only grows.
                    if !arrived && node.cost < best.score {
                        children.push(node);
                    }
                }
                if !in_budget {
                    return false;
                }
            }
        }
        true
    }

    fn keep_best_per_band(&mut self, task: &Task<'_>, sweep: &Sweep<'_>) {
        let heights = self.children.iter().map(|child| child.motion.z);
        let (low, high) =
            heights.fold((f32::MAX, f32::MIN), |(low, high), z| (low.min(z), high.max(z)));
        let bands_per_metre = sweep.bands as f32 / (high - low).max(1e-6);
        self.bands.clear();
        self.bands.resize(sweep.bands, VACANT);
        for (index, child) in (0..).zip(&self.children) {
            let band = (((child.motion.z - low) * bands_per_metre) as usize).min(sweep.bands - 1);
            let rank = sweep.guide.rank(task, child);
            if rank < self.bands[band].0 {
                self.bands[band] = (rank, index);
            }
        }
        self.frontier.clear();
        let kept = self.bands.iter().filter_map(|&(_, child)| self.children.get(child as usize));
        self.frontier.extend(kept);
        self.level_starts.push(self.history.len() as u32);
        self.history.extend(self.frontier.iter().map(|node| node.link));
    }

    fn trace(&self, leaf: &Leaf, sweep: &Sweep<'_>, maneuvers: &mut Vec<Maneuver>) {
        maneuvers.clear();
        let (mut link, mut duration) = (leaf.link, f64::from(leaf.duration).min(sweep.time_step));
        for level in (0..leaf.level).rev() {
            maneuvers.extend(sweep.set.maneuver(link.class.into(), duration));
            if level > 0 {
                link =
                    self.history[self.level_starts[level - 1] as usize + usize::from(link.parent)];
                duration = sweep.time_step;
            }
        }
        maneuvers.reverse();
    }
}

/// Whether the node is within `corridor` of a half cosine from the start's height to the goal's.
fn in_corridor(task: &Task<'_>, node: &Node, corridor: f32) -> bool {
    let progress = (node.motion.x / task.goal.x as f32).clamp(0.0, 1.0);
    let centre = 0.5 * task.goal.z as f32 * (1.0 - sin_cos(core::f32::consts::PI * progress).1);
    (node.motion.z - centre).abs() <= corridor
}
