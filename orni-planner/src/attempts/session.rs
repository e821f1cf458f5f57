//! Refining guesses, and keeping the best.

use alloc::boxed::Box;
use alloc::vec::Vec;

use orni_dynamics::Model;
use orni_nn::Runner;
use orni_trajectory::{Effort, Fault, Meter, Plan, Problem, Refinement, Shaping, Shooting, Task};

use super::{Attempt, HybridSettings, Source};

/// A plan with more violation than this is about 10 cm short of its spare height.
const LOW: f64 = 0.3;

/// The sources of guesses for one model, and the order in which to try them.
pub trait Strategy<M: Model>: Send + Sync {
    /// Makes attempts until no more are worth their cost.
    fn run(&mut self, attempts: &mut Attempts<'_, '_, M>);

    /// Why the goal cannot be reached, if that is plain from the task alone.
    fn diagnose(&self, task: &Task<'_, M>) -> Option<Fault>;

    /// A copy with memory of its own.
    fn fresh(&self) -> Box<dyn Strategy<M>>;
}

/// Scratch memory. No plan depends on what a call leaves here, unless a replan resumes that call.
pub struct Workspace<M: Model> {
    pub(crate) settings: HybridSettings,
    pub(crate) refinement: Refinement<M>,
    /// Unverified maneuvers, for a source to write.
    pub(crate) guess: Vec<M::Maneuver>,
    /// The last guess, refined and verified.
    pub(crate) candidate: Plan<M>,
    pub(crate) log: Vec<Attempt>,
}

impl<M: Model> Workspace<M> {
    pub(crate) fn new(settings: HybridSettings) -> Self {
        Self {
            settings,
            refinement: Refinement::new(settings.window),
            guess: Vec::with_capacity(settings.max_maneuvers),
            candidate: Plan::with_capacity(settings.max_maneuvers),
            log: Vec::with_capacity((2 * settings.window).min(settings.max_maneuvers / 2)),
        }
    }
}

/// The state of one planning call.
pub struct Attempts<'a, 'b, M: Model> {
    pub(crate) shooting: Shooting<'a, M>,
    pub(crate) problem: &'a Problem<M::State>,
    pub(crate) network: Option<&'a mut Runner>,
    pub(crate) shaping: Shaping,
    pub(crate) space: &'a mut Workspace<M>,
    pub(crate) meter: &'a mut Meter<'b>,
    /// The best plan so far, verified.
    pub(crate) best: &'a mut Plan<M>,
    /// The solver's violation for that plan if it arrives but is too low, and otherwise 0.
    pub(crate) shortfall: f64,
    /// How many sources have had their turn, and how many an earlier call has already tried.
    pub(crate) turns: usize,
    pub(crate) tried: usize,
}

impl<M: Model> Attempts<'_, '_, M> {
    /// Whether the goal is met with height enough, or the budget has run out.
    pub(crate) fn is_done(&self) -> bool {
        (self.best.arrives() && self.shortfall == 0.0) || self.meter.is_exhausted()
    }

    /// Whether to try the next source: there is budget left, and no earlier call has tried it.
    pub(crate) fn takes_turn(&mut self) -> bool {
        let is_open = !self.meter.is_exhausted();
        self.turns += usize::from(is_open);
        is_open && self.turns > self.tried
    }

    /// Refines a copy of the guess, keeps it if it is the best, and returns whether it arrives.
    pub(crate) fn refine(&mut self, source: Source, effort: Effort) -> bool {
        let (shooting, effort) = (self.shooting, Effort { shaping: self.shaping, ..effort });
        self.attempt(source, |refinement, problem, meter, candidate| {
            refinement.refine(shooting, problem, effort, meter, candidate)
        })
    }

    /// As [`refine`](Self::refine), by any `method` that leaves its plan verified.
    pub(crate) fn attempt(
        &mut self,
        source: Source,
        method: impl FnOnce(
            &mut Refinement<M>,
            &Problem<M::State>,
            &mut Meter<'_>,
            &mut Plan<M>,
        ) -> orni_optim::Summary,
    ) -> bool {
        let Workspace { refinement, guess, candidate, log, .. } = self.space;
        candidate.maneuvers.clone_from(guess);
        candidate.route = source.route;
        let solver = method(refinement, self.problem, self.meter, candidate);
        if log.len() < log.capacity() {
            let work = self.meter.spent() - log.iter().map(|attempt| attempt.work).sum::<u64>();
            let Plan { fault, energy, miss, .. } = *candidate;
            log.push(Attempt { source, solver, work, fault, energy, miss });
        }
        // Verification knows nothing of the spare height, and the cheaper plan is the one that drops it.
        let is_low = self.shooting.spare_height > 0.0 && !(solver.violation <= LOW);
        let shortfall = if is_low { solver.violation.min(f64::MAX) } else { 0.0 };
        if candidate.arrives() && (!self.best.arrives() || shortfall < self.shortfall) {
            self.best.copy_from(candidate);
            self.shortfall = shortfall;
        } else if shortfall == self.shortfall || !candidate.arrives() {
            self.best.keep_better(candidate);
        }
        candidate.arrives()
    }
}
