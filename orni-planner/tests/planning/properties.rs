//! What holds for any problem at all.

use crate::oracle::assert_flies;
use crate::support::model;
use orni_dynamics::{Maneuver, State, Vehicle};
use orni_planner::{
    Budget, Goal, HybridPlanner, OspaPlanner, Plan, Planner, Problem, Refiner, Replanner, Site,
};
use proptest::prelude::*;

/// Mostly within the range, but sometimes at its ends, zero, or any finite number.
fn around(low: f64, high: f64) -> impl Strategy<Value = f64> {
    let finite = prop::num::f64::NORMAL
        | prop::num::f64::SUBNORMAL
        | prop::num::f64::POSITIVE
        | prop::num::f64::NEGATIVE;
    prop_oneof![60 => low..high, 1 => Just(low), 1 => Just(high), 2 => Just(0.0), 1 => finite]
}

fn sites() -> impl Strategy<Value = Site> {
    let corner = || (around(1.0, 80.0), around(-40.0, 10.0)).prop_map(<[f64; 2]>::from);
    let obstacles = prop::collection::vec(prop::collection::vec(corner(), 3..5), 0..3);
    let ground = prop::collection::vec((0.0..80.0, -60.0..-5.0).prop_map(<[f64; 2]>::from), 0..3);
    (ground, obstacles, 0.0..0.5, around(-3.0, 3.0), around(-0.5, 0.5)).prop_map(
        |(mut ground, obstacles, clearance, forward, up)| {
            ground.sort_by(|a, b| a[0].total_cmp(&b[0]));
            Site::new(ground, obstacles, clearance).unwrap_or_default().with_wind([forward, up])
        },
    )
}

fn problems() -> impl Strategy<Value = Problem> {
    let motion = (around(0.0, 16.0), around(-2.0, 3.0), around(-1.0, 1.0), around(-2.0, 2.0));
    let goal = (
        around(-1.0, 80.0),
        around(-30.0, 3.0),
        around(0.01, 0.3),
        prop::option::weighted(0.2, around(2.0, 9.0)),
    );
    (motion, goal, prop::option::of(sites())).prop_map(
        |((u, w, pitch, rate), (x, z, tolerance, max_speed), site)| {
            let mut goal = Goal::at(x, z).with_tolerance(tolerance);
            goal.max_speed = max_speed;
            Problem::new(State::from_array([0.0, 0.0, u, w, pitch, rate]), goal)
                .with_site(site.unwrap_or_default())
        },
    )
}

fn assert_honest(problem: &Problem, plan: &Plan) {
    assert!(plan.miss.is_finite() && plan.energy.is_finite(), "{plan:?}");
    assert_eq!(plan.is_reached(), plan.fault.is_none());
    if plan.is_reached() {
        assert_flies(&model(), problem, plan);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(100, |cases| cases.parse().unwrap()),
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_problem_ends_in_an_honest_plan_or_an_error(problem in problems()) {
        let planners: [Box<dyn Planner>; 2] = [
            Box::new(HybridPlanner::new(Vehicle::default()).unwrap()),
            Box::new(OspaPlanner::new(Vehicle::default()).unwrap()),
        ];
        for mut planner in planners {
            let mut plan = Plan::default();
            match planner.plan_into(&problem, Budget::work(100_000), &mut plan) {
                Ok(()) => assert_honest(&problem, &plan),
                Err(error) => prop_assert_eq!(problem.validate(&Vehicle::default()), Err(error)),
            }
        }
    }

    #[test]
    fn any_maneuvers_refine_to_an_honest_plan(
        problem in problems(),
        controls in prop::collection::vec((around(-0.1, 0.0), prop_oneof![3 => Just(0.0), 1 => around(4.0, 7.0)], around(0.2, 0.6)), 0..40),
    ) {
        let maneuvers = controls.into_iter().map(|(tail, hz, time)| Maneuver::flap(tail, hz, time));
        let mut plan = Plan::from(maneuvers.collect::<Vec<_>>());
        if Refiner::new(Vehicle::default()).unwrap().refine(&problem, Budget::work(30_000), &mut plan).is_ok() {
            assert_honest(&problem, &plan);
        }
    }

    #[test]
    fn any_measurements_give_commands_within_the_limits(
        problem in problems(),
        updates in prop::collection::vec((around(0.0, 0.5), prop::array::uniform6(around(-0.5, 6.0))), 1..8),
    ) {
        let planner = HybridPlanner::new(Vehicle::default()).unwrap();
        let Ok(mut pilot) = Replanner::new(planner, problem.goal, problem.site) else { return Ok(()) };
        let mut time = 0.0;
        for (elapsed, [x, z, u, w, pitch, rate]) in updates {
            time += elapsed;
            let state = State::from_array([x, z, u, w / 6.0, pitch / 8.0, rate / 6.0]);
            let command = pilot.update_within(time, state, Budget::work(10_000));
            prop_assert_eq!(orni_dynamics::ModelExt::check_maneuver(&model(), Maneuver::flap(command.tail, command.frequency, 1.0), false), Ok(()));
        }
    }
}
