//! One planning call: attempts in order of promise, keeping the best.

use orni_dynamics::Maneuver;

use super::seeds::{FLAPPING, GLIDING, Seed, outlook};
use super::{HybridSettings, Workspace};
use crate::budget::Meter;
use crate::refine::{Context, Effort, Shaping};
use crate::{ManeuverSet, Plan, Problem, Route, verify};

pub(super) struct Attempts<'a, 'b> {
    pub context: Context<'a>,
    pub problem: &'a Problem,
    pub set: &'a ManeuverSet,
    pub settings: &'a HybridSettings,
    pub shaping: Shaping,
    pub space: &'a mut Workspace,
    pub meter: &'a mut Meter<'b>,
    /// The best plan so far, verified.
    pub best: &'a mut Plan,
}

impl Attempts<'_, '_> {
    pub(super) fn run(&mut self) {
        if self.could_glide() {
            for seed in GLIDING {
                if self.is_done() {
                    return;
                }
                self.try_seed(seed);
            }
        }
        for (index, seed) in FLAPPING.into_iter().enumerate() {
            if self.is_done() && (index != 1 || self.meter.is_exhausted()) {
                break;
            }
            self.try_seed(seed);
        }
        self.shed_flaps();
    }

    fn is_done(&self) -> bool {
        self.best.is_reached() || self.meter.is_exhausted()
    }

    /// Whether the start has nearly the energy that the flattest glide would lose.
    fn could_glide(&self) -> bool {
        let Context { scales, task, .. } = &self.context;
        let doubt = 0.1 * scales.sink * task.goal.x + task.wind[0].abs() * scales.time;
        outlook(&self.context).0 + doubt + task.goal.tolerance > 0.0
    }

    fn try_seed(&mut self, seed: Seed) {
        let Workspace { tree, rough, .. } = self.space;
        rough.route = Route::Search;
        seed.sketch(&self.context, &mut rough.maneuvers);
        let sweep = seed.sweep(&self.context, self.set, self.settings);
        if let Some(sweep) = &sweep {
            tree.search(
                self.context.model,
                &self.context.task,
                sweep,
                self.meter,
                &mut rough.maneuvers,
            );
        }
        if rough.maneuvers.is_empty() {
            return;
        }
        let mut reached = self.polish_rough(Effort::THOROUGH);
        // A search's flaps may depend on where their strokes end, which averaging forgets.
        if !reached && self.space.rough.flaps() && !self.meter.is_exhausted() {
            reached = self.polish_rough(Effort::EXACT);
        }
        // A searched branch is safe even where its refinement is not.
        if !reached && sweep.is_some() && !self.space.candidate.is_safe() {
            verify(self.context.model, self.problem, &mut self.space.rough);
            self.best.keep_better(&self.space.rough);
        }
    }

    /// Polishes a copy of the rough plan, keeps it if it is the best, and returns whether it reached.
    fn polish_rough(&mut self, effort: Effort) -> bool {
        let Workspace { polisher, rough, candidate, .. } = self.space;
        candidate.copy_from(rough);
        let effort = Effort { shaping: self.shaping, ..effort };
        polisher.polish(self.context, self.problem, effort, self.meter, candidate);
        self.best.keep_better(candidate);
        candidate.is_reached()
    }

    /// Refinement can shrink a flap to its minimum but not remove it, so this tries gliding instead:
    /// in place of all the short flaps, and if that fails, of fewer.
    fn shed_flaps(&mut self) {
        let shortest = self.context.task.limits.min_duration;
        let is_short = |m: &Maneuver| m.is_flapping() && m.duration < shortest + 0.75 / m.frequency;
        let mut most = usize::MAX;
        for _ in 0..6 {
            if !self.best.is_reached() || self.meter.is_exhausted() {
                return;
            }
            let (energy, rough) = (self.best.energy, &mut self.space.rough);
            rough.copy_from(self.best);
            let flaps = rough.maneuvers.iter_mut().filter(|maneuver| is_short(maneuver)).take(most);
            let shed = flaps.map(|flap| flap.frequency = 0.0).count();
            if shed == 0 {
                return;
            }
            self.polish_rough(Effort::THOROUGH);
            most = if self.best.energy < energy { shed } else { shed / 2 };
        }
    }
}
