//! The same calls from Rust, for the Python package's tests and benchmark to compare with.
//!
//! `native VEHICLE.toml TABLE.csv` plans each row. `native VEHICLE.toml SCENARIO.toml UPDATES` pilots
//! a simulated flight. Each call prints a line of JSON: the seconds that it took, and its result.

use std::error::Error;

use orni::control::Plant;
use orni::metrics::timed;
use orni::planner::{AnyVehicle, Flyer, Ornithopter, ProblemTable, load_airframe, load_scenario};
use orni::{HybridPlanner, Planner, ReplanSettings, Replanner};
use serde_json::json;

/// From one update to the next (s).
const PERIOD: f64 = 0.02;

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let (vehicle, job) = arguments.split_first().ok_or("give a vehicle's file")?;
    match load_airframe(vehicle)? {
        AnyVehicle::Published(vehicle) => run(HybridPlanner::new(vehicle)?, job),
        AnyVehicle::Averaged(vehicle) => run(HybridPlanner::new(vehicle)?, job),
    }
}

fn run<M: Ornithopter + Flyer>(planner: HybridPlanner<M>, job: &[String]) -> Outcome {
    match job {
        [table] => plan(planner, table),
        [scenario, updates] => pilot(planner, scenario, updates.parse()?),
        _ => Err("give a table, or a scenario and a count of updates".into()),
    }
}

fn plan<M: Ornithopter>(mut planner: HybridPlanner<M>, table: &str) -> Outcome {
    let rows: Vec<_> =
        ProblemTable::<M>::open(table, planner.model().vehicle())?.collect::<Result<_, _>>()?;
    // Printing between the calls would cool the caches.
    let calls = Vec::from_iter(rows.iter().map(|row| timed(|| planner.plan(&row.problem))));
    for (plan, seconds) in calls {
        println!("{}", json!([seconds, plan?]));
    }
    Ok(())
}

fn pilot<M: Ornithopter + Flyer>(planner: HybridPlanner<M>, path: &str, updates: u32) -> Outcome {
    let problem = load_scenario(path, planner.model().vehicle())?;
    let mut plant = Plant::new(planner.model(), &problem, 0, 0);
    let mut pilot = Replanner::for_problem(planner, &problem, ReplanSettings::default())?;
    pilot.prepare(problem.start)?;
    let mut calls = Vec::new();
    for _ in 0..updates {
        let (time, measured) = (plant.time(), plant.measure());
        let (command, seconds) = timed(|| pilot.update(time, measured));
        let controls = [command.tail, command.frequency, command.roll];
        while plant.time() < time + 0.99 * PERIOD {
            plant.advance(controls, time + PERIOD);
        }
        calls.push((seconds, controls));
    }
    calls.into_iter().for_each(|call| println!("{}", json!(call)));
    Ok(())
}
