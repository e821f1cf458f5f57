//! The CSV form of a data set: one row for each state, with the maneuver that leaves it.

use std::io::{self, Write};
use std::path::Path;

use orni_dynamics::{Maneuver, State, Vehicle};

use super::{FileError, Table};
use crate::dataset::{check_maneuver, check_state};
use crate::{Dataset, DatasetError};

#[rustfmt::skip]
const REQUIRED: [&str; 13] = [
    "flight", "step", "x", "z", "u", "w", "pitch", "pitch_rate", "tail", "frequency", "duration",
    "goal_x", "goal_z",
];
const OPTIONAL: [&str; 4] = ["goal_u", "goal_w", "goal_pitch", "goal_pitch_rate"];
const FLIGHT: usize = 0;
const STEP: usize = 1;
const STATE: usize = 2;
const MANEUVER: usize = 8;
const GOAL: usize = 11;

impl Dataset {
    /// Writes the flights as CSV, with every digit of each number. The vehicle is left out.
    pub fn write_csv(&self, mut stream: impl Write) -> io::Result<()> {
        writeln!(stream, "{},{}", REQUIRED.join(","), OPTIONAL.join(","))?;
        let (mut digits, mut row, mut goal) = (ryu::Buffer::new(), String::new(), String::new());
        let mut append = |text: &mut String, values: &[f64]| {
            values.iter().for_each(|&value| text.extend([",", digits.format(value)]));
        };
        for (number, flight) in self.iter().enumerate() {
            goal.clear();
            append(&mut goal, &flight.goal().to_array());
            for (step, state) in flight.states().iter().enumerate() {
                row.clear();
                append(&mut row, &state.to_array());
                match flight.maneuvers().get(step) {
                    Some(next) => append(&mut row, &[next.tail, next.frequency, next.duration]),
                    None => row.push_str(",,,"),
                }
                writeln!(stream, "{number},{step}{row}{goal}")?;
            }
        }
        Ok(())
    }

    /// Reads flights of `vehicle` from a [`Table`] like the one that [`write_csv`](Self::write_csv)
    /// writes. Each flight's rows must be together and in order.
    pub fn load_csv(path: impl AsRef<Path>, vehicle: Vehicle) -> Result<Self, FileError> {
        let mut table = Table::open(&path, &REQUIRED, &OPTIONAL)?;
        let mut dataset = Self::new(vehicle);
        let (mut states, mut maneuvers) = (Vec::new(), Vec::new());
        let (mut name, mut aim, mut last_line) = (String::new(), State::default(), 0);
        while table.next_row()? {
            let (state, maneuver, goal) = read_row(&table)?;
            if states.is_empty() {
                (name, aim) = (table.text(FLIGHT).into_owned(), goal);
            } else if table.text(FLIGHT) != name {
                break;
            }
            if table.index(STEP)? as usize != states.len() {
                let expected = states.len();
                let order = "a flight's rows go in order from 0, and only its last has no maneuver";
                return Err(table.bad_cell(STEP, &format!("{expected}: {order}")));
            }
            if goal != aim {
                return Err(table.error("the goal differs from the flight's first row".to_owned()));
            }
            if states.len() == Self::MAX_FLIGHT_STATES {
                return Err(table.error(DatasetError::TooLarge));
            }
            states.push(state);
            maneuvers.extend(maneuver);
            last_line = table.line();
            if maneuver.is_none() {
                dataset.push(goal, &states, &maneuvers).map_err(|cause| table.error(cause))?;
                states.clear();
                maneuvers.clear();
            }
        }
        if states.is_empty() {
            return Ok(dataset);
        }
        let message = "the flight stops here, but its last row must leave tail, frequency and \
                       duration empty; are rows missing or out of order?";
        Err(FileError::new(path, message.to_owned()).at_line(last_line))
    }
}

fn read_row(table: &Table) -> Result<(State, Option<Maneuver>, State), FileError> {
    let (mut state, mut goal) = ([0.0; 6], [0.0; 6]);
    for i in 0..6 {
        state[i] = table.number(STATE + i)?;
        goal[i] = match GOAL + i < REQUIRED.len() {
            true => table.number(GOAL + i)?,
            false => table.optional_number(GOAL + i)?.unwrap_or(0.0),
        };
    }
    let (state, goal) = (State::from_array(state), State::from_array(goal));
    check_state(&state).map_err(|cause| table.error(cause))?;
    if (MANEUVER..GOAL).all(|column| table.text(column).is_empty()) {
        return Ok((state, None, goal));
    }
    let [tail, frequency, duration] = [0, 1, 2].map(|i| table.number(MANEUVER + i));
    let maneuver = Maneuver { tail: tail?, frequency: frequency?, duration: duration? };
    check_maneuver(&maneuver).map_err(|cause| table.error(cause))?;
    Ok((state, Some(maneuver), goal))
}
