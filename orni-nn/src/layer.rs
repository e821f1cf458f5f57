//! The kinds of layer.

use serde::{Deserialize, Serialize};

/// One layer of a [`Network`](crate::Network), without its weights.
///
/// Shapes are row-major and as in Keras; `inputs` is the width of the layer below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Layer {
    /// `activation(x·kernel + bias)`, with parameters `kernel[inputs][units]`, then `bias[units]`.
    Dense {
        /// The width of the output.
        units: usize,
        /// The function applied to the sums.
        activation: Activation,
    },
    /// Long short-term memory, with parameters `kernel[inputs][4·units]`, then
    /// `recurrent_kernel[units][4·units]`, then `bias[4·units]`.
    ///
    /// The four blocks of columns are the input, forget, candidate and output gates. Both states
    /// start at zero.
    Lstm {
        /// The width of the output and of the cell state.
        units: usize,
    },
}

impl Layer {
    /// A fully connected layer.
    pub const fn dense(units: usize, activation: Activation) -> Self {
        Self::Dense { units, activation }
    }

    /// A long short-term memory layer.
    pub const fn lstm(units: usize) -> Self {
        Self::Lstm { units }
    }

    /// The width of the layer's output.
    pub const fn units(self) -> usize {
        match self {
            Self::Dense { units, .. } | Self::Lstm { units } => units,
        }
    }
}

/// The function that a dense layer applies to its sums, or pre-activations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Activation {
    /// The sum itself.
    Linear,
    /// The hyperbolic tangent, from −1 to 1.
    Tanh,
    /// The logistic function, from 0 to 1.
    Sigmoid,
    /// The sum where it is positive, and 0 elsewhere.
    Relu,
    /// Probabilities that add up to 1 over the layer.
    Softmax,
}
