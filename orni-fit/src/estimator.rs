//! Fitting the vehicle and the noise by turns, and deciding what the logs leave open.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use orni_math::LANES;
use orni_optim::least_squares::{self, Residuals, Stop, minimise};

use crate::error::FitError;
use crate::filter::noise::{Noise, PerSource, Score};
use crate::filter::{Correction, filter};
use crate::fleet::{Fleet, Flyer};
use crate::flights::Flight;
use crate::innovations::Innovations;
use crate::parameter::Parameter;
use crate::unknowns::Unknowns;

/// The most rounds of filtering and stepping. A good fit takes about ten.
const MAX_ROUNDS: usize = 40;
/// A step changes the gains, which can send the next one back where it came from. So after this
/// many rounds, each goes only half way.
const BOLD_ROUNDS: usize = 6;
/// The fit has settled once a round raises the log-likelihood by less than this: through the
/// vehicle, which is then within a standard deviation of the best, and through the noise, whose
/// exact size matters little.
const VEHICLE_TOLERANCE: f64 = 0.5;
const NOISE_TOLERANCE: f64 = 10.0;
/// The gains suit only vehicles near the one that they were made for, so a round takes one step,
/// and changes no parameter by more than a factor of about 2.
const ONE_STEP: least_squares::Options = least_squares::Options {
    max_iterations: 1,
    cost_tolerance: VEHICLE_TOLERANCE / 10.0,
    min_damping: 1e-3,
    damping_factor: 4.0,
    max_step: 0.7,
    max_failures: 6,
};
/// A parameter is undetermined if its unknown's standard deviation is above this (20%, for most)…
const MAX_DEVIATION: f64 = 0.2;
/// …and the logs do not put it this many standard deviations from the guess.
const SIGNIFICANCE: f64 = 3.0;
/// Standard deviations mislead for a parameter that bites on one side only, such as a stall angle
/// that the flights barely reach. So each is also put back at the guess on trial. A rise in cost
/// below this, which is 4 standard deviations, does not justify a large move…
const TELLING_RISE: f64 = 8.0;
/// …and one that is also this many times the linear forecast rules the guess out.
const NONLINEAR_FACTOR: f64 = 10.0;

/// Asked before each round whether to go on.
pub(crate) type OnRound<'a> = &'a mut dyn FnMut() -> ControlFlow<()>;

#[derive(Clone)]
pub(crate) struct Estimator {
    pub(crate) unknowns: Unknowns,
    pub(crate) noise: Noise,
    x: Vec<f64>,
    /// Of `x`, if the innovations are independent.
    covariance: Vec<Vec<f64>>,
    /// The cost's second derivative by each of `x`.
    curvatures: Vec<f64>,
    /// See [`Innovations::blocks`].
    blocks: Vec<Vec<f64>>,
}

impl Estimator {
    pub(crate) fn new(unknowns: Unknowns) -> Self {
        let x = vec![0.0; unknowns.len()];
        Self {
            unknowns,
            noise: Noise::first(),
            x,
            covariance: Vec::new(),
            curvatures: Vec::new(),
            blocks: Vec::new(),
        }
    }

    pub(crate) fn flyer(&self) -> Flyer {
        self.unknowns.flyer(&self.x)
    }

    /// Improves the estimates on `flights`, and returns whether they settled.
    pub(crate) fn settle(
        &mut self,
        flights: &[&Flight],
        on_round: OnRound,
    ) -> Result<bool, FitError> {
        for round in 0..MAX_ROUNDS {
            if on_round().is_break() {
                return Err(FitError::Stopped);
            }
            let before = self.x.clone();
            if self.round(flights)? {
                return Ok(true);
            }
            if round >= BOLD_ROUNDS {
                self.x.iter_mut().zip(before).for_each(|(x, before)| *x = 0.5 * (*x + before));
            }
        }
        Ok(false)
    }

    fn filter<'a>(
        &self,
        flights: &[&'a Flight],
        scores: &mut PerSource<Score>,
    ) -> Vec<(&'a Flight, Vec<Correction>)> {
        let fleet = Fleet::new([self.flyer(); LANES]);
        flights
            .iter()
            .map(|&flight| (flight, filter(&fleet, &self.noise, flight, scores)))
            .collect()
    }

    /// The log-likelihood of `flight` after some `rounds` of fitting to it alone, less a constant.
    pub(crate) fn trial(mut self, flight: &Flight, rounds: usize) -> Result<f64, FitError> {
        for _ in 0..rounds {
            self.round(&[flight])?;
        }
        let flights = &self.filter(&[flight], &mut PerSource::default());
        let weights = flights[0].1.iter().flat_map(|correction| correction.weights);
        let sharpness: f64 =
            weights.filter(|&weight| weight > 0.0).map(|weight| f64::from(weight).ln()).sum();
        Ok(sharpness
            - Innovations { unknowns: &self.unknowns, flights, blocks: Vec::new() }.cost(&self.x))
    }

