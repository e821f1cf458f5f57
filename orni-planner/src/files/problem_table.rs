//! Many problems, as CSV.

use std::f64::consts::FRAC_PI_2;
use std::io::Read;
use std::path::Path;

use orni_data::{FileError, Table};
use orni_dynamics::{Airframe, AveragedState, FlightModel, State};
use serde::{Deserialize, Serialize};

use crate::{Goal, Ornithopter, Problem, ProblemError, Site};

const REQUIRED: [&str; 8] = ["x", "z", "u", "w", "pitch", "pitch_rate", "goal_x", "goal_z"];
#[rustfmt::skip]
const OPTIONAL: [&str; 16] = [
    "y", "roll", "heading", "tail", "frequency",
    "goal_y", "tolerance", "min_speed", "max_speed", "max_energy", "min_pitch", "max_pitch",
    "wind_x", "wind_y", "wind_z", "reference_energy",
];

/// The problems in a [`Table`] with the columns `x`, `z`, `u`, `w`, `pitch`, `pitch_rate`, `goal_x`
/// and `goal_z`, read one at a time in constant memory. It ends after its first error.
///
/// | Optional columns | Hold |
/// |---|---|
/// | `y`, `roll`, `heading`, `tail`, `frequency` | the rest of an averaged vehicle's start |
/// | `goal_y`, `tolerance`, `min_speed`, `max_speed`, `max_energy`, `min_pitch`, `max_pitch` | the rest of the [`Goal`] |
/// | `wind_x`, `wind_y`, `wind_z` | a uniform wind |
/// | `reference_energy` | the energy of a known plan |
///
/// An empty cell is as if its column were absent. A value that the vehicle's model cannot honour is
/// an error.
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
pub struct ProblemTable<M: Ornithopter = FlightModel> {
    table: Table,
    model: M,
    tolerance: f64,
    ended: bool,
}

/// One row of a [`ProblemTable`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ProblemRow<S = State> {
    /// Its line in the file, from 1.
    pub line: u64,
    /// The problem, which is valid for the table's vehicle.
    pub problem: Problem<S>,
    /// The energy of a known plan (J), if the row has a `reference_energy`.
    pub reference_energy: Option<f64>,
}

impl<M: Ornithopter> ProblemTable<M> {
    /// Opens a file, whose problems will be checked for `vehicle`.
    pub fn open(
        path: impl AsRef<Path>,
        vehicle: &impl Airframe<Model = M>,
    ) -> Result<Self, FileError> {
        Table::open(path, &REQUIRED, &OPTIONAL).and_then(|table| Self::over(table, vehicle))
    }

    /// As [`open`](Self::open), for a stream that errors will call `path`.
    pub fn new(
        path: impl AsRef<Path>,
        source: impl Read + Send + 'static,
        vehicle: &impl Airframe<Model = M>,
    ) -> Result<Self, FileError> {
        Table::new(path, source, &REQUIRED, &OPTIONAL).and_then(|table| Self::over(table, vehicle))
    }

    fn over(table: Table, vehicle: &impl Airframe<Model = M>) -> Result<Self, FileError> {
        let model = vehicle.model().map_err(|error| table.error(error.to_string()))?;
        Ok(Self { table, model, tolerance: Goal::DEFAULT_TOLERANCE, ended: false })
    }

    /// Sets the tolerance (m) of rows that have none, in place of [`Goal::DEFAULT_TOLERANCE`].
    #[must_use]
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    fn read_row(&mut self) -> Result<Option<ProblemRow<M::State>>, FileError> {
        if self.ended || !self.table.next_row()? {
            return Ok(None);
        }
        let mut values = [0.0; REQUIRED.len()];
        for (column, value) in values.iter_mut().enumerate() {
            *value = self.table.number(column)?;
        }
        let mut optional = [None; OPTIONAL.len()];
        for (column, value) in optional.iter_mut().enumerate() {
            *value = self.table.optional_number(REQUIRED.len() + column)?;
        }
        let [given @ .., reference_energy] = optional;
        let problem =
            self.problem(values, given).map_err(|error| self.table.error(error.to_string()))?;
        Ok(Some(ProblemRow { line: self.table.line(), problem, reference_energy }))
    }

    fn problem(
        &self,
        [start @ .., goal_x, goal_z]: [f64; REQUIRED.len()],
        [y, roll, heading, tail, frequency, goal @ .., wind_x, wind_y, wind_z]: [Option<f64>;
            OPTIONAL.len()
                - 1],
    ) -> Result<Problem<M::State>, ProblemError> {
        let [y, roll, heading, tail, frequency] =
            [y, roll, heading, tail, frequency].map(Option::unwrap_or_default);
        let start =
            AveragedState { y, roll, heading, tail, frequency, ..State::from_array(start).into() };

        let [goal_y, tolerance, min_speed, max_speed, max_energy, min_pitch, max_pitch] = goal;
        let mut goal = Goal::at(goal_x, goal_z).with_tolerance(tolerance.unwrap_or(self.tolerance));
        (goal.y, goal.max_energy) = (goal_y, max_energy);
        (goal.min_speed, goal.max_speed) = (min_speed, max_speed);
        if min_pitch.or(max_pitch).is_some() {
            goal = goal.with_pitch(min_pitch.unwrap_or(-FRAC_PI_2), max_pitch.unwrap_or(FRAC_PI_2));
        }

        let wind = [wind_x, wind_y, wind_z].map(Option::unwrap_or_default);
        let problem = Problem::new(M::own_state(start)?, goal)
            .with_site(Site::default().with_wind_vector(wind));
        match problem.validate_for(&self.model) {
            Ok(()) => Ok(problem),
            // A scenario's keys, which a table calls by other names.
            Err(ProblemError::NeedsAveraged("site.wind")) => {
                Err(ProblemError::NeedsAveraged("wind_y"))
            }
            Err(ProblemError::NeedsAveraged("goal.y")) => {
                Err(ProblemError::NeedsAveraged("goal_y"))
            }
            Err(error) => Err(error),
        }
    }
}

impl<M: Ornithopter> Iterator for ProblemTable<M> {
    type Item = Result<ProblemRow<M::State>, FileError>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.read_row().transpose();
        self.ended = !matches!(row, Some(Ok(_)));
        row
    }
}
