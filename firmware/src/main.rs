//! The flight model, a network, the default planner and the closed loop on a Cortex-M4F.
//!
//! `cargo run --release` runs it in QEMU, which exits with 0 if every check holds.
#![no_std]
#![no_main]

extern crate alloc;

mod closed_loop;
mod instructions;
mod memory;

use alloc::vec;

use cortex_m_rt::{ExceptionFrame, entry, exception};
use cortex_m_semihosting::{debug, hprintln};
use orni::planner::Proposer;
use orni::{
    Budget, FlightModel, Goal, HybridPlanner, HybridSettings, Plan, Planner, Problem, Route, Site,
    State,
};

/// Any file from `orni train proposer` can stand here, and brings its vehicle.
static MODEL: &[u8] = include_bytes!("../../orni-planner/models/proposer.orni");

#[entry]
fn main() -> ! {
    memory::open_heap();
    instructions::start_counting();
    closed_loop::fly(MODEL);
    plan_flights();
    memory::report();
    exit(debug::EXIT_SUCCESS)
}

#[inline(never)]
fn plan_flights() {
    let mut slot = None;
    let planner = set_up(&mut slot);
    let mut plan = Plan::with_capacity(planner.settings().max_maneuvers);
    let open = Problem::new(State::level(4.257), Goal::at(60.0, -20.0));
    let wall = vec![[30.0, -40.0], [30.5, -40.0], [30.5, -7.0], [30.0, -7.0]];
    let walled = open.clone().with_site(Site::new(vec![], vec![wall], 0.2).expect("a valid site"));
    memory::seal_heap();

    reach(planner, &open, &mut plan, "open air");
    assert_eq!(plan.route, Route::Network);
    reach(planner, &walled, &mut plan, "over a wall");
    reach(drop_network(&mut slot), &open, &mut plan, "no network");
    assert_eq!(plan.route, Route::Search);
}

// These two are kept out of line, so that their copies of the planner do not stay on the stack.

#[inline(never)]
fn set_up(slot: &mut Option<HybridPlanner>) -> &mut HybridPlanner {
    let proposer = Proposer::from_bytes(MODEL).expect("a valid model");
    slot.insert(
        HybridPlanner::from_proposer(proposer, HybridSettings::SMALL).expect("valid settings"),
    )
}

#[inline(never)]
fn drop_network(slot: &mut Option<HybridPlanner>) -> &mut HybridPlanner {
    let planner = slot.take().expect("it was set up").without_proposer();
    slot.insert(planner)
}

fn reach(planner: &mut HybridPlanner, problem: &Problem, plan: &mut Plan, name: &str) {
    let (planned, work) =
        instructions::count(|| planner.plan_into(problem, Budget::default(), plan));
    planned.expect("a valid problem");
    check(planner.model(), problem, plan, name, work);
}

/// Flies a plan through the flight model. Out of line, it is not on the stack while a planner runs.
#[inline(never)]
fn check(model: &FlightModel, problem: &Problem, plan: &Plan, name: &str, work: u64) {
    let fly = |state, maneuver: &_| model.fly(state, *maneuver);
    let end = plan.maneuvers.iter().try_fold(problem.start, fly).expect("a flyable plan");
    let miss = end.distance_to(problem.goal.x, problem.goal.z);
    hprintln!(
        "{}: {} by {}, {:.3} m off on {:.1} J, in {} instructions",
        name,
        plan.status,
        plan.route,
        miss,
        plan.energy,
        work
    );
    assert!(plan.is_reached() && miss <= 0.05);
}

fn exit(status: debug::ExitStatus) -> ! {
    debug::exit(status);
    loop {
        cortex_m::asm::wfi();
    }
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    hprintln!("{}", info);
    exit(debug::EXIT_FAILURE)
}

#[exception]
unsafe fn HardFault(frame: &ExceptionFrame) -> ! {
    panic!("hard fault: {frame:?}")
}
