//! The filter's slow half: its covariance, and the gain for the next measurement.

use core::f64::consts::TAU;

use orni_dynamics::ModelExt;
use orni_math::{Vector, decay, each};
use orni_trajectory::Disturbances;

use super::{Estimator, Hidden, OUTPUTS, STATES, offsets};
use crate::flyer::Flyer;
use crate::measurement::deviations;
use crate::predictor::{INSTANT, NUDGE, Point, Predictor};

/// The model's own error, in scales per √s, and the same for the position (m/√s).
const MODEL_NOISE: f64 = 0.01;
const POSITION_NOISE: f64 = 0.003;
/// No sensor is trusted beyond this.
const LEAST_NOISE: f64 = 1e-3;
/// How fast the ripple wanders, in its own amplitudes per √s.
const RIPPLE_WANDER: f64 = 0.2;
/// The pitch rate that a ripple of one weight stirs (rad/s).
const RIPPLE_PITCH_RATE: f64 = 0.1;
/// A gain serves measurements whose spacing is within this factor of the one that it was made for.
const SPACING_FACTOR: f64 = 1.6;
/// The spacing that is expected until one has been seen (s).
const USUAL_SPACING: f64 = 0.02;
/// A gain serves for this long, after which the flight has changed too much (s).
const LIFETIME: f64 = 0.25;

type Matrix = [[f64; STATES]; STATES];

#[derive(Clone)]
pub(super) struct Gain {
    /// That after the measurement that the gain was made for.
    covariance: Matrix,
    /// The change of the estimate for a surprise in each output. A Cortex-M4 has only `f32` in hardware.
    rows: [[f32; STATES]; OUTPUTS],
    /// The time between measurements (s), and the components of ground velocity that they have.
    spacing: f64,
    reads: [bool; 3],
    /// The measurements that it has served, and the gains that were made before it.
    uses: u32,
    age: u32,
}

impl Gain {
    pub const NONE: Self = Self {
        covariance: [[0.0; STATES]; STATES],
        rows: [[0.0; STATES]; OUTPUTS],
        spacing: 0.0,
        reads: [false; 3],
        uses: 0,
        age: 0,
    };

    /// The change of the estimate for these `surprises`.
    pub fn apply(&mut self, surprises: [f64; OUTPUTS]) -> [f64; STATES] {
        self.uses += 1;
        let mut change = [0.0f32; STATES];
        for (row, surprise) in self.rows.iter().zip(surprises) {
            let surprise = surprise as f32;
            change.iter_mut().zip(row).for_each(|(sum, gain)| *sum += surprise * gain);
        }
        change.map(f64::from)
    }

    /// The first gains change quickly, so each serves no more measurements than came before it.
    fn serves(&self, elapsed: f64, reads: [bool; 3]) -> bool {
        elapsed < SPACING_FACTOR * self.spacing
            && self.spacing < SPACING_FACTOR * elapsed
            && self.reads == reads
            && self.uses < self.age
            && f64::from(self.uses) * elapsed < LIFETIME
    }

    fn add_outer(&mut self, weight: f64, vector: &[f64; STATES]) {
        for (row, value) in self.covariance.iter_mut().zip(vector) {
            *row = row.plus(weight * value, *vector);
        }
    }
}

impl<M: Flyer> Estimator<M> {
    /// Takes up the airframe's errors, and makes the gain for a measurement like the last.
    #[inline(never)]
    pub fn look_ahead(&mut self) {
        let Gain { uses, spacing, reads, .. } = self.gain;
        if uses > 0 {
            self.make_gain(if spacing > INSTANT { spacing } else { USUAL_SPACING }, reads);
        }
    }

    /// Makes a gain for a measurement that comes `elapsed` (s) after the last, unless one is ready.
    pub(super) fn ready_gain(&mut self, elapsed: f64, reads: [bool; 3]) {
        if !self.gain.serves(elapsed, reads) {
            self.make_gain(elapsed, reads);
        }
    }

    /// Sets the covariance to that of a first guess.
    pub(super) fn forget(&mut self) {
        let Disturbances { mass_error, drag_error, ripple, .. } = self.predictor.expected;
        let (scale, uniform) = (self.nominal.scale(&self.point.motion), libm::sqrt(1.0 / 3.0));
        let hidden = [uniform * mass_error, uniform * drag_error, 0.2 * ripple, 0.2 * ripple];
        self.gain = Gain::NONE;
        for i in 0..Self::LEN {
            let deviation = match i {
                i if i < Point::<M>::MOTION => 0.5 * scale.at(i),
                i if i < Self::HIDDEN => self.gust(),
                i => hidden[i - Self::HIDDEN],
            };
            self.gain.covariance[i][i] = deviation * deviation;
        }
    }

    #[inline(never)]
    fn make_gain(&mut self, spacing: f64, reads: [bool; 3]) {
        let Some(time) = self.time else { return };
        self.predictor.model = self.nominal.with_errors(self.hidden[0], self.hidden[1]);
        let span = [time, time + spacing];
        let next = self.predict(span);
        if spacing > INSTANT {
            self.widen(span, &next.0);
        }
        self.narrow(next, reads);
        let gain = &mut self.gain;
        (gain.spacing, gain.reads, gain.uses) = (spacing, reads, 0);
        gain.age = gain.age.saturating_add(1);
    }

