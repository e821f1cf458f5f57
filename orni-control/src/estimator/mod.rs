//! An extended Kalman filter for the motion, the gust, the airframe's errors and the stroke's ripple.
//!
//! A measurement only moves the estimate, by a gain that was made ready before it came.

mod gain;

use alloc::collections::VecDeque;
use core::f64::consts::{PI, TAU};

use orni_dynamics::ModelExt;
use orni_math::{Vector, each, sin_cos, wrap_angle};

use gain::Gain;

use crate::flyer::Flyer;
use crate::measurement::Measurement;
use crate::predictor::{Controls, INSTANT, Point, Predictor, range};

/// The motion and the gust, and then the [`Hidden`] values.
const STATES: usize = 11 + 3 + 4;
/// What is sensed of the state, and then the velocity over the ground.
const OUTPUTS: usize = 9 + 3;
const HEADING: usize = 8;
/// Enough commands for the longest latency at 100 Hz.
const HISTORY: usize = 128;
/// Actuators that lag blur commands, so those within about this time are flown as their mean (s).
const BLENDED: f64 = 0.03;
/// No air is taken to be calmer than this (m/s).
const LEAST_GUST: f64 = 0.03;
/// The steady wind follows the measured one this slowly, in gust lifetimes.
const STEADY_LAG: f32 = 30.0;
/// Wind beyond this many standard deviations of a gust is steady.
const WILDEST_GUST: f32 = 3.5;
/// The filter starts again from a position that is this far, and ten deviations, from its own (m).
const LOST: f64 = 1.0;

