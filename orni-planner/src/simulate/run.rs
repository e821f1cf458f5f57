//! One simulated flight.

use orni_dynamics::{Maneuver, Step};
use serde::{Deserialize, Serialize};

use super::plant::Plant;
use crate::{Problem, Replanner};

/// The points kept of a path.
const PATH_POINTS: f64 = 150.0;

/// How one simulated flight went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The closest approach to the goal (m). A collision does not stop the flight.
    pub miss: f64,
    /// The energy used up to there (J).
    pub energy: f64,
    /// Whether it kept the vehicle's limits and touched nothing up to there.
    pub safe: bool,
    /// Whether it kept the site's clearance up to there.
    pub kept_clearance: bool,
    /// Whether it was safe and met the goal's tolerance, speed and pitch there.
    pub succeeded: bool,
    /// `[x, z]` along the way (m). Only the first 200 runs have one.
    pub path: Vec<[f64; 2]>,
}

/// Who gives the commands.
pub(super) enum Pilot<'a> {
    /// The plan by the clock, with its last maneuver held.
    Open(&'a [Maneuver]),
    Closed {
        replanner: &'a mut Replanner,
        period: f64,
    },
}

/// Flies until the goal is well behind, or for twice the `expected` time (s).
pub(super) fn fly(
    mut plant: Plant,
    problem: &Problem,
    expected: f64,
    mut pilot: Pilot<'_>,
    keep_path: bool,
) -> Run {
    let (goal, start) = (problem.goal, [plant.state.x, plant.state.z]);
    let miss = plant.state.distance_to(goal.x, goal.z);
    let mut run = Run {
        miss,
        energy: 0.0,
        safe: true,
        kept_clearance: true,
        succeeded: miss <= goal.tolerance && goal.max_speed.is_none() && goal.pitch.is_none(),
        path: Vec::new(),
    };
    run.path.extend(keep_path.then_some(start));
    let (mut energy, mut safe, mut room, mut began, mut updates) =
        (0.0, true, f64::INFINITY, 0.0, 0.0);
    let spacing = (expected / PATH_POINTS).max(0.05);
    while plant.time < 2.0 * expected + 2.0 && plant.state.x < goal.x + run.miss {
        let (controls, span) = match &mut pilot {
            Pilot::Open(maneuvers) => {
                while maneuvers.len() > 1 && plant.time >= began + maneuvers[0].duration {
                    (began, *maneuvers) = (began + maneuvers[0].duration, &maneuvers[1..]);
                }
                let Some(&maneuver) = maneuvers.first() else { break };
                (maneuver, [began, began + maneuver.duration])
            }
            Pilot::Closed { replanner, period } => {
                let command = if plant.time + 1e-9 >= updates * *period {
                    updates += 1.0;
                    replanner.update(plant.time, plant.measure())
                } else {
                    replanner.command(plant.time)
                };
                let until = command.until.min(updates * *period);
                (Maneuver::flap(command.tail, command.frequency, 0.0), [command.since, until])
            }
        };
        let (power, wind) = (plant.model.vehicle().power.at(controls.frequency), plant.wind());
        let flown = plant.advance(controls, span, |step: &Step| {
            room = room.min(problem.site.room([0.0; 3], step.chord(), 1.0, &mut ()));
            let clear = room > -problem.site.clearance();
            (energy, safe) =
                (energy + power * step.duration, safe && clear && step.check_limits().is_ok());
            let miss = orni_trajectory::constraints::passage(
                &crate::Waypoint::new(goal.position(), 0.0),
                step.chord(),
                0.0,
                0.0,
            )
            .0;
            if miss < run.miss {
                let slow =
                    goal.max_speed.is_none_or(|most| step.state().ground_speed(wind) <= most);
                let pitched =
                    goal.pitch.is_none_or(|[low, high]| (low..=high).contains(&step.to.pitch()));
                (run.miss, run.energy, run.safe, run.kept_clearance) =
                    (miss, energy, safe, room >= 0.0);
                run.succeeded = safe && slow && pitched && miss <= goal.tolerance;
            }
            Ok(())
        });
        if keep_path && plant.time >= run.path.len() as f64 * spacing {
            run.path.push([plant.state.x, plant.state.z]);
        }
        if flown.is_err() {
            run.safe &= run.succeeded;
            break;
        }
    }
    run.path.extend(keep_path.then_some([plant.state.x, plant.state.z]));
    run
}
