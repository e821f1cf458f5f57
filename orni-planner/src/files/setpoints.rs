//! Setpoints as CSV.

use std::io::{self, Write};

use orni_dynamics::AveragedState;
use orni_math::Vector;

use crate::Setpoint;

#[rustfmt::skip]
const COLUMNS: [&str; 21] = [
    "time", "x", "z", "u", "w", "pitch", "pitch_rate", "tail", "frequency", "maneuver_time",
    "attack", "ground_x", "ground_z", "energy",
    "y", "ground_y", "roll", "heading", "roll_command", "tail_state", "frequency_state",
];
/// How many of the columns a vehicle that cannot turn has.
const PLANAR_COLUMNS: usize = 14;
/// These keep every digit, since rounding could take one past its limit.
const COMMANDS: [&str; 3] = ["tail", "frequency", "roll_command"];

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
    let names = setpoint_columns::<C>();
    writeln!(stream, "{}", names.join(","))?;
    for setpoint in setpoints {
        let mut comma = "";
        for (name, value) in names.iter().zip(setpoint_row(setpoint)) {
            if COMMANDS.contains(name) {
                write!(stream, "{comma}{value}")?;
            } else {
                write!(stream, "{comma}{value:.6}")?;
            }
            comma = ",";
        }
        writeln!(stream)?;
    }
    Ok(())
}

/// The columns that [`write_setpoints`] gives a model whose controls are `C`.
pub fn setpoint_columns<C: Vector<f64>>() -> &'static [&'static str] {
    if C::LEN > 2 { &COLUMNS } else { &COLUMNS[..PLANAR_COLUMNS] }
}

/// A setpoint's value in each of the [`setpoint_columns`].
pub fn setpoint_row<S: Into<AveragedState>, C: Vector<f64>>(
    setpoint: Setpoint<S, C>,
) -> impl Iterator<Item = f64> {
    let Setpoint { time, state, control, maneuver_time, ground_velocity, energy, .. } = setpoint;
    let state: AveragedState = state.into();
    let AveragedState { x, z, u, w, pitch, pitch_rate, y, roll, heading, tail, frequency } = state;
    let [ground_x, ground_y, ground_z] = ground_velocity;
    let roll_command = control.values().nth(2).unwrap_or(0.0);
    #[rustfmt::skip]
    let row: [f64; COLUMNS.len()] = [
        time, x, z, u, w, pitch, pitch_rate, control.at(0), control.at(1), maneuver_time,
        state.attack(), ground_x, ground_z, energy,
        y, ground_y, roll, heading, roll_command, tail, frequency,
    ];
    row.into_iter().take(setpoint_columns::<C>().len())
}
