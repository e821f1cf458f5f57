//! What the boundary costs: the same work through the C functions and through Rust's, in turns.

use std::hint::black_box;
use std::mem::MaybeUninit;
use std::time::Instant;

use orni::{Budget, Goal, HybridPlanner, Maneuver, Plan, Planner, Problem, State, Vehicle};
use orni_c::*;

const ROUNDS: usize = 200;
const CALLS_PER_ROUND: u32 = 20;

fn made<T>(make: impl FnOnce(Option<&mut MaybeUninit<Option<Box<T>>>>) -> OrniCode) -> Box<T> {
    let mut handle = MaybeUninit::new(None);
    assert_eq!(make(Some(&mut handle)), OrniCode::Ok);
    // SAFETY: it was initialised above.
    unsafe { handle.assume_init() }.expect("a handle")
}

/// Prints each side's best round, which is the one least disturbed by the machine's other work.
fn compare(work: &str, mut sides: [&mut dyn FnMut(); 2]) {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        for (call, best) in sides.iter_mut().zip(&mut best) {
            let began = Instant::now();
            (0..CALLS_PER_ROUND).for_each(|_| call());
            *best = best.min(1e6 * began.elapsed().as_secs_f64() / f64::from(CALLS_PER_ROUND));
        }
    }
    println!("{work}: {:.2} µs from C, {:.2} µs from Rust", best[0], best[1]);
}

fn main() {
    let start = OrniState { u: 4.3, ..OrniState::default() };
    let goal = Goal::at(60.0, -20.0);
    let vehicle = made(|out| orni_vehicle_default(out, None));
    let mission = made(|out| orni_mission_new(Some(&start), Some(&goal.into()), None, out, None));
    let mut handle = made(|out| orni_planner_new(Some(&vehicle), None, out, None));
    let mut planner = HybridPlanner::new(Vehicle::default()).expect("a valid vehicle");
    let (problem, mut plan) = (Problem::new(State::level(4.3), goal), Plan::default());

    let mut plan_in_c = || {
        let out = &mut MaybeUninit::uninit();
        // SAFETY: there is no budget.
        let code = unsafe { orni_plan(Some(&mut handle), Some(&mission), None, Some(out), None) };
        assert_eq!(code, OrniCode::Ok);
    };
    let mut plan_in_rust =
        || planner.plan_into(black_box(&problem), Budget::default(), &mut plan).expect("a plan");
    compare("a plan of 60 m", [&mut plan_in_c, &mut plan_in_rust]);

    let mut step_in_c = || {
        let maneuver = OrniManeuver { tail: -0.03, duration: 0.02, ..OrniManeuver::default() };
        let flight = &mut OrniFlight { state: start, ..OrniFlight::default() };
        let code = orni_step(Some(&vehicle), None, Some(&maneuver), 0.0, Some(flight), None);
        assert_eq!(code, OrniCode::Ok);
    };
    let mut step_in_rust = || {
        let end = planner.model().fly(black_box(problem.start), Maneuver::glide(-0.03, 0.02));
        black_box(end).expect("a flyable maneuver");
    };
    compare("a step of 20 ms", [&mut step_in_c, &mut step_in_rust]);
}
