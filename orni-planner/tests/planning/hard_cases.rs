//! Inputs that break other planners.

use std::cell::Cell;
use std::time::Duration;

use crate::oracle::assert_flies;
use crate::support::{model, wall};
use orni_dynamics::{FlightModel, Maneuver, State, Vehicle, Violation};
use orni_planner::{
    Budget, Fault, Goal, HybridPlanner, HybridSettings, OspaPlanner, OspaSettings, Plan, Planner,
    Problem, ProblemError, Proposer, Refiner, Route, Site, Status, verify,
};

fn to(x: f64, z: f64) -> Problem {
    Problem::new(State::level(4.257), Goal::at(x, z))
}

fn hybrid() -> HybridPlanner {
    HybridPlanner::new(Vehicle::default()).unwrap()
}

fn planners() -> [Box<dyn Planner>; 2] {
    [Box::new(hybrid()), Box::new(OspaPlanner::new(Vehicle::default()).unwrap())]
}

fn within(planner: &mut dyn Planner, problem: &Problem, budget: Budget<'_>) -> Plan {
    let mut plan = Plan::default();
    planner.plan_into(problem, budget, &mut plan).unwrap();
    plan
}

#[test]
fn running_out_of_budget_gives_the_best_plan_so_far_and_its_true_miss() {
    let problem = to(10.0, 50.0);
    for mut planner in planners() {
        assert!(
            !within(&mut *planner, &problem, Budget::time(Duration::from_millis(1))).is_reached()
        );
        let plan = within(&mut *planner, &problem, Budget::work(200));
        assert_eq!(plan.status, Status::OutOfBudget);
        let end = plan.maneuvers.iter().fold(problem.start, |at, &m| model().fly(at, m).unwrap());
        assert!((end.distance_to(10.0, 50.0) - plan.miss).abs() < 1e-6);
        assert!(plan.miss <= 10f64.hypot(50.0));
    }
}

#[test]
fn no_stage_goes_on_after_the_deadline() {
    let (mut ospa, mut wide) = (OspaSettings::default(), HybridSettings::default());
    (ospa.bands, wide.bands) = (10_000, 10_000);
    let planners: [Box<dyn Planner>; 2] = [
        Box::new(OspaPlanner::with_settings(Vehicle::default(), ospa).unwrap()),
        Box::new(HybridPlanner::with_settings(Vehicle::default(), wide).unwrap()),
    ];
    for mut planner in planners {
        // A clock that ticks each time it is read, which is every few hundred steps.
        for deadline in [1, 30, 300, 1000] {
            let readings = Cell::new(0);
            let expired = || readings.replace(readings.get() + 1) >= deadline;
            let plan = within(&mut *planner, &to(5000.0, 0.0), Budget::until(&expired));
            assert_eq!(plan.status, Status::OutOfBudget);
            assert!(readings.get() <= deadline + 3, "{} readings for {deadline}", readings.get());
        }
    }
}

#[test]
fn the_final_check_of_a_long_plan_is_within_the_budget_too() {
    let plan = within(&mut hybrid(), &to(5000.0, 0.0), Budget::work(2_000));
    // The whole flight would take ten minutes, and 250,000 steps to verify.
    assert!(plan.status == Status::OutOfBudget && plan.duration() < 60.0 && plan.miss < 4_990.0);
    let mut again = plan.clone();
    verify(&model(), &to(5000.0, 0.0), &mut again);
    assert!((again.miss - plan.miss).abs() < 1e-6);
}

#[test]
fn a_start_on_the_edge_of_the_clearance_is_flown_or_refused() {
    let site = Site::new(vec![[0.0, 0.0]], vec![], 1.0).unwrap();
    let from = |z| {
        Problem::new(State { pitch: 0.3, ..State::level(9.0).at(0.0, z) }, Goal::at(40.0, 3.0))
            .with_site(site.clone())
    };
    assert!(matches!(
        hybrid().plan(&from(1.0)),
        Err(ProblemError::TooClose { point: "start", .. })
    ));
    assert!(hybrid().plan(&from(1.01)).unwrap().is_reached());
}

#[test]
fn a_failed_call_does_not_spoil_later_ones() {
    for (mut used, mut fresh) in planners().into_iter().zip(planners()) {
        let mut plan = within(&mut *used, &to(300.0, 10.0), Budget::work(3_000));
        let mut not_a_number = to(50.0, -10.0);
        not_a_number.start.pitch = f64::NAN;
        assert!(used.plan_into(&not_a_number, Budget::default(), &mut plan).is_err());
        used.plan_into(&to(50.0, -10.0), Budget::default(), &mut plan).unwrap();
        assert_eq!(plan, fresh.plan(&to(50.0, -10.0)).unwrap());
    }
}

#[test]
fn zero_speed_and_a_vanishing_frequency_give_no_nan() {
    let at_rest = Problem::new(State::level(0.0), Goal::at(20.0, -10.0));
    let message = hybrid().plan(&at_rest).unwrap_err().to_string();
    assert_eq!(message, "start airspeed is 0, but must be from 0.05 to 100 m/s");

    let mut plan = Plan::from(vec![Maneuver::flap(-0.03, 1e-12, 2.0); 3]);
    assert!(!plan.is_safe());
    verify(&model(), &to(40.0, -8.0), &mut plan);
    assert_eq!(plan.fault, Some(Fault::Limit(Violation::Frequency)));
    assert!(plan.miss.is_finite() && plan.energy.is_finite());
    Refiner::new(Vehicle::default())
        .unwrap()
        .refine(&to(40.0, -8.0), Budget::default(), &mut plan)
        .unwrap();
    assert!(plan.is_safe() && plan.miss.is_finite(), "{plan:?}");
}

