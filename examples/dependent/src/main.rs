//! Plans a few flights from a crate outside the workspace, with Cargo's default settings.

use orni::metrics::{Summary, timed};
use orni::{Budget, Goal, HybridPlanner, Plan, Planner, Problem, State, Vehicle};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut planner = HybridPlanner::new(Vehicle::default())?;
    // With a plan to reuse, planning allocates nothing.
    let mut plan = Plan::default();
    let mut times = Vec::new();
    for x in 50..80 {
        let problem = Problem::new(State::level(4.3), Goal::at(f64::from(x), -20.0));
        let (planned, time) = timed(|| planner.plan_into(&problem, Budget::default(), &mut plan));
        planned?;
        if let Some(fault) = plan.fault {
            return Err(fault.into());
        }
        times.push(1e6 * time);
    }
    let Summary { count, median, .. } = Summary::of(times).ok_or("nothing was planned")?;
    let vectors = orni::math::instruction_set();
    println!("{count} goals reached with {vectors}, in a median of {median:.0} µs");
    Ok(())
}
