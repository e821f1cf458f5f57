//! An extended Kalman filter for the motion, the gust, the airframe's errors and the stroke's ripple.

use alloc::collections::VecDeque;
use core::f64::consts::TAU;

use orni_dynamics::ModelExt;
use orni_math::{Vector, decay, distance, each, sin_cos, wrap_angle};
use orni_trajectory::Disturbances;

use crate::flyer::Flyer;
use crate::measurement::Measurement;
use crate::predictor::{Controls, INSTANT, NUDGE, Point, Predictor, range};

/// The motion and the gust, and then the [`Hidden`] values.
const STATES: usize = 11 + 3 + 4;
/// What is sensed of the state, and then the velocity over the ground.
const OUTPUTS: usize = 9 + 3;
const HEADING: usize = 8;
/// Enough commands for the longest latency at 100 Hz.
const HISTORY: usize = 128;
/// The model's own error, in scales per √s, and the same for the position (m/√s).
const MODEL_NOISE: f64 = 0.01;
const POSITION_NOISE: f64 = 0.003;
/// No sensor is trusted beyond this, and no air is taken to be calmer than that (m/s).
const LEAST_NOISE: f64 = 1e-3;
const LEAST_GUST: f64 = 0.03;
/// The steady wind follows the measured one this slowly, in gust lifetimes.
const STEADY_LAG: f64 = 30.0;
/// Wind beyond this many standard deviations of a gust is steady.
const WILDEST_GUST: f64 = 3.5;
/// The filter starts again from a position that is this far, and ten deviations, from its own (m).
const LOST: f64 = 1.0;
/// How fast the ripple wanders, in its own amplitudes per √s.
const RIPPLE_WANDER: f64 = 0.2;
/// The pitch rate that a ripple of one weight stirs (rad/s).
const RIPPLE_PITCH_RATE: f64 = 0.1;

/// The factors on mass and drag, and the ripple's upward speed with its quadrature (m/s).
type Hidden = [f64; 4];
type Matrix = [[f64; STATES]; STATES];

/// What a pilot believes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate<S> {
    /// The state at the latest command, with the actuators' positions and without the ripple.
    pub state: S,
    /// The wind there, as `[x, y, z]` (m/s).
    pub wind: [f64; 3],
    /// The true mass over the model's.
    pub mass: f64,
    /// The true parasite drag over the model's.
    pub drag: f64,
}

#[derive(Clone)]
pub(crate) struct Estimator<M: Flyer> {
    pub nominal: M,
    /// With the errors and the steady wind as they are estimated.
    pub predictor: Predictor<M>,
    /// The time of the estimate (s), or `None` before the first measurement.
    pub time: Option<f64>,
    point: Point<M>,
    hidden: Hidden,
    covariance: Matrix,
    /// The commands since then and when each began, after the one that was in force.
    history: VecDeque<(f64, Controls)>,
}

impl<M: Flyer> Estimator<M> {
    const HIDDEN: usize = Point::<M>::AIR;
    const LEN: usize = Self::HIDDEN + 4;

    pub fn new(predictor: Predictor<M>, controls: Controls) -> Self {
        Self {
            nominal: predictor.model.clone(),
            predictor,
            time: None,
            point: Point::calm(Vector::filled(0.0), controls),
            hidden: [1.0, 1.0, 0.0, 0.0],
            covariance: [[0.0; STATES]; STATES],
            history: VecDeque::with_capacity(HISTORY),
        }
    }

    pub fn estimate(&self, present: &Point<M>) -> Estimate<M::State> {
        let wind = self.predictor.wind(present.gust).at(present.position()[2]);
        Estimate { state: present.motion.into(), wind, mass: self.hidden[0], drag: self.hidden[1] }
    }

    pub fn record(&mut self, time: f64, controls: Controls) {
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back((time, controls));
    }

    /// Adds `jump` (s) to the times of the commands, and waits for a fresh measurement.
    pub fn restart(&mut self, jump: f64) {
        self.history.iter_mut().for_each(|(time, _)| *time += jump);
        self.time = None;
    }

    /// The estimate, flown on to `now` (s).
    pub fn at(&self, now: f64) -> Option<Point<M>> {
        self.time.map(|time| self.replay(&self.predictor, self.point, [time, now]))
    }

    fn replay(&self, by: &Predictor<M>, mut point: Point<M>, [mut time, to]: [f64; 2]) -> Point<M> {
        let mut held = point.servos;
        for &(began, controls) in self.history.iter().chain([&(to, held)]) {
            if began.min(to) > time + INSTANT {
                (point, time) = (by.fly(&point, held, began.min(to) - time), began.min(to));
            }
            held = controls;
        }
        point
    }

