//! Data sets from OSPA.

use core::ops::ControlFlow;

use orni_data::{Dataset, DatasetError};
use orni_dynamics::{Flight, Maneuver, State, Vehicle, Violation};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::LearningError;
use crate::learned::rollout::goal_state;
use crate::published::scales::Scales;
use crate::range::within;
use crate::{Goal, MAX_DISTANCE, OspaPlanner, OspaSettings, Planner, Problem};

/// The flights between reports of progress, for each thread.
const ROUND: usize = 256;
/// The problems drawn for one flight before giving up.
const ATTEMPTS: usize = 200;
/// The default range of distances and the tolerance, in the ground that a time step covers at the
/// flattest glide. For the default vehicle they are about 15 to 110 m, and 1 m.
const DISTANCES: [f64; 2] = [3.07, 22.5];
const TOLERANCE: f64 = 0.204;
/// The share of goals that are above the flattest glide. Without them, a network that meets such a
/// goal flaps as hard as it can.
const FLAPPING_SHARE: f64 = 0.12;

/// Draws random problems for a vehicle, and keeps the flights with which OSPA reaches them.
///
/// Half of the flights start level and a little slow, as after a launch, and half at any speed and
/// pitch. Most goals lie between a 45° dive and the flattest glide, and the rest up to level flight. Each flight depends only
/// on the seed and its number, and not on how many threads work on them.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use orni_dynamics::Vehicle;
/// use orni_planner::Generator;
///
/// let generator = Generator::new(Vehicle::default()).seed(7);
/// let dataset = generator.generate(20, |_| ControlFlow::Continue(()))?;
/// assert!(dataset.iter().all(|flight| flight.miss() < 1.1));
/// # Ok::<(), orni_planner::LearningError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Generator {
    vehicle: Vehicle,
    seed: u64,
    distances: Option<[f64; 2]>,
    tolerance: Option<f64>,
    search: OspaSettings,
}

/// What all flights of one run share.
struct Survey {
    seed: u64,
    scales: Scales,
    distances: [f64; 2],
    tolerance: f64,
}

type Flown = (State, Vec<State>, Vec<Maneuver>);

impl Generator {
    /// With seed 0, and ranges that follow from the vehicle.
    pub fn new(vehicle: Vehicle) -> Self {
        Self { vehicle, seed: 0, distances: None, tolerance: None, search: OspaSettings::default() }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how far ahead the goals are (m): by default 15 to 110 m for the default vehicle.
    pub fn distances(self, nearest: f64, furthest: f64) -> Self {
        Self { distances: Some([nearest, furthest]), ..self }
    }

    /// Sets how near its goal each flight must end (m): by default 1 m for the default vehicle.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Sets OSPA's settings. Unless they have one, the time step suits the middle distance.
    pub fn search(self, search: OspaSettings) -> Self {
        Self { search, ..self }
    }

    /// Makes this many `flights` on rayon's threads. `progress` is told how many are done so far,
    /// and can stop early with those.
    pub fn generate(
        &self,
        flights: usize,
        mut progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Dataset, LearningError> {
        if flights > Self::MAX_FLIGHTS {
            return Err(DatasetError::TooLarge.into());
        }
        let (planner, survey) = self.prepare()?;
        let mut dataset = Dataset::new(self.vehicle);
        while dataset.len() < flights {
            let end = flights.min(dataset.len() + ROUND * rayon::current_num_threads());
            let numbers = (dataset.len()..end).into_par_iter().with_max_len(8);
            let round: Option<Vec<Flown>> =
                numbers.map_init(|| planner.clone(), |ospa, n| survey.fly(ospa, n)).collect();
            let round = round.ok_or(LearningError::Unsuitable(
                "OSPA reaches almost none of the goals; try other distances or a wider tolerance",
            ))?;
            for (goal, states, maneuvers) in round {
                dataset.push(goal, &states, &maneuvers)?;
            }
            if progress(dataset.len()).is_break() {
                break;
            }
        }
        Ok(dataset)
    }

    /// The most flights in one run, which is about what a [`Dataset`] holds.
    pub const MAX_FLIGHTS: usize = Dataset::MAX_STATES / 12;

    fn prepare(&self) -> Result<(OspaPlanner, Survey), LearningError> {
        let planner = OspaPlanner::with_settings(self.vehicle, self.search.clone())?;
        let scales = Scales::new(planner.model());
        let stride = scales.speed * scales.time;
        let distances = self.distances.unwrap_or(DISTANCES.map(|steps| steps * stride));
        // The longest goal, with its drop, must still be a valid problem.
        within("the nearest distance", distances[0], [0.1, MAX_DISTANCE / 2.0], "m")?;
        within("the furthest distance", distances[1], [distances[0], MAX_DISTANCE / 2.0], "m")?;
        let tolerance = self.tolerance.unwrap_or(TOLERANCE * stride);
        within("the tolerance", tolerance, [0.001, distances[0]], "m")?;
        let time_step = Some(planner.time_step(0.5 * (distances[0] + distances[1])));
        let settings = OspaSettings { time_step, ..self.search.clone() };
        let planner = OspaPlanner::with_settings(self.vehicle, settings)?;
        Ok((planner, Survey { seed: self.seed, scales, distances, tolerance }))
    }
}

impl Survey {
    fn fly(&self, planner: &mut OspaPlanner, number: usize) -> Option<Flown> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(number as u64);
        let (goal, plan) = (0..ATTEMPTS).find_map(|_| {
            let problem = self.draw(&mut random);
            let plan = planner.plan(&problem).ok()?;
            (plan.is_reached() && !plan.maneuvers.is_empty()).then_some((problem.goal, plan))
        })?;
        let (mut flight, mut states) = (Flight::new(planner.model(), plan.start), vec![plan.start]);
        for &maneuver in &plan.maneuvers {
            flight.fly(maneuver, |_| Ok::<_, Violation>(())).ok()?;
            states.push(flight.state());
        }
        Some((goal_state(goal.x, goal.z), states, plan.maneuvers))
    }

    fn draw(&self, random: &mut ChaCha8Rng) -> Problem {
        let Self { scales, distances: [nearest, furthest], .. } = *self;
        let mut between = |low: f64, high: f64| low + (high - low) * random.random::<f64>();
        let start = if between(0.0, 1.0) < 0.5 {
            State::level(scales.speed * between(0.7, 1.1))
        } else {
            let (speed, attack) = (scales.speed * between(0.4, 2.2), between(-0.15, 0.25));
            let (u, w) = (speed * attack.cos(), speed * attack.sin());
            let pitch_rate = between(-0.4, 0.4) / scales.time;
            State { u, w, pitch: between(-0.6, 0.5), pitch_rate, ..State::default() }
        };
        let x = between(nearest, furthest);
        let glide = scales.speed_height(start.airspeed())
            - scales.speed_height(scales.speed)
            - scales.sink * x;
        let z = if between(0.0, 1.0) < FLAPPING_SHARE {
            glide + scales.sink * x * between(0.0, 1.0).powi(2)
        } else {
            between(glide.min(-x.min(0.5 * furthest)), glide)
        };
        Problem::new(start, Goal::at(x, z).with_tolerance(self.tolerance))
    }
}