    fn round(&mut self, flights: &[&Flight]) -> Result<bool, FitError> {
        let mut scores = PerSource::default();
        let filtered = self.filter(flights, &mut scores);
        let mut innovations =
            Innovations { unknowns: &self.unknowns, flights: &filtered, blocks: Vec::new() };
        let summary = minimise(&mut innovations, &mut self.x, &ONE_STEP);
        let covariance = summary.equations.covariance().filter(|_| summary.stop != Stop::NotFinite);
        (self.covariance, self.blocks) =
            (covariance.ok_or(FitError::Diverged)?, innovations.blocks);
        self.curvatures = (0..self.x.len()).map(|i| summary.equations.curvature(i)).collect();
        let rise = self.noise.learn(&scores);
        Ok(summary.initial_cost - summary.cost < VEHICLE_TOLERANCE && rise < NOISE_TOLERANCE)
    }

    /// The standard deviation of unknown `i`. Where the model is wrong its innovations are not
    /// independent, and the scatter between blocks of time (the sandwich estimate) is then larger.
    fn deviation(&self, i: usize) -> f64 {
        let shift = |block: &Vec<f64>| {
            self.covariance[i].iter().zip(block).map(|(c, g)| c * g).sum::<f64>()
        };
        let scatter: f64 = self.blocks.iter().map(|block| shift(block).powi(2)).sum();
        self.covariance[i][i].max(scatter).sqrt()
    }

    /// Each parameter's standard deviation, in its own unit.
    pub(crate) fn uncertainties(&self) -> BTreeMap<Parameter, f64> {
        let uncertainty = |(i, &parameter): (usize, &Parameter)| {
            let [_, slope] = parameter.moved(&self.unknowns.guess, self.x[i]);
            (parameter, self.deviation(i) * slope.abs())
        };
        self.unknowns.parameters.iter().enumerate().map(uncertainty).collect()
    }

    /// Puts undetermined parameters back at the guess, the vaguest first. Each one that goes may
    /// settle others: of three drags that add up, one is left to carry the sum.
    pub(crate) fn drop_undetermined(&mut self, flights: &[&Flight]) {
        let filtered = self.filter(flights, &mut PerSource::default());
        let innovations =
            Innovations { unknowns: &self.unknowns, flights: &filtered, blocks: Vec::new() };
        let rises = innovations.rises(&self.x, |_| 0.0);
        let mut needed = Vec::new();
        for (i, parameter) in self.unknowns.parameters.clone().into_iter().enumerate().rev() {
            let forecast = 0.5 * self.curvatures[i] * self.x[i].powi(2);
            if rises[i] < TELLING_RISE && self.x[i].abs() > MAX_DEVIATION {
                self.pin(parameter, parameter.of(&self.unknowns.guess));
            } else if rises[i] > TELLING_RISE.max(NONLINEAR_FACTOR * forecast)
                && self.x[i].abs() > MAX_DEVIATION
            {
                needed.push(parameter);
            }
        }
        loop {
            let parameters = self.unknowns.parameters.iter().enumerate();
            let deviations = parameters
                .filter(|(_, p)| !needed.contains(p))
                .map(|(i, _)| (i, self.deviation(i)));
            let open = deviations.filter(|&(i, deviation)| {
                deviation > MAX_DEVIATION && self.x[i].abs() < SIGNIFICANCE * deviation
            });
            let Some((vaguest, _)) = open.max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
            self.condition(vaguest);
        }
    }

    /// Stops fitting `parameter`, and holds it at `value`.
    pub(crate) fn pin(&mut self, parameter: Parameter, value: f64) {
        parameter.set(&mut self.unknowns.guess, value);
        let place = self.unknowns.parameters.iter().position(|&fitted| fitted == parameter);
        if let Some(place) = place {
            self.x[place] = 0.0;
            self.condition(place);
        }
    }

    /// Removes unknown `gone`, and moves the others to where they belong if it is zero.
    fn condition(&mut self, gone: usize) {
        let (mut pivot, offset) = (self.covariance.remove(gone), self.x.remove(gone));
        let variance = pivot.remove(gone);
        for (row, x) in self.covariance.iter_mut().zip(&mut self.x) {
            let slope = row.remove(gone) / variance;
            *x -= slope * offset;
            row.iter_mut().zip(&pivot).for_each(|(entry, pivot)| *entry -= slope * pivot);
        }
        for block in &mut self.blocks {
            block.remove(gone);
        }
        self.curvatures.remove(gone);
        self.unknowns.parameters.remove(gone);
    }
}
