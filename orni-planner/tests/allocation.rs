//! Planning and replanning take no memory after construction. This counts with its own allocator.

#[path = "planning/flights.rs"]
mod flights;
#[path = "planning/support.rs"]
mod support;

use allocation_counter::measure;
use orni_dynamics::{AveragedState, AveragedVehicle, State, Vehicle};
use orni_planner::{Budget, Goal, HybridPlanner, Planner, Problem, Replanner, Waypoint};
use support::{Draw, model};

#[test]
fn a_planner_holds_under_five_megabytes_and_planning_allocates_nothing() {
    let mut built = None;
    let held = measure(|| built = HybridPlanner::new(Vehicle::default()).ok()).bytes_current;
    assert!(held < 5_000_000, "{held} bytes");
    let model = model();
    let mut draw = Draw::new(&model, 5);
    let cases = [
        draw.mid_range(),
        draw.reachable(0.8),
        draw.long_range(),
        draw.gaps(1.4),
        draw.perch(),
        draw.windy(),
        draw.clutter(),
        draw.tunnel(),
    ];
    let mut problems = cases.map(|(problem, _)| problem).to_vec();
    // Out of reach, so that every attempt is made.
    problems.push(Problem::new(State::level(4.0), Goal::at(10.0, 50.0)));

    let original = built.unwrap();
    let mut plan =
        original.clone().plan(&Problem::new(State::level(4.0), Goal::at(0.0, 0.0))).unwrap();
    for mut planner in [original.clone().without_proposer(), original] {
        for problem in &problems {
            let counted =
                measure(|| planner.plan_into(problem, Budget::default(), &mut plan).unwrap());
            assert_eq!(counted.count_total, 0, "{problem:?}");
        }
    }
}

#[test]
fn replanning_allocates_nothing() {
    let model = model();
    let (problem, _) = Draw::new(&model, 5).windy();
    let mut planner = HybridPlanner::new(Vehicle::default()).unwrap();
    let plan = planner.plan(&problem).unwrap();
    let mut pilot = Replanner::new(planner, problem.goal, problem.site).unwrap();
    let counted = measure(|| {
        for point in plan.setpoints(&model, 0.1) {
            pilot.update(point.time, point.state);
        }
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_turning_bird_is_flown_through_a_waypoint_without_allocating() {
    let problem = Problem::new(AveragedState::level(6.0), Goal::at(30.0, 0.0).with_y(12.0))
        .with_waypoints(vec![Waypoint::new([15.0, 1.0, 0.0], 0.5)]);
    let mut planner = HybridPlanner::new(AveragedVehicle::bird()).unwrap().without_proposer();
    let plan = planner.plan(&problem).unwrap();
    let points: Vec<_> = plan.setpoints(planner.model(), 0.1).collect();
    let mut pilot = Replanner::for_problem(planner, &problem, Default::default()).unwrap();
    let counted = measure(|| {
        for point in &points {
            pilot.update(point.time, point.state);
        }
    });
    assert!(plan.is_reached() && counted.count_total == 0, "{counted:?}");
}

#[test]
fn loading_a_model_takes_one_copy_of_its_weights() {
    let decoder = include_bytes!("../models/decoder.orni");
    let peak = measure(|| drop(orni_planner::LearnedModel::from_bytes(decoder).unwrap())).bytes_max;
    assert!(peak < decoder.len() as u64 * 5 / 4, "{peak} bytes");
    let proposer = include_bytes!("../models/proposer.orni");
    let peak = measure(|| drop(orni_planner::Proposer::from_bytes(proposer).unwrap())).bytes_max;
    assert!(peak < proposer.len() as u64 * 5 / 4, "{peak} bytes");
}

#[test]
fn planning_for_the_bird_allocates_nothing() {
    let model = orni_dynamics::AveragedModel::new(orni_dynamics::AveragedVehicle::bird()).unwrap();
    let (mut draw, mut planner) =
        (flights::Draw::new(&model, 3), HybridPlanner::new(*model.vehicle()).unwrap());
    let unreachable = Problem::new(orni_dynamics::AveragedState::level(5.0), Goal::at(10.0, 50.0));
    let mut plan = orni_planner::Plan::with_capacity(planner.settings().max_maneuvers);
    for problem in [draw.short(true).0, draw.short(false).0, draw.mission().0, unreachable] {
        let counted =
            measure(|| planner.plan_into(&problem, Budget::default(), &mut plan).unwrap());
        assert_eq!(counted.count_total, 0, "{problem:?}");
    }
}
