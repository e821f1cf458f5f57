//! A control loop: measure, ask for a command, apply it. The "vehicle" here is the flight model of
//! one that is 4% heavier than the planner believes, in a wind that the planner was not told of.

use orni::dynamics::Flight;
use orni::{
    FlightModel, Goal, Guidance, HybridPlanner, Maneuver, Measurement, Replanner, Site, State,
    Vehicle,
};

/// Seconds between updates.
const PERIOD: f64 = 0.1;
const WIND: [f64; 2] = [-0.5, 0.0];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let goal = Goal::at(60.0, 8.0);
    let site = Site::new(vec![[0.0, 0.0], [80.0, 2.0]], vec![], 0.5)?;
    let mut pilot = Replanner::new(HybridPlanner::new(Vehicle::default())?, goal, site)?;

    let mut truth = Vehicle::default();
    truth.mass *= 1.04;
    let truth = FlightModel::new(truth)?;
    let mut vehicle = Flight::new(&truth, State::level(6.0).at(0.0, 20.0)).with_wind(WIND);
    let (mut next_update, mut closest) = (0.0, f64::INFINITY);

    while vehicle.time() < 30.0 {
        let (time, state) = (vehicle.time(), vehicle.state());
        let command = if time + 1e-9 >= next_update {
            next_update += PERIOD;
            pilot.update(time, Measurement::new(state, state.ground_velocity(WIND)))
        } else {
            pilot.command(time)
        };
        if matches!(command.guidance, Guidance::Finished | Guidance::Missed) {
            break;
        }
        if command.since == time {
            let (tail, guidance) = (command.tail.to_degrees(), command.guidance);
            println!("{time:5.2} s  tail {tail:5.2}°  {:3.1} Hz  {guidance:?}", command.frequency);
        }

        // Apply the command for a millisecond. On a vehicle, this is a write to the servos.
        let controls = Maneuver::flap(command.tail, command.frequency, 0.001);
        vehicle.resume(controls, time - command.since, |step| step.check_limits())?;
        closest = closest.min(vehicle.state().distance_to(goal.x, goal.z));
    }
    println!("Passed {:.1} cm from the goal", 100.0 * closest);
    if let Some(estimate) = pilot.estimate() {
        println!("Estimated {:.2} times the mass, in {:.2?} m/s", estimate.mass, estimate.wind);
    }
    Ok(())
}
