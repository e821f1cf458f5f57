//! The sources of noise, and how their sizes are learnt from the logs.

use std::ops::{Index, IndexMut};

use crate::state::{ATTACK, HEADING, LIFT_RIPPLE, MOMENT_RIPPLE, PITCH_RATE, ROLL, SPEED};

/// One way in which a log departs from the model.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    // Errors of measurement: in m, in rad, and as a share of the power.
    Position,
    Tilt,
    Heading,
    Power,
    // Random walks, in their state's unit per √s.
    GustAhead,
    GustAcross,
    GustUp,
    Thrust,
    Lift,
    Turn,
    Moment,
    Roll,
    LiftRipple,
    MomentRipple,
    // What is unknown at the start of a flight, in its state's unit.
    FirstWind,
    FirstUpdraught,
    FirstLiftRipple,
    FirstMomentRipple,
}

use Source::*;

const SOURCES: usize = FirstMomentRipple as usize + 1;

/// Each source's first and least standard deviations. The first are large, so that the filter
/// follows the log however wrong the guess is. The least keep the model's small faults, and
/// rounding, from counting as evidence in a log that has no noise.
#[rustfmt::skip]
const DEVIATIONS: [[f64; 2]; SOURCES] = [
    [0.005, 1e-4], [0.01, 2e-4], [0.01, 2e-4], [0.3, 1e-3],
    [0.3, 3e-3], [0.3, 3e-3], [0.3, 3e-3],
    [0.3, 2e-3], [0.06, 4e-4], [0.03, 1e-3], [1.0, 0.01], [0.03, 1e-3], [3.0, 0.01], [3.0, 0.01],
    [0.5, 0.01], [0.2, 0.01], [10.0, 0.1], [10.0, 0.1],
];

/// The source of error in each measured state.
pub(super) const MEASUREMENTS: [Source; 6] = [Position, Position, Position, Tilt, Tilt, Heading];
/// The sources that act along the heading, across it and upwards: as it flies, and at the start.
pub(super) const GUSTS: [Source; 3] = [GustAhead, GustAcross, GustUp];
pub(super) const FIRST_GUSTS: [Source; 3] = [FirstWind, FirstWind, FirstUpdraught];
/// The sources that act on one state: as it flies, and at the start.
#[rustfmt::skip]
pub(super) const WALKS: [(Source, usize); 9] = [
    (Thrust, SPEED), (Lift, ATTACK), (Turn, HEADING), (Moment, PITCH_RATE), (Roll, ROLL),
    (LiftRipple, LIFT_RIPPLE), (LiftRipple, LIFT_RIPPLE + 1),
    (MomentRipple, MOMENT_RIPPLE), (MomentRipple, MOMENT_RIPPLE + 1),
];
#[rustfmt::skip]
pub(super) const FIRST_RIPPLES: [(Source, usize); 4] = [
    (FirstLiftRipple, LIFT_RIPPLE), (FirstLiftRipple, LIFT_RIPPLE + 1),
    (FirstMomentRipple, MOMENT_RIPPLE), (FirstMomentRipple, MOMENT_RIPPLE + 1),
];

/// The most that one round changes a variance by.
const MAX_FACTOR: f64 = 30.0;
/// The variance of a source that is absent creeps towards zero. So while one keeps its direction,
/// this share of its last change is added, up to this many times the new one.
const MOMENTUM: f64 = 0.8;
const MAX_BOOST: f64 = 2.0;

/// A value for each source.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PerSource<T>([T; SOURCES]);

impl<T> Index<Source> for PerSource<T> {
    type Output = T;

    fn index(&self, source: Source) -> &T {
        &self.0[source as usize]
    }
}

impl<T> IndexMut<Source> for PerSource<T> {
    fn index_mut(&mut self, source: Source) -> &mut T {
        &mut self.0[source as usize]
    }
}

/// The squares of a source's smoothed disturbances, and what they should come to if its variance
/// is right. Half their difference is the log-likelihood's derivative by that variance.
#[derive(Clone, Copy, Default)]
pub(crate) struct Score {
    found: f64,
    expected: f64,
}

impl Score {
    #[inline(always)]
    pub(super) fn add(&mut self, found: f64, expected: f64) {
        self.found += found;
        self.expected += expected;
    }
}

/// Each source's variance.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Noise {
    variances: PerSource<f64>,
    /// The logarithm of the factor by which each last changed.
    changes: [f64; SOURCES],
}

impl Index<Source> for Noise {
    type Output = f64;

    fn index(&self, source: Source) -> &f64 {
        &self.variances[source]
    }
}

impl Noise {
    pub(crate) fn first() -> Self {
        Self {
            variances: PerSource(DEVIATIONS.map(|[first, _]| first * first)),
            changes: [0.0; SOURCES],
        }
    }

    /// Scales each variance by the ratio in its score, which is 1 at the greatest likelihood.
    /// Returns about how much the log-likelihood rises.
    pub(crate) fn learn(&mut self, scores: &PerSource<Score>) -> f64 {
        let mut rise = 0.0;
        for (i, Score { found, expected }) in scores.0.into_iter().enumerate() {
            let (old, last, change) =
                (self.variances.0[i], self.changes[i], (found / expected).ln());
            if change.is_finite() {
                let momentum = if change * last > 0.0 {
                    (MOMENTUM * last).abs().min(MAX_BOOST * change.abs())
                } else {
                    0.0
                };
                let factor =
                    (change + momentum.copysign(change)).exp().clamp(1.0 / MAX_FACTOR, MAX_FACTOR);
                let new = (old * factor).max(DEVIATIONS[i][1].powi(2));
                rise += 0.5 * (found - expected) * (new - old);
                (self.variances.0[i], self.changes[i]) = (new, (new / old).ln());
            }
        }
        rise
    }
}
