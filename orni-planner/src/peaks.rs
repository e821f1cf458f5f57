//! How hard a plan works its vehicle.

use alloc::vec::Vec;

use orni_dynamics::{AveragedState, Flight, ModelExt, Segment, Step, Violation};
use orni_math::Vector;
use orni_trajectory::constraints::{Margins, arrival};
use orni_trajectory::{Plan, Problem};
use serde::Serialize;

use crate::ornithopter::Ornithopter;

/// Peaks are read at the ends of steps, so those are half as long as usual.
const FINENESS: f64 = 2.0;
/// The planner steers a margin inside each limit, so one binds within this much beyond that.
const SLACK: Margins = Margins::LANES;
/// A command, duration or energy binds within this share of its limit.
const NEAR: f64 = 0.005;

/// The limits at the low and the high end of each control.
const CONTROL_LIMITS: [[&str; 2]; 3] =
    [["min_tail", "max_tail"], ["min_frequency", "max_frequency"], ["max_roll", "max_roll"]];
/// The limits behind the residuals of [`arrival`].
const ARRIVAL_LIMITS: [&str; 6] = [
    "goal.min_speed",
    "goal.max_speed",
    "goal.pitch",
    "goal.pitch",
    "goal.heading",
    "goal.heading",
];

/// The extremes of a plan's flight, and the limits that shape it.
///
/// ```
/// use orni_dynamics::{State, Vehicle};
/// use orni_planner::{Goal, HybridPlanner, Peaks, Planner, Problem};
///
/// let mut planner = HybridPlanner::new(Vehicle::default())?;
/// let problem = Problem::new(State::level(4.3), Goal::at(60.0, -20.0));
/// let plan = planner.plan(&problem)?;
/// let peaks = Peaks::of(planner.model(), &problem, &plan);
/// assert!(peaks.airspeed > 4.3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Peaks {
    /// The greatest airspeed (m/s).
    pub airspeed: f64,
    /// The angle of attack that is farthest from 0 (rad).
    pub attack: f64,
    /// The load factor that is farthest from 0, in weights. It is 0 if nothing is flown.
    pub load: f64,
    /// The limits that the flight is at or past, mostly by their keys in the vehicle's or the
    /// scenario's file: `max_attack`, `min_tail`, `goal.max_speed`, `clearance` and so on.
    pub binding: Vec<&'static str>,
}

/// What the vehicle feels at one instant.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// Time since the start of the plan (s).
    pub time: f64,
    /// Airspeed (m/s).
    pub airspeed: f64,
    /// Angle of attack (rad).
    pub attack: f64,
    /// The aerodynamic force along the body's up axis, in weights.
    pub load: f64,
}

impl Peaks {
    /// Flies a verified `plan` for `problem` once more.
    pub fn of<M: Ornithopter>(model: &M, problem: &Problem<M::State>, plan: &Plan<M>) -> Self {
        Self::watching(model, problem, plan, |_| ())
    }

    /// As [`of`](Self::of), and shows `visit` each reading on the way.
    pub fn watching<M: Ornithopter>(
        model: &M,
        problem: &Problem<M::State>,
        plan: &Plan<M>,
        visit: impl FnMut(Reading),
    ) -> Self {
        Self::with_margins(model, problem, plan, Margins::LANES, visit)
    }

    /// As [`watching`](Self::watching), for a plan that was made to keep other `margins` than the usual,
    /// such as [those for the loop](crate::Replanner::margins).
    pub fn with_margins<M: Ornithopter>(
        model: &M,
        problem: &Problem<M::State>,
        plan: &Plan<M>,
        mut margins: Margins,
        mut visit: impl FnMut(Reading),
    ) -> Self {
        let mut peaks = Self::default();
        margins.limit += SLACK.limit;
        margins.distance += SLACK.distance;
        margins.speed += SLACK.speed;
        margins.angle += SLACK.angle;
        peaks.raise(Reading::new(0.0, plan.start.into(), 0.0));
        let mut flight =
            Flight::new(model, plan.start).with_wind(plan.air()).with_fineness(FINENESS);
        // A flight that leaves the model's range has its peaks before then.
        let _ = plan.maneuvers.iter().try_for_each(|&maneuver| {
            let mut first_end = 0;
            flight.fly(maneuver, |step| {
                // The load can jump with the controls, so a maneuver's first instant counts too.
                for reading in (first_end..2).map(|end| Reading::at(model, step, end)) {
                    peaks.raise(reading);
                    visit(reading);
                }
                first_end = 1;
                let residuals = model.residuals(&step.to, &step.control);
                for (index, residual) in residuals.values().enumerate() {
                    peaks.bind(M::limit(index).name, residual > -margins.limit);
                }
                let room = problem.site.room([0.0; 3], step.chord(), margins.distance, &mut ());
                peaks.bind("clearance", room < margins.distance);
                Ok::<_, Violation>(())
            })
        });
        peaks.bind_commands(model, &plan.maneuvers);
        if plan.arrives() {
            let (goal, end) = (&problem.goal, M::motion_of(plan.end));
            let residuals = arrival(model, goal, &end, plan.air(), &margins);
            for (name, residual) in ARRIVAL_LIMITS.into_iter().zip(residuals) {
                peaks.bind(name, residual > 0.0);
            }
            let is_spent = goal.max_energy.is_some_and(|most| plan.energy > (1.0 - NEAR) * most);
            peaks.bind("goal.max_energy", is_spent);
        }
        peaks
    }

