//! One planning call: attempts in order of promise, keeping the best.

use orni_dynamics::Maneuver;

use super::seeds::{FLAPPING, GLIDING, Seed, could_glide};
use super::{HybridSettings, Workspace};
use crate::budget::Meter;
use crate::refine::{Context, Effort, Shaping};
use crate::verify::verify_within;
use crate::{Goal, ManeuverSet, Plan, Problem, Proposer, Route};

/// The network's chances of having to flap, past which the other kind of plan is not proposed.
const SURELY_GLIDES: f32 = 0.02;
const SURELY_FLAPS: f32 = 0.98;

pub(super) struct Attempts<'a, 'b> {
    pub context: Context<'a>,
    pub problem: &'a Problem,
    pub set: &'a ManeuverSet,
    pub settings: &'a HybridSettings,
    pub proposer: Option<&'a mut Proposer>,
    pub shaping: Shaping,
    pub space: &'a mut Workspace,
    pub meter: &'a mut Meter<'b>,
    /// The best plan so far, verified.
    pub best: &'a mut Plan,
}

impl Attempts<'_, '_> {
    pub(super) fn run(&mut self) {
        let (task, could_glide) = (self.context.task, could_glide(&self.context));
        if task.goal.x <= 0.0 || self.best.is_reached() || !self.meter.spend(0) {
            return;
        }
        let chance =
            self.proposer.as_mut().and_then(|proposer| proposer.flap_chance(&self.context));
        // The network was trained on a goal's position alone, in empty space.
        let familiar =
            task.terrain.is_none() && task.goal.max_speed.is_none() && task.goal.pitch.is_none();
        if let Some(chance) = chance {
            // The network answers for the goal's centre, and a glide may reach its edge.
            let loose = task.goal.tolerance > 2.0 * Goal::DEFAULT_TOLERANCE;
            if could_glide && (loose || chance < SURELY_FLAPS) {
                self.try_proposal(false, familiar);
            }
            if familiar && !self.is_done() && chance > SURELY_GLIDES {
                self.try_proposal(true, true);
                // It flaps once and late, which is not always best when there is much flapping to do.
                if self.best.is_reached() && self.best.energy > self.context.scales.height_price {
                    self.try_seed(Seed::EarlyFlap, Effort::BRISK);
                }
                self.shed_flaps();
            }
            if familiar && self.is_done() {
                return;
            }
        }
        if could_glide {
            self.try_seeds(&GLIDING, 1);
        }
        if !self.is_done() {
            if chance.is_some_and(|chance| !(familiar && chance > SURELY_GLIDES)) {
                self.try_proposal(true, false);
            }
            self.try_seeds(&FLAPPING, 3);
            self.shed_flaps();
        }
    }

    /// Refines the unverified maneuvers that are in `best`, and returns whether they are then safe and
    /// near enough to the goal that a fresh plan is not worth its cost.
    pub(super) fn correct(&mut self, improve: bool) -> bool {
        let Workspace { polisher, rough, .. } = self.space;
        rough.copy_from(self.best);
        let effort = Effort { shaping: self.shaping, descents: improve.into(), ..Effort::TOUCH };
        polisher.polish(self.context, self.problem, effort, self.meter, self.best);
        if !self.is_done() && !self.best.maneuvers.is_empty() {
            self.polish_rough(Effort::BRISK);
        }
        let Context { scales, task, .. } = self.context;
        let too_late = task.goal.x < 0.5 * scales.length();
        let near = self.best.miss < task.goal.tolerance + 0.01 * task.distance();
        self.best.is_safe() && !self.best.maneuvers.is_empty() && (near || too_late)
    }

    fn is_done(&self) -> bool {
        self.best.is_reached() || self.meter.is_exhausted()
    }

    /// A `trusted` proposal is near the best plan, and at first gets only a little work.
    fn try_proposal(&mut self, flap: bool, trusted: bool) {
        let Some(proposer) = &mut self.proposer else { return };
        let Workspace { polisher, rough, .. } = self.space;
        proposer.propose(&self.context, flap, polisher, self.meter, &mut rough.maneuvers);
        rough.route = Route::Network;
        let calm = self.context.task.wind == [0.0; 2] && self.shaping.reserve == 0.0;
        let brief = if flap { Effort::BRISK } else { Effort::TOUCH };
        let brief = Effort { scouted: rough.maneuvers.len().saturating_sub(1), ..brief };
        if !(trusted && calm && self.polish_rough(brief) || self.meter.is_exhausted()) {
            self.polish_rough(Effort::THOROUGH);
        }
    }

    /// Tries the first `always` seeds, in case one is cheaper, and the rest until the goal is reached.
    fn try_seeds(&mut self, seeds: &[Seed], always: usize) {
        for (index, &seed) in seeds.iter().enumerate() {
            if self.meter.is_exhausted() || (self.is_done() && index >= always) {
                break;
            }
            self.try_seed(seed, Effort::THOROUGH);
        }
    }

    fn try_seed(&mut self, seed: Seed, effort: Effort) {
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
        let mut reached = self.polish_rough(effort);
        // A search's flaps may depend on where their strokes end, which averaging forgets.
        if self.space.rough.flaps() && !self.is_done() {
            reached = self.polish_rough(Effort::EXACT);
        }
        // A searched branch is safe even where its refinement is not.
        if !reached && sweep.is_some() && !self.space.candidate.is_safe() {
            verify_within(self.context.model, self.problem, self.meter, &mut self.space.rough);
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
