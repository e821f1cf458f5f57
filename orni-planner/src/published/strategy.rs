//! The order in which the published model's guesses are tried.
//!
//! 1. The network's glide, and then its flap. On a problem like its training's, that is all.
//! 2. Searches and sketches that glide, cheapest first.
//! 3. The same with flapping, after which short flaps are shed.

use alloc::boxed::Box;

use orni_data::container::{FormatError, Kind, StoredVehicle};
use orni_dynamics::{FlightModel, Maneuver, Vehicle};
use orni_optim::{Stop, Summary};
use orni_trajectory::{Effort, Fault, Goal, Overrun, Scaling, Task, verify_within};

use super::coding::{INPUTS, OUTPUTS};
use super::maneuver_set::ManeuverSet;
use super::proposal::{flap_chance, propose};
use super::scales::{Context, Scales};
use super::search::Tree;
use super::seeds::{FLAPPING, GLIDING, Seed, could_glide};
use crate::attempts::{self, HybridSettings, Source, Strategy};
use crate::ornithopter::{Guessing, Ornithopter};

/// The network's chances of having to flap, past which the other kind of plan is not proposed.
const SURELY_GLIDES: f32 = 0.02;
const SURELY_FLAPS: f32 = 0.98;
/// The network answers for the goal's centre. A glide may reach the edge of a goal wider than this (m).
const LOOSE_TOLERANCE: f64 = 2.0 * Goal::DEFAULT_TOLERANCE;
/// So many of the first seeds are tried even once the goal is reached, in case one is cheaper.
const GLIDES_COMPARED: usize = 1;
const FLAPS_COMPARED: usize = 3;
/// A miss that more iterations can close (m), and the share of the best energy that makes it worth them.
const NEAR_MISS: f64 = 2.0;
const WORTH_RETRYING: f64 = 0.95;
/// A flap within this many strokes of the minimum duration may not be needed at all.
const SHORT_FLAP: f64 = 0.75;
/// The most rounds of shedding such flaps.
const SHEDDING_ROUNDS: usize = 6;

type Attempts<'a, 'b> = attempts::Attempts<'a, 'b, FlightModel>;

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
}

impl Strategy<FlightModel> for Sources {
    fn run(&mut self, attempts: &mut Attempts<'_, '_>) {
        if attempts.shooting.task.goal.x <= 0.0 {
            return;
        }
        let scales = self.scales;
        let context = &Context::new(&scales, attempts.shooting);
        let (task, could_glide) = (context.task, could_glide(context));
        let chance = attempts.network.as_mut().and_then(|network| flap_chance(network, context));
        // The network was trained on a goal's position alone, in empty space.
        let familiar = task.site.is_empty() && !task.goal.limits_arrival();
        let flap_first = familiar && chance.is_some_and(|chance| chance > SURELY_GLIDES);
        if could_glide
            && chance.is_some_and(|chance| {
                chance < SURELY_FLAPS || task.goal.tolerance > LOOSE_TOLERANCE
            })
        {
            try_proposal(attempts, context, false, familiar);
        }
        if flap_first && !attempts.is_done() {
            try_proposal(attempts, context, true, true);
            // It flaps once and late, which is not always best when there is much flapping to do.
            if attempts.best.arrives() && attempts.best.energy > scales.height_price {
                self.try_seed(attempts, context, Seed::EarlyFlap, Effort::BRISK);
            }
            shed_flaps(attempts);
        }
        if chance.is_some() && familiar && attempts.is_done() {
            return;
        }
        if could_glide {
            self.try_seeds(attempts, context, &GLIDING, GLIDES_COMPARED);
        }
        if !attempts.is_done() {
            if chance.is_some() && !flap_first {
                try_proposal(attempts, context, true, false);
            }
            self.try_seeds(attempts, context, &FLAPPING, FLAPS_COMPARED);
            shed_flaps(attempts);
        }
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
        Self { scales, set, settings, tree }
    }

