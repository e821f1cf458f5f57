//! Missions in three dimensions.

use orni_dynamics::{Airframe, AveragedState, AveragedVehicle};
use orni_planner::{
    Fault, Goal, HybridPlanner, Plan, Planner, Prism, Problem, Site, Waypoint, verify,
};

use crate::flights::Draw;
use crate::oracle::assert_flies;

/// How many of `count` fresh missions are reached, and how many on less than their own flight's energy.
fn tally(seed: u64, count: usize) -> (usize, usize) {
    let model = AveragedVehicle::bird().model().unwrap();
    let (mut draw, mut planner, mut tally) =
        (Draw::new(&model, seed), HybridPlanner::new(*model.vehicle()).unwrap(), (0, 0));
    for index in 0..count {
        let (problem, known) = draw.mission();
        let plan = planner.plan(&problem).unwrap();
        if plan.is_reached() {
            assert_flies(&model, &problem, &plan);
            tally = (tally.0 + 1, tally.1 + usize::from(plan.energy < known));
        } else {
            println!("mission {index}: {:?}", planner.attempts());
        }
    }
    tally
}

#[test]
fn missions_among_buildings_are_reached() {
    assert_eq!(tally(1, 4), (4, 4));
}

#[test]
#[ignore = "a survey of 200 missions, which takes a minute; --nocapture prints it"]
fn survey() {
    let (reached, thrifty) = tally(2027, 200);
    println!(
        "of 200 missions, {reached} are reached, and {thrifty} on less energy than their own flight"
    );
    assert!(reached >= 196 && thrifty >= 190);
}

#[test]
fn a_goal_behind_the_start_is_reached_on_any_heading() {
    let mut planner = HybridPlanner::new(AveragedVehicle::bird()).unwrap();
    for heading in [None, Some(0.0), Some(1.6), Some(3.1), Some(-2.0)] {
        let mut goal = Goal::at(-15.0, 1.0);
        goal.heading = heading.map(|middle| [middle - 0.1, middle + 0.1]);
        let problem = Problem::new(AveragedState::level(5.5), goal);
        let plan = planner.plan(&problem).unwrap();
        assert!(plan.is_reached(), "{heading:?}");
        assert_flies(planner.model(), &problem, &plan);
    }
}

#[test]
fn waypoints_count_only_in_order() {
    let mut planner = HybridPlanner::new(AveragedVehicle::bird()).unwrap();
    let mut waypoints =
        vec![Waypoint::new([25.0, 5.0, 0.0], 0.5), Waypoint::new([50.0, -5.0, 0.0], 0.5)];
    let problem = Problem::new(AveragedState::level(5.5), Goal::at(75.0, 0.0))
        .with_waypoints(waypoints.clone());
    let mut plan: Plan<_> = planner.plan(&problem).unwrap();
    assert!(plan.is_reached());
    waypoints.reverse();
    verify(planner.model(), &problem.clone().with_waypoints(waypoints.clone()), &mut plan);
    assert_eq!(plan.fault, Some(Fault::Waypoint));
    let message =
        planner.plan(&problem.with_waypoints(vec![waypoints[0]; 201])).unwrap_err().to_string();
    assert_eq!(message, "the number of waypoints is 201, but must be from 0 to 200 in all");
}

#[test]
fn the_route_goes_over_under_or_around_as_is_cheapest() {
    let block = |half_width: f64, heights| {
        Prism::new(
            vec![[30.0, -half_width], [34.0, -half_width], [34.0, half_width], [30.0, half_width]],
            heights,
        )
    };
    let mut planner = HybridPlanner::new(AveragedVehicle::bird()).unwrap();
    let [over, under, around] =
        [block(80.0, [0.0, 11.0]), block(80.0, [9.0, 60.0]), block(4.0, [0.0, 60.0])].map(
            |prism| {
                let site = Site::new(vec![[0.0, 0.0]], vec![], 0.5)
                    .unwrap()
                    .with_prisms(vec![prism])
                    .unwrap();
                let problem = Problem::new(
                    AveragedState::level(5.5).at(0.0, 0.0, 10.0),
                    Goal::at(70.0, 10.0).with_y(0.0),
                )
                .with_site(site);
                let plan = planner.plan(&problem).unwrap();
                assert!(plan.is_reached(), "{:?}", planner.attempts());
                assert_flies(planner.model(), &problem, &plan);
                plan.setpoints(planner.model(), 0.05)
                    .find(|point| point.state.x > 32.0)
                    .unwrap()
                    .state
            },
        );
    assert!(
        over.z > 11.0
            && over.y.abs() < 10.0
            && under.z < 9.0
            && under.y.abs() < 10.0
            && around.y.abs() > 4.0
            && around.z < 30.0
    );
}

#[test]
#[ignore = "the oracle takes a minute over 1,000 buildings; --nocapture prints the time"]
fn five_kilometres_with_twenty_waypoints_among_a_thousand_buildings() {
    let model = AveragedVehicle::bird().model().unwrap();
    for seed in 0..3 {
        let mut draw = Draw::new(&model, seed);
        let stops: Vec<_> = (1..=21)
            .map(|i| [230.0 * f64::from(i), draw.between(-60.0, 60.0), draw.between(6.0, 16.0)])
            .collect();
        let mut prisms = Vec::new();
        while prisms.len() < 1000 {
            let (x, y, long, wide) = (
                draw.between(30.0, 4800.0),
                draw.between(-100.0, 100.0),
                draw.between(3.0, 9.0),
                draw.between(3.0, 9.0),
            );
            let corners = vec![
                [x - long, y - wide],
                [x + long, y - wide],
                [x + long, y + wide],
                [x - long, y + wide],
            ];
            if stops.iter().all(|stop| (stop[0] - x).hypot(stop[1] - y) > 18.0) {
                prisms.push(Prism::new(corners, [0.0, draw.between(6.0, 30.0)]));
            }
        }
        let site = Site::new(vec![[0.0, 0.0]], vec![], 1.0).unwrap().with_prisms(prisms).unwrap();
        let ([x, y, z], waypoints) =
            (stops[20], stops[..20].iter().map(|&stop| Waypoint::new(stop, 1.0)).collect());
        let problem =
            Problem::new(AveragedState::level(5.5).at(0.0, 0.0, 10.0), Goal::at(x, z).with_y(y))
                .with_site(site)
                .with_waypoints(waypoints);
        let (mut planner, began) =
            (HybridPlanner::new(*model.vehicle()).unwrap(), std::time::Instant::now());
        let plan = planner.plan(&problem).unwrap();
        println!(
            "{:?} for {:.0} J in {} maneuvers: {:?}",
            began.elapsed(),
            plan.energy,
            plan.maneuvers.len(),
            planner.attempts()
        );
        assert!(plan.is_reached());
        if seed == 0 {
            assert_flies(&model, &problem, &plan);
        }
    }
}
