//! The fit as a least-squares problem.
//!
//! With the filter's gains and weights held fixed, any vehicle can be run through the same flights
//! and corrected in the same way. Its weighted innovations are the residuals. Each lane runs a
//! vehicle with one unknown moved a little, which gives their derivatives.

use std::array::from_fn;

use orni_math::{Isa, Kernel, LANES, Real, dispatch, each};
use orni_optim::least_squares::{NormalEquations, Residuals};

use crate::filter::{Correction, targets};
use crate::fleet::Fleet;
use crate::flights::{Flight, Step};
use crate::state::{ESTIMATED, HEADING, MEASURED, States, sighted};
use crate::unknowns::Unknowns;

/// The step to each side of an unknown, for central differences. An error in a derivative passes for
/// information, and both `f32`'s rounding at a small step and a one-sided difference give too much.
const DIFFERENCE: f64 = 0.02;
/// A residual is held to this many standard deviations. A lane that reaches it has tumbled.
const MAX_RESIDUAL: f32 = 100.0;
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
        let sides = [DIFFERENCE, -DIFFERENCE].map(|step| self.fleets(x, |unknown| unknown + step));
        let fleets: Vec<_> = sides.into_iter().flatten().collect();
        self.blocks.clear();
        let mut before = vec![0.0; x.len()];
        for (flight, corrections) in self.flights {
            add_flight(&fleets, flight, corrections, equations, |gradient| {
                self.blocks
                    .push(gradient.iter().zip(&before).map(|(now, before)| now - before).collect());
                before.copy_from_slice(gradient);
            });
        }
        for (i, x_i) in x.iter().enumerate() {
            let mut derivatives = vec![0.0; x.len()];
            derivatives[i] = 1.0 / PRIOR_DEVIATION;
            equations.add(x_i / PRIOR_DEVIATION, &derivatives);
        }
    }

    fn cost(&mut self, x: &[f64]) -> f64 {
        let prior: f64 = x.iter().map(|x| 0.5 * (x / PRIOR_DEVIATION).powi(2)).sum();
        prior + self.costs(&Fleet::new([self.unknowns.flyer(x); LANES]))[0]
    }
}

impl Innovations<'_> {
    /// How much the logs' part of the cost rises if each unknown in turn is `changed`.
    pub(crate) fn rises(&self, x: &[f64], changed: impl Fn(f64) -> f64) -> Vec<f64> {
        let costs = self.fleets(x, changed).into_iter().map(|fleet| self.costs(&fleet));
        costs.flat_map(|[here, others @ ..]| others.map(|cost| cost - here)).take(x.len()).collect()
    }

    /// Each fleet has `x` in its first lane, and one unknown `changed` in each of the others.
    fn fleets(&self, x: &[f64], changed: impl Fn(f64) -> f64) -> Vec<Fleet> {
        let flyer = |first: usize, lane: usize| {
            let mut x = x.to_vec();
            if let Some(unknown) = lane.checked_sub(1).and_then(|lane| x.get_mut(first + lane)) {
                *unknown = changed(*unknown);
            }
            self.unknowns.flyer(&x)
        };
        (0..x.len())
            .step_by(LANES - 1)
            .map(|first| Fleet::new(from_fn(|lane| flyer(first, lane))))
            .collect()
    }

    /// Half the sum of each lane's squared residuals.
    fn costs(&self, fleet: &Fleet) -> [f64; LANES] {
        let mut costs = [0.0; LANES];
        for (flight, corrections) in self.flights {
            let mut states = corrections[0].state.map(|value| [value; LANES]);
            for (step, correction) in flight.steps.iter().zip(corrections).skip(1) {
                let weighted = follow(fleet, &mut states, step, correction);
                let squares = weighted
                    .iter()
                    .fold([0.0; LANES], |sums, r| from_fn(|i| sums[i] + r[i] * r[i]));
                costs = from_fn(|i| costs[i] + 0.5 * f64::from(squares[i]));
            }
        }
        costs
    }
}

