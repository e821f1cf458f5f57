//! The backward pass: from a flight's derivatives to its feedback law.

use orni_math::{Vector, each};
use orni_optim::{LqrColumn, Riccati};
use orni_trajectory::Meter;

use super::Track;
use super::knot::{Knot, NO_LAW};
use crate::flyer::Flyer;
use crate::objective::{Objective, RESIDUALS, Stage};
use crate::predictor::{NUDGE, Point, VALUES, range};

type Column = LqrColumn<VALUES, RESIDUALS>;
const NO_EFFECT: Column = LqrColumn { next: [0.0; VALUES], residuals: [0.0; RESIDUALS] };

impl<M: Flyer> Track<M> {
    /// Gives a fresh plan a law to be flown by, about the plan's own path.
    pub fn linearise(&mut self, objective: &Objective<'_, M>, meter: &mut Meter<'_>) {
        if let Some(last) = self.knots.last() {
            self.end = objective.predictor.fly(&last.point, last.controls, last.duration);
            self.find_law(objective, meter);
        }
    }

    /// Differentiates each stage by finite differences, and sets its law.
    pub(super) fn find_law(&mut self, objective: &Objective<'_, M>, meter: &mut Meter<'_>) {
        let (predictor, n, mut riccati) =
            (objective.predictor, Point::<M>::LEN, Riccati::default());
        let (mut states, last) =
            ([NO_EFFECT; VALUES], objective.final_residuals(&self.aim, &self.end));
        for (j, column) in states[..n].iter_mut().enumerate() {
            let nudge = predictor.nudge(&self.end, j);
            let nudged = objective.final_residuals(&self.aim, &self.end.nudged(j, nudge));
            column.residuals = slope(nudged, last, nudge);
        }
        riccati.stage(&states[..n], &[], &last, [], 0.0);
        for knot in self.knots.iter_mut().rev() {
            let Knot { point, controls, duration, .. } = *knot;
            let steps = predictor.steps(&point, controls, duration);
            let fly = |from: &Point<M>, chosen| {
                let (held, duration) = knot.hold(from, chosen);
                (held, duration, objective.fly(from, held, duration, steps))
            };
            let (.., next) = fly(&point, controls);
            let chord = [point.position(), next.position()];
            let stage = objective.stage(chord, duration, knot.planned, knot.waypoint);
            let residuals = objective.residuals(&stage, &point, controls, &next);
            let column = |from: &Point<M>, (held, duration, to): (_, _, Point<M>), nudge| {
                let nudged = objective.residuals(&Stage { duration, ..stage }, from, held, &to);
                LqrColumn {
                    next: slope(to.values(), next.values(), nudge),
                    residuals: slope(nudged, residuals, nudge),
                }
            };
            for (j, state) in states[..n].iter_mut().enumerate() {
                let nudge = predictor.nudge(&point, j);
                let from = point.nudged(j, nudge);
                let moved = || (controls, duration, next.nudged(j, nudge));
                *state =
                    column(&from, if j < M::AXES { moved() } else { fly(&from, controls) }, nudge);
            }
            let [low, high] = knot.range(&predictor.model);
            let widest = range(&predictor.model, controls);
            let by_control = core::array::from_fn(|i| {
                let nudge = NUDGE * (widest[1][i] - widest[0][i]);
                let held = controls.with(i, controls[i] + nudge);
                if high[i] > low[i] { column(&point, fly(&point, held), nudge) } else { NO_EFFECT }
            });
            let bounds = each!(|i| [low[i] - controls[i], high[i] - controls[i]]);
            let law = riccati.stage(&states[..n], &by_control, &residuals, bounds, self.damping);
            knot.law = if law.step.iter().all(|step| step.is_finite()) { law } else { NO_LAW };
            meter.spend(n * (steps + 1));
        }
    }
}

fn slope<const N: usize>(nudged: [f64; N], base: [f64; N], nudge: f64) -> [f64; N] {
    let per_nudge = 1.0 / nudge;
    each!(|i| (nudged[i] - base[i]) * per_nudge)
}
