//! What training minimises.

use orni_math::{Single, sigmoid_and_softplus};
use serde::{Deserialize, Serialize};

use crate::kernels::{Formula, slope, softmax, squash, sweep};
use crate::{Activation, Error};

/// The loss at one position. Training minimises its mean over all positions.
///
/// A loss sees the output layer's sums before their activation, where cross-entropies are exact
/// even when the output saturates. If the last layer is an LSTM, it sees the outputs as linear.
///
/// ```
/// use orni_nn::{Activation, Loss};
///
/// /// The squared error of one linear output. A target is a value and its weight.
/// struct Weighted;
///
/// impl Loss for Weighted {
///     fn evaluate(&self, _: Activation, sums: &[f32], target: &[f32], gradient: &mut [f32]) -> f32 {
///         let (error, weight) = (sums[0] - target[0], target[1]);
///         gradient[0] = 2.0 * weight * error;
///         weight * error * error
///     }
/// }
/// ```
pub trait Loss {
    /// Returns the loss, and writes its derivative by each of `sums` to `gradient`, which arrives
    /// as zeros. `activation` is the output layer's, and has not been applied.
    fn evaluate(
        &self,
        activation: Activation,
        sums: &[f32],
        target: &[f32],
        gradient: &mut [f32],
    ) -> f32;

    /// Refuses an output layer or a width of target that the loss cannot take. It is called before
    /// any [`evaluate`](Self::evaluate), and accepts everything unless overridden.
    fn check(&self, activation: Activation, outputs: usize, targets: usize) -> Result<(), Error> {
        let _ = (activation, outputs, targets);
        Ok(())
    }

    /// Like [`check`](Self::check), for the values of each target. They are known to be finite.
    fn check_target(&self, target: &[f32]) -> Result<(), Error> {
        let _ = target;
        Ok(())
    }
}

/// With any other target, a cross-entropy has no minimum.
fn require_probabilities(target: &[f32]) -> Result<(), Error> {
    let in_range = target.iter().all(|value| (0.0..=1.0).contains(value));
    Error::require(in_range, "the targets of a cross-entropy must be from 0 to 1")
}

fn require(suits: bool, reason: &'static str, outputs: usize, targets: usize) -> Result<(), Error> {
    Error::check_shape("the width of the targets", outputs, targets)?;
    Error::require(suits, reason)
}

/// The mean over components of `weight·(output − target)²`, for any output layer but softmax.
///
/// By default every weight is 1.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MeanSquaredError {
    weights: Option<Vec<f32>>,
}

impl MeanSquaredError {
    /// With a weight for each component. They are used as given, not divided by their sum.
    pub fn weighted(weights: Vec<f32>) -> Self {
        Self { weights: Some(weights) }
    }
}

#[derive(Clone, Copy)]
struct SquaredError {
    activation: Activation,
    share: f32,
}

impl Formula<3, 1> for SquaredError {
    #[inline(always)]
    fn apply<R: Single>(self, [sum, target, weight]: [R; 3], [gradient]: &mut [R; 1]) -> R {
        let output = squash(self.activation, sum);
        let weighted = (output - target) * (weight * sum.splat(self.share));
        *gradient = (weighted + weighted) * slope(self.activation, output);
        weighted * (output - target)
    }
}

impl Formula<2, 1> for SquaredError {
    #[inline(always)]
    fn apply<R: Single>(self, [sum, target]: [R; 2], gradient: &mut [R; 1]) -> R {
        self.apply([sum, target, sum.splat(1.0)], gradient)
    }
}

impl Loss for MeanSquaredError {
    fn evaluate(
        &self,
        activation: Activation,
        sums: &[f32],
        target: &[f32],
        gradient: &mut [f32],
    ) -> f32 {
        let formula = SquaredError { activation, share: 1.0 / sums.len() as f32 };
        match &self.weights {
            Some(weights) => sweep(formula, [sums, target, weights], [gradient]),
            None => sweep(formula, [sums, target], [gradient]),
        }
    }