#[test]
fn a_thin_wall_cannot_slip_between_samples() {
    let mut free = hybrid().plan(&to(50.0, -10.0)).unwrap();
    let crossing =
        free.setpoints(&model(), 0.01).find(|point| point.state.x > 20.37).unwrap().state.z;
    let with_wall = |top| {
        to(50.0, -10.0).with_site(Site::new(vec![], vec![wall(20.37, -500.0, top)], 0.0).unwrap())
    };

    let passable = with_wall(crossing + 1.0);
    verify(&model(), &passable, &mut free);
    assert_eq!(free.fault, Some(Fault::Clearance));
    let plan = hybrid().plan(&passable).unwrap();
    assert!(plan.is_reached());
    assert_flies(&model(), &passable, &plan);
    for mut planner in planners() {
        let plan = planner.plan(&with_wall(500.0)).unwrap();
        assert!(plan.status == Status::NotFound && plan.fault == Some(Fault::Impact));
    }
}

#[test]
fn ground_touched_only_in_mid_maneuver_is_seen() {
    let (model, start, swoop) = (model(), State::level(3.0), Maneuver::glide(-0.1, 1.9));
    let end = model.fly(start, swoop).unwrap();
    let (mut plan, problem) =
        (Plan::from(vec![swoop]), Problem::new(start, Goal::at(end.x, end.z)));
    verify(&model, &problem, &mut plan);
    let lowest = plan.setpoints(&model, 0.001).map(|point| point.state.z).fold(0.0, f64::min);
    assert!(lowest < end.z - 0.05);
    for (ground, fault) in [(lowest + 0.001, Some(Fault::Clearance)), (lowest - 0.03, None)] {
        let site = Site::new(vec![[0.0, ground]], vec![], 0.0).unwrap();
        verify(&model, &problem.clone().with_site(site), &mut plan);
        assert_eq!(plan.fault, fault);
    }
}

#[test]
fn refinement_keeps_a_path_clear_through_a_narrow_gap() {
    let model = model();
    let mut plan = Plan::from(vec![Maneuver::glide(-0.06, 0.7); 10]);
    verify(&model, &to(1.0, 0.0), &mut plan);
    let (gap, rough_energy) = (plan.sample(&model, 3.3).state, plan.energy);
    let walls = vec![wall(gap.x, -99.0, gap.z - 0.25), wall(gap.x, gap.z + 0.25, 99.0)];
    let problem =
        to(plan.end.x, plan.end.z - 1.0).with_site(Site::new(vec![], walls, 0.1).unwrap());
    Refiner::new(Vehicle::default())
        .unwrap()
        .refine(&problem, Budget::default(), &mut plan)
        .unwrap();
    assert!(plan.is_reached() && plan.energy < rough_energy);
    assert_flies(&model, &problem, &plan);
}

#[test]
fn hopeless_starts_end_at_once() {
    let underground = to(50.0, 5.0).with_site(Site::new(vec![[0.0, 0.001]], vec![], 0.0).unwrap());
    for mut planner in planners() {
        assert_eq!(planner.plan(&underground), Err(ProblemError::Buried("start")));
        let there = planner.plan(&to(0.0, 0.0)).unwrap();
        assert!(there.is_reached() && there.maneuvers.is_empty() && there.energy == 0.0);
        // Any work at all would exhaust this budget.
        assert_eq!(
            within(&mut *planner, &to(-30.0, -5.0), Budget::work(0)).status,
            Status::NotFound
        );
    }
}

#[test]
fn a_saved_plan_replays_with_a_finer_step() {
    let problem = to(70.0, -2.0);
    let plan = hybrid().plan(&problem).unwrap();
    let loaded: Plan = serde_json::from_str(&serde_json::to_string(&plan).unwrap()).unwrap();
    assert!(loaded == plan && loaded.is_reached() && loaded.flaps());
    assert_flies(&model(), &problem, &loaded);
}

#[test]
fn the_network_is_not_trusted_outside_its_data() {
    let far = to(4000.0, -500.0);
    let plan = hybrid().plan(&far).unwrap();
    assert_eq!((plan.status, plan.route), (Status::Reached, Route::Search));
    assert_flies(&model(), &far, &plan);

    let mut heavy = Vehicle::default();
    heavy.mass *= 1.4;
    let mut planner = HybridPlanner::new(heavy).unwrap().with_proposer(Proposer::embedded());
    let plan = planner.plan(&to(60.0, -20.0)).unwrap();
    assert_eq!((plan.status, plan.route), (Status::Reached, Route::Search));
    assert_flies(&FlightModel::new(heavy).unwrap(), &to(60.0, -20.0), &plan);
}

#[test]
fn degrees_typed_as_radians_name_the_field_its_unit_and_its_limit() {
    let mut problem = to(60.0, -20.0);
    problem.start.pitch = 20.0;
    let message = hybrid().plan(&problem).unwrap_err().to_string();
    assert_eq!(message, "start pitch is 20, but must be from -1.0472 to 1.0472 rad");
}
