//! The trajectories that Pascual Callejo published from OSPA (`paskymail/Neuronal_Networks`).
//!
//! Those files have three habits that the import undoes:
//!
//! - Pitch rate, frequency and the time step are in the authors' unit of time; all else is SI.
//! - In a flight whose last action is `[]`, a row's action leaves its state. In any other, it is
//!   the action that arrived there, and the first is a placeholder.
//! - Durations are not recorded, and steps are cut short at the goal or at a limit. Each is
//!   recovered as the time at which the flight model passes nearest the next state.

use std::collections::HashMap;
use std::path::Path;

use orni_dynamics::{Flight, FlightModel, Maneuver, State, Violation};

use super::{FileError, Table};
use crate::dataset::{check_maneuver, check_state, grow};
use crate::{Dataset, DatasetError};

/// The authors' unit of time (s).
const TIME_UNIT: f64 = 0.031_711_241_871_541_74;
/// The spacing of their program's samples, in that unit. A step ends on its last sample.
const SAMPLE: f64 = 0.03;
/// The longest step (s), which bounds the work for a row.
const MAX_STEP: f64 = 60.0;
/// A step that replays this well (m) is exact.
const EXACT: f64 = 0.001;
/// A step that replays worse than this (m) was not flown as recorded.
const MISMATCH: f64 = 0.05;

const COLUMNS: [&str; 6] =
    ["id_camino", "id_in_seq", "current_state", "goal_state", "out_action", "timesteps"];

/// A data set read from a public OSPA file, and how well the flight model agrees with it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct OspaImport {
    /// The flights, in SI units and in the order of their numbers.
    pub dataset: Dataset,
    /// How many steps end before their full time.
    pub cut_steps: usize,
    /// How many steps end more than 1 mm from their recorded state when flown again.
    pub inexact_steps: usize,
    /// The greatest such distance over all steps (m).
    pub worst_replay: f64,
}

struct Row {
    flight: u32,
    position: u32,
    line: u64,
    state: State,
    /// Tail and frequency, or NaN for `[]`.
    action: [f64; 2],
}

/// Each flight's goal and full step (s), by its number.
type Aims = HashMap<u32, (State, f64)>;

impl OspaImport {
    /// Imports the file at `path`, whose flights are of `model`'s vehicle: the default one, for the
    /// published files. Rows may be in any order. It is an error if over a tenth of the steps do
    /// not replay to 5 cm.
    pub fn read(path: impl AsRef<Path>, model: &FlightModel) -> Result<Self, FileError> {
        let (mut rows, aims) = read_rows(Table::open(&path, &COLUMNS, &[])?)?;
        // Taken from the back, the rows give up their memory as the data set grows.
        rows.sort_unstable_by_key(|row| std::cmp::Reverse((row.flight, row.position, row.line)));
        let dataset = Dataset::new(*model.vehicle());
        let mut import = Self { dataset, cut_steps: 0, inexact_steps: 0, worst_replay: 0.0 };
        let (mut mismatches, steps) = (Vec::new(), rows.len() - aims.len());
        while let Some(number) = rows.last().map(|row| row.flight) {
            let begin = rows.iter().rposition(|row| row.flight != number).map_or(0, |i| i + 1);
            let flight: Vec<Row> = rows.drain(begin..).rev().collect();
            let added = import.add(model, &flight, aims[&number], &mut mismatches);
            added.map_err(|(line, message)| FileError::new(&path, message).at_line(line))?;
            if mismatches.len() > steps / 10 {
                let message = "this and over a tenth of the other states do not follow from their \
                               actions; are the flights another vehicle's?";
                return Err(FileError::new(path, message.to_owned()).at_line(mismatches[0]));
            }
            if rows.len() < rows.capacity() / 8 * 7 {
                rows.shrink_to_fit();
            }
        }
        Ok(import)
    }

    /// Adds one flight, and the lines of its steps that do not replay. An error has its line.
    fn add(
        &mut self,
        model: &FlightModel,
        rows: &[Row],
        (goal, full): (State, f64),
        mismatches: &mut Vec<u64>,
    ) -> Result<(), (u64, String)> {
        if let Some((due, row)) = (0..).zip(rows).find(|(due, row)| row.position != *due) {
            let (flight, found) = (row.flight, row.position);
            let fault = if found < due { (found, "twice") } else { (due, "nowhere") };
            return Err((
                row.line,
                format!("flight {flight} has id_in_seq {} {}", fault.0, fault.1),
            ));
        }
        let leaves = rows.last().is_some_and(|row| row.action[0].is_nan());
        let mut maneuvers = Vec::with_capacity(rows.len());
        for (from, to) in rows.iter().zip(&rows[1..]) {
            let Row { action: [tail, frequency], line, .. } = *if leaves { from } else { to };
            if tail.is_nan() {
                return Err((line, "out_action is [] in the middle of a flight".to_owned()));
            }
            let whole = Maneuver { tail, frequency, duration: full };
            let start = Flight::new(model, from.state);
            let (mut duration, mut error) = recover_duration(&start, whole, to.state);
            if error > EXACT {
                // Slow flapping is stiff, and needs a finer step than anything that is planned.
                (duration, error) = recover_duration(&start.with_fineness(16.0), whole, to.state);
            }
            self.cut_steps += usize::from(duration < full);
            self.inexact_steps += usize::from(error > EXACT);
            self.worst_replay = self.worst_replay.max(error);
            mismatches.extend((error > MISMATCH).then_some(to.line));
            maneuvers.push(whole.lasting(duration));
        }
        let states: Vec<State> = rows.iter().map(|row| row.state).collect();
        self.dataset.push(goal, &states, &maneuvers).map_err(|e| (rows[0].line, e.to_string()))
    }
}

