//! Flights, kept in flat buffers.

use alloc::vec::Vec;

use orni_dynamics::{MAX_DURATION, Maneuver, OutOfRange, State, Vehicle};
use serde::{Deserialize, Serialize};

/// The largest coordinate (m).
const MAX_COORDINATE: f64 = 1e8;

/// One flight of a [`Dataset`]. Maneuver `i` leads from state `i` to state `i + 1`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Trajectory<'a> {
    goal: State,
    states: &'a [State],
    maneuvers: &'a [Maneuver],
}

impl<'a> Trajectory<'a> {
    /// The state that the flight aimed at.
    pub fn goal(&self) -> State {
        self.goal
    }

    /// The start, and the state after each maneuver. Never empty.
    pub fn states(&self) -> &'a [State] {
        self.states
    }

    /// The maneuvers, one fewer than the states.
    pub fn maneuvers(&self) -> &'a [Maneuver] {
        self.maneuvers
    }

    /// The first state.
    pub fn start(&self) -> State {
        self.states[0]
    }

    /// The last state.
    pub fn end(&self) -> State {
        self.states[self.maneuvers.len()]
    }

    /// The distance in the plane from the last state to the goal (m).
    pub fn miss(&self) -> f64 {
        self.end().distance_to(self.goal.x, self.goal.z)
    }
}

/// Flights of one vehicle in still air. It takes 72 bytes a state and 32 a flight.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "DatasetFields")]
pub struct Dataset {
    vehicle: Vehicle,
    states: Vec<State>,
    maneuvers: Vec<Maneuver>,
    /// Each flight's goal, and where its states end in `states`.
    flights: Vec<(State, usize)>,
}

/// Why a flight cannot join a [`Dataset`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DatasetError {
    /// There is not exactly one more state than there are maneuvers.
    #[error("a flight needs one more state than maneuvers, but has {states} and {maneuvers}")]
    Lengths {
        /// The number of states.
        states: usize,
        /// The number of maneuvers.
        maneuvers: usize,
    },
    /// A number is outside its range, or is not a number.
    #[error(transparent)]
    OutOfRange(#[from] OutOfRange),
    /// See [`Dataset::MAX_STATES`] and [`Dataset::MAX_FLIGHT_STATES`].
    #[error(
        "a data set holds at most {} states, and at most {} in one flight",
        Dataset::MAX_STATES,
        Dataset::MAX_FLIGHT_STATES
    )]
    TooLarge,
    /// The memory could not be allocated.
    #[error("there is not enough memory for the data set")]
    OutOfMemory,
}

impl Dataset {
    /// The most states in all: about five million mid-range flights.
    pub const MAX_STATES: usize = 50_000_000;
    /// The most states in one flight.
    pub const MAX_FLIGHT_STATES: usize = 100_000;

    /// An empty data set for `vehicle`.
    pub fn new(vehicle: Vehicle) -> Self {
        Self { vehicle, states: Vec::new(), maneuvers: Vec::new(), flights: Vec::new() }
    }

    /// Adds a flight that aimed at `goal`. After an error the data set is unchanged.
    pub fn push(
        &mut self,
        goal: State,
        states: &[State],
        maneuvers: &[Maneuver],
    ) -> Result<(), DatasetError> {
        if states.len() != maneuvers.len() + 1 {
            return Err(DatasetError::Lengths { states: states.len(), maneuvers: maneuvers.len() });
        }
        if states.len() > Self::MAX_FLIGHT_STATES {
            return Err(DatasetError::TooLarge);
        }
        states.iter().chain([&goal]).try_for_each(check_state)?;
        maneuvers.iter().try_for_each(check_maneuver)?;
        self.reserve(1, states.len())?;
        self.states.extend_from_slice(states);
        self.maneuvers.extend_from_slice(maneuvers);
        self.flights.push((goal, self.states.len()));
        Ok(())
    }

    /// Makes room for more `flights` with `states` between them.
    pub(crate) fn reserve(&mut self, flights: usize, states: usize) -> Result<(), DatasetError> {
        if states > Self::MAX_STATES - self.states.len() || flights > states {
            return Err(DatasetError::TooLarge);
        }
        grow(&mut self.states, states)?;
        grow(&mut self.maneuvers, states - flights)?;
        grow(&mut self.flights, flights)
    }

