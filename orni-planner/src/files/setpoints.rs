//! Setpoints as CSV.

use std::io::{self, Write};

use orni_dynamics::State;

use crate::Setpoint;

/// Writes the columns `time`, `x`, `z`, `u`, `w`, `pitch`, `pitch_rate`, `tail`, `frequency` and
/// `maneuver_time`.
///
/// ```no_run
/// # use orni_dynamics::{FlightModel, Vehicle};
/// # let (model, plan) = (FlightModel::new(Vehicle::default())?, orni_planner::Plan::default());
/// orni_data::write_atomically("setpoints.csv", |file| {
///     orni_planner::write_setpoints(file, plan.setpoints(&model, 0.02))
/// })?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_setpoints(
    mut stream: impl Write,
    setpoints: impl IntoIterator<Item = Setpoint>,
) -> io::Result<()> {
    writeln!(stream, "time,{},tail,frequency,maneuver_time", State::NAMES.join(","))?;
    for Setpoint { time, state, control, maneuver_time, .. } in setpoints {
        let (tail, frequency) = (control.tail, control.frequency);
        let State { x, z, u, w, pitch, pitch_rate } = state;
        // The controls keep every digit, since rounding could take one past its limit.
        write!(stream, "{time:.6},{x:.6},{z:.6},{u:.6},{w:.6},{pitch:.6},{pitch_rate:.6}")?;
        writeln!(stream, ",{tail},{frequency},{maneuver_time:.6}")?;
    }
    Ok(())
}
