//! The default planner with the averaged model, on short and on level flights.

use orni_dynamics::{Airframe, AveragedState, AveragedVehicle, VehicleError};
use orni_planner::{
    AveragedProposer, Fault, Goal, HybridPlanner, Planner, Problem, Rod, Route, Site,
};

use crate::flights::{Draw, eagle};
use crate::oracle::assert_flies;

/// Plans `count` short problems, half of them turning. Returns how many are reached on no more than
/// their own flight's energy, how many by the network, and their total energy.
fn tally(
    planner: &mut HybridPlanner<orni_dynamics::AveragedModel>,
    count: usize,
) -> (usize, usize, f64) {
    let model = planner.model().clone();
    let (mut draw, mut tally) = (Draw::new(&model, 7), (0, 0, 0.0));
    for index in 0..count {
        let (problem, known) = draw.short(index % 2 == 0);
        let plan = planner.plan(&problem).unwrap();
        assert!(plan.is_reached(), "{problem:?}");
        assert_flies(&model, &problem, &plan);
        assert!(
            problem.goal.y.is_some() || plan.maneuvers.iter().all(|maneuver| maneuver.roll == 0.0)
        );
        tally = (
            tally.0 + usize::from(plan.energy <= known),
            tally.1 + usize::from(plan.route == Route::Network),
            tally.2 + plan.energy,
        );
    }
    tally
}

#[test]
fn the_birds_network_plans_nearly_as_cheaply_as_its_routes_do() {
    let mut planner = HybridPlanner::new(AveragedVehicle::bird()).unwrap();
    let (fast, routed) = (tally(&mut planner, 40), tally(&mut planner.without_proposer(), 40));
    assert!(
        fast.0 >= 38 && fast.1 >= 37 && fast.2 < 1.02 * routed.2 && routed.1 == 0,
        "{fast:?} {routed:?}"
    );
}

#[test]
fn other_averaged_vehicles_are_planned_for_at_once() {
    for vehicle in [AveragedVehicle::sparrow(), eagle()] {
        let (thrifty, by_network, _) = tally(&mut HybridPlanner::new(vehicle).unwrap(), 16);
        assert!(thrifty >= 15 && by_network == 0, "{thrifty}");
    }
}

#[test]
fn a_proposer_keeps_serving_a_refitted_vehicle() {
    let mut refitted = AveragedVehicle::bird();
    (refitted.mass, refitted.wing.lift_slope, refitted.wing.drag) = (0.73, 4.15, 0.045);
    (refitted.flapping.thrust, refitted.actuators.motor_lag) = (0.14, 0.17);
    assert!(tally(&mut HybridPlanner::new(refitted).unwrap(), 20).1 >= 17);
    assert!(!AveragedProposer::embedded().serves(&eagle()));
}

#[test]
fn a_version_1_averaged_proposer_opens_and_still_proposes() {
    let proposer =
        AveragedProposer::from_bytes(include_bytes!("../formats/averaged-proposer-v1.orni"))
            .unwrap();
    assert_eq!(*proposer.vehicle(), AveragedVehicle::bird());
    let mut planner = HybridPlanner::from_proposer(proposer, Default::default()).unwrap();
    assert!(tally(&mut planner, 10).1 >= 8);
}

#[cfg(feature = "train")]
#[test]
fn a_trained_proposer_gives_the_sparrow_the_fast_path() {
    let training =
        orni_planner::ProposerTraining::new(AveragedVehicle::sparrow()).problems(600).epochs(60);
    let trained = training.fit(|_| std::ops::ControlFlow::Continue(())).unwrap();
    let loaded = AveragedProposer::from_bytes(&trained.to_bytes()).unwrap();
    assert!(
        tally(
            &mut HybridPlanner::new(AveragedVehicle::sparrow()).unwrap().with_proposer(loaded),
            16
        )
        .1 >= 11
    );
}

#[test]
fn the_bird_perches_on_a_branch_in_a_hall_from_any_launch_speed() {
    let wall = vec![[19.0, 0.0], [19.2, 0.0], [19.2, 7.0], [19.0, 7.0]];
    let branch = Rod::new([[15.0, -1.0, 2.3], [15.0, 1.0, 2.3]], 0.03).with_clearance(0.0);
    let site = Site::new(vec![[0.0, 0.0]], vec![wall], 0.7)
        .and_then(|site| site.with_ceiling(7.0)?.with_rods(vec![branch]))
        .unwrap();
    let perch = Goal::at(15.0, 2.5).with_max_speed(3.0).with_min_speed(2.0).with_pitch(0.35, 0.7);
    let mut planner = HybridPlanner::new(AveragedVehicle::bird()).unwrap();
    for speed in (0..7).map(|step| 3.5 + 0.25 * f64::from(step)) {
        let start = AveragedState {
            z: 2.0,
            u: speed,
            w: 0.2 * speed,
            pitch: 0.2,
            frequency: 3.5,
            ..AveragedState::default()
        };
        let problem = Problem::new(start, perch).with_site(site.clone());
        let plan = planner.plan(&problem).unwrap();
        assert!(plan.is_reached(), "{speed}");
        assert_flies(planner.model(), &problem, &plan);
    }
}

#[test]
fn level_flight_costs_no_more_than_the_cruise_and_its_work_is_linear() {
    let mut planner = HybridPlanner::new(AveragedVehicle::bird()).unwrap();
    let [near, middle, far] = [100.0, 1000.0, 10_000.0].map(|x| {
        let plan = planner
            .plan(&Problem::new(
                AveragedState { w: 0.8, pitch: 0.16, ..AveragedState::level(4.7) },
                Goal::at(x, 0.0),
            ))
            .unwrap();
        assert!(plan.is_reached(), "{x} m: {:?}", planner.attempts());
        (plan.energy, planner.attempts().iter().map(|attempt| attempt.work).sum::<u64>())
    });
    assert!(
        middle.0 - near.0 <= 8.3 * 900.0 && far.0 - near.0 <= 8.3 * 9900.0,
        "{near:?} {middle:?} {far:?}"
    );
    assert!(far.1 < 15 * middle.1, "{middle:?} {far:?}");
}

#[test]
fn too_small_a_battery_is_told_how_much_is_needed() {
    let (mut planner, start) =
        (HybridPlanner::new(AveragedVehicle::bird()).unwrap(), AveragedState::level(5.5));
    let short =
        planner.plan(&Problem::new(start, Goal::at(40.0, 2.0).with_max_energy(100.0))).unwrap();
    assert_eq!((short.fault, short.is_safe()), (Some(Fault::Energy), false));
    assert!(
        planner
            .plan(&Problem::new(start, Goal::at(40.0, 2.0).with_max_energy(1.001 * short.energy)))
            .unwrap()
            .is_reached()
    );
}

#[test]
fn a_thrust_that_outworks_the_power_law_is_refused() {
    let mut vehicle = AveragedVehicle::bird();
    vehicle.power.flapping = 0.09;
    let Err(VehicleError::FreeEnergy { least, .. }) = vehicle.model() else {
        panic!("it is accepted")
    };
    assert!((least - 0.15 * 2.6 / 4.0).abs() < 2e-4);
}
