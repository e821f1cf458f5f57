//! A flight in closed loop, of a vehicle that is heavier than the pilot believes.

use alloc::boxed::Box;

use cortex_m_semihosting::hprintln;
use orni::dynamics::Flight;
use orni::planner::Proposer;
use orni::{Goal, Guidance, HybridPlanner, HybridSettings, Maneuver, Replanner, Site, State};

use crate::memory;

/// Seconds between measurements.
const PERIOD: f64 = 0.04;

#[inline(never)]
pub fn fly(model: &[u8]) {
    let goal = Goal::at(30.0, -7.0);
    let mut pilot = pilot(planner(model), goal);
    let truth = pilot.model().with_errors(1.04, 1.0);
    let mut vehicle = Flight::new(&truth, State::level(6.0));
    memory::seal_heap();

    let mut miss = f64::INFINITY;
    loop {
        let time = vehicle.time();
        let command = pilot.update(time, vehicle.state());
        if command.guidance == Guidance::Finished {
            break;
        }
        assert!(!command.guidance.is_warning());
        let duration = PERIOD.min(command.until - time);
        let controls = Maneuver::flap(command.tail, command.frequency, duration);
        vehicle.resume(controls, time - command.since, |step| step.check_limits()).expect("limits");
        miss = miss.min(vehicle.state().distance_to(goal.x, goal.z));
    }
    hprintln!("closed loop: {:.3} m off after {:.1} s", miss, vehicle.time());
    assert!(miss <= goal.tolerance);
    memory::unseal_heap();
}

// These two are kept out of line, so that their copies do not stay on the stack.

#[inline(never)]
fn planner(model: &[u8]) -> Box<HybridPlanner> {
    let proposer = Proposer::from_bytes(model).expect("a valid model");
    let mut settings = HybridSettings::SMALL;
    settings.max_maneuvers = 16;
    let planner = HybridPlanner::from_proposer(proposer, settings);
    // The heap has no room for both the network and the feedback law.
    Box::new(planner.expect("valid settings").without_proposer())
}

#[inline(never)]
#[allow(clippy::boxed_local, reason = "the box keeps the planner off the caller's stack")]
fn pilot(planner: Box<HybridPlanner>, goal: Goal) -> Box<Replanner> {
    Box::new(Replanner::new(*planner, goal, Site::default()).expect("a valid goal"))
}
