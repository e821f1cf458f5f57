//! A pilot wired to a simulated plant, and the problems that its tests share.

use orni_control::Plant;
use orni_dynamics::{AveragedState, AveragedVehicle, FlightModel, ModelExt, State, Vehicle};
use orni_math::distance;
use orni_planner::Guidance::*;
use orni_planner::{
    Disturbances, Flyer, Goal, Guidance, HybridPlanner, Planner, Problem, ReplanSettings,
    Replanner, SimulationSettings, Site,
};

use crate::support::wall;

pub fn calm() -> Disturbances {
    let mut calm = Disturbances::default();
    (calm.gust, calm.mass_error, calm.drag_error, calm.tail_lag) = (0.0, 0.0, 0.0, 0.0);
    (calm.position_noise, calm.velocity_noise) = (0.0, 0.0);
    (calm.pitch_noise, calm.pitch_rate_noise) = (0.0, 0.0);
    calm
}

pub fn glide_to(x: f64, z: f64) -> Problem {
    Problem::new(State::level(6.0), Goal::at(x, z)).with_disturbances(calm())
}

/// A pilot and its plant, at 50 Hz.
pub struct Loop<M: Flyer = FlightModel> {
    pub pilot: Replanner<M>,
    pub plant: Plant<M>,
}

impl Loop {
    pub fn published(problem: &Problem) -> Self {
        Self::new(HybridPlanner::new(Vehicle::default()).unwrap(), problem)
    }
}

impl<M: Flyer> Loop<M> {
    pub fn new(planner: HybridPlanner<M>, problem: &Problem<M::State>) -> Self {
        let plant = Plant::new(planner.model(), problem, 1, 0);
        let pilot = Replanner::for_problem(planner, problem, ReplanSettings::default()).unwrap();
        Self { pilot, plant }
    }

    pub fn position(&self) -> [f64; 3] {
        M::position(&self.plant.motion())
    }

    /// One update, by a clock that is `ahead` (s), and the flight to the next.
    pub fn step(&mut self, ahead: f64) -> Guidance {
        let command = self.pilot.update(self.plant.time() + ahead, self.plant.measure());
        for _ in 0..2 {
            self.plant.advance([command.tail, command.frequency, command.roll], f64::INFINITY);
        }
        command.guidance
    }

    /// Each guidance with where it was given, for `time` (s) or until the goal is passed.
    pub fn fly(&mut self, time: f64) -> Vec<(Guidance, [f64; 3])> {
        let (end, mut log) = (self.plant.time() + time, Vec::new());
        while self.plant.time() < end && !matches!(log.last(), Some((Finished | Missed, _))) {
            let position = self.position();
            log.push((self.step(0.0), position));
        }
        log
    }

    /// `Finished` must come within one update of the goal.
    #[track_caller]
    pub fn expect_to_finish(&mut self, goal: Goal) {
        let (guidance, position) = *self.fly(40.0).last().unwrap();
        let is_there = distance(position, goal.position()) < 0.3;
        assert!(guidance == Finished && is_there, "{guidance:?} at {position:?}");
    }

    /// The speed of the first touch within `time` (s), which must have been announced.
    pub fn impact(&mut self, site: &Site, time: f64) -> Option<f64> {
        let (end, bare) = (self.plant.time() + time, site.clone().with_clearance_scale(0.0));
        while self.plant.time() < end {
            let (from, guidance) = (self.position(), self.step(0.0));
            if bare.room([0.0; 3], [from, self.position()], 1.0, &mut ()) <= 0.0 {
                assert_eq!(guidance, Emergency);
                return Some(distance(from, self.position()) / 0.02);
            }
        }
        None
    }
}

pub fn hall(tolerance: f64) -> Problem<AveragedState> {
    let start = AveragedState { w: 0.8, pitch: 0.15, frequency: 3.5, ..AveragedState::level(4.4) };
    let goal = Goal::at(15.0, 2.3).with_max_speed(3.0).with_pitch(0.35, 0.7);
    let site = Site::new(vec![[0.0, 0.0]], vec![wall(19.5, 0.0, 7.0)], 0.7).unwrap();
    let mut rough = Disturbances::default();
    (rough.latency, rough.ripple) = (0.04, 1.0);
    Problem::new(start.at(0.0, 0.0, 2.0), goal.with_tolerance(tolerance))
        .with_site(site.with_ceiling(7.0).unwrap())
        .with_disturbances(rough)
}

pub fn bird() -> HybridPlanner<orni_dynamics::AveragedModel> {
    HybridPlanner::new(AveragedVehicle::bird()).unwrap()
}

pub fn runs(count: usize) -> SimulationSettings {
    let mut settings = SimulationSettings::default();
    settings.runs = count;
    settings
}
