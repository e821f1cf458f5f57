//! The disturbance smoother, which runs back through a filtered flight.
//!
//! `slope` and `information` are r and N in Durbin and Koopman's *Time Series Analysis by State
//! Space Methods*: the slope and curvature, by the state, of the later innovations' likelihood.

use super::matrix::{Half, Matrix, Row, ZERO, combine, congruence, dot};
use super::noise::{
    FIRST_GUSTS, FIRST_RIPPLES, GUSTS, MEASUREMENTS, PerSource, Score, Source, WALKS,
};
use super::{Correction, Linearisation};
use crate::flights::Step;
use crate::state::{ESTIMATED, MEASURED};

struct Smoother<'a, V> {
    lanes: V,
    slope: Row,
    information: Matrix,
    scores: &'a mut PerSource<Score>,
}

/// Adds one flight's evidence about each source of noise to `scores`.
#[inline(always)]
pub(super) fn score(
    lanes: impl Half,
    steps: &[Step],
    corrections: &[Correction],
    linearisations: &[Linearisation],
    scores: &mut PerSource<Score>,
) {
    let mut smoother = Smoother { lanes, slope: [0.0; ESTIMATED], information: ZERO, scores };
    // From a restart back to the sighting before it, nothing was learnt, and the filter may be NaN.
    let mut is_informed = false;
    for ((step, correction), linearisation) in
        steps.iter().zip(corrections).zip(linearisations).rev()
    {
        if correction.restarted {
            smoother.disturb(FIRST_GUSTS, &linearisation.gusts, &FIRST_RIPPLES, 1.0);
            (smoother.slope, smoother.information, is_informed) = ([0.0; ESTIMATED], ZERO, false);
        } else if step.sighting.is_some() {
            for i in (0..MEASURED).rev() {
                smoother.measure(i, correction, linearisation.innovations[i]);
            }
            is_informed = true;
        }
        if is_informed {
            smoother.disturb(GUSTS, &linearisation.gusts, &WALKS, step.duration);
            smoother.slope = combine(lanes, &linearisation.transition, &smoother.slope);
            congruence(lanes, &mut smoother.information, &linearisation.transition);
        }
    }
}

impl<V: Half> Smoother<'_, V> {
    /// Goes back through the measurement of state `i`.
    #[inline(always)]
    fn measure(&mut self, i: usize, correction: &Correction, innovation: f64) {
        let (gain, precision) =
            (correction.gains[i].map(f64::from), f64::from(correction.weights[i]).powi(2));
        let informed = combine(self.lanes, &self.information, &gain);
        let error = innovation * precision - dot(self.lanes, &gain, &self.slope);
        let variance = precision + dot(self.lanes, &gain, &informed);
        self.scores[MEASUREMENTS[i]].add(error * error, variance);
        self.slope[i] += error;
        self.information[i].iter_mut().zip(informed).for_each(|(entry, part)| *entry -= part);
        self.information.iter_mut().zip(informed).for_each(|(row, part)| row[i] -= part);
        self.information[i][i] += variance;
    }

    /// Scores sources whose variance is multiplied by `factor`, along `gusts` or on `single` states.
    #[inline(always)]
    fn disturb(
        &mut self,
        sources: [Source; 3],
        gusts: &[Row; 3],
        single: &[(Source, usize)],
        factor: f64,
    ) {
        for (source, gust) in sources.into_iter().zip(gusts) {
            let expected = dot(self.lanes, gust, &combine(self.lanes, &self.information, gust));
            self.scores[source]
                .add(factor * dot(self.lanes, gust, &self.slope).powi(2), factor * expected);
        }
        for &(source, i) in single {
            self.scores[source]
                .add(factor * self.slope[i].powi(2), factor * self.information[i][i]);
        }
    }
}
