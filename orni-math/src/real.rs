//! The number traits, and their plain `f32` and `f64` forms.

use core::fmt::Debug;
use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// One truth value per lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// Whether any lane is true.
    fn any(self) -> bool;
    /// Bit `i` is lane `i`.
    fn bits(self) -> u64;
}

/// A floating-point number, or several of them side by side.
///
/// A vector carries the proof that its instructions exist, so new values are made from an existing
/// one: `x.splat(2.0)` is 2 in the type of `x`, whatever `x` holds.
pub trait Real:
    Copy
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The type of one lane.
    type Scalar: Scalar;
    /// The result of a comparison.
    type Mask: Mask;
    /// The number of lanes.
    const WIDTH: usize;

    /// `value` in every lane.
    fn splat(self, value: Self::Scalar) -> Self;
    /// The first [`WIDTH`](Self::WIDTH) of `values`. Panics if there are fewer.
    fn load(self, values: &[Self::Scalar]) -> Self;
    /// Writes the first [`WIDTH`](Self::WIDTH) of `values`. Panics if there are fewer.
    fn store(self, values: &mut [Self::Scalar]);
    /// One lane. Panics past the last.
    fn lane(self, index: usize) -> Self::Scalar;
    /// The sum of the lanes.
    fn sum(self) -> Self::Scalar;
    /// `self * factor + addend`, fused only where vector hardware does so.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The nearest whole number, with ties to even.
    fn nearest(self) -> Self;
    /// The lesser value. Unspecified if either is NaN.
    fn min(self, other: Self) -> Self;
    /// The greater value. Unspecified if either is NaN.
    fn max(self, other: Self) -> Self;
    /// `self < other`; false if either is NaN.
    fn below(self, other: Self) -> Self::Mask;
    /// `self <= other`; false if either is NaN.
    fn at_most(self, other: Self) -> Self::Mask;
    /// `if_true` where `mask` holds and `if_false` elsewhere.
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;

    /// `value`, rounded to this type, in every lane.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        self.splat(Self::Scalar::from_f64(value))
    }
}

/// `f32` or `f64`.
pub trait Scalar:
    Real<Scalar = Self, Mask = bool> + PartialOrd + Default + Debug + Send + Sync + 'static
{
    /// Whether this is `f64`, which needs longer series than `f32`.
    const DOUBLE: bool;
    /// Rounds to this type.
    fn from_f64(value: f64) -> Self;
    /// Widens without loss.
    fn to_f64(self) -> f64;
}

/// `f32`, alone or filling a register, with the bit operations and shuffles that networks need.
pub trait Single: Real<Scalar = f32> {
    /// The number whose sign and exponent are the low nine bits of this one.
    fn low_bits_as_exponent(self) -> Self;
    /// Lanes taken from `self` and `other` in turn: the first half of them, and the second.
    fn interleave(self, other: Self) -> [Self; 2];
}

impl Single for f32 {
    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self::from_bits(self.to_bits() << 23)
    }
    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        [self, other]
    }
}

impl Mask for bool {
    #[inline(always)]
    fn any(self) -> bool {
        self
    }
    #[inline(always)]
    fn bits(self) -> u64 {
        self.into()
    }
}

macro_rules! scalar {
    ($type:ty, $double:literal) => {
        impl Scalar for $type {
            const DOUBLE: bool = $double;
            #[inline(always)]
            fn from_f64(value: f64) -> Self {
                value as Self
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }
        }

        impl Real for $type {
            type Scalar = Self;
            type Mask = bool;
            const WIDTH: usize = 1;

            #[inline(always)]
            fn splat(self, value: Self) -> Self {
                value
            }
            #[inline(always)]
            fn load(self, values: &[Self]) -> Self {
                values[0]
            }
            #[inline(always)]
            fn store(self, values: &mut [Self]) {
                values[0] = self;
            }
            #[inline(always)]
            fn lane(self, index: usize) -> Self {
                [self][index]
            }
            #[inline(always)]
            fn sum(self) -> Self {
                self
            }
            // Never fused, so that a scalar result is the same on every processor.
            #[inline(always)]
            fn mul_add(self, factor: Self, addend: Self) -> Self {
                self * factor + addend
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                #[cfg(feature = "std")]
                return <$type>::sqrt(self);
                #[cfg(not(feature = "std"))]
                return libm::Libm::<$type>::sqrt(self);
            }
            #[inline(always)]
            fn abs(self) -> Self {
                <$type>::abs(self)
            }
            #[inline(always)]
            fn nearest(self) -> Self {
                libm::Libm::<$type>::rint(self)
            }
            #[inline(always)]
            fn min(self, other: Self) -> Self {
                if self < other { self } else { other }
            }
            #[inline(always)]
            fn max(self, other: Self) -> Self {
                if self > other { self } else { other }
            }
            #[inline(always)]
            fn below(self, other: Self) -> bool {
                self < other
            }
            #[inline(always)]
            fn at_most(self, other: Self) -> bool {
                self <= other
            }
            #[inline(always)]
            fn select(mask: bool, if_true: Self, if_false: Self) -> Self {
                if mask { if_true } else { if_false }
            }
        }
    };
}

scalar!(f32, false);
scalar!(f64, true);
