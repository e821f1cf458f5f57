//! What the loop does and says against a simulated plant, when things go right and wrong.

use orni_control::{Pilot, Plant};
use orni_dynamics::{
    AveragedState, AveragedVehicle, Flight, FlightModel, Maneuver, ModelExt, State, Vehicle,
};
use orni_math::distance;
use orni_planner::Guidance::*;
use orni_planner::{
    Budget, Disturbances, Fault, Flyer, Goal, Guidance, HybridPlanner, Plan, Planner, Problem,
    ProblemError, ReplanSettings, Replanner, SimulationSettings, Site, Waypoint, simulate,
};
use orni_trajectory::Meter;
use orni_trajectory::constraints::passage;

use crate::support::{Draw, model, wall};

fn calm() -> Disturbances {
    let mut calm = Disturbances::default();
    (calm.gust, calm.mass_error, calm.drag_error, calm.tail_lag) = (0.0, 0.0, 0.0, 0.0);
    (calm.position_noise, calm.velocity_noise) = (0.0, 0.0);
    (calm.pitch_noise, calm.pitch_rate_noise) = (0.0, 0.0);
    calm
}

fn glide_to(x: f64, z: f64) -> Problem {
    Problem::new(State::level(6.0), Goal::at(x, z)).with_disturbances(calm())
}

/// A pilot and its plant, at 50 Hz.
struct Loop<M: Flyer = FlightModel> {
    pilot: Replanner<M>,
    plant: Plant<M>,
}

impl Loop {
    fn published(problem: &Problem) -> Self {
        Self::new(HybridPlanner::new(Vehicle::default()).unwrap(), problem)
    }
}

impl<M: Flyer> Loop<M> {
    fn new(planner: HybridPlanner<M>, problem: &Problem<M::State>) -> Self {
        let plant = Plant::new(planner.model(), problem, 1, 0);
        let pilot = Replanner::for_problem(planner, problem, ReplanSettings::default()).unwrap();
        Self { pilot, plant }
    }

    fn position(&self) -> [f64; 3] {
        M::position(&self.plant.motion())
    }

    /// One update, by a clock that is `ahead` (s), and the flight to the next.
    fn step(&mut self, ahead: f64) -> Guidance {
        let command = self.pilot.update(self.plant.time() + ahead, self.plant.measure());
        for _ in 0..2 {
            self.plant.advance([command.tail, command.frequency, command.roll], f64::INFINITY);
        }
        command.guidance
    }

    /// Each guidance with where it was given, for `time` (s) or until the goal is passed.
    fn fly(&mut self, time: f64) -> Vec<(Guidance, [f64; 3])> {
        let (end, mut log) = (self.plant.time() + time, Vec::new());
        while self.plant.time() < end && !matches!(log.last(), Some((Finished | Missed, _))) {
            let position = self.position();
            log.push((self.step(0.0), position));
        }
        log
    }

    /// `Finished` must come within one update of the goal.
    #[track_caller]
    fn expect_to_finish(&mut self, goal: Goal) {
        let (guidance, position) = *self.fly(40.0).last().unwrap();
        let is_there = distance(position, goal.position()) < 0.3;
        assert!(guidance == Finished && is_there, "{guidance:?} at {position:?}");
    }

