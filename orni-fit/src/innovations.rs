//! The fit as a least-squares problem.
//!
//! With the filter's gains and weights held fixed, any vehicle can be run through the same flights
//! and corrected in the same way. Its weighted innovations are the residuals. Each lane runs a
//! vehicle with one unknown moved a little, which gives their derivatives.

use std::array::from_fn;

use orni_math::{Isa, Kernel, LANES, dispatch};
use orni_optim::least_squares::{NormalEquations, Residuals};

use crate::state::{ESTIMATED, HEADING, MEASURED, States, sighted};
use crate::filter::{Correction, targets};
use crate::fleet::Fleet;
use crate::flights::{Flight, Step};
use crate::unknowns::Unknowns;

/// The step in each unknown for finite differences. Less would be lost in `f32`'s rounding.
const DIFFERENCE: f64 = 0.005;
/// Before the logs are seen, each unknown is taken to be within about this much of the guess. It
/// is too loose to matter where the logs say anything, and keeps the others from wandering.
const PRIOR_DEVIATION: f64 = 1.0;
/// Residuals this far apart in time (s) are taken as independent, even if the model is wrong.
const BLOCK_TIME: f64 = 1.0;

/// One step's residuals in each lane: the pose's, and then the power's.
type Weighted = [[f32; LANES]; MEASURED + 1];

pub(crate) struct Innovations<'a> {
    pub(crate) unknowns: &'a Unknowns,
    pub(crate) flights: &'a [(&'a Flight, Vec<Correction>)],
    /// From the last linearisation, each block of time's share of the gradient.
    pub(crate) blocks: Vec<Vec<f64>>,
}

impl Residuals for Innovations<'_> {
    fn linearise(&mut self, x: &[f64], equations: &mut NormalEquations) {
        // The first lane of each fleet has `x` itself.
        let fleet = |first: usize| {
            Fleet::new(from_fn(|lane| {
                let mut moved = x.to_vec();
                if let Some(unknown) = moved.get_mut(first + lane.max(1) - 1).filter(|_| lane > 0) {
                    *unknown += DIFFERENCE;
                }
                self.unknowns.flyer(&moved)
            }))
        };
        let fleets: Vec<_> = (0..x.len()).step_by(LANES - 1).map(fleet).collect();
        self.blocks = dispatch(Linearise { fleets: &fleets, flights: self.flights, equations });
        for (i, x_i) in x.iter().enumerate() {
            let mut derivatives = vec![0.0; x.len()];
            derivatives[i] = 1.0 / PRIOR_DEVIATION;
            equations.add(x_i / PRIOR_DEVIATION, &derivatives);
        }
    }

    fn cost(&mut self, x: &[f64]) -> f64 {
        let fleet = Fleet::new([self.unknowns.flyer(x); LANES]);
        let mut squares: f64 = x.iter().map(|x| (x / PRIOR_DEVIATION).powi(2)).sum();
        for (flight, corrections) in self.flights {
            let mut states = corrections[0].state.map(|value| [value; LANES]);
            for (step, correction) in flight.steps.iter().zip(corrections).skip(1) {
                let weighted = follow(&fleet, &mut states, step, correction);
                squares += weighted.iter().map(|lanes| f64::from(lanes[0]).powi(2)).sum::<f64>();
            }
        }
        0.5 * squares
    }
}

struct Linearise<'a> {
    fleets: &'a [Fleet],
    flights: &'a [(&'a Flight, Vec<Correction>)],
    equations: &'a mut NormalEquations,
}

impl Kernel for Linearise<'_> {
    type Output = Vec<Vec<f64>>;

    #[inline(always)]
    fn run<I: Isa>(self, _: I) -> Self::Output {
        let size = self.equations.gradient().len();
        let (mut blocks, mut before) = (Vec::new(), vec![0.0; size]);
        let mut derivatives = vec![[0.0; LANES - 1]; self.fleets.len()];
        let mut weighted = vec![Weighted::default(); self.fleets.len()];
        for (flight, corrections) in self.flights {
            let mut states = vec![corrections[0].state.map(|value| [value; LANES]); self.fleets.len()];
            let mut elapsed = 0.0;
            for (index, (step, correction)) in flight.steps.iter().zip(corrections).enumerate().skip(1) {
                for (i, fleet) in self.fleets.iter().enumerate() {
                    weighted[i] = follow(fleet, &mut states[i], step, correction);
                }
                for part in (0..=MEASURED).filter(|&part| correction.weights[part] != 0.0) {
                    for (slopes, weighted) in derivatives.iter_mut().zip(&weighted) {
                        let lanes = &weighted[part];
                        *slopes = from_fn(|j| f64::from(lanes[j + 1] - lanes[0]) * DIFFERENCE.recip());
                    }
                    self.equations.add(weighted[0][part][0].into(), &derivatives.as_flattened()[..size]);
                }
                elapsed += step.duration;
                if elapsed >= BLOCK_TIME || index + 1 == corrections.len() {
                    let gradient = self.equations.gradient();
                    blocks.push(gradient.iter().zip(&before).map(|(now, before)| now - before).collect());
                    before.copy_from_slice(gradient);
                    elapsed = 0.0;
                }
            }
        }
        blocks
    }
}

/// Flies a step in every lane, and corrects each as the filter did.
#[inline(always)]
fn follow(fleet: &Fleet, states: &mut States, step: &Step, correction: &Correction) -> Weighted {
    let powers = fleet.advance(states, step);
    let mut weighted = Weighted::default();
    if let Some(power) = step.power {
        let weight = correction.weights[MEASURED];
        weighted[MEASURED] = powers.map(|model| weight * (power as f32 - model));
    }
    let Some(sighting) = &step.sighting else { return weighted };
    if correction.restarted {
        states[..ESTIMATED].copy_from_slice(&sighted(sighting).map(|value| [value; LANES]));
        return weighted;
    }
    let [moved, measured] = targets(sighting, states[HEADING][0]);
    for i in 0..MEASURED {
        states[i] = states[i].map(|value| value - moved[i]);
    }
    for i in 0..MEASURED {
        let innovations = states[i].map(|value| measured[i] - value);
        for (lanes, gain) in states.iter_mut().zip(correction.gains[i]) {
            *lanes = from_fn(|lane| lanes[lane] + gain * innovations[lane]);
        }
        weighted[i] = innovations.map(|innovation| correction.weights[i] * innovation);
    }
    weighted
}
