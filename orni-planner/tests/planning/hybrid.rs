//! The default planner on fresh problems of every kind.

use crate::oracle::assert_flies;
use crate::support::{Case, Draw, model, wall};
use orni_dynamics::{FlightModel, State, Vehicle};
use orni_planner::{
    Goal, HybridPlanner, HybridSettings, OspaPlanner, Planner, Problem, Route, Site,
};

#[derive(Debug, Default)]
struct Tally {
    reached: usize,
    by_network: usize,
    /// Reached on no more energy than the known plan.
    thrifty: usize,
    energy: f64,
}

/// Plans `count` problems, and flies each plan that claims to reach.
fn tally(planner: &mut dyn Planner, count: usize, kind: impl Fn(&mut Draw<'_>) -> Case) -> Tally {
    let (model, mut tally) = (planner.model().clone(), Tally::default());
    let mut draw = Draw::new(&model, 2027);
    for _ in 0..count {
        let (problem, known) = kind(&mut draw);
        let plan = planner.plan(&problem).unwrap();
        if plan.is_reached() {
            assert_flies(&model, &problem, &plan);
            tally.reached += 1;
            tally.by_network += usize::from(plan.route == Route::Network);
            tally.thrifty += usize::from(known.is_none_or(|known| plan.energy <= known));
            tally.energy += plan.energy;
        }
    }
    tally
}

fn hybrid() -> HybridPlanner {
    HybridPlanner::new(Vehicle::default()).unwrap()
}

#[test]
fn the_network_plans_glides_as_cheaply_as_search_does() {
    for kind in [|draw: &mut Draw<'_>| draw.mid_range(), |draw: &mut Draw<'_>| draw.landing()] {
        let (fast, searched) =
            (tally(&mut hybrid(), 50, kind), tally(&mut hybrid().without_proposer(), 50, kind));
        assert_eq!((fast.reached, searched.reached, searched.by_network), (50, 50, 0));
        assert!(
            fast.by_network >= 48 && fast.energy < 1.02 * searched.energy,
            "{fast:?} {searched:?}"
        );
    }
}

#[test]
fn the_ends_of_random_flights_are_reached_on_less_energy() {
    for flap_share in [0.0, 0.4] {
        let tally = tally(&mut hybrid(), 50, |draw| draw.reachable(flap_share));
        assert!(tally.reached == 50 && tally.thrifty >= 48, "{tally:?}");
    }
}

#[test]
fn long_flights_are_reached() {
    assert_eq!(tally(&mut hybrid(), 6, |draw| draw.long_range()).reached, 6);
}

#[test]
fn gaps_perches_and_wind_are_reached() {
    let kinds: [fn(&mut Draw<'_>) -> Case; 3] =
        [|draw| draw.gaps(1.4), |draw| draw.perch(), |draw| draw.windy()];
    for kind in kinds {
        let tally = tally(&mut hybrid(), 20, kind);
        assert!(tally.reached >= 19 && tally.thrifty >= 18, "{tally:?}");
    }
}

#[test]
fn other_vehicles_are_planned_for_at_once() {
    for vehicle in crate::support::other_vehicles() {
        let tally =
            tally(&mut HybridPlanner::new(vehicle).unwrap(), 20, |draw| draw.reachable(0.2));
        assert!(tally.reached >= 19 && tally.by_network == 0, "{tally:?}");
    }
}

#[test]
fn the_small_settings_still_plan_with_and_without_the_network() {
    let small = HybridPlanner::with_settings(Vehicle::default(), HybridSettings::SMALL).unwrap();
    for mut planner in [small.clone(), small.without_proposer()] {
        assert_eq!(tally(&mut planner, 10, |draw| draw.mid_range()).reached, 10);
    }
}

#[test]
fn ospa_comes_within_a_metre_and_the_default_planner_is_cheaper() {
    let loose = |draw: &mut Draw<'_>| {
        let (mut problem, known) = draw.mid_range();
        problem.goal.tolerance = 1.0;
        (problem, known)
    };
    let ospa = tally(&mut OspaPlanner::new(Vehicle::default()).unwrap(), 30, loose);
    assert_eq!(ospa.reached, 30);
    assert!(tally(&mut hybrid(), 30, loose).energy < ospa.energy);
}

#[test]
fn moving_the_problem_by_kilometres_moves_only_the_plan() {
    let (model, mut planner): (FlightModel, _) = (model(), hybrid());
    let mut draw = Draw::new(&model, 3);
    for _ in 0..10 {
        let (here, _) = draw.reachable(0.3);
        let mut there = here.clone();
        there.start = here.start.at(here.start.x + 512_345.6, here.start.z - 3_210.9);
        (there.goal.x, there.goal.z) = (here.goal.x + 512_345.6, here.goal.z - 3_210.9);
        let (near, far) = (planner.plan(&here).unwrap(), planner.plan(&there).unwrap());
        assert_eq!((near.status, &near.maneuvers), (far.status, &far.maneuvers));
        assert!((near.miss - far.miss).abs() < 1e-9);
    }
}

#[test]
fn a_long_slalom_takes_more_maneuvers_than_one_window() {
    // Every 25 m a wall rises to, or hangs down to, half a metre past the straight line.
    let walls = (1..60).map(|i| {
        let (x, z) = (25.0 * f64::from(i), -5.0 * f64::from(i));
        if i % 2 == 0 { wall(x, z - 200.0, z + 0.5) } else { wall(x, z - 0.5, z + 200.0) }
    });
    let site = Site::new(vec![], walls.collect(), 0.2).unwrap();
    let problem = Problem::new(State::level(7.0), Goal::at(1500.0, -300.0)).with_site(site);
    let plan = hybrid().plan(&problem).unwrap();
    assert!(
        plan.is_reached() && plan.maneuvers.len() > HybridSettings::default().window,
        "{plan:?}"
    );
    assert_flies(&model(), &problem, &plan);
}

#[test]
#[ignore = "a survey of 1,440 problems, which takes half a minute; --nocapture prints it"]
fn survey() {
    let survey = |name: &str, count: usize, kind: fn(&mut Draw<'_>) -> Case| {
        let tally = tally(&mut hybrid(), count, kind);
        println!("{name}, of {count}: {tally:?}");
        assert!(100 * tally.reached >= 99 * count && 100 * tally.thrifty >= 97 * count);
    };
    survey("mid range", 200, |draw| draw.mid_range());
    survey("landing", 200, |draw| draw.landing());
    survey("long range", 40, |draw| draw.long_range());
    survey("ends of glides", 200, |draw| draw.reachable(0.0));
    survey("ends of flapping flights", 200, |draw| draw.reachable(0.7));
    survey("gaps", 200, |draw| draw.gaps(1.4));
    survey("perches", 200, |draw| draw.perch());
    survey("wind", 200, |draw| draw.windy());
}