    /// The speed of the first touch within `time` (s), which must have been announced.
    fn impact(&mut self, site: &Site, time: f64) -> Option<f64> {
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

fn hall(tolerance: f64) -> Problem<AveragedState> {
    let start = AveragedState { w: 0.8, pitch: 0.15, frequency: 3.5, ..AveragedState::level(4.4) };
    let goal = Goal::at(15.0, 2.3).with_max_speed(3.0).with_pitch(0.35, 0.7);
    let site = Site::new(vec![[0.0, 0.0]], vec![wall(19.5, 0.0, 7.0)], 0.7).unwrap();
    let mut rough = Disturbances::default();
    (rough.latency, rough.ripple) = (0.04, 1.0);
    Problem::new(start.at(0.0, 0.0, 2.0), goal.with_tolerance(tolerance))
        .with_site(site.with_ceiling(7.0).unwrap())
        .with_disturbances(rough)
}

fn bird() -> HybridPlanner<orni_dynamics::AveragedModel> {
    HybridPlanner::new(AveragedVehicle::bird()).unwrap()
}

fn runs(count: usize) -> SimulationSettings {
    let mut settings = SimulationSettings::default();
    settings.runs = count;
    settings
}

#[test]
fn the_bird_perches_through_gusts_latency_and_ripple() {
    let result = simulate(&bird(), &hall(0.05), &runs(16), || ()).unwrap();
    let (open, closed) = (result.open_loop, result.closed_loop);
    assert!(closed.success_rate > 0.8 && open.success_rate < 0.2, "{:?}", closed.faults());
    assert!(closed.energy.mean < 170.0);
}

#[test]
fn a_plan_for_gusts_keeps_its_height_over_bare_ground() {
    let ground = Site::new(vec![[0.0, -3.6]], vec![], 0.2).unwrap();
    let problem = Problem::new(State::level(5.5), Goal::at(40.0, -2.8)).with_site(ground);
    let planner = HybridPlanner::new(Vehicle::default()).unwrap();
    let mut pilot = Replanner::for_problem(planner, &problem, ReplanSettings::default()).unwrap();
    let plan = pilot.prepare(problem.start).unwrap();
    assert!(plan.is_reached());
    let (model, mut lowest) = (model(), f64::INFINITY);
    let mut flight = Flight::new(&model, problem.start);
    for &maneuver in &plan.maneuvers {
        let steps = flight.steps(maneuver, 0.0).unwrap().map(|step| step.unwrap().state());
        lowest = steps.filter(|at| at.x < 30.0).fold(lowest, |lowest, at| lowest.min(at.z));
    }
    assert!(lowest > -3.6 + 0.2 + 1.5, "{lowest}");
}

#[test]
fn the_bird_turns_through_a_waypoint() {
    let problem = Problem::new(AveragedState::level(6.0), Goal::at(20.0, 1.0).with_y(25.0))
        .with_waypoints(vec![Waypoint::new([18.0, 4.0, 0.0], 0.5)]);
    let closed = simulate(&bird(), &problem, &runs(6), || ()).unwrap().closed_loop;
    assert!(closed.miss.median < 0.03 && closed.success_rate > 0.6, "{:?}", closed.faults());
    assert!(closed.runs.iter().all(|run| run.fault != Some(Fault::Waypoint)));
}

#[test]
fn after_a_perch_that_is_not_caught_the_bird_does_not_crash() {
    let problem = hall(0.002);
    let mut flight = Loop::new(bird(), &problem);
    assert!(matches!(flight.fly(10.0).last(), Some((Finished | Missed, _))));
    assert!(flight.impact(&problem.site, 2.0).is_none_or(|speed| speed < 3.0));
}

/// A perch in free air whose tolerance is far inside what the gusts allow.
fn hopeless_perch(battery: Option<f64>) -> Problem<AveragedState> {
    let mut goal = Goal::at(25.0, 8.0).with_y(4.0).with_max_speed(3.2).with_tolerance(0.001);
    goal.max_energy = battery;
    let mut sharp = Disturbances::default();
    (sharp.position_noise, sharp.gust) = (0.0, 0.5);
    let start = AveragedState { w: 0.9, frequency: 3.8, ..AveragedState::level(4.8) };
    Problem::new(start.at(0.0, 0.0, 8.0), goal)
        .with_site(Site::new(vec![[0.0, 0.0]], vec![], 1.0).unwrap())
        .with_disturbances(sharp)
}

#[test]
fn after_a_miss_in_free_air_the_bird_circles() {
    let mut flight = Loop::new(bird(), &hopeless_perch(None));
    assert_eq!(flight.fly(10.0).last().unwrap().0, Missed);
    for _ in 0..2000 {
        assert_eq!(flight.step(0.02), Missed);
        let [x, y, z] = flight.position();
        assert!((x - 25.0).hypot(y - 4.0) < 25.0 && z > 3.0, "{x} {y} {z}");
    }
}

#[test]
fn the_bird_goes_around_while_the_battery_allows() {
    let attempts = |battery| {
        let flown = Loop::new(bird(), &hopeless_perch(Some(battery))).fly(90.0);
        assert!(matches!(flown.last().unwrap().0, Missed | Finished));
        flown.windows(2).filter(|pair| pair[0].0 == Aborting && !pair[1].0.is_warning()).count()
    };
    assert!(attempts(350.0) == 0 && attempts(1500.0) > 0);
}

#[test]
fn a_flight_that_overruns_its_battery_is_never_on_target() {
    let goal = Goal::at(40.0, 0.0).with_tolerance(0.3).with_max_energy(100.0);
    let flown = Loop::new(bird(), &Problem::new(AveragedState::level(5.0), goal)).fly(12.0);
    assert!(flown.iter().all(|(guidance, _)| !matches!(guidance, OnTarget | Finished)));
    assert!(flown.last().unwrap().1[0] > 39.0);
}

#[test]
fn the_errors_in_weight_and_wind_are_estimated() {
    let mut problem = glide_to(60.0, -14.0);
    problem.disturbances = None;
    let mut flight = Loop::published(&problem);
    let heavy = flight.pilot.model().with_errors(1.05, 1.0);
    let windy = glide_to(60.0, -14.0).with_site(Site::default().with_wind([-1.5, 0.0]));
    flight.plant = Plant::new(&heavy, &windy, 1, 0);
    flight.fly(5.0);
    let estimate = flight.pilot.estimate().unwrap();
    assert!((estimate.mass - 1.05).abs() < 0.01 && (estimate.wind[0] + 1.5).abs() < 0.1);
    flight.expect_to_finish(problem.goal);
}

#[test]
fn a_budget_that_is_too_small_is_reported_and_grows() {
    let problem = glide_to(45.0, -16.0).with_site(Site::default().with_wind([-8.5, 0.0]));
    let (mut flight, mut settings) = (Loop::published(&problem), ReplanSettings::default());
    settings.work = 20_000;
    flight.pilot = Replanner::for_problem(flight.pilot.into_planner(), &problem, settings).unwrap();
    assert_ne!(flight.step(0.0), OnTarget);
    assert_eq!(flight.pilot.last_fault(), Some(Fault::Unverified));
    flight.expect_to_finish(problem.goal);
}

#[test]
fn work_that_a_fixed_budget_cuts_short_goes_on_at_the_next_update() {
    let problem = glide_to(40.0, -15.0).with_site(Site::default().with_wind([-9.0, 0.0]));
    let (mut pilot, budget) = (Loop::published(&problem).pilot, Budget::work(100_000));
    // The state stays the same, so only what is carried over can make a difference.
    let mut update =
        || (pilot.update_within(0.0, problem.start, budget).guidance, pilot.last_fault());
    assert_eq!(update().1, Some(Fault::Unverified));
    assert!((0..60).any(|_| update() == (OnTarget, None)));
}

#[test]
fn a_perch_that_gusts_will_often_spoil_is_not_bought_at_any_price() {
    let model = model();
    let (mut draw, planner) =
        (Draw::new(&model, 4), HybridPlanner::new(Vehicle::default()).unwrap());
    let (mut planned, mut used, mut perched) = (0.0, 0.0, 0.0);
    let mut settings = runs(5);
    for seed in 0..6 {
        settings.seed = seed;
        let result = simulate(&planner, &draw.perch().0, &settings, || ()).unwrap();
        assert_eq!(result.closed_loop.crash_rate, 0.0);
        planned += result.plan.energy;
        used += result.closed_loop.energy.mean;
        perched += result.closed_loop.success_rate;
    }
    assert!(perched > 0.0 && used < 3.0 * planned, "{used} J for {planned}");
}

#[test]
fn a_close_call_is_left_for_an_escape_only_if_gusts_are_expected() {
    let (model, glide) = (model(), Maneuver::glide(Vehicle::default().limits.min_tail, 1.2));
    let start = State::level(8.0);
    let end = model.fly(start, glide).unwrap();
    // The tail is at its end all the way, so feedback cannot pass the wall any higher.
    let site = Site::new(vec![], vec![wall(end.x - 0.3, -50.0, end.z - 0.18)], 0.2).unwrap();
    let guidance = |expected| {
        let problem = Problem::new(start, Goal::at(end.x + 0.5, end.z + 0.3))
            .with_site(site.clone())
            .with_disturbances(expected);
        let mut pilot = Pilot::new(model.clone(), problem, 1.0, 64).unwrap();
        let mut plan = Plan::from(vec![glide]);
        (plan.start, plan.end) = (start, end);
        pilot.observe(0.0, 0.0, start.into()).unwrap();
        pilot.follow(&plan, &model, 0.0);
        pilot.improve(&mut Meter::new(Budget::default()));
        pilot.command(0.0).guidance
    };
    assert!(!guidance(calm()).is_warning());
    assert_eq!(guidance(Disturbances::default()), Aborting);
}

#[test]
fn it_recovers_from_a_clock_that_jumps_and_reports_it() {
    let problem = glide_to(60.0, -14.0);
    let mut flight = Loop::published(&problem);
    flight.fly(1.0);
    assert_eq!((flight.step(-0.03), flight.pilot.last_error()), (OnTarget, None));
    flight.step(100.0);
    assert!(flight.step(0.0).is_warning());
    assert!(flight.pilot.last_error().unwrap().to_string().contains("clock"));
    flight.expect_to_finish(problem.goal);
}

#[test]
fn it_never_finishes_away_from_the_goal() {
    for (x, z) in [(12.0, 40.0), (-5.0, 0.0)] {
        let log = Loop::published(&glide_to(x, z)).fly(6.0);
        assert!(log.iter().all(|(guidance, _)| !matches!(guidance, Finished | OnTarget)), "{x}");
    }
    let mut flight = Loop::published(&glide_to(12.0, -2.0));
    flight.step(0.0);
    let broken = State { x: f64::NAN, ..State::level(6.0) };
    for tick in 1..200 {
        assert!(flight.pilot.update(0.02 * f64::from(tick), broken).guidance.is_warning());
        assert!(flight.pilot.last_error().is_some());
    }
}

#[test]
fn a_wall_that_cannot_be_cleared_is_hit_slowly_if_at_all() {
    let site = Site::new(vec![], vec![wall(15.0, -80.0, 30.0)], 0.3).unwrap();
    let mut flight = Loop::published(&glide_to(40.0, -10.0).with_site(site.clone()));
    assert!(flight.impact(&site, 12.0).is_none_or(|speed| speed < 4.0));
}

/// From a slow launch `height` above the floor to a perch as high, with a wall 4 m past it.
fn low_perch(x: f64, height: f64, clearance: f64) -> Problem {
    let goal = Goal::at(x, height).with_max_speed(3.0).with_pitch(0.35, 0.7);
    let site = Site::new(vec![[0.0, 0.0]], vec![wall(x + 4.0, 0.0, 8.0)], clearance).unwrap();
    Problem::new(State::level(4.0).at(0.0, height), goal).with_site(site).with_disturbances(calm())
}

#[test]
fn a_perch_that_needs_its_strokes_restarted_is_refused_and_the_flight_survives() {
    let problem = low_perch(14.0, 2.0, 0.75);
    assert!(HybridPlanner::new(Vehicle::default()).unwrap().plan(&problem).unwrap().is_reached());
    let mut flight = Loop::published(&problem);
    assert!(!flight.pilot.prepare(problem.start).unwrap().is_reached());
    assert!(flight.impact(&problem.site, 8.0).is_none_or(|speed| speed < 3.0));
}

#[test]
fn a_perch_that_only_bursts_can_reach_is_flown() {
    let problem = low_perch(14.0, 3.0, 0.3);
    let mut flight = Loop::published(&problem);
    assert!(flight.pilot.prepare(problem.start).unwrap().is_reached());
    // A burst must end on time, so this also asks whenever a command is due to change.
    let (target, mut miss) = (Waypoint::new(problem.goal.position(), 0.0), f64::INFINITY);
    while flight.plant.time() < 3.0 {
        let (from, time) = (flight.position(), flight.plant.time());
        let command = flight.pilot.update(time, flight.plant.measure());
        flight.plant.advance([command.tail, command.frequency, 0.0], command.until);
        miss = miss.min(passage(&target, [from, flight.position()], 0.0, 0.0).0);
    }
    assert!(miss < problem.goal.tolerance, "{miss}");
}

#[test]
fn with_no_plan_it_keeps_off_the_ground() {
    let site = Site::new(vec![[0.0, -1.5]], vec![], 0.2).unwrap();
    let mut flight = Loop::published(&glide_to(-5.0, 0.0).with_site(site.clone()));
    assert_eq!(flight.impact(&site, 6.0), None);
}

#[test]
fn an_obstacle_over_the_goal_is_taken_in_though_the_goal_is_refused() {
    let problem = glide_to(40.0, -9.0);
    let mut flight = Loop::published(&problem);
    flight.fly(1.0);
    let block = vec![[38.0, -11.0], [42.0, -11.0], [42.0, -7.0], [38.0, -7.0]];
    let site = Site::new(vec![], vec![block], 0.2).unwrap();
    assert_eq!(
        flight.pilot.retarget(problem.goal, site.clone()),
        Err(ProblemError::Buried("goal"))
    );
    assert!(flight.pilot.command(flight.plant.time()).guidance.is_warning());
    assert_ne!(flight.step(0.0), OnTarget);
    assert_eq!(flight.impact(&site, 9.0), None);
    assert_eq!(flight.step(0.0), Missed);
}

#[test]
fn the_same_goal_changes_nothing_and_a_new_one_leaves_no_stale_label() {
    let problem = glide_to(30.0, -7.0);
    let mut flight = Loop::published(&problem);
    while flight.position()[0] < 29.0 {
        flight.step(0.0);
    }
    flight.pilot.retarget(problem.goal, Site::default()).unwrap();
    assert_eq!(flight.step(0.0), OnTarget);
    let further = Goal::at(80.0, -20.0);
    flight.pilot.retarget(further, Site::default()).unwrap();
    assert_eq!(flight.pilot.command(flight.plant.time()).guidance, SafeGlide);
    flight.expect_to_finish(further);
}

#[test]
fn a_start_past_the_limit_on_pitch_is_recovered_from() {
    let mut problem = glide_to(60.0, -18.0);
    problem.start.pitch = -1.1;
    let mut flight = Loop::published(&problem);
    assert!(flight.step(0.0).is_warning() && flight.pilot.last_error().is_some());
    flight.expect_to_finish(problem.goal);
}

#[test]
fn a_reviewed_plan_is_the_one_that_is_flown() {
    let problem = glide_to(50.0, -12.0);
    let plan = HybridPlanner::new(Vehicle::default()).unwrap().plan(&problem).unwrap();
    let mut flight = Loop::published(&problem);
    flight.pilot.follow(&plan);
    flight.fly(plan.duration() - 1.0);
    assert_eq!(flight.pilot.plan(), Some((&plan, 0.0)));
    flight.expect_to_finish(problem.goal);
}

#[test]
fn a_flight_longer_than_the_feedbacks_window_arrives() {
    let mut problem = glide_to(250.0, -60.0);
    problem.disturbances = None;
    let planner = HybridPlanner::new(Vehicle::default()).unwrap();
    let result = simulate(&planner, &problem, &runs(3), || ()).unwrap();
    assert!(result.plan.duration() > 20.0 && result.closed_loop.miss.median < 0.05);
}

#[test]
fn a_plan_from_another_thread_may_come_late() {
    let (problem, mut planner) =
        (glide_to(50.0, -12.0), HybridPlanner::new(Vehicle::default()).unwrap());
    let mut plant = Plant::new(planner.model(), &problem, 1, 0);
    let mut pilot = Pilot::new(planner.model().clone(), problem.clone(), 1.0, 768).unwrap();
    pilot.observe(0.0, 0.0, plant.measure()).unwrap();
    let handover = pilot.handover().unwrap();
    let rest = Problem::new(handover.state, problem.goal);
    let mut planning = Some(std::thread::spawn(move || planner.plan(&rest).unwrap()));
    let mut guidance = SafeGlide;
    while !matches!(guidance, Finished | Missed) && plant.time() < 20.0 {
        let now = plant.time();
        pilot.observe(now, now, plant.measure()).unwrap();
        if let Some(thread) = planning.take_if(|_| now > 0.3) {
            pilot.follow(&thread.join().unwrap(), plant.model(), handover.time);
        }
        pilot.improve(&mut Meter::new(Budget::default()));
        let command = pilot.command(now);
        plant.advance([command.tail, command.frequency, 0.0], f64::INFINITY);
        guidance = command.guidance;
    }
    assert_eq!(guidance, Finished);
}
