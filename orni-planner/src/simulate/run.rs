//! One simulated flight.

use alloc::collections::VecDeque;

use orni_control::{Flyer, Guidance, Measurement, Plant};
use orni_dynamics::{ModelExt, Segment, Violation};
use orni_math::{Vector, distance, each};
use orni_trajectory::constraints::{ARRIVAL_FAULTS, Margins, arrival, passage};
use serde::{Deserialize, Serialize};

use crate::{Fault, Problem, Replanner, Waypoint};

/// The points kept of a path.
const PATH_POINTS: f64 = 150.0;
/// A flight that recedes from the goal has passed it if it came this near to its edge (m).
const PASS: f64 = 1.0;
/// The time allowed for each further attempt (s).
const GO_AROUND_TIME: f64 = 30.0;
/// Commands reach the servos this often, or at each measurement if that is more often (s).
const SERVO_PERIOD: f64 = 0.02;
/// A flight that has passed a limit has tumbled if it is pitched this far (rad), or flies backwards.
const TUMBLE_PITCH: f64 = 1.4;
/// Clocks that differ by less than this are taken to agree (s).
const INSTANT: f64 = 1e-9;

/// How one simulated flight went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The closest approach to the goal after the last waypoint (m). A collision ends the flight.
    pub miss: f64,
    /// The energy used up to there (J).
    pub energy: f64,
    /// Whether it kept the vehicle's limits and touched nothing until it passed the goal.
    pub safe: bool,
    /// Whether it kept the site's clearance up to its closest approach.
    pub kept_clearance: bool,
    /// Whether it met all of the goal there without a crash. It may have passed a `limit` on the way.
    pub succeeded: bool,
    /// Why not, if it did not. A collision is [`Fault::Impact`], and a tumble is [`Fault::Limit`].
    #[serde(default)]
    pub fault: Option<Fault>,
    /// Whether it ended in a collision or a tumble.
    #[serde(default)]
    pub crashed: bool,
    /// The first of the vehicle's limits that it passed, if any.
    #[serde(default)]
    pub limit: Option<Violation>,
    /// `[x, z]` along the way (m). Only the first 200 runs have one.
    pub path: Vec<[f64; 2]>,
    /// The y of each of those points (m).
    #[serde(default)]
    pub path_y: Vec<f64>,
}

/// Who gives the commands.
pub(super) trait Driver<M: Flyer> {
    /// The tail, frequency and roll for now, and when to ask again (s).
    fn controls(&mut self, plant: &mut Plant<M>) -> ([f64; 3], f64);

    /// Whether the flight is going round for another attempt.
    fn is_aborting(&self) -> bool {
        false
    }
}

/// A plan by the clock, with its last maneuver held.
pub(super) struct OpenLoop<'a, M: Flyer> {
    pub maneuvers: &'a [M::Maneuver],
    pub began: f64,
}

impl<M: Flyer> Driver<M> for OpenLoop<'_, M> {
    fn controls(&mut self, plant: &mut Plant<M>) -> ([f64; 3], f64) {
        while let [first, rest @ ..] = self.maneuvers
            && !rest.is_empty()
            && plant.time() + 1e3 * INSTANT >= self.began + first.duration()
        {
            (self.began, self.maneuvers) = (self.began + first.duration(), rest);
            plant.restart_stroke();
        }
        let maneuver = self.maneuvers[0];
        let controls = each!(|i| maneuver.control().values().nth(i).unwrap_or(0.0));
        (controls, self.began + maneuver.duration())
    }
}

pub(super) struct ClosedLoop<M: Flyer> {
    replanner: Replanner<M>,
    /// The time between updates, and each measurement's age (s).
    period: f64,
    latency: f64,
    updates: f64,
    /// The controls in force, and when they are next asked for (s).
    held: ([f64; 3], f64),
    measurements: VecDeque<(f64, Measurement<M::State>)>,
    guidance: Guidance,
}

impl<M: Flyer> ClosedLoop<M> {
    pub fn new(replanner: Replanner<M>, period: f64, latency: f64) -> Self {
        let (measurements, guidance) = (VecDeque::new(), Guidance::SafeGlide);
        Self {
            replanner,
            period,
            latency,
            updates: 0.0,
            held: ([0.0; 3], 0.0),
            measurements,
            guidance,
        }
    }
}

impl<M: Flyer> Driver<M> for ClosedLoop<M> {
    fn controls(&mut self, plant: &mut Plant<M>) -> ([f64; 3], f64) {
        let (now, measurements) = (plant.time(), &mut self.measurements);
        measurements.push_back((now, plant.measure()));
        while measurements.get(1).is_some_and(|&(time, _)| time <= now - self.latency + INSTANT) {
            measurements.pop_front();
        }
        if now + 1e3 * INSTANT < self.held.1 {
            return self.held;
        }
        if now + 1e3 * INSTANT >= self.updates * self.period {
            self.updates += 1.0;
            self.replanner.observe(measurements[0].0, now, measurements[0].1);
            self.replanner.replan();
        }
        let command = self.replanner.command(now);
        self.guidance = command.guidance;
        let until = (now + SERVO_PERIOD).min(self.updates * self.period);
        self.held = ([command.tail, command.frequency, command.roll], until);
        self.held
    }

