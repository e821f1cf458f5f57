//! The proposer's loss.

use orni_nn::{Activation, Loss};
use serde::{Deserialize, Serialize};

use super::{Output, sigmoid};

/// How the error in the tail angle, a bounded output, is measured in training.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TailLoss {
    /// Cross-entropy, with the angle's share of its range as a probability.
    #[default]
    CrossEntropy,
    /// Squared error of that share.
    SquaredError,
}

/// A target is each output's value and then each one's weight.
pub(super) struct ProposerLoss(pub TailLoss, pub &'static [Output]);

impl Loss for ProposerLoss {
    fn evaluate(&self, _: Activation, sums: &[f32], target: &[f32], gradient: &mut [f32]) -> f32 {
        let (wanted, weights) = target.split_at(self.1.len());
        let mut total = 0.0;
        for output in (0..self.1.len()).filter(|&i| weights[i] > 0.0) {
            let (sum, wanted) = (sums[output], wanted[output]);
            let (loss, slope) = match (self.1[output], self.0) {
                (Output::Free, _) => huber(sum - wanted),
                (Output::Tail, TailLoss::SquaredError) => squared_error(sum, wanted),
                _ => cross_entropy(sum, wanted),
            };
            total += weights[output] * loss;
            gradient[output] = weights[output] * slope;
        }
        total
    }
}

/// Less the target's own entropy, so that a perfect output scores zero.
fn cross_entropy(logit: f32, wanted: f32) -> (f32, f32) {
    let small = (-logit.abs()).exp();
    let output = if logit > 0.0 { 1.0 } else { small } / (1.0 + small);
    let plogp = |p: f32| if p > 0.0 && p < 1.0 { p * p.ln() } else { 0.0 };
    let loss = logit.max(0.0) + (1.0 + small).ln() - wanted * logit;
    (loss + plogp(wanted) + plogp(1.0 - wanted), output - wanted)
}

/// Doubled, to curve as cross-entropy does in mid range.
fn squared_error(logit: f32, wanted: f32) -> (f32, f32) {
    let output = sigmoid(logit);
    let error = output - wanted;
    (2.0 * error * error, 4.0 * error * output * (1.0 - output))
}

/// A few durations are far from the rest, and must not pull hard.
fn huber(error: f32) -> (f32, f32) {
    let slope = error.clamp(-0.2, 0.2);
    (slope * (error - 0.5 * slope), slope)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let target = [0.3, 1.0, 0.0, 0.4, 1.0, 0.5, 2.0, 1.5];
        for loss in [TailLoss::CrossEntropy, TailLoss::SquaredError].map(|tail| {
            ProposerLoss(tail, &[Output::Tail, Output::Share, Output::Share, Output::Free])
        }) {
            let (sums, mut gradient) = ([0.7, -1.2, 0.4, 0.3], [0.0; 4]);
            loss.evaluate(Activation::Linear, &sums, &target, &mut gradient);
            for (output, slope) in gradient.into_iter().enumerate() {
                let at = |nudge: f32| {
                    let mut sums = sums;
                    sums[output] += nudge;
                    loss.evaluate(Activation::Linear, &sums, &target, &mut [0.0; 4])
                };
                assert_abs_diff_eq!(slope, (at(0.01) - at(-0.01)) / 0.02, epsilon = 1e-3);
            }
        }
    }
}