fn read_rows(mut table: Table) -> Result<(Vec<Row>, Aims), FileError> {
    let (mut rows, mut aims) = (Vec::new(), Aims::new());
    while table.next_row()? {
        let (flight, position, line) = (table.index(0)?, table.index(1)?, table.line());
        let (state, goal) = (read_state(&table, 2)?, read_state(&table, 3)?);
        let full = ((table.number(5)? / SAMPLE).floor() - 1.0) * SAMPLE * TIME_UNIT;
        if !(full > 0.0 && full <= MAX_STEP) {
            let expected = format!("a step of up to {MAX_STEP} s, in units of {TIME_UNIT:.4} s");
            return Err(table.bad_cell(5, &expected));
        }
        aims.try_reserve(1).map_err(|_| table.error(DatasetError::OutOfMemory))?;
        if *aims.entry(flight).or_insert((goal, full)) != (goal, full) {
            let message = "goal_state or timesteps differs from the flight's earlier rows";
            return Err(table.error(message.to_owned()));
        }
        if rows.len() == Dataset::MAX_STATES {
            return Err(table.error(DatasetError::TooLarge));
        }
        grow(&mut rows, 1).map_err(|cause| table.error(cause))?;
        rows.push(Row { flight, position, line, state, action: read_action(&table, 4)? });
    }
    if rows.is_empty() {
        return Err(table.error("there are no flights below the header".to_owned()));
    }
    Ok((rows, aims))
}

/// Exactly `N` numbers in brackets.
fn parse_list<const N: usize>(text: &str) -> Option<[f64; N]> {
    let mut items = text.strip_prefix('[')?.strip_suffix(']')?.split(',');
    let mut values = [0.0; N];
    for value in &mut values {
        *value = items.next()?.trim().parse().ok()?;
    }
    items.next().is_none().then_some(values)
}

fn read_state(table: &Table, column: usize) -> Result<State, FileError> {
    let expected = "a list of six numbers: [x, z, u, w, pitch, pitch rate]";
    let values = parse_list(&table.text(column)).ok_or_else(|| table.bad_cell(column, expected))?;
    let state = State { pitch_rate: values[5] / TIME_UNIT, ..State::from_array(values) };
    check_state(&state).map(|()| state).map_err(|cause| table.error(cause))
}

fn read_action(table: &Table, column: usize) -> Result<[f64; 2], FileError> {
    let text = table.text(column);
    if text == "[]" {
        return Ok([f64::NAN; 2]);
    }
    let list = parse_list(&text).ok_or_else(|| table.bad_cell(column, "[tail, frequency] or []"));
    let [tail, frequency] = list?;
    // Rounding undoes the change of unit's, which would leave 4 Hz just under the vehicle's limit.
    let frequency = (frequency / TIME_UNIT * 1e6).round() / 1e6;
    let checked = check_maneuver(&Maneuver { tail, frequency, duration: 0.0 });
    checked.map(|()| [tail, frequency]).map_err(|cause| table.error(cause))
}

/// The time within `whole` at which a flight from `start` passes nearest `to` (s), and how near (m).
fn recover_duration(start: &Flight<'_, FlightModel>, whole: Maneuver, to: State) -> (f64, f64) {
    let (mut time, mut nearest) = (0.0, f64::INFINITY);
    let mut flight = start.clone();
    // Past a limit the model may give out, but the recorded step has ended by then.
    let _ = flight.fly(whole, |step| {
        let chord = [step.to.x - step.from.x, step.to.z - step.from.z];
        let offset = [to.x - step.from.x, to.z - step.from.z];
        let share = along(offset, chord).clamp(0.0, 1.0);
        let [dx, dz] = [0, 1].map(|i| offset[i] - share * chord[i]);
        if dx * dx + dz * dz < nearest {
            (time, nearest) = (step.time - (1.0 - share) * step.duration, dx * dx + dz * dz);
        }
        Ok::<_, Violation>(())
    });
    // A cut step is at least one sample short.
    if whole.duration - time < 0.5 * SAMPLE * TIME_UNIT {
        return (whole.duration, flight.state().distance_to(to.x, to.z));
    }
    let after = |time| {
        let mut flight = start.clone();
        let _ = flight.fly(whole.lasting(time), |_| Ok::<_, Violation>(()));
        flight.state()
    };
    // The chords assume a steady speed; one Newton step corrects that.
    let near = after(time);
    time += along([to.x - near.x, to.z - near.z], near.ground_velocity([0.0; 2]));
    time = time.clamp(0.0, whole.duration);
    (time, after(time).distance_to(to.x, to.z))
}

/// The multiple of `direction` that comes nearest `offset`.
fn along(offset: [f64; 2], [x, z]: [f64; 2]) -> f64 {
    (offset[0] * x + offset[1] * z) / (x * x + z * z).max(f64::MIN_POSITIVE)
}
