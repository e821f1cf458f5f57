//! The finite sets of controls that a search or a classifier chooses from.

use alloc::vec::Vec;

use orni_dynamics::{FlightModel, Maneuver};
use serde::{Deserialize, Serialize};

use super::scales::Scales;
use crate::range::within;
use orni_trajectory::ProblemError;

/// From 1 to 255 pairs of tail deflection (rad) and frequency (Hz). A pair's place is its class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<(f64, f64)>", into = "Vec<(f64, f64)>")]
pub struct ManeuverSet(Vec<(f64, f64)>);

impl ManeuverSet {
    /// A set of `(tail, frequency)` pairs. A search skips those outside its vehicle's limits.
    pub fn new(controls: Vec<(f64, f64)>) -> Result<Self, ProblemError> {
        within("the size of a maneuver set", controls.len() as f64, [1.0, 255.0], "maneuvers")?;
        for &(tail, frequency) in &controls {
            within("a maneuver's tail", tail, [-1.0, 1.0], "rad")?;
            within("a maneuver's frequency", frequency, [0.0, 50.0], "Hz")?;
        }
        Ok(Self(controls))
    }

    /// The thesis's 35: tails of 0° to −6° at each of 0, 4, 5, 6 and 7 Hz, in that order.
    pub fn thesis() -> Self {
        let all: &[u8] = &[0, 1, 2, 3, 4, 5, 6];
        Self::grid(&[0.0, 4.0, 5.0, 6.0, 7.0].map(|frequency| (frequency, all)), degrees_up)
    }

    /// The OSPA paper's reduced set of 17.
    pub fn reduced() -> Self {
        let rows: [(f64, &[u8]); 4] = [
            (0.0, &[0, 1, 2, 3, 4, 5, 6]),
            (4.0, &[0, 3, 4, 5, 6]),
            (5.0, &[0, 3, 4]),
            (6.0, &[0, 2]),
        ];
        Self::grid(&rows, degrees_up)
    }

    /// Seven glides from a dive to a stall and nine ways to flap, spaced to suit the vehicle, and
    /// the ends of its tail's range if they are much further out.
    pub fn for_vehicle(model: &FlightModel) -> Self {
        Self::from_scales(model, &Scales::new(model))
    }

    pub(crate) fn from_scales(model: &FlightModel, scales: &Scales) -> Self {
        let limits = model.vehicle().limits;
        let (slowest, fastest) = (limits.min_frequency, limits.max_frequency);
        let rows: [(f64, &[u8]); 4] = [
            (0.0, &[0, 1, 2, 3, 4, 5, 6]),
            (slowest, &[0, 2, 3, 5]),
            (slowest + (fastest - slowest) / 3.0, &[2, 4]),
            (fastest, &[0, 3, 6]),
        ];
        let mut set = Self::grid(&rows, |step| scales.tail_at(f64::from(step) / 6.0));
        let ([stall, dive], width) = (scales.tails, scales.tails[1] - scales.tails[0]);

        let is_far = |tail: &f64| *tail < stall - width / 6.0 || *tail > dive + width / 6.0;
        set.0.extend(scales.wide_tails(&limits).into_iter().filter(is_far).map(|tail| (tail, 0.0)));
        set
    }

    fn grid(rows: &[(f64, &[u8])], tail: impl Fn(u8) -> f64) -> Self {
        let tail = &tail;
        let pairs = rows.iter().flat_map(|&(f, steps)| steps.iter().map(move |&s| (tail(s), f)));
        Self(pairs.collect())
    }

    /// The `(tail, frequency)` pairs, by class.
    pub fn controls(&self) -> &[(f64, f64)] {
        &self.0
    }

    /// The maneuver of a class, lasting `duration` (s), if there is such a class.
    pub fn maneuver(&self, class: usize, duration: f64) -> Option<Maneuver> {
        self.0.get(class).map(|&(tail, frequency)| Maneuver { tail, frequency, duration })
    }
}

fn degrees_up(degrees: u8) -> f64 {
    0.0 - f64::from(degrees).to_radians()
}

impl TryFrom<Vec<(f64, f64)>> for ManeuverSet {
    type Error = ProblemError;

    fn try_from(controls: Vec<(f64, f64)>) -> Result<Self, ProblemError> {
        Self::new(controls)
    }
}

impl From<ManeuverSet> for Vec<(f64, f64)> {
    fn from(set: ManeuverSet) -> Self {
        set.0
    }
}
