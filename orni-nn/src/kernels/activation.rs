//! The activation functions of dense layers, and their derivatives.

use orni_math::{Single, exp, sigmoid, tanh};

use super::sweep::{Formula, sweep};
use crate::Activation;
use crate::layout::padded;

/// An element-wise activation. Softmax is not one, and is left to the caller.
#[inline(always)]
pub(crate) fn squash<R: Single>(activation: Activation, sum: R) -> R {
    match activation {
        Activation::Linear | Activation::Softmax => sum,
        Activation::Tanh => tanh(sum),
        Activation::Sigmoid => sigmoid(sum),
        Activation::Relu => sum.splat(0.0).max(sum),
    }
}

/// The derivative of [`squash`], from its output.
#[cfg(feature = "train")]
#[inline(always)]
pub(crate) fn slope<R: Single>(activation: Activation, output: R) -> R {
    let (zero, one) = (output.splat(0.0), output.splat(1.0));
    match activation {
        Activation::Linear | Activation::Softmax => one,
        Activation::Tanh => (-output).mul_add(output, one),
        Activation::Sigmoid => (-output).mul_add(output, output),
        Activation::Relu => R::select(zero.below(output), one, zero),
    }
}

/// Turns padded rows of `units` sums into outputs.
#[inline(never)]
pub(crate) fn activate(activation: Activation, rows: &mut [f32], units: usize) {
    #[derive(Clone, Copy)]
    struct Squash(Activation);

    impl Formula<0, 1> for Squash {
        #[inline(always)]
        fn apply<R: Single>(self, _: [R; 0], [value]: &mut [R; 1]) -> R {
            *value = squash(self.0, *value);
            value.splat(0.0)
        }
    }

    match activation {
        Activation::Linear => {}
        Activation::Softmax => {
            for row in rows.chunks_exact_mut(padded(units)) {
                softmax(&mut row[..units]);
            }
        }
        _ => _ = sweep(Squash(activation), [], [rows]),
    }
}

/// Turns sums into probabilities. Returns the greatest sum, and the total of the exponentials of
/// the sums less that one, from which logarithms of the probabilities follow without underflow.
pub(crate) fn softmax(row: &mut [f32]) -> (f32, f32) {
    #[derive(Clone, Copy)]
    struct ExpOfExcess(f32);

    impl Formula<0, 1> for ExpOfExcess {
        #[inline(always)]
        fn apply<R: Single>(self, _: [R; 0], [value]: &mut [R; 1]) -> R {
            *value = exp(*value - value.splat(self.0));
            *value
        }
    }

    let greatest = row.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let total = sweep(ExpOfExcess(greatest), [], [row]);
    row.iter_mut().for_each(|value| *value /= total);
    (greatest, total)
}

/// Turns the gradient at padded rows of `outputs` into the gradient at their sums.
#[cfg(feature = "train")]
pub(crate) fn activation_backward(
    activation: Activation,
    outputs: &[f32],
    deltas: &mut [f32],
    units: usize,
) {
    #[derive(Clone, Copy)]
    struct Chain(Activation);

    impl Formula<1, 1> for Chain {
        #[inline(always)]
        fn apply<R: Single>(self, [output]: [R; 1], [delta]: &mut [R; 1]) -> R {
            *delta = *delta * slope(self.0, output);
            output.splat(0.0)
        }
    }

    match activation {
        Activation::Linear => {}
        Activation::Softmax => {
            let rows = outputs.chunks_exact(padded(units));
            for (outputs, deltas) in rows.zip(deltas.chunks_exact_mut(padded(units))) {
                let mean = super::dot(&outputs[..units], &deltas[..units]);
                for (output, delta) in outputs[..units].iter().zip(deltas) {
                    *delta = output * (*delta - mean);
                }
            }
        }
        _ => _ = sweep(Chain(activation), [outputs], [deltas]),
    }
}