    /// Tries the first `compared` seeds, and the rest until the goal is reached.
    fn try_seeds(
        &mut self,
        attempts: &mut Attempts<'_, '_>,
        context: &Context<'_>,
        seeds: &[Seed],
        compared: usize,
    ) {
        for (index, &seed) in seeds.iter().enumerate() {
            if attempts.meter.is_exhausted() || (attempts.is_done() && index >= compared) {
                break;
            }
            self.try_seed(attempts, context, seed, Effort::THOROUGH);
        }
    }

    fn try_seed(
        &mut self,
        attempts: &mut Attempts<'_, '_>,
        context: &Context<'_>,
        seed: Seed,
        effort: Effort,
    ) {
        let (source, guess) = (Source::search(seed.name()), &mut attempts.space.guess);
        seed.sketch(context, guess);
        let sweep = seed.sweep(context, &self.set, &self.settings);
        if let Some(sweep) = &sweep {
            self.tree.search(&context.task, sweep, attempts.meter, guess);
        }
        if guess.is_empty() {
            return;
        }
        let flaps = guess.iter().any(|maneuver| maneuver.is_flapping());
        let mut arrives = attempts.refine(source, effort);
        // A search's flaps may depend on where their strokes end, which averaging forgets.
        if flaps && !attempts.is_done() {
            arrives = attempts.refine(source, Effort::EXACT);
        }
        // A near miss that is much cheaper than the best plan is worth a second run from where it ended.
        let space = &mut *attempts.space;
        let promising = space.candidate.miss < NEAR_MISS
            && space.candidate.energy < WORTH_RETRYING * attempts.best.energy;
        if !arrives && promising && attempts.best.arrives() && attempts.meter.spend(0) {
            space.guess.clone_from(&space.candidate.maneuvers);
            attempts.refine(source, Effort::THOROUGH);
            return;
        }
        // A searched branch is clear even where its refinement is not.
        if !arrives && sweep.is_some() && !attempts.space.candidate.is_clear() {
            attempts.attempt(
                Source::search("the same branch, unrefined"),
                |_, problem, meter, branch| {
                    verify_within(context.task.model, problem, meter, Overrun::Cut, branch);
                    Summary::unstarted(Stop::IterationLimit)
                },
            );
        }
    }
}

/// A `trusted` proposal is near the best plan, and at first gets only a little work.
fn try_proposal(attempts: &mut Attempts<'_, '_>, context: &Context<'_>, flap: bool, trusted: bool) {
    let (Some(network), space) = (&mut attempts.network, &mut *attempts.space) else { return };
    propose(network, context, flap, &mut space.refinement, attempts.meter, &mut space.guess);
    let calm = context.wind == [0.0; 2] && attempts.shaping.reserve == 0.0;
    let (name, brief) =
        if flap { ("proposed flap", Effort::BRISK) } else { ("proposed glide", Effort::TOUCH) };
    let settled = trusted && calm && attempts.refine(Source::network(name), brief);
    if !settled && !attempts.meter.is_exhausted() {
        attempts.refine(Source::network(name), Effort::THOROUGH);
    }
}

/// Refinement can shrink a flap to its minimum but not remove it, so this tries gliding instead:
/// in place of all the short flaps, and if that fails, of fewer.
fn shed_flaps(attempts: &mut Attempts<'_, '_>) {
    let shortest = attempts.shooting.task.model.vehicle().limits.min_duration;
    let is_short =
        |m: &Maneuver| m.is_flapping() && m.duration < shortest + SHORT_FLAP / m.frequency;
    let mut most = usize::MAX;
    for _ in 0..SHEDDING_ROUNDS {
        if !attempts.best.arrives() || attempts.meter.is_exhausted() {
            return;
        }
        let (energy, guess) = (attempts.best.energy, &mut attempts.space.guess);
        guess.clone_from(&attempts.best.maneuvers);
        let flaps = guess.iter_mut().filter(|maneuver| is_short(maneuver)).take(most);
        let shed = flaps.map(|flap| flap.frequency = 0.0).count();
        if shed == 0 {
            return;
        }
        attempts.refine(
            Source { name: "short flaps shed", route: attempts.best.route },
            Effort::THOROUGH,
        );
        most = if attempts.best.energy < energy { shed } else { shed / 2 };
    }
}