    fn check(&self, activation: Activation, outputs: usize, targets: usize) -> Result<(), Error> {
        if let Some(weights) = &self.weights {
            Error::check_shape("the number of loss weights", outputs, weights.len())?;
            let usable = weights.iter().all(|weight| (0.0..f32::INFINITY).contains(weight));
            Error::require(usable, "loss weights must be finite and not negative")?;
        }
        let reason = "a softmax output needs cross-entropy or KL divergence, not squared error";
        require(activation != Activation::Softmax, reason, outputs, targets)
    }
}

/// The mean over components of `−y·ln p − (1 − y)·ln(1 − p)`, for a sigmoid output `p` and
/// targets `y` anywhere from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BinaryCrossEntropy;

impl Loss for BinaryCrossEntropy {
    fn evaluate(&self, _: Activation, sums: &[f32], target: &[f32], gradient: &mut [f32]) -> f32 {
        #[derive(Clone, Copy)]
        struct Term(f32);

        impl Formula<2, 1> for Term {
            #[inline(always)]
            fn apply<R: Single>(self, [sum, target]: [R; 2], [gradient]: &mut [R; 1]) -> R {
                let (output, softplus) = sigmoid_and_softplus(sum);
                *gradient = (output - target) * sum.splat(self.0);
                (-target).mul_add(sum, softplus)
            }
        }
        let share = 1.0 / sums.len() as f32;
        share * sweep(Term(share), [sums, target], [gradient])
    }

    fn check(&self, activation: Activation, outputs: usize, targets: usize) -> Result<(), Error> {
        let reason = "binary cross-entropy needs a sigmoid output layer";
        require(activation == Activation::Sigmoid, reason, outputs, targets)
    }

    fn check_target(&self, target: &[f32]) -> Result<(), Error> {
        require_probabilities(target)
    }
}

/// The categorical cross-entropy `−Σ y·ln p` in nats, for a softmax output `p` and one-hot or soft
/// targets `y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CrossEntropy;

impl Loss for CrossEntropy {
    fn evaluate(&self, _: Activation, sums: &[f32], target: &[f32], gradient: &mut [f32]) -> f32 {
        gradient.copy_from_slice(sums);
        let (greatest, total) = softmax(gradient);
        let mass: f32 = target.iter().sum();
        let mut loss = mass * total.ln();
        for ((gradient, sum), target) in gradient.iter_mut().zip(sums).zip(target) {
            loss += target * (greatest - sum);
            *gradient = *gradient * mass - target;
        }
        loss
    }

    fn check(&self, activation: Activation, outputs: usize, targets: usize) -> Result<(), Error> {
        let reason = "cross-entropy and KL divergence need a softmax output layer";
        require(activation == Activation::Softmax, reason, outputs, targets)
    }

    fn check_target(&self, target: &[f32]) -> Result<(), Error> {
        require_probabilities(target)
    }
}

/// The Kullback–Leibler divergence `Σ y·ln(y / p)` in nats: [`CrossEntropy`] less the targets' own
/// entropy, so that a perfect fit scores zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KlDivergence;

impl Loss for KlDivergence {
    fn evaluate(
        &self,
        activation: Activation,
        sums: &[f32],
        target: &[f32],
        gradient: &mut [f32],
    ) -> f32 {
        let entropy: f32 = target.iter().filter(|&&y| y > 0.0).map(|y| -y * y.ln()).sum();
        CrossEntropy.evaluate(activation, sums, target, gradient) - entropy
    }

    fn check(&self, activation: Activation, outputs: usize, targets: usize) -> Result<(), Error> {
        CrossEntropy.check(activation, outputs, targets)
    }

    fn check_target(&self, target: &[f32]) -> Result<(), Error> {
        require_probabilities(target)
    }
}
