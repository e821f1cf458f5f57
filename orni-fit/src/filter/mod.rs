//! An extended Kalman filter that follows a logged flight with the model.
//!
//! Besides the vehicle's motion it estimates the wind and the stroke's ripple, so that neither is
//! mistaken for aerodynamics. Its gains and weights turn the fit into plain least squares: see
//! [`crate::innovations`]. A backward pass then says how large each source of noise really is.

mod matrix;
pub(crate) mod noise;
mod smoother;

use std::array::from_fn;

use crate::state::{
    ATTACK, Airflow, ESTIMATED, FREQUENCY, HEADING, MEASURED, PITCH, POSITION, ROLL, SPEED, STATES,
    State, TAIL, sighted,
};
use matrix::{Half, Matrix, Row, ZERO, add_outer, congruence, transpose};
use noise::{
    FIRST_GUSTS, FIRST_RIPPLES, GUSTS, MEASUREMENTS, Noise, PerSource, Score, Source, WALKS,
};
use orni_math::{Isa, Kernel, LANES, dispatch};

use crate::fleet::Fleet;
use crate::flights::{Flight, Sighting, Step};
use crate::rotation::wrap;

/// An innovation past this many standard deviations is an outlier. Its variance is raised by the
/// fourth power of its excess, so that the wilder it is, the less it moves anything.
const OUTLIER: f64 = 4.0;
/// After this long (s) with no sighting free of outliers, the filter has lost the vehicle.
const MAX_DOUBT: f64 = 0.3;
/// It has also lost it if the airspeed (m/s), the pitch or the angle of attack (rad) nears a singularity.
const MIN_SPEED: f32 = 0.2;
const MAX_ANGLE: f32 = 1.45;
/// The uncertainty at a start, well above a sighting's own: position, attitude, speed, attack, pitch rate.
const FIRST_DEVIATIONS: [f64; 9] = [0.02, 0.02, 0.02, 0.03, 0.03, 0.03, 0.7, 0.15, 2.0];
/// The step in each state for finite differences, in its own unit. It is a compromise between
/// `f32`'s rounding and the model's curvature.
const DIFFERENCE: f32 = 1.0 / 256.0;

/// What the filter did at the end of a step.
#[derive(Clone)]
pub(crate) struct Correction {
    /// Whether it started afresh from the step's sighting, and so used no innovations.
    pub(crate) restarted: bool,
    /// Whether the step has a sighting that agreed with the estimate.
    pub(crate) is_confirmed: bool,
    /// For each measured state in turn, how far its innovation moves each estimate.
    pub(crate) gains: [[f32; ESTIMATED]; MEASURED],
    /// One over the standard deviation of each of those innovations, and then of the power's.
    pub(crate) weights: [f32; MEASURED + 1],
    /// The estimate afterwards, from the log up to this time alone.
    pub(crate) state: State,
}

/// What the smoother needs of a step, besides its [`Correction`].
struct Linearisation {
    /// The derivative of the step's end by its start.
    transition: Matrix,
    gusts: [Row; 3],
    innovations: [f64; MEASURED],
}

/// Filters a flight with the vehicle in every lane of `fleet`, and adds its evidence to `scores`.
pub(crate) fn filter(
    fleet: &Fleet,
    noise: &Noise,
    flight: &Flight,
    scores: &mut PerSource<Score>,
) -> Vec<Correction> {
    let mut state = [0.0; STATES];
    [state[TAIL], state[FREQUENCY], _] = flight.steps[0].command.map(|command| command as f32);
    let filter = Filter {
        fleet,
        noise,
        state,
        power: 0.0,
        covariance: ZERO,
        doubted_since: Some(f64::NEG_INFINITY),
    };
    dispatch(Pass { filter, steps: &flight.steps, scores })
}

struct Pass<'a> {
    filter: Filter<'a>,
    steps: &'a [Step],
    scores: &'a mut PerSource<Score>,
}

impl Kernel for Pass<'_> {
    type Output = Vec<Correction>;

    #[inline(always)]
    fn run<I: Isa>(mut self, isa: I) -> Vec<Correction> {
        let mut corrections = Vec::with_capacity(self.steps.len());
        let mut linearisations = Vec::with_capacity(self.steps.len());
        for step in self.steps {
            let mut linearisation = self.filter.predict(isa.f64x8(), step);
            corrections.push(self.filter.correct(
                isa.f64x8(),
                step,
                &mut linearisation,
                self.scores,
            ));
            linearisations.push(linearisation);
        }
        smoother::score(isa.f64x8(), self.steps, &corrections, &linearisations, self.scores);
        corrections
    }
}

struct Filter<'a> {
    fleet: &'a Fleet,
    noise: &'a Noise,
    state: State,
    /// The model's power in that state (W).
    power: f64,
    covariance: Matrix,
    /// The time since which every sighting has had outliers (s).
    doubted_since: Option<f64>,
}

