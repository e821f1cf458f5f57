//! Action prediction: the network picks a maneuver each second, and the flight model flies it.

use orni::planner::ActionPlanner;
use orni::{Goal, Planner, Problem, State, Vehicle};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let problem = Problem::new(State::level(4.257), Goal::at(60.0, -20.0).with_tolerance(2.0));
    let plan = ActionPlanner::new(Vehicle::default())?.plan(&problem)?;

    for maneuver in &plan.maneuvers {
        let (tail, frequency) = (maneuver.tail.to_degrees(), maneuver.frequency);
        println!("tail {tail:2.0}° at {frequency} Hz for {:.2} s", maneuver.duration);
    }
    println!("{}: {:.2} m from the goal, on {:.1} J", plan.status, plan.miss, plan.energy);
    Ok(())
}
