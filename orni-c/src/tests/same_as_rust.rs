use approx::assert_relative_eq;
use orni::planner::{Ornithopter, load_scenario};
use orni::world::{Prism, Rod};
use orni::{AveragedVehicle, HybridPlanner, Planner, Replanner, Site, Vehicle};

use super::support::*;
use crate::*;

/// Also steps through the plan, to the end that it states.
fn assert_same_plan<M: Ornithopter>(mut own: HybridPlanner<M>, vehicle: &OrniVehicle, file: &str) {
    let expected = own.plan(&load_scenario(file, own.model().vehicle()).unwrap()).unwrap();
    let (mut planner, mission) = (planner(vehicle), scenario(vehicle, file));
    let plan = plan(&mut planner, &mission);
    assert_eq!(
        (plan.status, plan.energy, plan.miss),
        (OrniStatus::Reached, expected.energy, expected.miss)
    );
    let maneuvers = maneuvers(&planner, &plan);
    assert!(maneuvers.iter().map(|given| given.to_model::<M>()).eq(expected.maneuvers));

    let state = got(|out| orni_mission_start(Some(&mission), out, None));
    let site = made(|out| orni_mission_site(Some(&mission), out, None));
    let mut flight = OrniFlight { state, ..OrniFlight::default() };
    for maneuver in &maneuvers {
        let code =
            orni_step(Some(vehicle), Some(&site), Some(maneuver), 0.0, Some(&mut flight), None);
        assert_eq!(code, OrniCode::Ok);
    }
    let end = got(|out| orni_plan_sample(Some(&planner), 1e6, out, None)).flight;
    for flown in [flight, end] {
        assert_relative_eq!(flown.state.values()[..], plan.end.values()[..], epsilon = 0.02);
        assert_relative_eq!(flown.energy, plan.energy, max_relative = 1e-4);
        assert_relative_eq!(flown.time, plan.duration, max_relative = 1e-9);
    }
}

#[test]
fn both_models_give_rusts_plan() {
    let published = HybridPlanner::new(Vehicle::default()).unwrap();
    assert_same_plan(published, &default_vehicle(), "../scenarios/wind-1.toml");
    let averaged = HybridPlanner::new(AveragedVehicle::bird()).unwrap();
    assert_same_plan(averaged, &bird(), "../scenarios/bird/power-line.toml");
}

#[test]
fn the_pilot_gives_rusts_commands() {
    let problem = load_scenario(HALL, &AveragedVehicle::bird()).unwrap();
    let planner = HybridPlanner::new(AveragedVehicle::bird()).unwrap();
    let mut own = Replanner::for_problem(planner, &problem, Default::default()).unwrap();
    let bird = bird();
    let mut pilot = pilot(&bird, &scenario(&bird, HALL));
    let mut flight = OrniFlight { state: OrniState::of(problem.start), ..OrniFlight::default() };
    for _ in 0..25 {
        let (time, state) = (flight.time, flight.state);
        let measured = OrniMeasurement { state, ..OrniMeasurement::default() };
        let command =
            got(|out| orni_pilot_update(Some(&mut pilot), time, time, Some(&measured), out, None));
        assert_eq!(command, own.update(time, orni::AveragedState::from(state)).into());
        let OrniCommand { tail, frequency, roll, .. } = command;
        let held = OrniManeuver { tail, frequency, roll, duration: 0.02 };
        orni_step(Some(&bird), None, Some(&held), 0.0, Some(&mut flight), None);
    }
    let estimate = got(|out| orni_pilot_estimate(Some(&pilot), out, None));
    assert_eq!(estimate.state, OrniState::of(own.estimate().unwrap().state));
    assert!(estimate.state.x > 1.0);
}