    /// Takes in a valid measurement, and returns whether it continues the flight so far. One that is
    /// older than the estimate counts as being as old.
    pub fn observe(&mut self, time: f64, measured: &Measurement<M::State>) -> bool {
        let position = M::position(&M::motion_of(measured.state));
        let reach = LOST + 10.0 * self.predictor.expected.position_noise;
        let elapsed = self.time.map(|last| (time - last).max(0.0));
        if let Some(last) = self.time.filter(|&last| time > last + INSTANT) {
            self.predict([last, time]);
        }
        let continues = elapsed.is_some_and(|elapsed| {
            distance(self.point.position(), position) < reach * (1.0 + elapsed)
        });
        if !continues {
            self.begin(time, measured);
        }
        self.correct(measured);
        if !self.point.values().iter().chain(&self.hidden).all(|value| value.is_finite()) {
            (self.hidden, self.predictor.drift) = ([1.0, 1.0, 0.0, 0.0], [0.0; 3]);
            self.begin(time, measured);
        }
        self.learn_steady_wind(elapsed.unwrap_or(0.0));
        self.predictor.model = self.nominal.with_errors(self.hidden[0], self.hidden[1]);
        while self.history.get(1).is_some_and(|&(began, _)| began <= time) {
            self.history.pop_front();
        }
        continues
    }

    fn begin(&mut self, time: f64, measured: &Measurement<M::State>) {
        let Disturbances { mass_error, drag_error, ripple, .. } = self.predictor.expected;
        let mut motion = M::motion_of(measured.state);
        if !motion.values().all(f64::is_finite) {
            motion = M::with_sensed(M::State::default(), M::sensed(&measured.state)).into();
        }
        (self.time, self.point) = (Some(time), Point::calm(motion, self.point.servos));
        let (calm, ground) = (self.predictor.velocity(&self.point), measured.ground());
        self.point.gust = each!(|i| ground[i].map_or(0.0, |speed| speed - calm[i]));
        let (scale, uniform) = (self.nominal.scale(&motion), libm::sqrt(1.0 / 3.0));
        let hidden = [uniform * mass_error, uniform * drag_error, 0.2 * ripple, 0.2 * ripple];
        self.covariance = [[0.0; STATES]; STATES];
        for i in 0..Self::LEN {
            let deviation = match i {
                i if i < Point::<M>::MOTION => 0.5 * scale.at(i),
                i if i < Self::HIDDEN => self.gust(),
                i => hidden[i - Self::HIDDEN],
            };
            self.covariance[i][i] = deviation * deviation;
        }
    }

    fn gust(&self) -> f64 {
        self.predictor.expected.gust.max(LEAST_GUST)
    }

    /// The estimate with the value at `index` nudged, and by how much.
    fn nudged(&self, index: usize) -> (Point<M>, Hidden, f64) {
        if let Some(i) = index.checked_sub(Self::HIDDEN) {
            return (self.point, self.hidden.with(i, self.hidden[i] + NUDGE), NUDGE);
        }
        let nudge = self.predictor.nudge(&self.point, index);
        (self.point.nudged(index, nudge), self.hidden, nudge)
    }

    fn predict(&mut self, span @ [from, to]: [f64; 2]) {
        let (n, elapsed, expected) = (Self::LEN, to - from, self.predictor.expected);
        let end = self.replay(&self.predictor, self.point, span);
        let [frequency, swing] = self.nominal.hidden_stroke(&end.motion);
        let (sin, cos) = sin_cos(TAU * frequency * elapsed);
        // Row j holds the derivatives with respect to value j.
        let mut slopes: Matrix = each!(|j| [0.0; STATES].with(j, 1.0));
        for (j, row) in slopes.iter_mut().enumerate().take(n - 2).skip(M::AXES) {
            let (point, [mass, drag, ..], nudge) = self.nudged(j);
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
            let rows = self.covariance.map(|row| combination(&slopes[..n], &row));
            self.covariance = core::array::from_fn(|i| core::array::from_fn(|j| rows[j][i]));
        }

        let fresh = self.gust() * self.gust() * (1.0 - decay(2.0 * elapsed / expected.gust_time));
        for axis in 0..M::AXES {
            let gust = [0.0; 3].with(M::axis(axis), 1.0);
            let motion = M::push(&end.motion, gust.map(|speed| -speed));
            let effect = Point::<M> { motion, gust, servos: [0.0; 3], phase: 0.0 }.values();
            self.add_outer(fresh, &each!(|i| if i < Self::HIDDEN { effect[i] } else { 0.0 }));
        }
        let scale = self.nominal.scale(&end.motion);
        let ripple = expected.ripple * swing / (TAU * frequency).max(1.0);
        for i in (0..Point::<M>::MOTION).chain(n - 2..n) {
            let noise = match i {
                i if i < M::AXES => POSITION_NOISE,
                i if i < Point::<M>::MOTION => MODEL_NOISE * scale.at(i),
                _ => RIPPLE_WANDER * ripple,
            };
            self.covariance[i][i] += noise * noise * elapsed;
        }
        let [mass, drag, a, b] = self.hidden;
        self.hidden = [mass, drag, a * cos - b * sin, a * sin + b * cos];
        (self.point, self.time) = (end, Some(to));
    }

