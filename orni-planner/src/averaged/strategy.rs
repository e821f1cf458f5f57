//! The order in which the averaged model's guesses are tried.
//!
//! 1. The network's plan, if the flight is short. In empty space with a free arrival, that is all.
//! 2. Routes flown by the autopilot, the plainest first.

use alloc::boxed::Box;
use alloc::vec::Vec;

use orni_data::container::{FormatError, Kind};
use orni_dynamics::{AveragedModel, AveragedVehicle};
use orni_trajectory::{Effort, Fault, LongRefinement, Scaling};

use super::autopilot::{Autopilot, Profile};
use super::proposal::{INPUTS, OUTPUTS, View};
use super::route::Router;
use super::stored::StoredAveraged;
use super::trims::{Task, Trims};
use crate::attempts::{self, HybridSettings, SKETCH_LENGTH, Source, Strategy};
use crate::ornithopter::{Guessing, Ornithopter};

type Attempts<'a, 'b> = attempts::Attempts<'a, 'b, AveragedModel>;

/// A trusted proposal is near the best plan, so its descents end once they gain little.
const TRUSTED: Effort = Effort { descents: 16, cost_tolerance: 2e-3, ..Effort::EXACT };
/// A plan of up to this many maneuvers goes to the dense solver, whose Hessian finds a better optimum.
const DENSE: usize = 2 * SKETCH_LENGTH;
/// A longer one starts from steady trims, which are near the best, and gets this many descents.
const LONG: Effort = Effort { descents: 10, cost_tolerance: 1e-3, tracked: true, ..Effort::EXACT };
/// A proposer serves a vehicle whose sizes are within this factor of those that it was trained for.
const SIMILAR: f64 = 1.25;
/// A sketch's maneuvers last at most this many natural times, while the plan has room for them.
const MANEUVER_TIME: f64 = 0.8;

/// A way to draw a route and fly it.
#[derive(Clone, Copy)]
pub(super) struct Sketch {
    name: &'static str,
    /// The room wanted beyond the clearance, in natural lengths, and the width of turns.
    room: f64,
    width: f64,
    profile: Profile,
    /// The maneuvers are this many times as many as usual.
    density: f64,
}

pub(super) const SKETCHES: [Sketch; 7] = {
    let plain =
        Sketch { name: "route", room: 0.2, width: 1.0, profile: Profile::Steady, density: 1.0 };
    [
        plain,
        Sketch { name: "route, gliding first", profile: Profile::GlideFirst(0.4), ..plain },
        Sketch { name: "route, gliding last", profile: Profile::GlideLast(0.4), ..plain },
        Sketch { name: "roomy route", room: 0.5, width: 1.3, ..plain },
        Sketch { name: "tight route", room: 0.05, width: 0.8, density: 1.5, ..plain },
        Sketch { name: "wide route", room: 0.3, width: 1.8, density: 1.3, ..plain },
        Sketch { name: "finely flown route", density: 2.0, ..plain },
    ]
};

impl Ornithopter for AveragedModel {
    type Vehicle = AveragedVehicle;

    fn vehicle(&self) -> &AveragedVehicle {
        AveragedModel::vehicle(self)
    }
}

impl Guessing<AveragedVehicle> for AveragedModel {
    const PROPOSER: (Kind, usize, usize) = (Kind::AveragedProposer, INPUTS, OUTPUTS);
    type Stored = StoredAveraged;

    fn restore(stored: StoredAveraged) -> Result<AveragedVehicle, FormatError> {
        stored.to_vehicle()
    }

    fn built_in() -> (AveragedVehicle, &'static [u8]) {
        (AveragedVehicle::bird(), include_bytes!("../../models/bird.orni"))
    }

    fn serves(trained: &AveragedVehicle, vehicle: &AveragedVehicle) -> bool {
        let sizes =
            |v: &AveragedVehicle| [v.mass, v.wing.area, v.wing.span, v.tail.area, v.tail.span];
        sizes(trained).into_iter().zip(sizes(vehicle)).all(|(a, b)| a.max(b) <= SIMILAR * a.min(b))
    }

    fn strategy(&self, settings: HybridSettings) -> (Scaling<Self>, Box<dyn Strategy<Self>>) {
        let trims = Trims::new(self);
        (trims.scaling(self), Box::new(Sources::new(trims, settings)))
    }
}

pub(super) struct Sources {
    pub trims: Trims,
    settings: HybridSettings,
    router: Router,
    long: LongRefinement<AveragedModel>,
    /// The maneuver of the last sketch that ends at each waypoint.
    passes: Vec<usize>,
}