    /// An estimate with the value at `index` nudged, and by how much.
    fn nudged(&self, (point, hidden): (Point<M>, Hidden), index: usize) -> (Point<M>, Hidden, f64) {
        if let Some(i) = index.checked_sub(Self::HIDDEN) {
            return (point, hidden.with(i, hidden[i] + NUDGE), NUDGE);
        }
        let nudge = self.predictor.nudge(&point, index);
        (point.nudged(index, nudge), hidden, nudge)
    }

    /// Carries the covariance over a `span` of time (s), after which the estimate is at `end`.
    #[inline(never)]
    fn widen(&mut self, span @ [from, to]: [f64; 2], end: &Point<M>) {
        let (n, elapsed, expected) = (Self::LEN, to - from, self.predictor.expected);
        let [frequency, swing] = self.nominal.hidden_stroke(&end.motion);
        let (sin, cos) = self.ripple_turn(end, elapsed);
        // Row j holds the derivatives with respect to value j.
        let mut slopes: Matrix = each!(|j| [0.0; STATES].with(j, 1.0));
        for (j, row) in slopes.iter_mut().enumerate().take(n - 2).skip(M::AXES) {
            let (point, [mass, drag, ..], nudge) = self.nudged((self.point, self.hidden), j);
            let other = if j < Self::HIDDEN {
                self.replay(&self.predictor, point, span)
            } else {
                let model = self.nominal.with_errors(mass, drag);
                self.replay(&Predictor { model, ..self.predictor.clone() }, point, span)
            };
            let change = other.values().plus(-1.0, end.values());
            (0..Self::HIDDEN).for_each(|i| row[i] = change[i] / nudge);
        }
        slopes[n - 2][n - 2..n].copy_from_slice(&[cos, sin]);
        slopes[n - 1][n - 2..n].copy_from_slice(&[-sin, cos]);
        for _ in 0..2 {
            let rows = self.gain.covariance.map(|row| combination(&slopes[..n], &row));
            self.gain.covariance = core::array::from_fn(|i| core::array::from_fn(|j| rows[j][i]));
        }

        let fresh = self.gust() * self.gust() * (1.0 - decay(2.0 * elapsed / expected.gust_time));
        for axis in 0..M::AXES {
            let gust = [0.0; 3].with(M::axis(axis), 1.0);
            let motion = M::push(&end.motion, gust.map(|speed| -speed));
            let effect = Point::<M> { motion, gust, servos: [0.0; 3], phase: 0.0 }.values();
            self.gain.add_outer(fresh, &each!(|i| if i < Self::HIDDEN { effect[i] } else { 0.0 }));
        }
        let scale = self.nominal.scale(&end.motion);
        let ripple = expected.ripple * swing / (TAU * frequency).max(1.0);
        for i in (0..Point::<M>::MOTION).chain(n - 2..n) {
            let noise = match i {
                i if i < M::AXES => POSITION_NOISE,
                i if i < Point::<M>::MOTION => MODEL_NOISE * scale.at(i),
                _ => RIPPLE_WANDER * ripple,
            };
            self.gain.covariance[i][i] += noise * noise * elapsed;
        }
    }

    /// Takes a measurement of `estimate` into the covariance, one output at a time, and sets the gain.
    #[inline(never)]
    fn narrow(&mut self, estimate: (Point<M>, Hidden), reads: [bool; 3]) {
        let expected = self.outputs(estimate.0, estimate.1);
        let mut slopes = [[0.0; STATES]; OUTPUTS];
        for j in 0..Self::LEN {
            let (point, hidden, nudge) = self.nudged(estimate, j);
            let changes = offsets(self.outputs(point, hidden), expected);
            slopes.iter_mut().zip(changes).for_each(|(row, change)| row[j] = change / nudge);
        }
        for (row, _) in slopes[OUTPUTS - 3..].iter_mut().zip(reads).filter(|(_, is_read)| !is_read)
        {
            *row = [0.0; STATES];
        }
        let mut noise = self.predictor.expected;
        if self.nominal.hidden_stroke(&estimate.0.motion)[1] > 0.0 {
            noise.pitch_rate_noise += RIPPLE_PITCH_RATE * noise.ripple;
        }
        let variances = deviations(&noise).map(|noise| noise.max(LEAST_NOISE)).map(|x| x * x);
        let gain = &mut self.gain;
        for (slope, noise) in slopes.iter().zip(variances).filter(|x| *x.0 != [0.0; STATES]) {
            let spread = combination(&gain.covariance, slope);
            let variance = slope.iter().zip(spread).map(|(a, b)| a * b).sum::<f64>() + noise;
            gain.add_outer(-1.0 / variance, &spread);
        }
        gain.rows = core::array::from_fn(|i| {
            combination(&gain.covariance, &slopes[i]).map(|value| (value / variances[i]) as f32)
        });
    }
}

/// The sum of `rows`, each times its weight.
fn combination(rows: &[[f64; STATES]], weights: &[f64; STATES]) -> [f64; STATES] {
    let used = rows.iter().zip(weights).filter(|(_, weight)| **weight != 0.0);
    used.fold([0.0; STATES], |sum, (row, &weight)| sum.plus(weight, *row))
}
