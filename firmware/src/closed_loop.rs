//! A flight in closed loop, of a vehicle that is heavier than the pilot believes.

use alloc::boxed::Box;

use cortex_m_semihosting::hprintln;
use orni::dynamics::Flight;
use orni::planner::Proposer;
use orni::{
    Goal, Guidance, HybridPlanner, HybridSettings, Maneuver, Measurement, Replanner, Site, State,
};

use crate::instructions::count;
use crate::memory;

/// Seconds between measurements.
const PERIOD: f64 = 0.02;
/// The instructions that the fast loop may take at one measurement.
const MOST_FOR_FEEDBACK: u64 = 50_000;

/// The instructions of one part of each update.
#[derive(Clone, Copy, Default)]
struct Tally {
    updates: u64,
    total: u64,
    most: u64,
}

impl Tally {
    fn add(&mut self, instructions: u64) {
        self.updates += 1;
        self.total += instructions;
        self.most = self.most.max(instructions);
    }

    fn report(&self, name: &str) {
        let mean = self.total / self.updates;
        hprintln!("{}: {} instructions on average, {} at most", name, mean, self.most);
    }
}

#[inline(never)]
pub fn fly(model: &[u8]) {
    let goal = Goal::at(30.0, -7.0);
    let mut pilot = pilot(planner(model), goal);
    let truth = pilot.model().with_errors(1.04, 1.0);
    let mut vehicle = Flight::new(&truth, State::level(6.0));
    memory::seal_heap();

    let mut miss = f64::INFINITY;
    let [mut fast, mut slow] = [Tally::default(); 2];
    loop {
        let (time, state) = (vehicle.time(), vehicle.state());
        let measured = Measurement::new(state, state.ground_velocity([0.0; 2]));
        let ((), observing) = count(|| pilot.observe(time, time, measured));
        let ((), replanning) = count(|| pilot.replan());
        let (command, steering) = count(|| pilot.command(time));
        // The first update starts the filter and makes the plan, before the launch.
        if time > 0.0 {
            fast.add(observing + steering);
            slow.add(replanning);
        }
        if command.guidance == Guidance::Finished && miss.is_finite() {
            break;
        }
        assert!(!command.guidance.is_warning());
        let controls = Maneuver::flap(command.tail, command.frequency, PERIOD);
        vehicle.resume(controls, time - command.since, |step| step.check_limits()).expect("limits");
        let next = vehicle.state();
        if (state.x..next.x).contains(&goal.x) {
            miss = (state.z + (next.z - state.z) * (goal.x - state.x) / (next.x - state.x)
                - goal.z)
                .abs();
        }
    }
    hprintln!("closed loop: {:.3} m off after {:.1} s", miss, vehicle.time());
    fast.report("feedback step");
    slow.report("slow loop");
    assert!(miss <= goal.tolerance && fast.most <= MOST_FOR_FEEDBACK);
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