#[test]
fn a_mission_built_by_calls_is_the_files() {
    let file = "../scenarios/bird/power-line.toml";
    let mut expected = load_scenario(file, &AveragedVehicle::bird()).unwrap();
    let (start, goal) = (OrniState::of(expected.start), expected.goal.into());
    let site = OrniSite(expected.site.clone());
    let mut mission =
        made(|out| orni_mission_new(Some(&start), Some(&goal), Some(&site), out, None));
    let waypoints = [[55.0, 6.0, 13.0], [66.0, 38.0, 13.0], [52.0, 68.0, 13.0]]
        .map(|position| OrniWaypoint { position: position.into(), tolerance: 1.0 });
    unsafe { orni_mission_set_waypoints(Some(&mut mission), waypoints.as_ptr(), 3, None) };
    let disturbances = OrniDisturbances { latency: 0.04, ..orni_disturbances_default() };
    orni_mission_set_disturbances(Some(&mut mission), Some(&disturbances), None);
    expected.disturbances.insert(Default::default()).latency = 0.04;
    assert_eq!(mission.0, expected);
}

#[test]
fn a_layout_gives_every_part_of_a_site() {
    let (ground, triangle) = ([[0.0, 0.0], [9.0, 1.0]], [[1.0, 1.0], [2.0, 1.0], [2.0, 3.0]]);
    let (ends, heights) = ([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], [0.0, 4.0]);
    let footprint = outline(&triangle);
    let prism = OrniPrism { footprint, heights, has_clearance: false, clearance: 9.0 };
    let rod =
        OrniRod { ends: ends.map(Into::into), radius: 0.1, has_clearance: true, clearance: 0.0 };
    let row = OrniWindRow { height: 5.0, wind: [1.0, 2.0, 3.0].into() };
    let layout = OrniLayout {
        clearance: 0.5,
        ground: outline(&ground),
        has_ceiling: true,
        ceiling: 8.0,
        obstacles: &footprint,
        obstacle_count: 1,
        prisms: &prism,
        prism_count: 1,
        rods: &rod,
        rod_count: 1,
        wind: OrniVector::default(),
        wind_by_height: &row,
        wind_row_count: 1,
    };
    let expected = Site::new(ground.into(), vec![triangle.into()], 0.5)
        .and_then(|site| site.with_ceiling(8.0))
        .and_then(|site| site.with_prisms(vec![Prism::new(triangle.into(), heights)]))
        .and_then(|site| site.with_rods(vec![Rod::new(ends, 0.1).with_clearance(0.0)]))
        .and_then(|site| site.with_wind_by_height(vec![[5.0, 1.0, 2.0, 3.0]]));
    let site = |layout| made(|out| unsafe { orni_site_new(Some(&layout), out, None) }).0;
    assert_eq!(site(layout), expected.unwrap());
    assert_eq!(site(empty_layout()), Site::default());
}

#[test]
fn a_proposer_gives_the_same_plan_from_a_file_and_from_bytes() {
    let file = "../orni-planner/models/bird.orni";
    let bytes = std::fs::read(file).unwrap();
    let (start, size) = (bytes.as_ptr(), bytes.len());
    let own = made(|out| unsafe { orni_vehicle_of_averaged_proposer(start, size, out, None) });
    let read =
        made(|out| unsafe { orni_vehicle_load(path("../vehicles/bird.toml").as_ptr(), out, None) });
    let planners = [
        made(|out| unsafe { orni_planner_with_proposer(Some(&own), start, size, None, out, None) }),
        made(|out| unsafe { orni_planner_load(Some(&read), path(file).as_ptr(), None, out, None) }),
    ];
    let mission = scenario(&own, HALL);
    let expected = plan(&mut planner(&bird()), &mission);
    assert_eq!(planners.map(|mut planner| plan(&mut planner, &mission)), [expected; 2]);
}

#[test]
fn the_cmake_package_has_the_crates_version() {
    let project = concat!("project(orni VERSION ", env!("CARGO_PKG_VERSION"), " ");
    assert!(include_str!("../../CMakeLists.txt").contains(project));
}
