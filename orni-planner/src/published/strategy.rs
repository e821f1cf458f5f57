//! The order in which the published model's guesses are tried.
//!
//! 1. The network's glide, and then its flap. On a problem like its training's, that is all.
//! 2. A quick search of glides, if those fail or a solid could be passed on its other side.
//! 3. Flaps wherever the nearest miss needs them.
//! 4. Searches and sketches that glide, cheapest first, and then, if none has arrived, those that flap.
//! 5. The best plan with its flaps moved, shed and packed into bursts.

use alloc::boxed::Box;

use orni_data::container::{FormatError, Kind, StoredVehicle};
use orni_dynamics::{FlightModel, Vehicle};
use orni_optim::{Stop, Summary};
use orni_trajectory::{Effort, Fault, Goal, Overrun, Scaling, Task, verify_policy, verify_within};

use super::coding::{INPUTS, OUTPUTS};
use super::flaps::{self, has_flaps};
use super::maneuver_set::ManeuverSet;
use super::proposal::{flap_chance, policy, propose};
use super::scales::{Context, Scales};
use super::search::Tree;
use super::seeds::{BURSTS, FIRST_GLIDES, FLAPPING, GLIDING, Seed, could_glide};
use super::stages::{Attempts, Stages, Work};
use crate::attempts::{HybridSettings, Source, Strategy, Workspace};
use crate::ornithopter::{Guessing, Ornithopter};

/// The network's chances of having to flap, past which the other kind of plan is not proposed.
const SURELY_GLIDES: f32 = 0.02;
const SURELY_FLAPS: f32 = 0.98;
/// The network answers for the goal's centre. A glide may reach the edge of a goal wider than this (m).
const LOOSE_TOLERANCE: f64 = 2.0 * Goal::DEFAULT_TOLERANCE;
/// So many of the first flapping seeds are tried even once the goal is reached, in case one is cheaper.
const FLAPS_COMPARED: usize = 3;
/// More strokes than this are no patch for a glide that was badly guessed.
const MUCH_FLAPPING: f64 = 2.5;
/// The network flaps once and late. An early flap may be cheaper on a climb steeper than this, or from
/// a start faster than this many gliding speeds.
const EARLY_FLAP: (f64, f64) = (0.02, 1.25);
/// The network's glide mostly arrives as it stands, for a goal at least this wide (m) and within this
/// many natural lengths, from a start that pitches by less than this in a natural time (rad).
const DIRECT: (f64, f64, f64) = (0.04, 30.0, 0.7);

impl Ornithopter for FlightModel {
    type Vehicle = Vehicle;

    fn vehicle(&self) -> &Vehicle {
        FlightModel::vehicle(self)
    }
}

impl Guessing<Vehicle> for FlightModel {
    const PROPOSER: (Kind, usize, usize) = (Kind::Proposer, INPUTS, OUTPUTS);
    type Stored = StoredVehicle;

    fn restore(stored: StoredVehicle) -> Result<Vehicle, FormatError> {
        stored.to_vehicle()
    }

    fn built_in() -> (Vehicle, &'static [u8]) {
        (Vehicle::default(), include_bytes!("../../models/proposer.orni"))
    }

    fn serves(trained: &Vehicle, vehicle: &Vehicle) -> bool {
        trained == vehicle
    }

    fn strategy(&self, settings: HybridSettings) -> (Scaling<Self>, Box<dyn Strategy<Self>>) {
        let scales = Scales::new(self);
        let sources = Sources::new(scales, ManeuverSet::from_scales(self, &scales), settings);
        (scales.scaling(self), Box::new(sources))
    }
}

struct Sources {
    scales: Scales,
    set: ManeuverSet,
    settings: HybridSettings,
    tree: Tree,
    stages: Stages,
}

impl Strategy<FlightModel> for Sources {
    fn run(&mut self, attempts: &mut Attempts<'_, '_>) {
        if attempts.shooting.task.goal.x <= 0.0 {
            return;
        }
        self.stages.take_nearest(&mut attempts.space.guess);
        let scales = self.scales;
        let context = &Context::new(&scales, attempts.shooting);
        let (task, could_glide) = (context.task, could_glide(context));
        let chance = attempts.network.as_mut().and_then(|network| flap_chance(network, context));
        // The network was trained on a goal's position alone, in empty space.
        let familiar = chance.is_some() && task.site.is_empty() && !task.goal.limits_arrival();
        let loose = task.goal.tolerance > LOOSE_TOLERANCE;
        if could_glide && chance.is_some_and(|chance| chance < SURELY_FLAPS || loose) {
            self.try_proposal(attempts, context, false, familiar);
        }
        let flap_first = familiar && chance.is_some_and(|chance| chance > SURELY_GLIDES);
        if flap_first && !attempts.is_done() {
            self.try_proposal(attempts, context, true, true);
            let climbs = task.goal.z > EARLY_FLAP.0 * task.goal.x;
            let fast = task.start.speed > EARLY_FLAP.1 * scales.speed;
            let best = &attempts.best;
            if best.arrives() && (fast || (climbs && best.energy > scales.height_price)) {
                self.try_seed(attempts, context, Seed::EarlyFlap);
                flaps::shed(&mut self.stages, attempts, context);
            }
        }
        if familiar && attempts.is_done() {
            return;
        }
        if could_glide
            && (!attempts.is_done() || self.stages.has_another_way(context, attempts.meter))
        {
            FIRST_GLIDES.into_iter().for_each(|seed| self.try_seed(attempts, context, seed));
        }
        if attempts.is_done() {
            return;
        }
        let mut is_placed = could_glide && flaps::add(&mut self.stages, attempts, context);
        let glided = |attempts: &Attempts<'_, '_>| {
            attempts.meter.is_exhausted()
                || (attempts.is_done() && !has_flaps(&attempts.best.maneuvers))
        };
        // No glide is left to find if much flapping was needed, and there is no other way past the solids.
        let must_flap = !could_glide
            || (attempts.best.arrives()
                && flaps::strokes(&attempts.best.maneuvers) > MUCH_FLAPPING
                && !self.stages.has_another_way(context, attempts.meter));
        for seed in GLIDING {
            if !(must_flap || glided(attempts)) {
                self.try_seed(attempts, context, seed);
            }
        }
        if !attempts.is_done() {
            if chance.is_some() && !flap_first {
                self.try_proposal(attempts, context, true, false);
            }
            let (first, others) = FLAPPING.split_at(FLAPS_COMPARED);
            first.iter().for_each(|&seed| self.try_seed(attempts, context, seed));
            // Bursts leave feedback no room, so for the loop they are all a last resort.
            let (early, late) = BURSTS.split_at(usize::from(!context.shooting.whole_strokes));
            self.try_until_done(attempts, context, early);
            is_placed = flaps::add(&mut self.stages, attempts, context);
            self.try_until_done(attempts, context, others);
            is_placed |= flaps::add(&mut self.stages, attempts, context);
            self.try_until_done(attempts, context, late);
        }
        if !is_placed {
            flaps::relocate(&mut self.stages, attempts, context);
        }
        flaps::economise(&mut self.stages, attempts, context);
    }

