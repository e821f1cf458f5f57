//! What the loop does and says on its way to the goal, against a simulated plant.

use orni_control::{Pilot, Plant};
use orni_dynamics::{AveragedState, Flight, State, Vehicle};
use orni_planner::Guidance::*;
use orni_planner::{
    Budget, Fault, Goal, HybridPlanner, Planner, Problem, ReplanSettings, Replanner, Site,
    Waypoint, simulate,
};
use orni_trajectory::Meter;

use crate::rig::{Loop, bird, glide_to, hall, runs};
use crate::support::{Draw, model};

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
