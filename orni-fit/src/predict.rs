//! Flying the model open loop beside a logged flight.

use std::array::from_fn;

use orni_math::LANES;
use serde::Serialize;

use crate::filter::filter;
use crate::filter::noise::{Noise, PerSource};
use crate::fleet::{Fleet, Flyer};
use crate::flights::{Flight, Step};
use crate::log::Pose;
use crate::rotation::{difference, length, wrap};
use crate::state::{POSITION, ROLL, State};

/// Before the first prediction, the filter follows a flight to find its speed and the wind: for
/// this share of it, but within these times (s).
const WARM_UP_SHARE: f64 = 0.125;
const WARM_UP: [f64; 2] = [0.2, 1.0];

/// A stretch of a logged flight, and what the model makes of it from its start and its commands.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prediction {
    /// The logged poses. There are at least two.
    pub logged: Vec<Pose>,
    /// The model's poses at the same times. They are NaN after it tumbles.
    pub predicted: Vec<Pose>,
}

impl Prediction {
    /// How long it is (s).
    pub fn duration(&self) -> f64 {
        self.logged
            .last()
            .zip(self.logged.first())
            .map_or(0.0, |(last, first)| last.time - first.time)
    }

    /// How far from the log it ends (m); infinite if the model tumbles.
    pub fn gap(&self) -> f64 {
        let ends = self.logged.last().zip(self.predicted.last());
        let gap = ends.map_or(0.0, |(logged, predicted)| {
            length(difference(logged.position, predicted.position))
        });
        if gap.is_nan() { f64::INFINITY } else { gap }
    }
}

/// Predicts a flight in stretches of `horizon` (s), or whole if it is shorter. Each starts from
/// the filter's estimate, which has seen nothing later.
pub(crate) fn predict(
    flyer: Flyer,
    noise: &Noise,
    flight: &Flight,
    horizon: f64,
) -> Vec<Prediction> {
    let fleet = Fleet::new([flyer; LANES]);
    let warm_up = (WARM_UP_SHARE * (flight.span[1] - flight.span[0])).clamp(WARM_UP[0], WARM_UP[1]);
    let corrections = filter(&fleet, noise, flight, &mut PerSource::default());
    let sightings =
        flight.steps.iter().enumerate().filter_map(|(i, step)| Some((i, step.sighting?.pose.time)));
    let sightings: Vec<_> =
        sightings.filter(|&(_, time)| time >= flight.span[0] + warm_up).collect();
    let (mut rest, mut predictions) = (&sightings[..], Vec::new());
    while let &[(first, start), _, ..] = rest {
        if !corrections[first].is_confirmed {
            rest = &rest[1..];
            continue;
        }
        if flight.span[1] - start < horizon && !predictions.is_empty() {
            break;
        }
        let last = rest.partition_point(|&(_, time)| time <= start + horizon).max(2) - 1;
        predictions.push(fly(
            &fleet,
            corrections[first].state,
            &flight.steps[first..=rest[last].0],
        ));
        rest = &rest[last..];
    }
    predictions
}

/// Flies on from `start`, which is the state after the first of the `steps`.
fn fly(fleet: &Fleet, start: State, steps: &[Step]) -> Prediction {
    let mut states = start.map(|value| [value; LANES]);
    let (mut logged, mut predicted) = (Vec::<Pose>::new(), Vec::new());
    for (index, step) in steps.iter().enumerate() {
        if index > 0 {
            fleet.advance(&mut states, step);
        }
        if let Some(sighting) = step.sighting {
            logged.push(sighting.pose);
            predicted.push(Pose {
                time: sighting.pose.time,
                position: from_fn(|i| logged[0].position[i] + f64::from(states[POSITION + i][0])),
                attitude: from_fn(|i| wrap(states[ROLL + i][0].into())),
            });
        }
    }
    Prediction { logged, predicted }
}