    fn diagnose(&self, task: &Task<'_, FlightModel>) -> Option<Fault> {
        self.scales.diagnose(task)
    }

    fn fresh(&self) -> Box<dyn Strategy<FlightModel>> {
        Box::new(Self::new(self.scales, self.set.clone(), self.settings))
    }
}

impl Sources {
    fn new(scales: Scales, set: ManeuverSet, settings: HybridSettings) -> Self {
        let tree =
            Tree::with_capacity(settings.bands, set.controls().len(), settings.max_maneuvers);
        Self { scales, set, settings, tree, stages: Stages::new(settings) }
    }

    /// A `trusted` proposal is near the best plan, and at first gets only a little work.
    fn try_proposal(
        &mut self,
        attempts: &mut Attempts<'_, '_>,
        context: &Context<'_>,
        flap: bool,
        trusted: bool,
    ) {
        if !attempts.takes_turn() {
            return;
        }
        let source = Source::network(if flap { "proposed flap" } else { "proposed glide" });
        let trusted = trusted && context.wind == [0.0; 2] && attempts.shaping.reserve == 0.0;
        let Some(network) = attempts.network.take() else { return };
        let Context { task, scales, .. } = context;
        let is_direct = task.goal.tolerance >= DIRECT.0
            && task.goal.x < DIRECT.1 * scales.length()
            && task.start.pitch_rate.abs() * scales.time < DIRECT.2;
        if trusted && !flap && is_direct {
            attempts.attempt(source, |_, problem, meter, plan| {
                let (count, choose) = policy(network, context, false);
                verify_policy(context.task.model, problem, count, choose, meter, plan);
                Summary::unstarted(Stop::NotRun)
            });
            attempts.space.guess.clone_from(&attempts.space.candidate.maneuvers);
        } else {
            let Workspace { refinement, guess, .. } = &mut *attempts.space;
            propose(network, context, flap, refinement, attempts.meter, guess);
        }
        attempts.network = Some(network);
        let settled = match (trusted, flap) {
            (false, _) => false,
            (true, true) => self.stages.refine(attempts, context, source, Work::Brief),
            (true, false) => attempts.is_done() || attempts.refine(source, Effort::TOUCH),
        };
        if !settled && !attempts.meter.is_exhausted() {
            self.stages.refine(attempts, context, source, Work::Thorough);
        }
    }

    fn try_until_done(
        &mut self,
        attempts: &mut Attempts<'_, '_>,
        context: &Context<'_>,
        seeds: &[Seed],
    ) {
        for &seed in seeds {
            if !attempts.is_done() {
                self.try_seed(attempts, context, seed);
            }
        }
    }

    fn try_seed(&mut self, attempts: &mut Attempts<'_, '_>, context: &Context<'_>, seed: Seed) {
        if !attempts.takes_turn() {
            return;
        }
        let (source, guess) = (Source::search(seed.name()), &mut attempts.space.guess);
        seed.sketch(context, guess);
        let sweep = seed.sweep(context, &self.set, &self.settings);
        if let Some(sweep) = &sweep {
            self.tree.search(&context.task, sweep, attempts.meter, guess);
        }
        if guess.is_empty() {
            return;
        }
        let flaps = has_flaps(guess);
        // Bursts depend on where their strokes end, which averaging forgets. A search's flaps may too.
        let mut arrives = !matches!(seed, Seed::Bursts { .. })
            && self.stages.refine(attempts, context, source, Work::Thorough);
        if flaps && !attempts.is_done() {
            arrives = self.stages.refine(attempts, context, source, Work::Exact);
        }
        // A searched branch is clear even where its refinement is not.
        if !arrives && sweep.is_some() && !attempts.space.candidate.is_clear() {
            attempts.attempt(
                Source::search("the same branch, unrefined"),
                |_, problem, meter, branch| {
                    verify_within(context.task.model, problem, meter, Overrun::Cut, branch);
                    Summary::unstarted(Stop::NotRun)
                },
            );
        }
    }
}
