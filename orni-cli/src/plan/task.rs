//! The start and the goal, as `--from` and `--to` give them.

use orni::planner::AnyVehicle;
use orni::{AveragedModel, AveragedState, Goal, Problem, State, Vehicle};

use crate::failure::{Failure, Result};
use crate::options::{number, numbers};

/// The speed of the thesis's launches (m/s).
const LAUNCH_SPEED: f64 = 4.257;

/// `X,Z` or `X,Y,Z`.
pub fn goal(text: &str) -> Result<Goal, String> {
    match text.split(',').map(number).collect::<Result<Vec<_>, _>>()?[..] {
        [x, z] => Ok(Goal::at(x, z)),
        [x, y, z] => Ok(Goal::at(x, z).with_y(y)),
        ref found => Err(format!("expected 2 numbers, X,Z, or 3, X,Y,Z, not {}", found.len())),
    }
}

/// The six numbers of a planar state, and any of an averaged one's other fields as `NAME=VALUE`.
pub fn start(text: &str) -> Result<AveragedState, String> {
    let (named, planar): (Vec<_>, Vec<_>) = text.split(',').partition(|part| part.contains('='));
    let mut state = AveragedState::from(State::from_array(numbers(&planar.join(","))?));
    for (name, value) in named.iter().filter_map(|part| part.split_once('=')) {
        *match name.trim() {
            "y" => &mut state.y,
            "roll" => &mut state.roll,
            "heading" => &mut state.heading,
            "tail" => &mut state.tail,
            "frequency" => &mut state.frequency,
            _ => return Err(format!("`{name}` is none of y, roll, heading, tail and frequency")),
        } = number(value)?;
    }
    Ok(state)
}

/// The start without `--from`, at the origin.
pub fn usual_start(vehicle: AnyVehicle) -> Result<AveragedState> {
    let AnyVehicle::Averaged(vehicle) = vehicle else {
        return Ok(AveragedState::level(LAUNCH_SPEED));
    };
    let performance = AveragedModel::new(vehicle)?.performance();
    let steady = performance.cruise.or(performance.best_glide).map(|trim| trim.motion().into());
    steady.ok_or_else(|| Failure::new("the vehicle has no steady flight to start in; give --from"))
}

/// Checked here, so that a table's first row is not blamed for it.
pub fn tolerance(text: &str) -> Result<f64, String> {
    let goal = Goal::at(1.0, 0.0).with_tolerance(number(text)?);
    let checked = Problem::new(State::level(LAUNCH_SPEED), goal).validate(&Vehicle::default());
    checked.map(|()| goal.tolerance).map_err(|error| error.to_string())
}