/// Adds a flight's residuals, and calls `end_block` with the gradient so far after each block. The
/// first half of the `fleets` has the unknowns raised, and the second half has them lowered.
fn add_flight(
    fleets: &[Fleet],
    flight: &Flight,
    corrections: &[Correction],
    equations: &mut NormalEquations,
    mut end_block: impl FnMut(&[f64]),
) {
    let size = equations.gradient().len();
    let mut states = vec![corrections[0].state.map(|value| [value; LANES]); fleets.len()];
    let (mut weighted, mut derivatives) =
        (Vec::<Weighted>::new(), vec![[0.0; LANES - 1]; fleets.len() / 2]);
    let mut elapsed = 0.0;
    for (step, correction) in flight.steps.iter().zip(corrections).skip(1) {
        weighted.clear();
        weighted.extend(
            fleets
                .iter()
                .zip(&mut states)
                .map(|(fleet, states)| follow(fleet, states, step, correction)),
        );
        for part in (0..=MEASURED).filter(|&part| weighted[0][part][0] != 0.0) {
            let (raised, lowered) = weighted.split_at(derivatives.len());
            for ((slopes, raised), lowered) in derivatives.iter_mut().zip(raised).zip(lowered) {
                *slopes = from_fn(|j| {
                    let (high, low) = (raised[part][j + 1], lowered[part][j + 1]);
                    let rise =
                        if high.abs().max(low.abs()) < MAX_RESIDUAL { high - low } else { 0.0 };
                    f64::from(rise) * (0.5 / DIFFERENCE)
                });
            }
            equations.add(weighted[0][part][0].into(), &derivatives.as_flattened()[..size]);
        }
        elapsed += step.duration;
        if elapsed >= BLOCK_TIME {
            end_block(equations.gradient());
            elapsed = 0.0;
        }
    }
    end_block(equations.gradient());
}

/// Flies a step in every lane, and corrects each as the filter did.
fn follow(fleet: &Fleet, states: &mut States, step: &Step, correction: &Correction) -> Weighted {
    let (powers, mut weighted) = (fleet.advance(states, step), Weighted::default());
    if let Some(power) = step.power {
        let weight = correction.weights[MEASURED];
        weighted[MEASURED] = powers.map(|model| weight * (power as f32 - model));
    }
    match &step.sighting {
        Some(sighting) if correction.restarted => {
            states[..ESTIMATED].copy_from_slice(&sighted(sighting).map(|value| [value; LANES]));
        }
        Some(sighting) => {
            let targets = targets(sighting, states[HEADING][0]);
            dispatch(Correct { states, targets, correction, weighted: &mut weighted });
        }
        None => {}
    }
    for residual in weighted.as_flattened_mut() {
        *residual = if residual.abs() < MAX_RESIDUAL { *residual } else { MAX_RESIDUAL };
    }
    weighted
}

struct Correct<'a> {
    states: &'a mut States,
    targets: [[f32; MEASURED]; 2],
    correction: &'a Correction,
    weighted: &'a mut Weighted,
}

impl Kernel for Correct<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let (lanes, [moved, measured], Correction { gains, weights, .. }) =
            (isa.f32x16(), self.targets, self.correction);
        let mut state: [_; ESTIMATED] = each!(|i| lanes.load(&self.states[i]));
        for (value, moved) in state.iter_mut().zip(moved) {
            *value = *value - lanes.splat(moved);
        }
        for i in 0..MEASURED {
            let innovation = lanes.splat(measured[i]) - state[i];
            state = each!(|j| innovation.mul_add(lanes.splat(gains[i][j]), state[j]));
            (innovation * lanes.splat(weights[i])).store(&mut self.weighted[i]);
        }
        for (value, place) in state.into_iter().zip(self.states) {
            value.store(place);
        }
    }
}
