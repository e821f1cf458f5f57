//! The rules that turn a batch's gradient into a change of the weights.

use orni_math::Single;
use serde::{Deserialize, Serialize};

use super::conjugate_gradient;
use super::objective::Objective;
use crate::Error;
use crate::buffer::Buffer;
use crate::kernels::{Formula, add_scaled, dot, sweep};

/// How the weights `w` follow the gradient `g` of each batch. The first three are as in Keras.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Optimiser {
    /// Stochastic gradient descent: `w −= rate·g`.
    Sgd {
        /// The learning rate.
        rate: f32,
    },
    /// `v = rho·v + (1 − rho)·g²`, then `w −= rate·g / √(v + epsilon)`.
    RmsProp {
        /// The learning rate.
        rate: f32,
        /// The share of the mean square that is kept at each step.
        rho: f32,
        /// Keeps the divisor from zero.
        epsilon: f32,
    },
    /// Kingma and Ba's method, with `epsilon` added to the root before the bias correction.
    Adam {
        /// The learning rate.
        rate: f32,
        /// The share of the mean gradient that is kept at each step.
        beta_1: f32,
        /// The share of the mean square that is kept at each step.
        beta_2: f32,
        /// Keeps the divisor from zero.
        epsilon: f32,
    },
    /// Polak–Ribière nonlinear conjugate gradient, restarted on each batch, and preconditioned by
    /// centring each layer's inputs. It finds its own step lengths, so decay and clipping do not apply.
    ConjugateGradient {
        /// The directions to search along on each batch.
        line_searches: usize,
    },
}

impl Optimiser {
    /// Plain gradient descent.
    pub const fn sgd(rate: f32) -> Self {
        Self::Sgd { rate }
    }

    /// RMSprop with Keras's defaults.
    pub const fn rmsprop(rate: f32) -> Self {
        Self::RmsProp { rate, rho: 0.9, epsilon: 1e-7 }
    }

    /// Adam with Keras's defaults.
    pub const fn adam(rate: f32) -> Self {
        Self::Adam { rate, beta_1: 0.9, beta_2: 0.999, epsilon: 1e-7 }
    }

    /// Conjugate gradient with this many line searches on each batch.
    pub const fn conjugate_gradient(line_searches: usize) -> Self {
        Self::ConjugateGradient { line_searches }
    }

    pub(super) fn check(self) -> Result<(), Error> {
        let (positives, shares): (&[f32], &[f32]) = match self {
            Self::Sgd { rate } => (&[rate], &[]),
            Self::RmsProp { rate, rho, epsilon } => (&[rate, epsilon], &[rho]),
            Self::Adam { rate, beta_1, beta_2, epsilon } => (&[rate, epsilon], &[beta_1, beta_2]),
            Self::ConjugateGradient { line_searches } => {
                return Error::require(line_searches > 0, "there must be at least one line search");
            }
        };
        let positive = positives.iter().all(|value| *value > 0.0 && value.is_finite());
        Error::require(positive, "the learning rate and epsilon must be positive and finite")?;
        let fractions = shares.iter().all(|share| (0.0..1.0).contains(share));
        Error::require(fractions, "rho, beta_1 and beta_2 must be at least 0 and less than 1")
    }
}

/// An optimiser at work.
pub(super) struct Descent {
    optimiser: Optimiser,
    clip: Option<f32>,
    gradient: Buffer,
    /// Two vectors for the optimiser's own use.
    memory: [Buffer; 2],
    steps: i32,
    step_length: Option<f64>,
}

impl Descent {
    pub fn new(optimiser: Optimiser, clip: Option<f32>, len: usize) -> Self {
        let gradient = Buffer::zeros(len);
        let memory = [gradient.clone(), gradient.clone()];
        Self { optimiser, clip, gradient, memory, steps: 0, step_length: None }
    }

    /// Improves `weights` on the objective's batch, with the learning rate times `decay`.
    /// Returns the loss that they had before.
    pub fn step(&mut self, objective: &mut Objective, weights: &mut [f32], decay: f32) -> f64 {
        let loss = objective.evaluate(weights, Some(&mut self.gradient));
        let scale = self
            .clip
            .map_or(1.0, |limit| (limit / dot(&self.gradient, &self.gradient).sqrt()).min(1.0));
        self.steps = self.steps.saturating_add(1);
        let [first, second] = &mut self.memory;
        match self.optimiser {
            Optimiser::Sgd { rate } => {
                add_scaled(1.0, weights, -rate * decay * scale, &self.gradient)
            }
            Optimiser::RmsProp { rate, rho, epsilon } => {
                let rule = RmsProp { scale, rate: rate * decay, rho, epsilon };
                sweep(rule, [&self.gradient], [weights, second]);
            }
            Optimiser::Adam { rate, beta_1, beta_2, epsilon } => {
                let filled = |beta: f32| 1.0 - f64::from(beta).powi(self.steps);
                let rate = rate * decay * (filled(beta_2).sqrt() / filled(beta_1)) as f32;
                let rule = Adam { scale, rate, beta_1, beta_2, epsilon };
                sweep(rule, [&self.gradient], [weights, first, second]);
            }
            Optimiser::ConjugateGradient { line_searches } => {
                let layers = objective.preconditioners();
                let search = conjugate_gradient::Search {
                    function: |weights: &[f32], gradient: &mut [f32]| {
                        objective.evaluate(weights, Some(gradient))
                    },
                    precondition: &|gradient, scaled| {
                        layers.iter().for_each(|layer| layer.apply(gradient, scaled))
                    },
                    weights,
                    loss,
                    gradient: &mut self.gradient,
                    direction: first,
                    scaled: second,
                };
                search.run(line_searches, &mut self.step_length);
            }
        }
        loss
    }
}

/// `keep·mean + (1 − keep)·value`.
#[inline(always)]
fn blend<R: Single>(mean: R, value: R, keep: f32) -> R {
    mean.mul_add(mean.splat(keep), value * mean.splat(1.0 - keep))
}

#[derive(Clone, Copy)]
struct RmsProp {
    scale: f32,
    rate: f32,
    rho: f32,
    epsilon: f32,
}

impl Formula<1, 2> for RmsProp {
    #[inline(always)]
    fn apply<R: Single>(self, [gradient]: [R; 1], [weight, square]: &mut [R; 2]) -> R {
        let gradient = gradient * gradient.splat(self.scale);
        *square = blend(*square, gradient * gradient, self.rho);
        let step = gradient / (*square + gradient.splat(self.epsilon)).sqrt();
        *weight = step.mul_add(step.splat(-self.rate), *weight);
        step.splat(0.0)
    }
}

#[derive(Clone, Copy)]
struct Adam {
    scale: f32,
    rate: f32,
    beta_1: f32,
    beta_2: f32,
    epsilon: f32,
}

impl Formula<1, 3> for Adam {
    #[inline(always)]
    fn apply<R: Single>(self, [gradient]: [R; 1], [weight, mean, square]: &mut [R; 3]) -> R {
        let gradient = gradient * gradient.splat(self.scale);
        *mean = blend(*mean, gradient, self.beta_1);
        *square = blend(*square, gradient * gradient, self.beta_2);
        let step = *mean / (square.sqrt() + gradient.splat(self.epsilon));
        *weight = step.mul_add(step.splat(-self.rate), *weight);
        step.splat(0.0)
    }
}
