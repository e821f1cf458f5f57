//! What the loop does when the goal is missed, blocked or at the edge of its reach.

use orni_control::Pilot;
use orni_dynamics::{AveragedState, Maneuver, State, Vehicle};
use orni_planner::Guidance::*;
use orni_planner::{
    Budget, Disturbances, Goal, HybridPlanner, Plan, Problem, ProblemError, Site, Waypoint,
};
use orni_trajectory::Meter;
use orni_trajectory::constraints::passage;

use crate::rig::{Loop, bird, calm, glide_to, hall};
use crate::support::{model, wall};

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