/// The factors on mass and drag, and the ripple's upward speed with its quadrature (m/s).
type Hidden = [f64; 4];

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
    gain: Gain,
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
            gain: Gain::NONE,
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
        let (mut held, mut mean, mut span) = (point.servos, [0.0; 3], 0.0);
        for &(began, controls) in self.history.iter().chain([&(to, held)]) {
            let duration = began.min(to) - time;
            if duration > INSTANT {
                time = began.min(to);
                if M::LAGS == 0 {
                    point = by.fly(&point, held, duration);
                } else {
                    span += duration;
                    mean = mean.plus(duration / span, held.plus(-1.0, mean));
                    if span > BLENDED || to - time <= INSTANT {
                        point = Point { servos: held, ..by.fly(&point, mean, span) };
                        span = 0.0;
                    }
                }
            }
            held = controls;
        }
        point
    }

    /// Takes in a valid measurement, and returns whether it continues the flight so far. One that is
    /// older than the estimate counts as being as old.
    pub fn observe(&mut self, time: f64, measured: &Measurement<M::State>) -> bool {
        let [x, y, z, ..] = M::sensed(&measured.state);
        let reach = LOST + 10.0 * self.predictor.expected.position_noise;
        let elapsed = self.time.map(|last| (time - last).max(0.0));
        let reads = measured.ground().map(|speed| speed.is_some());
        if let Some((last, elapsed)) = self.time.zip(elapsed) {
            self.ready_gain(elapsed, reads);
            if elapsed > INSTANT {
                (self.point, self.hidden) = self.predict([last, time]);
                self.time = Some(time);
            }
        }
        let continues = elapsed.is_some_and(|elapsed| {
            let (place, reach) = (self.point.position(), reach * (1.0 + elapsed));
            [x, y, z].iter().zip(place).all(|(measured, at)| (measured - at).abs() < reach)
        });
        if !continues {
            self.begin(time, measured);
            self.ready_gain(0.0, reads);
        }
        self.correct(measured);
        if !self.point.values().iter().chain(&self.hidden).all(|value| value.is_finite()) {
            (self.hidden, self.predictor.drift) = ([1.0, 1.0, 0.0, 0.0], [0.0; 3]);
            self.begin(time, measured);
        }
        self.learn_steady_wind(elapsed.unwrap_or(0.0));
        while self.history.get(1).is_some_and(|&(began, _)| began <= time) {
            self.history.pop_front();
        }
        continues
    }

    #[inline(never)]
    fn begin(&mut self, time: f64, measured: &Measurement<M::State>) {
        let mut motion = M::motion_of(measured.state);
        if !motion.values().all(f64::is_finite) {
            motion = M::with_sensed(M::State::default(), M::sensed(&measured.state)).into();
        }
        (self.time, self.point) = (Some(time), Point::calm(motion, self.point.servos));
        let (calm, ground) = (self.predictor.velocity(&self.point), measured.ground());
        self.point.gust = each!(|i| ground[i].map_or(0.0, |speed| speed - calm[i]));
        self.forget();
    }

    fn gust(&self) -> f64 {
        self.predictor.expected.gust.max(LEAST_GUST)
    }

    /// The estimate, flown over a `span` of time (s).
    fn predict(&self, span: [f64; 2]) -> (Point<M>, Hidden) {
        let (end, [mass, drag, a, b]) =
            (self.replay(&self.predictor, self.point, span), self.hidden);
        let (sin, cos) = self.ripple_turn(&end, span[1] - span[0]);
        (end, [mass, drag, a * cos - b * sin, a * sin + b * cos])
    }

    /// The sine and cosine of the angle that the ripple turns through in `elapsed` (s).
    fn ripple_turn(&self, point: &Point<M>, elapsed: f64) -> (f64, f64) {
        let frequency = self.nominal.hidden_stroke(&point.motion)[0];
        if frequency == 0.0 { (0.0, 1.0) } else { sin_cos(TAU * frequency * elapsed) }
    }

    /// What the sensors would say, with the ripple across the airflow.
    fn outputs(&self, mut point: Point<M>, [.., rise, quadrature]: Hidden) -> [f64; OUTPUTS] {
        let mut lift = 0.0;
        if rise != 0.0 || quadrature != 0.0 {
            lift = quadrature / (TAU * self.nominal.hidden_stroke(&point.motion)[0].max(1.0));
            point.motion = point.motion.plus(1.0, M::push(&point.motion, [0.0, 0.0, rise]));
        }
        let (mut sensed, ground) = (M::sensed_in(&point.motion), self.predictor.velocity(&point));
        sensed[2] += lift;
        each!(|i| if i < sensed.len() { sensed[i] } else { ground[i - sensed.len()] })
    }

    fn correct(&mut self, measured: &Measurement<M::State>) {
        let (sensed, ground) = (M::sensed(&measured.state), measured.ground());
        let read = |i: usize| sensed.get(i).copied().or_else(|| ground[i - sensed.len()]);
        let expected = self.outputs(self.point, self.hidden);
        let change = self.gain.apply(offsets(each!(|i| read(i).unwrap_or(0.0)), expected));
        self.point.motion = each!(|i| self.point.motion.at(i) + change[i]);
        (0..M::AXES).for_each(|i| self.point.gust[M::axis(i)] += change[Point::<M>::MOTION + i]);
        let [low, high] = range(&self.nominal, self.point.servos);
        for (i, lag) in (Point::<M>::MOTION - M::LAGS..Point::<M>::MOTION).enumerate() {
            let place = self.point.motion.at(lag).max(low[i].min(0.0)).min(high[i].max(0.0));
            self.point.motion = self.point.motion.with(lag, place);
        }
        self.hidden = each!(|i| self.hidden[i] + change[Self::HIDDEN + i]);
        self.hidden[..2].iter_mut().for_each(|factor| *factor = factor.clamp(0.1, 2.0));
    }

    fn learn_steady_wind(&mut self, elapsed: f64) {
        let lag = STEADY_LAG * self.predictor.expected.gust_time as f32;
        let (kept, most) = (lag / (lag + elapsed as f32), WILDEST_GUST * self.gust() as f32);
        for axis in (0..M::AXES).map(M::axis) {
            let gust = f64::from((kept * self.point.gust[axis] as f32).clamp(-most, most));
            self.predictor.drift[axis] += self.point.gust[axis] - gust;
            self.point.gust[axis] = gust;
        }
    }
}

/// How far `outputs` are from the `expected` ones.
fn offsets(outputs: [f64; OUTPUTS], expected: [f64; OUTPUTS]) -> [f64; OUTPUTS] {
    let mut offsets: [f64; OUTPUTS] = each!(|i| outputs[i] - expected[i]);
    if offsets[HEADING].abs() > PI {
        offsets[HEADING] = wrap_angle(offsets[HEADING]);
    }
    offsets
}
