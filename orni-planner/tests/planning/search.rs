//! The default planner in tight places, and how steady its energy is.

use orni_dynamics::{State, Vehicle};
use orni_planner::{Goal, HybridPlanner, Plan, Problem, Site};

use crate::oracle::assert_flies;
use crate::support::{Case, Draw, model};

type Kind = (&'static str, fn(&mut Draw<'_>) -> Case);

const TIGHT: [Kind; 3] = [
    ("tunnels", |draw| draw.tunnel()),
    ("rows", |draw| draw.rows()),
    ("clutter", |draw| draw.clutter()),
];
const USUAL: [Kind; 5] = [
    ("mid range", |draw| draw.mid_range()),
    ("ends of flapping flights", |draw| draw.reachable(0.25)),
    ("gaps", |draw| draw.gaps(1.4)),
    ("perches", |draw| draw.perch()),
    ("clutter", |draw| draw.clutter()),
];

fn plan(problem: &Problem) -> Plan {
    HybridPlanner::new(Vehicle::default()).unwrap().plan(problem).unwrap()
}

/// The energy of a plan that must be reached, and that the oracle flies too.
fn energy(problem: &Problem) -> f64 {
    let plan = plan(problem);
    assert!(plan.is_reached(), "{:?} for {:?}", plan.fault, problem.goal);
    assert_flies(&model(), problem, &plan);
    plan.energy
}

fn with_clearance(problem: &Problem, clearance: f64) -> Problem {
    let site = &problem.site;
    let cleared = Site::new(site.ground().to_vec(), site.obstacles().to_vec(), clearance);
    problem.clone().with_site(cleared.unwrap().with_wind(site.wind()))
}

/// How many of `count` problems are reached, and how many on at most 1.05 of the known energy.
fn reach((_, kind): Kind, count: usize) -> [usize; 2] {
    let (model, mut tally) = (model(), [0; 2]);
    let mut draw = Draw::new(&model, 15);
    for (problem, known) in (0..count).map(|_| kind(&mut draw)) {
        let plan = plan(&problem);
        if plan.is_reached() {
            assert_flies(&model, &problem, &plan);
            tally = [tally[0] + 1, tally[1] + usize::from(plan.energy <= 1.05 * known.unwrap())];
        }
    }
    tally
}

/// How many of `count` problems cost over 5% more once changed: with the goal moved by 1 cm, and with
/// twice the tolerance and half the clearance. One that is no longer reached counts too.
fn jumps((_, kind): Kind, count: usize) -> [usize; 2] {
    let (model, mut tally) = (model(), [0; 2]);
    let mut draw = Draw::new(&model, 16);
    for (problem, _) in (0..count).map(|_| kind(&mut draw)) {
        let (mut moved, before) = (problem.clone(), plan(&problem));
        let mut looser = with_clearance(&problem, 0.5 * problem.site.clearance());
        moved.goal.x += 0.01;
        looser.goal.tolerance *= 2.0;
        for (jumps, after) in tally.iter_mut().zip([plan(&moved), plan(&looser)]) {
            let holds = after.is_reached() && after.energy <= 1.05 * before.energy;
            *jumps += usize::from(before.is_reached() && !holds);
        }
    }
    tally
}

#[test]
fn tight_places_are_reached_on_the_known_energy() {
    for kind in TIGHT {
        assert_eq!(reach(kind, 4), [4; 2], "{}", kind.0);
    }
}

#[test]
fn a_small_move_of_the_goal_or_a_looser_problem_seldom_costs_more() {
    for kind in USUAL {
        let jumps = jumps(kind, 20);
        assert!(jumps.iter().all(|&jumps| jumps <= 1), "{}: {jumps:?} of 20", kind.0);
    }
}

#[test]
fn a_goal_overhead_in_a_headwind_is_soared_to() {
    let start = State { u: 7.64, w: -0.068, pitch: -0.033, ..State::default() };
    let site = Site::default().with_wind([-5.21, 0.83]);
    assert!(energy(&Problem::new(start, Goal::at(0.08958, 3.44471)).with_site(site)) < 31.2);
}

#[test]
fn the_winding_of_an_obstacle_makes_no_difference() {
    let corners = vec![[20.0, -1.5], [24.0, -1.5], [24.0, -30.0], [20.0, -30.0]];
    let reversed = corners.iter().rev().copied().collect();
    let [one, other] = [corners, reversed].map(|corners| {
        let site = Site::new(vec![], vec![corners], 0.3).unwrap();
        energy(&Problem::new(State::level(6.0), Goal::at(50.0, -12.0)).with_site(site))
    });
    assert!((one / other - 1.0).abs() < 1e-3, "{one} and {other}");
}

#[test]
fn a_cluttered_site_at_the_edge_of_the_range_costs_the_same() {
    let model = model();
    let mut draw = Draw::new(&model, 17);
    for (problem, _) in (0..3).map(|_| draw.clutter()) {
        let (mut far, site) = (problem.clone(), &problem.site);
        let shift = |points: &[[f64; 2]]| points.iter().map(|[x, z]| [x + 9.9e7, *z]).collect();
        let obstacles = site.obstacles().iter().map(|corners| shift(corners)).collect();
        far.site = Site::new(shift(site.ground()), obstacles, site.clearance()).unwrap();
        (far.start.x, far.goal.x) = (far.start.x + 9.9e7, far.goal.x + 9.9e7);
        let (here, there) = (energy(&problem), plan(&far));
        assert!(
            there.is_reached() && (there.energy / here - 1.0).abs() < 1e-3,
            "{here}: {there:?}"
        );
    }
}

#[cfg(feature = "files")]
#[test]
fn the_courtyard_costs_about_the_same_when_moved_by_centimetres() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../scenarios/courtyard.toml");
    let courtyard = orni_planner::load_scenario(path, &Vehicle::default()).unwrap();
    let energies =
        [(0.0, 0.0), (0.01, 0.0), (-0.03, 0.0), (0.0, 0.01), (0.0, -0.02)].map(|(x, more)| {
            let mut problem = with_clearance(&courtyard, courtyard.site.clearance() + more);
            problem.goal.x += x;
            energy(&problem)
        });
    let least = energies.into_iter().fold(f64::INFINITY, f64::min);
    // About one plan in fifty is just past 5%, and which one depends on the instruction set.
    let over = |ratio: f64| energies.iter().filter(|&&energy| energy > ratio * least).count();
    assert!(over(1.05) <= 1 && over(1.15) == 0, "{energies:?}");
}

#[test]
fn a_slow_launch_with_no_height_to_dive_from_is_flown_in_bursts() {
    let goal = Goal::at(14.0, 2.0).with_max_speed(3.0).with_pitch(0.35, 0.7);
    let floor = Site::new(vec![[0.0, 0.0]], vec![], 0.75).unwrap();
    let start = State::level(4.0).at(0.0, 2.0);
    // The other guesses find nothing under 870 J.
    assert!(energy(&Problem::new(start, goal).with_site(floor)) < 800.0);
}

#[test]
#[ignore = "a measurement for the results page, which takes minutes"]
fn survey() {
    for kind in TIGHT {
        let [reached, cheaply] = reach(kind, 100);
        println!(
            "{}: {reached} of 100 reached, {cheaply} on at most 1.05 of the known energy",
            kind.0
        );
        assert!(reached >= 97);
    }
    for kind in USUAL {
        let [moved, looser] = jumps(kind, 300);
        println!(
            "{}: of 300, {moved} cost over 5% more when moved, and {looser} when looser",
            kind.0
        );
    }
}