impl Filter<'_> {
    #[inline(always)]
    fn predict(&mut self, lanes: impl Half, step: &Step) -> Linearisation {
        // Lane j has state j moved a little. Position affects nothing else, so its lanes stay put,
        // and the first of them carries the estimate itself.
        let mut states = self.state.map(|value| [value; LANES]);
        (ROLL..ESTIMATED).for_each(|j| states[j][j] += DIFFERENCE);
        self.power = self.fleet.advance(&mut states, step)[0].into();
        self.state = states.map(|values| values[0]);
        let mut transition = ZERO;
        for (row, values) in transition.iter_mut().zip(&states) {
            *row = from_fn(|j| f64::from((values[j] - values[0]) / DIFFERENCE));
        }
        (POSITION..ROLL).for_each(|i| transition[i][i] = 1.0);

        congruence(lanes, &mut self.covariance, &transpose(&transition));
        let gusts = gusts(&self.state);
        for (source, gust) in GUSTS.into_iter().zip(&gusts) {
            add_outer(lanes, &mut self.covariance, self.noise[source] * step.duration, gust);
        }
        for (source, i) in WALKS {
            self.covariance[i][i] += self.noise[source] * step.duration;
        }
        Linearisation { transition, gusts, innovations: [0.0; MEASURED] }
    }

    #[inline(always)]
    fn correct(
        &mut self,
        lanes: impl Half,
        step: &Step,
        linearisation: &mut Linearisation,
        scores: &mut PerSource<Score>,
    ) -> Correction {
        let mut correction = Correction {
            restarted: false,
            is_confirmed: false,
            gains: [[0.0; ESTIMATED]; MEASURED],
            weights: [0.0; MEASURED + 1],
            state: self.state,
        };
        if let Some(power) = step.power {
            // Power sensors err by a share of what they read.
            let expected = self.power;
            let usual = self.noise[Source::Power] * expected * expected;
            let variance = robust(usual, power - expected);
            scores[Source::Power].add(
                (power - expected).powi(2) / variance / self.noise[Source::Power],
                1.0 / self.noise[Source::Power],
            );
            correction.weights[MEASURED] =
                if variance > 0.0 { variance.sqrt().recip() as f32 } else { 0.0 };
        }
        match &step.sighting {
            Some(sighting) if self.is_lost(sighting.pose.time) => {
                linearisation.gusts = self.restart(lanes, sighting);
                correction.restarted = true;
            }
            Some(sighting) => {
                linearisation.innovations = self.measure(lanes, sighting, &mut correction)
            }
            None => {}
        }
        correction.state = self.state;
        correction
    }

    fn is_lost(&self, time: f64) -> bool {
        let is_regular = self.state[SPEED] > MIN_SPEED
            && [PITCH, ATTACK].iter().all(|&i| self.state[i].abs() < MAX_ANGLE);
        let is_finite =
            (0..ESTIMATED).all(|i| (self.covariance[i][i] + f64::from(self.state[i])).is_finite());
        self.doubted_since.is_some_and(|since| time - since > MAX_DOUBT)
            || !is_regular
            || !is_finite
    }

    /// Returns the directions of the unknown wind.
    #[inline(always)]
    fn restart(&mut self, lanes: impl Half, sighting: &Sighting) -> [Row; 3] {
        self.state[..ESTIMATED].copy_from_slice(&sighted(sighting));
        (self.covariance, self.doubted_since) = (ZERO, None);
        for (i, deviation) in FIRST_DEVIATIONS.into_iter().enumerate() {
            self.covariance[i][i] = deviation * deviation;
        }
        for (source, i) in FIRST_RIPPLES {
            self.covariance[i][i] = self.noise[source];
        }
        let gusts = gusts(&self.state);
        for (source, gust) in FIRST_GUSTS.into_iter().zip(&gusts) {
            add_outer(lanes, &mut self.covariance, self.noise[source], gust);
        }
        gusts
    }

    /// Takes in the parts of a pose one at a time, and returns their innovations.
    #[inline(always)]
    fn measure(
        &mut self,
        lanes: impl Half,
        sighting: &Sighting,
        correction: &mut Correction,
    ) -> [f64; MEASURED] {
        let ([moved, measured], mut has_outlier) = (targets(sighting, self.state[HEADING]), false);
        let mut innovations = [0.0; MEASURED];
        self.state.iter_mut().zip(moved).for_each(|(value, moved)| *value -= moved);
        for i in 0..MEASURED {
            let (innovation, row) = (measured[i] - self.state[i], self.covariance[i]);
            let usual = row[i] + self.noise[MEASUREMENTS[i]];
            let variance = robust(usual, innovation.into());
            has_outlier |= variance > usual;
            let inverse = variance.recip();
            add_outer(lanes, &mut self.covariance, -inverse, &row);
            correction.gains[i] = row.map(|covariance| (covariance * inverse) as f32);
            for (value, gain) in self.state.iter_mut().zip(correction.gains[i]) {
                *value += gain * innovation;
            }
            (correction.weights[i], innovations[i]) = (inverse.sqrt() as f32, innovation.into());
        }
        correction.is_confirmed = !has_outlier;
        self.doubted_since = has_outlier.then(|| self.doubted_since.unwrap_or(sighting.pose.time));
        innovations
    }
}

/// The change in state from a gust of 1 m/s along the heading, across it, and upwards.
#[inline(always)]
fn gusts(state: &State) -> [Row; 3] {
    let airflow = Airflow::of(state);
    airflow.level_axes().map(|axis| {
        let change = airflow.gust(axis);
        from_fn(|i| change[i].into())
    })
}

/// What to take from the measured states so that they count from a new sighting, and what it then
/// measures them as. Whole turns come off the `heading`.
#[inline(always)]
pub(crate) fn targets(sighting: &Sighting, heading: f32) -> [[f32; MEASURED]; 2] {
    let ([x, y, z], [roll, pitch, logged]) = (sighting.moved, sighting.pose.attitude);
    let ahead = f64::from(heading) - logged;
    let parts = [[x, y, z, 0.0, 0.0, ahead - wrap(ahead)], [0.0, 0.0, 0.0, roll, pitch, logged]];
    parts.map(|part| part.map(|value| value as f32))
}

#[inline(always)]
fn robust(variance: f64, innovation: f64) -> f64 {
    variance.max((innovation / OUTLIER).powi(4) / variance)
}