    fn add_outer(&mut self, weight: f64, vector: &[f64; STATES]) {
        for (row, value) in self.covariance.iter_mut().zip(vector) {
            *row = row.plus(weight * value, *vector);
        }
    }

    /// What the sensors would say, with the ripple across the airflow.
    fn outputs(&self, mut point: Point<M>, [.., rise, quadrature]: Hidden) -> [f64; OUTPUTS] {
        let turning = TAU * self.nominal.hidden_stroke(&point.motion)[0].max(1.0);
        point.motion = point.motion.plus(1.0, M::push(&point.motion, [0.0, 0.0, rise]));
        let (mut sensed, ground) =
            (M::sensed(&point.motion.into()), self.predictor.velocity(&point));
        sensed[2] += quadrature / turning;
        each!(|i| if i < sensed.len() { sensed[i] } else { ground[i - sensed.len()] })
    }

    fn correct(&mut self, measured: &Measurement<M::State>) {
        let expected = self.outputs(self.point, self.hidden);
        let offsets = |outputs: [f64; OUTPUTS]| {
            let offsets = outputs.plus(-1.0, expected);
            offsets.with(HEADING, wrap_angle(offsets[HEADING]))
        };
        let mut slopes = [[0.0; STATES]; OUTPUTS];
        for j in 0..Self::LEN {
            let (point, hidden, nudge) = self.nudged(j);
            let changes = offsets(self.outputs(point, hidden));
            slopes.iter_mut().zip(changes).for_each(|(row, change)| row[j] = change / nudge);
        }
        let (sensed, ground) = (M::sensed(&measured.state), measured.ground());
        let read = |i: usize| sensed.get(i).copied().or_else(|| ground[i - sensed.len()]);
        let surprises = offsets(each!(|i| read(i).unwrap_or(0.0)));
        let mut noise = self.predictor.expected;
        if self.nominal.hidden_stroke(&self.point.motion)[1] > 0.0 {
            noise.pitch_rate_noise += RIPPLE_PITCH_RATE * noise.ripple;
        }
        let mut change = [0.0; STATES];
        for i in (0..OUTPUTS).filter(|&i| read(i).is_some()) {
            let along = |vector: &[f64; STATES]| -> f64 {
                slopes[i].iter().zip(vector).map(|(a, b)| a * b).sum()
            };
            let (spread, noise) =
                (combination(&self.covariance, &slopes[i]), deviations(&noise)[i].max(LEAST_NOISE));
            let variance = along(&spread) + noise * noise;
            change = change.plus((surprises[i] - along(&change)) / variance, spread);
            self.add_outer(-1.0 / variance, &spread);
        }
        self.point = (0..Self::HIDDEN).fold(self.point, |point, i| point.nudged(i, change[i]));
        let [low, high] = range(&self.nominal, self.point.servos);
        for (i, lag) in (Point::<M>::MOTION - M::LAGS..Point::<M>::MOTION).enumerate() {
            let place = self.point.motion.at(lag).max(low[i].min(0.0)).min(high[i].max(0.0));
            self.point.motion = self.point.motion.with(lag, place);
        }
        self.hidden = each!(|i| self.hidden[i] + change[Self::HIDDEN + i]);
        self.hidden[..2].iter_mut().for_each(|factor| *factor = factor.clamp(0.1, 2.0));
    }

    fn learn_steady_wind(&mut self, elapsed: f64) {
        let kept = decay(elapsed / (STEADY_LAG * self.predictor.expected.gust_time));
        let most = WILDEST_GUST * self.gust();
        let gust = self.point.gust.map(|speed| (kept * speed).clamp(-most, most));
        self.predictor.drift = self.predictor.drift.plus(1.0, self.point.gust).plus(-1.0, gust);
        self.point.gust = gust;
    }
}

/// The noise on what is [`Sensed`](crate::Sensed), and then on the velocity over the ground.
pub(crate) fn deviations(of: &Disturbances) -> [f64; OUTPUTS] {
    let (place, speed, angle) = (of.position_noise, of.velocity_noise, of.pitch_noise);
    let rate = of.pitch_rate_noise;
    [place, place, place, speed, speed, angle, rate, angle, angle, speed, speed, speed]
}

/// The sum of `rows`, each times its weight.
fn combination(rows: &[[f64; STATES]], weights: &[f64; STATES]) -> [f64; STATES] {
    let used = rows.iter().zip(weights).filter(|(_, weight)| **weight != 0.0);
    used.fold([0.0; STATES], |sum, (row, &weight)| sum.plus(weight, *row))
}