    fn raise(&mut self, reading: Reading) {
        let farther = |a: f64, b: f64| if b.abs() > a.abs() { b } else { a };
        self.airspeed = farther(self.airspeed, reading.airspeed);
        self.attack = farther(self.attack, reading.attack);
        self.load = farther(self.load, reading.load);
    }

    fn bind(&mut self, name: &'static str, binds: bool) {
        if binds && !self.binding.contains(&name) {
            self.binding.push(name);
        }
    }

    fn bind_commands<M: Ornithopter>(&mut self, model: &M, maneuvers: &[M::Maneuver]) {
        for control in maneuvers.iter().map(Segment::control) {
            let [low, high] = model.control_range(model.mode(&control));
            for (i, (value, [least, most])) in control.values().zip(CONTROL_LIMITS).enumerate() {
                let near = NEAR * (high.at(i) - low.at(i));
                // No setting would let a vehicle flap less than in a glide.
                let is_glide = least == "min_frequency" && low.at(i) == 0.0;
                self.bind(least, value < low.at(i) + near && !is_glide);
                self.bind(most, value > high.at(i) - near);
            }
        }
        let is_shortest = |m: &M::Maneuver| m.duration() < (1.0 + NEAR) * model.min_duration();
        self.bind("min_duration", maneuvers.iter().rev().skip(1).any(is_shortest));
    }
}

impl Reading {
    fn new(time: f64, state: AveragedState, load: f64) -> Self {
        Self { time, airspeed: state.airspeed(), attack: state.attack(), load }
    }

    /// At a step's first `end`, 0, or its last, 1.
    fn at<M: Ornithopter>(model: &M, step: &Step<'_, M>, end: usize) -> Self {
        let (time, motion) = [(step.time - step.duration, step.from), (step.time, step.to)][end];
        Self::new(time, M::state_of(motion).into(), model.load_factor(&motion, &step.rates[end]))
    }
}

#[cfg(test)]
mod tests {
    use orni_dynamics::{
        AveragedManeuver, AveragedModel, AveragedVehicle, FlightModel, Maneuver, State, Vehicle,
    };
    use orni_trajectory::{Goal, verify};
    use orni_world::Site;

    use super::*;

    fn peaks<M: Ornithopter>(
        model: &M,
        start: M::State,
        maneuver: M::Maneuver,
        site: Site,
    ) -> Peaks {
        let problem = Problem::new(start, Goal::at(50.0, 0.0)).with_site(site);
        let mut plan = Plan::from(vec![maneuver]);
        verify(model, &problem, &mut plan);
        Peaks::of(model, &problem, &plan)
    }

    #[test]
    fn a_steady_glide_carries_its_weight_and_binds_nothing() {
        let model = FlightModel::new(Vehicle::default()).unwrap();
        let glide = model.steady_glide(0.1).unwrap();
        let ((sin, cos), pitch) = (glide.attack.sin_cos(), glide.attack + glide.path_angle);
        let start = State { u: glide.speed * cos, w: glide.speed * sin, pitch, ..State::default() };
        let peaks = peaks(&model, start, Maneuver::glide(glide.tail, 2.0), Site::default());
        assert!((peaks.airspeed - glide.speed).abs() < 1e-3 && (peaks.attack - 0.1).abs() < 1e-3);
        assert!((peaks.load - pitch.cos()).abs() < 1e-3 && peaks.binding.is_empty(), "{peaks:?}");
    }

    #[test]
    fn limits_on_the_motion_the_commands_and_the_path_bind() {
        let mut bird = AveragedVehicle::bird();
        (bird.limits.max_airspeed, bird.limits.max_frequency) = (5.05, 4.0);
        let model = AveragedModel::new(bird).unwrap();
        let trim = model.trim(5.0, 4.0).unwrap();
        let ground = Site::new(vec![[0.0, -0.52]], vec![], 0.5).unwrap();
        let climb = AveragedManeuver::new(trim.tail, 4.0, 2.0);
        let peaks = peaks(&model, trim.motion().into(), climb, ground);
        assert_eq!(peaks.binding, ["max_airspeed", "clearance", "max_frequency"]);
        assert!((peaks.load - trim.motion().pitch.cos()).abs() < 1e-3);
    }

    #[test]
    fn a_limit_binds_from_further_off_for_a_plan_with_wider_margins() {
        let model = FlightModel::new(Vehicle::default()).unwrap();
        let problem = Problem::new(State::level(6.0), Goal::at(50.0, 0.0))
            .with_site(Site::new(vec![[0.0, -0.7]], vec![], 0.5).unwrap());
        let mut plan = Plan::from(vec![Maneuver::glide(-0.05, 0.1)]);
        verify(&model, &problem, &mut plan);
        let binding = |margins| Peaks::with_margins(&model, &problem, &plan, margins, drop).binding;
        assert!(binding(Margins::LANES).is_empty());
        assert_eq!(binding(Margins::LANES.times(7.0)), ["clearance"]);
    }
}