    /// The vehicle that flew the flights.
    pub fn vehicle(&self) -> &Vehicle {
        &self.vehicle
    }

    /// The number of flights.
    pub fn len(&self) -> usize {
        self.flights.len()
    }

    /// Whether there are no flights.
    pub fn is_empty(&self) -> bool {
        self.flights.is_empty()
    }

    /// The number of states in all flights.
    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// The length of a step that is not cut short, which is the longest maneuver's (s).
    pub fn time_step(&self) -> f64 {
        self.maneuvers.iter().fold(0.0, |longest, maneuver| maneuver.duration.max(longest))
    }

    /// The flight at `index`, if there is one.
    pub fn get(&self, index: usize) -> Option<Trajectory<'_>> {
        (index < self.len()).then(|| self.flight(index))
    }

    /// The flights, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Trajectory<'_>> + Clone {
        (0..self.len()).map(|index| self.flight(index))
    }

    /// A copy of the flights at `indices`, such as one side of a split. Indices past the end are
    /// skipped.
    pub fn select(&self, indices: &[usize]) -> Result<Self, DatasetError> {
        let mut chosen = Self::new(self.vehicle);
        for flight in indices.iter().filter_map(|&index| self.get(index)) {
            chosen.push(flight.goal, flight.states, flight.maneuvers)?;
        }
        Ok(chosen)
    }

    fn flight(&self, index: usize) -> Trajectory<'_> {
        let begin = index.checked_sub(1).map_or(0, |before| self.flights[before].1);
        let (goal, end) = self.flights[index];
        let maneuvers = &self.maneuvers[begin - index..end - index - 1];
        Trajectory { goal, states: &self.states[begin..end], maneuvers }
    }
}

/// Grows by a quarter rather than doubling, since these buffers can take most of the memory.
pub(crate) fn grow<T>(buffer: &mut Vec<T>, more: usize) -> Result<(), DatasetError> {
    if buffer.capacity() - buffer.len() >= more {
        return Ok(());
    }
    buffer.try_reserve_exact(more.max(buffer.len() / 4)).map_err(|_| DatasetError::OutOfMemory)
}

pub(crate) fn check_state(state: &State) -> Result<(), DatasetError> {
    OutOfRange::check("x", state.x, [-MAX_COORDINATE, MAX_COORDINATE], "m")?;
    OutOfRange::check("z", state.z, [-MAX_COORDINATE, MAX_COORDINATE], "m")?;
    OutOfRange::check("u", state.u, [-1000.0, 1000.0], "m/s")?;
    OutOfRange::check("w", state.w, [-1000.0, 1000.0], "m/s")?;
    OutOfRange::check("pitch", state.pitch, [-6.3, 6.3], "rad")?;
    OutOfRange::check("pitch_rate", state.pitch_rate, [-1000.0, 1000.0], "rad/s")?;
    Ok(())
}

pub(crate) fn check_maneuver(maneuver: &Maneuver) -> Result<(), DatasetError> {
    OutOfRange::check("tail", maneuver.tail, [-1.0, 1.0], "rad")?;
    OutOfRange::check("frequency", maneuver.frequency, [0.0, 50.0], "Hz")?;
    OutOfRange::check("duration", maneuver.duration, [0.0, MAX_DURATION], "s")?;
    Ok(())
}

#[derive(Deserialize)]
#[serde(rename = "Dataset")]
struct DatasetFields {
    vehicle: Vehicle,
    flights: Vec<TrajectoryFields>,
}

#[derive(Deserialize)]
#[serde(rename = "Trajectory")]
struct TrajectoryFields {
    goal: State,
    states: Vec<State>,
    maneuvers: Vec<Maneuver>,
}

impl TryFrom<DatasetFields> for Dataset {
    type Error = DatasetError;

    fn try_from(fields: DatasetFields) -> Result<Self, DatasetError> {
        let mut dataset = Self::new(fields.vehicle);
        for flight in fields.flights {
            dataset.push(flight.goal, &flight.states, &flight.maneuvers)?;
        }
        Ok(dataset)
    }
}

impl Serialize for Dataset {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        use serde::ser::SerializeStruct;
        let mut fields = serializer.serialize_struct("Dataset", 2)?;
        fields.serialize_field("vehicle", &self.vehicle)?;
        fields.serialize_field("flights", &self.iter().collect::<Vec<_>>())?;
        fields.end()
    }
}
