//! Guesses for a model of which nothing is known but its trait.

use alloc::boxed::Box;

use orni_dynamics::{Model, ModelExt, Segment};
use orni_math::{Vector, each};
use orni_trajectory::{Effort, Fault, Task};

use super::{Attempts, SKETCH_LENGTH, Source, Strategy};

/// Each sketch's controls as shares of their ranges in its first half and its second, and its length
/// as a multiple of the time that the start's speed would take.
const SKETCHES: [([f64; 2], f64); 7] = [
    ([0.5, 0.5], 1.0),
    ([0.5, 0.5], 1.5),
    ([0.4, 0.6], 1.3),
    ([0.6, 0.4], 1.3),
    ([0.3, 0.3], 1.3),
    ([0.7, 0.7], 1.3),
    ([0.5, 0.5], 2.5),
];

/// The model's own first guess, and then even sketches in each of its modes.
#[derive(Clone, Copy)]
pub(crate) struct General;

impl<M: Model> Strategy<M> for General {
    fn run(&mut self, attempts: &mut Attempts<'_, '_, M>) {
        let (task, problem) = (attempts.shooting.task, attempts.problem);
        sketch(attempts, 0, SKETCHES[0]);
        task.model.first_guess(&problem.start, problem.goal.position(), &mut attempts.space.guess);
        attempts.refine(Source::search("the model's first guess"), Effort::THOROUGH);
        for (mode, shape) in (0..M::MODES).flat_map(|mode| SKETCHES.map(|shape| (mode, shape))) {
            if attempts.is_done() {
                break;
            }
            sketch(attempts, mode, shape);
            attempts.refine(Source::search("even sketch"), Effort::THOROUGH);
        }
    }

    fn diagnose(&self, _: &Task<'_, M>) -> Option<Fault> {
        None
    }

    fn fresh(&self) -> Box<dyn Strategy<M>> {
        Box::new(Self)
    }
}

fn sketch<M: Model>(
    attempts: &mut Attempts<'_, '_, M>,
    mode: usize,
    (shares, stretch): ([f64; 2], f64),
) {
    let (task, guess) = (&attempts.shooting.task, &mut attempts.space.guess);
    let time = stretch * task.distance() / task.ground_speed(&task.start).max(1.0);
    let count = ((time / (1.15 * task.model.min_duration())) as usize).clamp(2, SKETCH_LENGTH);
    let [low, high] = task.model.control_range(mode);
    guess.clear();
    guess.extend((0..count).map(|index| {
        let control = each!(|i| low.at(i) + shares[2 * index / count] * (high.at(i) - low.at(i)));
        task.model.clamp_maneuver(Segment::new(control, time / count as f64), false)
    }));
}
