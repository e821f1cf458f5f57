//! Flights as inputs and targets.
//!
//! Two things differ from the thesis, whose flights end on an appended goal at zero speed:
//!
//! - A flight's goal is taken to be where it ended. OSPA only comes within its tolerance, and a
//!   network that copied that would add OSPA's miss to its own.
//! - The last step, which was cut at the goal's x, is drawn out to a full step along its chord. So
//!   every predicted step takes the same time, a path crosses the goal's x at flying speed, and
//!   cutting it there gives back the recorded end.

use core::array::from_fn;

use ndarray::aview2;
use orni_data::{Dataset, Normaliser, Trajectory};
use orni_dynamics::{Maneuver, State};
use orni_nn::{Activation, CrossEntropy, Examples, Loss};

use super::LearningError;
use crate::learned::rollout::goal_state;
use crate::{Architecture, ManeuverSet};

/// Controls that differ by less than this are one class (rad and Hz). Recorded ones are rounded.
const SAME_CONTROL: f64 = 1e-4;
/// A maneuver within this share of the time step is a full one.
const SAME_DURATION: f64 = 0.01;
/// A last step shorter than this share of a full one has no direction to speak of.
const SHORTEST_CHORD: f64 = 1e-3;

fn class_of(controls: &[(f64, f64)], maneuver: &Maneuver) -> Option<usize> {
    controls.iter().position(|&(tail, frequency)| {
        (tail - maneuver.tail).abs().max((frequency - maneuver.frequency).abs()) < SAME_CONTROL
    })
}

/// The thesis's set if that holds every maneuver of `dataset`, or else those that it uses.
pub(super) fn maneuver_set(dataset: &Dataset) -> Result<ManeuverSet, LearningError> {
    let flown = || dataset.iter().flat_map(|flight| flight.maneuvers());
    let thesis = ManeuverSet::thesis();
    if flown().all(|maneuver| class_of(thesis.controls(), maneuver).is_some()) {
        return Ok(thesis);
    }
    let mut controls = Vec::new();
    for maneuver in flown() {
        if controls.len() <= 255 && class_of(&controls, maneuver).is_none() {
            controls.push((maneuver.tail, maneuver.frequency));
        }
    }
    ManeuverSet::new(controls).or(Err(LearningError::Unsuitable(
        "the flights use over 255 different controls, so they do not come from a set of maneuvers",
    )))
}

/// The time step of `dataset`, which nearly all maneuvers but each flight's last must have (s).
pub(super) fn time_step(dataset: &Dataset) -> Result<f64, LearningError> {
    let step = dataset.time_step();
    let inner = || dataset.iter().flat_map(|flight| flight.maneuvers().iter().rev().skip(1));
    let short = inner().filter(|maneuver| maneuver.duration < step * (1.0 - SAME_DURATION)).count();
    if step < crate::learned::model::MIN_TIME_STEP {
        Err(LearningError::Unsuitable("the data set has no maneuvers to learn from"))
    } else if short > inner().count() / 10 {
        Err(LearningError::Unsuitable(
            "the maneuvers must all last one time step, but for each flight's last",
        ))
    } else {
        Ok(step)
    }
}

/// How one architecture's examples are made.
pub(super) struct Lessons<'a> {
    pub architecture: Architecture,
    pub normaliser: Normaliser,
    pub maneuvers: &'a ManeuverSet,
    pub time_step: f64,
}

impl Lessons<'_> {
    pub(super) fn examples<'a>(
        &self,
        flights: impl Iterator<Item = Trajectory<'a>>,
    ) -> Result<Examples, LearningError> {
        let classifies = self.architecture == Architecture::Action;
        let mut examples = Examples::new(6, if classifies { 1 } else { 6 });
        for flight in flights {
            let goal = goal_state(flight.end().x, flight.end().z);
            let states = self.full_steps(flight);
            let rows: Vec<_> = states.iter().map(|&s| self.normaliser.encode(s, goal)).collect();
            let inputs = aview2(&rows[..rows.len() - 1]);
            if classifies {
                let class = |maneuver| class_of(self.maneuvers.controls(), maneuver).unwrap_or(0);
                let classes =
                    flight.maneuvers()[..inputs.nrows()].iter().map(|m| [class(m) as f32]);
                examples.push(inputs, aview2(&classes.collect::<Vec<_>>()))?;
            } else if self.architecture == Architecture::Integrator {
                let rate = |pair: &[[f32; 6]]| {
                    from_fn(|i| (pair[1][i] - pair[0][i]) / self.time_step as f32)
                };
                examples
                    .push(inputs, aview2(&rows.windows(2).map(rate).collect::<Vec<[f32; 6]>>()))?;
            } else {
                examples.push(inputs, aview2(&rows[1..]))?;
            }
        }
        Ok(examples)
    }

    /// The flight's states, with its last step drawn out to full length.
    fn full_steps(&self, flight: Trajectory<'_>) -> Vec<State> {
        let mut states = flight.states().to_vec();
        let share = flight.maneuvers().last().map_or(1.0, |last| last.duration / self.time_step);
        if share < SHORTEST_CHORD {
            states.pop();
        } else if let [.., from, end] = &mut states[..] {
            *end = end.at(from.x + (end.x - from.x) / share, from.z + (end.z - from.z) / share);
        }
        states
    }
}

/// Cross-entropy for a target that is the index of its class, which saves storing one-hot rows.
/// With one right class it is also the KL divergence.
pub(super) struct ClassEntropy;

impl Loss for ClassEntropy {
    fn evaluate(
        &self,
        activation: Activation,
        sums: &[f32],
        target: &[f32],
        gradient: &mut [f32],
    ) -> f32 {
        let mut one_hot = [0.0; 256];
        one_hot[target[0] as usize] = 1.0;
        CrossEntropy.evaluate(activation, sums, &one_hot[..sums.len()], gradient)
    }
}
