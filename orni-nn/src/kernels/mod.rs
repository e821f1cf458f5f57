//! The arithmetic, on vector lanes. Each function dispatches on the instruction set by itself.

mod activation;
mod lstm;
mod product;
mod sweep;
#[cfg(feature = "train")]
mod weight_gradient;

pub(crate) use activation::activate;
pub(crate) use lstm::lstm_forward;
pub(crate) use product::{Product, Rows};
#[cfg(feature = "train")]
pub(crate) use {
    activation::{activation_backward, slope, softmax, squash},
    lstm::LstmBackward,
    sweep::{Formula, add_scaled, dot, sweep},
    weight_gradient::add_weight_gradient,
};