    fn is_aborting(&self) -> bool {
        self.guidance == Guidance::Aborting
    }
}

/// Flies until the goal has been passed or something is hit, or for twice the `expected` time (s)
/// and any further attempts.
pub(super) fn fly<M: Flyer>(
    mut plant: Plant<M>,
    problem: &Problem<M::State>,
    expected: f64,
    driver: &mut dyn Driver<M>,
    keep_path: bool,
) -> Run {
    let (goal, mut here) = (&problem.goal, M::position(&plant.motion()));
    let mut run = Run {
        miss: distance(here, goal.position()),
        energy: 0.0,
        safe: true,
        kept_clearance: true,
        succeeded: false,
        fault: Some(Fault::Waypoint),
        crashed: false,
        limit: None,
        path: Vec::new(),
        path_y: Vec::new(),
    };
    let (mut path, spacing) = (vec![here], (expected / PATH_POINTS).max(0.05));
    let (target, bare) =
        (Waypoint::new(goal.position(), 0.0), problem.site.clone().with_clearance_scale(0.0));
    let (mut waypoints, mut nearest, mut is_roomy, mut broken) =
        (&problem.waypoints[..], f64::INFINITY, true, None);
    let mut deadline = 2.0 * expected + 2.0;
    while plant.time() < deadline {
        let (controls, until) = driver.controls(&mut plant);
        plant.advance(controls, until);
        let (motion, model) = (plant.motion(), plant.model());
        let residuals = model.residuals(&motion, &each!(|i| controls[i]));
        let limit = residuals.values().position(|past| !(past <= 0.0));
        let limit = limit.map(|index| M::limit(index).violation);
        broken = broken.or(limit);
        let [.., u, _, pitch, _, _, _] = M::sensed(&M::state_of(motion));
        if limit.is_some() && !(u > 0.0 && pitch.abs() < TUMBLE_PITCH) {
            (run.crashed, run.limit, run.fault) = (true, broken, limit.map(Fault::Limit));
            break;
        }
        let chord = [here, M::position(&motion)];
        here = chord[1];
        if plant.time() >= path.len() as f64 * spacing {
            path.push(here);
        }
        while waypoints.first().is_some_and(|at| passage(at, chord, 0.0, 0.0).0 <= 0.0) {
            waypoints = &waypoints[1..];
        }
        is_roomy &= problem.site.room([0.0; 3], chord, 1.0, &mut ()) >= 0.0;
        let miss = passage(&target, chord, 0.0, 0.0).0;
        let is_behind = M::AXES == 2 && here[0] > goal.x + nearest;
        let has_battery = goal.max_energy.is_some_and(|most| plant.energy() < most);
        if driver.is_aborting() && has_battery && run.fault.is_some() {
            (nearest, deadline) = (f64::INFINITY, deadline.max(plant.time() + GO_AROUND_TIME));
        }
        if !waypoints.is_empty() {
            (run.miss, run.energy, run.limit) = (miss, plant.energy(), broken);
        } else if miss < nearest {
            (nearest, run.miss, run.energy) = (miss, miss, plant.energy());
            (run.limit, run.kept_clearance) = (broken, is_roomy);
            run.fault = shortfall(&plant, problem, miss);
        } else if is_behind || (nearest < goal.tolerance + PASS && !driver.is_aborting()) {
            break;
        }
        if bare.room([0.0; 3], chord, 1.0, &mut ()) <= 0.0 {
            (run.crashed, run.kept_clearance, run.fault) = (true, false, Some(Fault::Impact));
            break;
        }
    }
    (run.succeeded, run.safe) = (run.fault.is_none(), !run.crashed && run.limit.is_none());
    if keep_path {
        (run.path, run.path_y) =
            path.into_iter().chain([here]).map(|[x, y, z]| ([x, z], y)).unzip();
    }
    run
}

/// What keeps a flight that ends now, `miss` metres off, from meeting the goal.
fn shortfall<M: Flyer>(plant: &Plant<M>, problem: &Problem<M::State>, miss: f64) -> Option<Fault> {
    let goal = &problem.goal;
    let residuals = arrival(plant.model(), goal, &plant.motion(), plant.wind(), &Margins::NONE);
    (miss > goal.tolerance)
        .then_some(Fault::Miss)
        .or(residuals.iter().position(|&past| past > 0.0).map(|index| ARRIVAL_FAULTS[index]))
        .or(goal.max_energy.filter(|&most| plant.energy() > most).map(|_| Fault::Energy))
}
