//! Verification and sites: no false claim from any start, and the truth about plans that fall short.

use orni_dynamics::{Flight, Maneuver, State, Vehicle, Violation};
use orni_planner::{
    ActionPlanner, Budget, Fault, Goal, HybridPlanner, OspaPlanner, Plan, Planner, Problem,
    ProblemError, Refiner, Site, Status, verify,
};
use rand::{RngExt, SeedableRng};

use crate::oracle::assert_flies;
use crate::support::{model, wall};

fn hybrid() -> HybridPlanner {
    HybridPlanner::new(Vehicle::default()).unwrap()
}

#[test]
fn a_fast_stalled_start_is_reached_truly() {
    let starts = [
        ([13.5, 20.0, -0.7, 1.4], [5.79, -7.11], 0.05),
        ([29.03, 13.86, -0.58, 1.23], [19.894, -8.7], 0.001),
        ([3.06, 1.4, -0.16, 1.99], [13.221, -6.125], 0.001),
    ];
    let mut reached = 0;
    for ([u, w, pitch, rate], [x, z], tolerance) in starts {
        let problem = Problem::new(
            State::from_array([0.0, 0.0, u, w, pitch, rate]),
            Goal::at(x, z).with_tolerance(tolerance),
        );
        let plan = hybrid().plan(&problem).unwrap();
        if plan.is_reached() {
            assert_flies(&model(), &problem, &plan);
            reached += 1;
        }
    }
    assert!(reached >= 2);
}

#[test]
fn the_ends_of_flights_from_any_start_are_reached_truly_at_any_tolerance() {
    let (model, mut planner, mut random) =
        (model(), hybrid(), rand_chacha::ChaCha8Rng::seed_from_u64(11));
    let (mut tried, mut reached) = (0, 0);
    while tried < 40 {
        let mut between = |low: f64, high: f64| random.random_range(low..high);
        let (speed, attack) = (between(1.0, 40.0), between(-0.5, 1.4));
        let start = State::from_array([
            0.0,
            0.0,
            speed * attack.cos(),
            speed * attack.sin(),
            between(-1.0, 1.0),
            between(-3.0, 3.0),
        ]);
        let first = Maneuver::flap(
            between(-0.1, 0.0),
            if tried % 3 == 0 { between(4.0, 7.0) } else { 0.0 },
            between(0.3, 0.8),
        );
        let Ok(end) = model
            .fly(start, first)
            .and_then(|state| model.fly(state, Maneuver::glide(between(-0.1, 0.0), 0.7)))
        else {
            continue;
        };
        let problem = Problem::new(
            start,
            Goal::at(end.x, end.z).with_tolerance(10f64.powf(between(-3.0, 0.0))),
        );
        let plan = planner.plan(&problem).unwrap();
        if plan.is_reached() {
            assert_flies(&model, &problem, &plan);
        }
        (tried, reached) = (tried + 1, reached + usize::from(plan.is_reached()));
    }
    assert!(reached >= 32, "{reached}");
}

#[test]
fn a_limit_is_judged_at_its_peak_between_steps() {
    let (start, zoom) = (State::level(9.0), Maneuver::glide(-0.09, 2.0));
    let (model, mut peak) = (model(), 0.0f64);
    let mut fine = Flight::new(&model, start).with_fineness(200.0);
    fine.fly(zoom, |step| {
        peak = peak.max(step.state().pitch);
        Ok::<_, Violation>(())
    })
    .unwrap();
    let problem = Problem::new(start, Goal::at(fine.state().x, fine.state().z));
    for (limit, fault) in [(peak - 1e-5, Some(Fault::Limit(Violation::Pitch))), (peak + 1e-4, None)]
    {
        let (mut vehicle, mut plan) = (Vehicle::default(), Plan::from(vec![zoom]));
        vehicle.limits.max_pitch = limit;
        verify(&orni_dynamics::FlightModel::new(vehicle).unwrap(), &problem, &mut plan);
        assert_eq!(plan.fault, fault);
    }
}

#[test]
fn a_miss_that_only_the_margin_fails_says_so() {
    let (start, glide) = (State::level(6.0), Maneuver::glide(-0.04, 3.0));
    let end = model().fly(start, glide).unwrap();
    for (offset, fault) in
        [(0.03, None), (0.047, Some(Fault::NarrowArrival)), (0.052, Some(Fault::Miss))]
    {
        let mut plan = Plan::from(vec![glide]);
        verify(&model(), &Problem::new(start, Goal::at(end.x, end.z + offset)), &mut plan);
        assert_eq!(plan.fault, fault);
    }
}

#[test]
fn a_goal_out_of_reach_gets_its_true_cause() {
    for ([x, z], cause) in [([20.0, 200.0], Fault::TooSteep), ([-30.0, -5.0], Fault::Behind)] {
        let problem = Problem::new(State::level(4.257), Goal::at(x, z));
        let planners: [&mut dyn Planner; 2] =
            [&mut hybrid(), &mut OspaPlanner::new(Vehicle::default()).unwrap()];
        for planner in planners {
            let plan = planner.plan(&problem).unwrap();
            assert_eq!(
                (plan.status, plan.fault, plan.is_safe()),
                (Status::NotFound, Some(cause), true)
            );
        }
    }
    let aside = Problem::new(State::level(5.0), Goal::at(30.0, -5.0).with_y(4.0));
    assert_eq!(hybrid().plan(&aside), Err(ProblemError::NeedsAveraged("goal.y")));
}

