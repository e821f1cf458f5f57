//! The lines that `orni pilot` reads. Whatever one holds, it must get a command within the limits.
#![no_main]
#![allow(dead_code, reason = "only a part of the command is called")]

#[path = "../../orni-cli/src/failure.rs"]
mod failure;
#[path = "../../orni-cli/src/options.rs"]
mod options;
#[path = "../../orni-cli/src/output.rs"]
mod output;
#[path = "../../orni-cli/src/pilot.rs"]
mod pilot;

use orni::planner::{Flyer, Ornithopter};
use orni::{
    AveragedState, AveragedVehicle, Goal, HybridPlanner, Problem, Replanner, Site, State, Vehicle,
};

/// `limits` are the least and the greatest tail, frequency and roll.
fn fly<M: Ornithopter + Flyer>(
    planner: HybridPlanner<M>,
    start: M::State,
    limits: [[f64; 2]; 3],
    input: &[u8],
) {
    let site = Site::new(vec![[0.0, -3.0]], vec![], 0.3).unwrap();
    let problem = Problem::new(start, Goal::at(6.0, -1.0).with_tolerance(0.5)).with_site(site);
    let mut pilot = Replanner::for_problem(planner, &problem, Default::default()).unwrap();
    assert!(pilot.prepare(start).unwrap().is_reached());
    let mut output = Vec::new();
    pilot::Arguments::answer(pilot, start, input, &mut output).unwrap();

    let answers = String::from_utf8(output).unwrap();
    assert_eq!(answers.lines().count(), input.split_inclusive(|&byte| byte == b'\n').count());
    for line in answers.lines() {
        let answer: serde_json::Value = serde_json::from_str(line).unwrap();
        for (key, [least, most]) in ["tail", "frequency", "roll"].into_iter().zip(limits) {
            let allowed = least - 1e-6..=most + 1e-6;
            assert!(answer[key].as_f64().is_some_and(|value| allowed.contains(&value)), "{line}");
        }
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let published = HybridPlanner::new(Vehicle::default()).unwrap();
    fly(published, State::level(5.0), [[-6f64.to_radians(), 0.0], [0.0, 7.0], [0.0; 2]], input);
    let bird = HybridPlanner::new(AveragedVehicle::bird()).unwrap();
    fly(bird, AveragedState::level(5.0), [[-0.45, 0.2], [0.0, 5.5], [-0.6, 0.6]], input);
});
