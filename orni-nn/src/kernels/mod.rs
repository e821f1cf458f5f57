//! The arithmetic, on vector lanes.

mod activation;
mod lstm;
mod one_row;
mod product;
mod sweep;
mod tile;
#[cfg(feature = "train")]
mod transpose;
#[cfg(feature = "train")]
mod weight_gradient;

pub(crate) use activation::activate;
pub(crate) use lstm::LstmStep;
pub(crate) use one_row::{Left, RowPanel};
pub(crate) use product::{Product, Rows};
#[cfg(feature = "train")]
pub(crate) use {
    activation::{activation_backward, slope, softmax, squash},
    sweep::{Formula, add_scaled, dot, sweep},
    transpose::Transpose,
    weight_gradient::add_weight_gradient,
};