impl Strategy<AveragedModel> for Sources {
    fn run(&mut self, attempts: &mut Attempts<'_, '_>) {
        let (shooting, task) = (attempts.shooting, &attempts.shooting.task.clone());
        let (view, space) = (View::new(task, &self.trims), &mut *attempts.space);
        if let Some(network) = attempts.network.as_mut().filter(|_| view.is_familiar()) {
            view.propose(
                network,
                &shooting,
                &mut space.refinement,
                attempts.meter,
                &mut space.guess,
            );
            // The network was trained on a goal's position alone, in empty space and still air.
            let plain = !task.goal.limits_arrival()
                && task.wind.at(0.0) == [0.0; 3]
                && attempts.shaping.reserve == 0.0;
            let source = Source::network("proposal");
            if plain && task.site.is_empty() && attempts.refine(source, TRUSTED) {
                return;
            }
            attempts.refine(source, Effort::THOROUGH);
        }
        // Gliding and cruising are separate local optima, so a short flight tries each order of them.
        let mut compared = if attempts.best.arrives() { 1 } else { 2 };
        for (index, sketch) in SKETCHES.into_iter().enumerate() {
            if attempts.meter.is_exhausted() || (attempts.is_done() && index >= compared) {
                break;
            }
            // The other profiles are for short flights, which can be flown as one glide and one climb.
            if (compared == 0 && sketch.profile != Profile::Steady) || !attempts.takes_turn() {
                continue;
            }
            self.sketch(&shooting, sketch, attempts.meter, &mut attempts.space.guess);
            let source = Source::search(sketch.name);
            if task.waypoints.is_empty()
                && attempts.space.guess.len() <= DENSE.min(self.settings.window)
            {
                attempts.refine(source, Effort::THOROUGH);
            } else {
                compared = 0;
                attempts.attempt(source, |ending, problem, meter, plan| {
                    self.long.refine(ending, shooting, problem, &self.passes, LONG, meter, plan)
                });
            }
        }
    }

    fn diagnose(&self, task: &Task<'_>) -> Option<Fault> {
        let (goal, [forward, _, up]) = (task.goal, task.wind.at(0.0));
        let steepest = self.trims.slopes()[1] * goal.x
            + self.trims.speed_height(task.start.speed)
            + 0.5 * self.trims.length();
        (task.planar && forward >= 0.0 && up <= 0.0 && goal.z - goal.tolerance > steepest)
            .then_some(Fault::TooSteep)
    }

    fn fresh(&self) -> Box<dyn Strategy<AveragedModel>> {
        Box::new(Self::new(self.trims.clone(), self.settings))
    }
}

impl Sources {
    pub(super) fn new(trims: Trims, settings: HybridSettings) -> Self {
        let router = Router::new((settings.bands * settings.max_maneuvers / 3).max(64));
        Self {
            trims,
            settings,
            router,
            long: LongRefinement::new(settings.max_maneuvers),
            passes: Vec::with_capacity(settings.max_maneuvers.min(256)),
        }
    }

    /// Finds a route, and writes maneuvers that roughly fly it.
    pub(super) fn sketch(
        &mut self,
        shooting: &orni_trajectory::Shooting<'_, AveragedModel>,
        sketch: Sketch,
        meter: &mut orni_trajectory::Meter<'_>,
        maneuvers: &mut Vec<orni_dynamics::AveragedManeuver>,
    ) {
        let (Self { trims, router, settings, passes, .. }, task) = (self, &shooting.task);
        router.find(task, trims, (sketch.room * trims.length(), sketch.width), meter);
        let flare = task.goal.max_speed.is_some_and(|most| most < trims.cruise.speed);
        let autopilot = Autopilot { trims, profile: sketch.profile, flare };
        let time = autopilot.time_along(task, router.corners[0].point, &router.corners[1..]);
        // Up to twice the usual length, a maneuver is stretched so that a sketch keeps to the usual count.
        let usual = (time / SKETCH_LENGTH as f64).min(
            MANEUVER_TIME
                * trims.time
                * if time < 2.0 * SKETCH_LENGTH as f64 * MANEUVER_TIME * trims.time {
                    2.0
                } else {
                    1.0
                },
        );
        let room = settings.max_maneuvers.saturating_sub(task.waypoints.len() + 1).max(1) as f64;
        let duration = (usual / sketch.density)
            .max(time / room)
            .max(1.15 * task.model.vehicle().limits.min_duration);
        autopilot.fly(shooting, &router.corners, duration, meter, maneuvers, passes);
    }
}
