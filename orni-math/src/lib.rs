//! One number trait for `f32`, `f64` and vector lanes, so that each formula in orni is written once.
//!
//! Write a formula over [`Real`], wrap the loop around it in a [`Kernel`], and [`dispatch`] runs it
//! with the widest instructions that the processor has. No compiler flags are needed.
//!
//! ```
//! use orni_math::{Isa, Kernel, LANES, Real, dispatch};
//!
//! struct Squares<'a>(&'a mut [f32; LANES]);
//!
//! impl Kernel for Squares<'_> {
//!     type Output = ();
//!
//!     #[inline(always)]
//!     fn run<I: Isa>(self, isa: I) {
//!         let values = isa.f32x16().load(self.0);
//!         (values * values).store(self.0);
//!     }
//! }
//!
//! let mut values = [3.0; LANES];
//! dispatch(Squares(&mut values));
//! assert_eq!(values, [9.0; LANES]);
//! ```
//!
//! Every function between [`Kernel::run`] and the arithmetic must be `#[inline(always)]`, closures
//! included. One that is not gives the same results several times more slowly.
#![cfg_attr(not(any(feature = "std", test)), no_std)]

mod constant;
mod dispatch;
mod elementary;
mod exponential;
mod lanes;
mod range;
mod real;
mod vector;

pub use constant::Constant;
pub use dispatch::{Isa, Kernel, LANES, dispatch, instruction_set};
pub use elementary::{decay, polynomial, sin_cos, wrap_angle};
pub use exponential::{exp, quick_sigmoid, sigmoid, sigmoid_and_softplus, tanh};
pub use lanes::apart;
pub use range::OutOfRange;
pub use real::{Mask, Real, Scalar, Single};
pub use vector::{Element, Vector, distance, length};