#[test]
fn a_plan_that_falls_short_is_safe_only_with_a_way_on() {
    let blocked = |x: f64| {
        let site = Site::new(vec![], vec![wall(x, -900.0, 900.0)], 0.3).unwrap();
        Problem::new(State::level(8.0), Goal::at(x + 30.0, -12.0)).with_site(site)
    };
    let (model, near) = (model(), hybrid().plan(&blocked(16.0)).unwrap());
    assert_eq!((near.fault, near.is_safe()), (Some(Fault::Impact), false));
    assert!((near.end.x - 16.0).abs() < 0.3 && near.arrival_speed(&model) < 4.0, "{near:?}");

    let far = hybrid().plan(&blocked(120.0)).unwrap();
    assert!(far.is_safe() && !far.is_reached() && far.end.x > 20.0, "{far:?}");
    assert!(model.fly(far.end, far.way_on.unwrap()).unwrap().x < 119.7);

    let mut up_to_the_wall = Plan::from(vec![Maneuver::glide(-0.02, 1.7)]);
    verify(&model, &blocked(16.0), &mut up_to_the_wall);
    assert!(up_to_the_wall.is_clear() && !up_to_the_wall.is_safe());
}

#[test]
fn a_goal_just_inside_a_wall_is_planned_to_its_tolerance() {
    let site = Site::new(
        vec![],
        vec![vec![[40.0, -50.0], [60.0, -50.0], [60.0, 20.0], [40.0, 20.0]]],
        0.0,
    )
    .unwrap();
    assert!((site.distance([40.001, -10.0]) + 0.001).abs() < 1e-9);
    let problem = Problem::new(State::level(6.0), Goal::at(40.001, -10.0).with_tolerance(1.0))
        .with_site(site);
    let plan = hybrid().plan(&problem).unwrap();
    assert!(plan.is_reached(), "{plan:?}");
    assert_flies(&model(), &problem, &plan);
}

#[test]
fn the_budget_holds_on_huge_sites_for_every_planner() {
    let ground =
        (0..200_000).map(|i| [f64::from(i) * 5e-4, -21.0 + 0.05 * f64::from(i % 7)]).collect();
    let slivers = (0..40_000)
        .map(|i| f64::from(i) * 1.5e-3)
        .map(|x| wall(x, -40.0, -1.5 - x / 3.0))
        .collect();
    for site in [Site::new(ground, vec![], 0.1), Site::new(vec![], slivers, 0.1)] {
        let problem =
            Problem::new(State::level(6.0), Goal::at(60.0, -20.0)).with_site(site.unwrap());
        let vehicle = Vehicle::default();
        let planners: [&mut dyn Planner; 3] = [
            &mut hybrid(),
            &mut OspaPlanner::new(vehicle).unwrap(),
            &mut ActionPlanner::new(vehicle).unwrap(),
        ];
        for planner in planners {
            // The clock is read every few hundred steps, with the site's tests counted among them.
            let readings = std::cell::Cell::new(0);
            let expired = || readings.replace(readings.get() + 1) >= 1;
            let mut plan = Plan::default();
            planner.plan_into(&problem, Budget::until(&expired), &mut plan).unwrap();
            assert!(
                readings.get() <= 2 && (plan.is_reached() || plan.status == Status::OutOfBudget),
                "{plan:?}"
            );
        }
        let mut planner = hybrid();
        planner.plan_into(&problem, Budget::work(5_000), &mut Plan::default()).unwrap();
        assert!(planner.attempts().iter().map(|attempt| attempt.work).sum::<u64>() < 10_000);
    }
}

#[test]
fn maneuvers_too_long_for_the_budget_are_kept_whole_and_unverified() {
    let (problem, maneuvers) = (
        Problem::new(State::level(6.0), Goal::at(4000.0, -400.0)),
        vec![Maneuver::glide(-0.04, 30.0); 20],
    );
    let mut plan = Plan::from(maneuvers.clone());
    Refiner::new(Vehicle::default())
        .unwrap()
        .refine(&problem, Budget::work(100), &mut plan)
        .unwrap();
    assert_eq!(
        (plan.status, plan.fault, plan.is_safe()),
        (Status::OutOfBudget, Some(Fault::Unverified), false)
    );
    assert_eq!(plan.maneuvers, maneuvers);
}

#[test]
fn the_log_says_what_was_tried_and_why_the_solver_stopped() {
    let mut planner = hybrid();
    let plan = planner.plan(&Problem::new(State::level(4.3), Goal::at(60.0, -20.0))).unwrap();
    let [only] = planner.attempts() else { panic!("{:?}", planner.attempts()) };
    assert_eq!((only.source.name, only.fault, only.energy), ("proposed glide", None, plan.energy));
    assert_eq!(only.solver.stop, orni_optim::Stop::NotRun);
    let windy = Site::default().with_wind([-1.0, 0.0]);
    planner.plan(&Problem::new(State::level(4.3), Goal::at(60.0, -20.0)).with_site(windy)).unwrap();
    assert_eq!(planner.attempts()[0].solver.stop, orni_optim::Stop::Converged);
    planner.plan(&Problem::new(State::level(4.0), Goal::at(10.0, 15.0))).unwrap();
    assert!(
        planner.attempts().len() > 5
            && planner.attempts().iter().all(|tried| tried.fault.is_some() && tried.work > 0)
    );
}
