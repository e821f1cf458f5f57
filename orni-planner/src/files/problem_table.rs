//! Many problems, as CSV.

use std::io::Read;
use std::path::Path;

use orni_data::{FileError, Table};
use orni_dynamics::{FlightModel, State, Vehicle};
use serde::{Deserialize, Serialize};

use crate::{Goal, Problem};

const REQUIRED: [&str; 8] = ["x", "z", "u", "w", "pitch", "pitch_rate", "goal_x", "goal_z"];
const OPTIONAL: [&str; 1] = ["reference_energy"];

/// The problems in a [`Table`] with the columns `x`, `z`, `u`, `w`, `pitch`, `pitch_rate`, `goal_x`
/// and `goal_z`, read one at a time in constant memory. It ends after its first error.
///
/// ```
/// use orni_dynamics::Vehicle;
/// use orni_planner::ProblemTable;
///
/// let text = "x,z,u,w,pitch,pitch_rate,goal_x,goal_z\n0,0,4.3,0,0,0,60,-20\n";
/// for row in ProblemTable::new("problems.csv", text.as_bytes(), &Vehicle::default())? {
///     assert_eq!(row?.problem.goal.x, 60.0);
/// }
/// # Ok::<(), orni_data::FileError>(())
/// ```
#[derive(Debug)]
pub struct ProblemTable {
    table: Table,
    model: FlightModel,
    tolerance: f64,
    ended: bool,
}

/// One row of a [`ProblemTable`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProblemRow {
    /// Its line in the file, from 1.
    pub line: u64,
    /// The problem, which is valid for the table's vehicle.
    pub problem: Problem,
    /// The energy of a known plan (J), if the row has a `reference_energy`.
    pub reference_energy: Option<f64>,
}

impl ProblemTable {
    /// Opens a file, whose problems will be checked for `vehicle`.
    pub fn open(path: impl AsRef<Path>, vehicle: &Vehicle) -> Result<Self, FileError> {
        Table::open(path, &REQUIRED, &OPTIONAL).and_then(|table| Self::over(table, vehicle))
    }

    /// As [`open`](Self::open), for a stream that errors will call `path`.
    pub fn new(
        path: impl AsRef<Path>,
        source: impl Read + Send + 'static,
        vehicle: &Vehicle,
    ) -> Result<Self, FileError> {
        Table::new(path, source, &REQUIRED, &OPTIONAL).and_then(|table| Self::over(table, vehicle))
    }

    fn over(table: Table, vehicle: &Vehicle) -> Result<Self, FileError> {
        let model = FlightModel::new(*vehicle).map_err(|error| table.error(error.to_string()))?;
        Ok(Self { table, model, tolerance: Goal::DEFAULT_TOLERANCE, ended: false })
    }

    /// Sets every goal's tolerance (m), in place of [`Goal::DEFAULT_TOLERANCE`].
    #[must_use]
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    fn read_row(&mut self) -> Result<Option<ProblemRow>, FileError> {
        if self.ended || !self.table.next_row()? {
            return Ok(None);
        }
        let mut values = [0.0; REQUIRED.len()];
        for (column, value) in values.iter_mut().enumerate() {
            *value = self.table.number(column)?;
        }
        let [start @ .., x, z] = values;
        let goal = Goal::at(x, z).with_tolerance(self.tolerance);
        let problem = Problem::new(State::from_array(start), goal);
        problem.validate_for(&self.model).map_err(|error| self.table.error(error.to_string()))?;
        let reference_energy = self.table.optional_number(REQUIRED.len())?;
        Ok(Some(ProblemRow { line: self.table.line(), problem, reference_energy }))
    }
}

impl Iterator for ProblemTable {
    type Item = Result<ProblemRow, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.read_row().transpose();
        self.ended = !matches!(row, Some(Ok(_)));
        row
    }
}
