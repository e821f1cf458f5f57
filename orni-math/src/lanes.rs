//! [`Real`] for hardware vectors.

use core::marker::PhantomData;
use core::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

use fearless_simd::prelude::*;

use crate::{Mask, Real, Scalar, Single};

/// The vector `V` of the instruction set `S`.
#[derive(Clone, Copy)]
pub struct Lanes<S, V>(pub(crate) V, PhantomData<S>);

/// The mask `M` of the instruction set `S`.
#[derive(Clone, Copy)]
pub struct LaneMask<S, M>(M, PhantomData<S>);

impl<S, V> Lanes<S, V> {
    #[inline(always)]
    pub(crate) fn new(vector: V) -> Self {
        Self(vector, PhantomData)
    }
}

macro_rules! operator {
    ($wrapper:ident, $bound:ident, $trait:ident, $method:ident $(, $other:ident)?) => {
        impl<S: Simd, V: $bound<S>> $trait for $wrapper<S, V> {
            type Output = Self;
            #[inline(always)]
            fn $method(self $(, $other: Self)?) -> Self {
                Self(self.0.$method($($other.0)?), PhantomData)
            }
        }
    };
}

operator!(Lanes, SimdFloat, Add, add, other);
operator!(Lanes, SimdFloat, Sub, sub, other);
operator!(Lanes, SimdFloat, Mul, mul, other);
operator!(Lanes, SimdFloat, Div, div, other);
operator!(Lanes, SimdFloat, Neg, neg);
operator!(LaneMask, SimdMask, BitAnd, bitand, other);
operator!(LaneMask, SimdMask, BitOr, bitor, other);
operator!(LaneMask, SimdMask, Not, not);

impl<S: Simd, M: SimdMask<S>> Mask for LaneMask<S, M> {
    #[inline(always)]
    fn any(self) -> bool {
        self.0.any_true()
    }
    #[inline(always)]
    fn bits(self) -> u64 {
        self.0.to_bitmask()
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Scalar>> Real for Lanes<S, V> {
    type Scalar = V::Element;
    type Mask = LaneMask<S, V::Mask>;
    const WIDTH: usize = V::LEN;

    #[inline(always)]
    fn splat(self, value: V::Element) -> Self {
        Self::new(V::splat(self.0.token(), value))
    }
    #[inline(always)]
    fn load(self, values: &[V::Element]) -> Self {
        Self::new(V::from_slice(self.0.token(), &values[..V::LEN]))
    }
    #[inline(always)]
    fn store(self, values: &mut [V::Element]) {
        self.0.store_slice(&mut values[..V::LEN]);
    }
    #[inline(always)]
    fn lane(self, index: usize) -> V::Element {
        self.0[index]
    }
    #[inline(always)]
    fn sum(self) -> V::Element {
        self.0.reduce_sum()
    }
    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self::new(self.0.mul_add(factor.0, addend.0))
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self::new(self.0.sqrt())
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self::new(self.0.abs())
    }
    #[inline(always)]
    fn nearest(self) -> Self {
        Self::new(self.0.round_ties_even())
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self::new(self.0.min(other.0))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self::new(self.0.max(other.0))
    }
    #[inline(always)]
    fn below(self, other: Self) -> Self::Mask {
        LaneMask(self.0.simd_lt(other.0), PhantomData)
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> Self::Mask {
        LaneMask(self.0.simd_le(other.0), PhantomData)
    }
    #[inline(always)]
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self {
        Self::new(mask.0.select(if_true.0, if_false.0))
    }
}

impl<S: Simd> Single for Lanes<S, S::f32s> {
    #[inline(always)]
    fn low_bits_as_exponent(self) -> Self {
        Self::new(S::f32s::from_bits(self.0.to_bits() << 23))
    }
    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        let (low, high) = self.0.interleave(other.0);
        [Self::new(low), Self::new(high)]
    }
}
