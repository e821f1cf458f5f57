//! Setpoints as CSV.

use std::io::{self, Write};

use orni_dynamics::{AveragedState, State};
use orni_math::Vector;

use crate::Setpoint;

const COMMANDS: &str = "tail,frequency,maneuver_time,attack,ground_x,ground_z,energy";
const AVERAGED: &str = ",y,ground_y,roll,heading,roll_command,tail_state,frequency_state";

/// Writes the columns `time`, `x`, `z`, `u`, `w`, `pitch`, `pitch_rate`, `tail`, `frequency`,
/// `maneuver_time`, `attack`, `ground_x`, `ground_z` and `energy`. An averaged vehicle also has `y`,
/// `ground_y`, `roll`, `heading`, `roll_command`, `tail_state` and `frequency_state`.
///
/// `tail`, `frequency` and `roll_command` are the commands. The actuators follow them in
/// `tail_state`, `frequency_state` and `roll`.
///
/// ```no_run
/// # use orni_dynamics::{FlightModel, Vehicle};
/// # let (model, plan) = (FlightModel::new(Vehicle::default())?, orni_planner::Plan::default());
/// orni_data::write_atomically("setpoints.csv", |file| {
///     orni_planner::write_setpoints(file, plan.setpoints(&model, 0.02))
/// })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_setpoints<S: Into<AveragedState>, C: Vector<f64>>(
    mut stream: impl Write,
    setpoints: impl IntoIterator<Item = Setpoint<S, C>>,
) -> io::Result<()> {
    let rolls = C::LEN > 2;
    let more = if rolls { AVERAGED } else { "" };
    writeln!(stream, "time,{},{COMMANDS}{more}", State::NAMES.join(","))?;
    for Setpoint { time, state, control, maneuver_time, ground_velocity, energy, .. } in setpoints {
        let state: AveragedState = state.into();
        let AveragedState { x, z, u, w, pitch, pitch_rate, y, roll, heading, tail, frequency } =
            state;
        let (attack, [ground_x, ground_y, ground_z]) = (state.attack(), ground_velocity);
        write!(stream, "{time:.6},{x:.6},{z:.6},{u:.6},{w:.6},{pitch:.6},{pitch_rate:.6}")?;
        // The commands keep every digit, since rounding could take one past its limit.
        write!(stream, ",{},{},{maneuver_time:.6}", control.at(0), control.at(1))?;
        write!(stream, ",{attack:.6},{ground_x:.6},{ground_z:.6},{energy:.6}")?;
        if rolls {
            write!(stream, ",{y:.6},{ground_y:.6},{roll:.6},{heading:.6}")?;
            write!(stream, ",{},{tail:.6},{frequency:.6}", control.at(2))?;
        }
        writeln!(stream)?;
    }
    Ok(())
}
