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

/// Does one operation on a vector. Where a wide one is many scalar operations, all its uses share one
/// copy, since a microcontroller has no room for them inline.
macro_rules! lanewise {
    ($operation:expr) => {
        if NO_VECTORS && V::LEN > 4 {
            apart(
                #[inline(always)]
                || $operation,
            )
        } else {
            $operation
        }
    };
}

const NO_VECTORS: bool = cfg!(any(target_arch = "arm", target_arch = "riscv32"));

/// Does `work` inline where the processor has vectors. On a microcontroller it is a call of its own,
/// so that its code is shared and its locals leave the stack when it returns.
#[inline(always)]
pub fn apart<T>(work: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn call<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
    if NO_VECTORS { call(work) } else { work() }
}

macro_rules! operator {
    ($wrapper:ident, $bound:ident, $trait:ident, $method:ident $(, $other:ident)?) => {
        impl<S: Simd, V: $bound<S>> $trait for $wrapper<S, V> {
            type Output = Self;
            #[inline(always)]
            fn $method(self $(, $other: Self)?) -> Self {
                lanewise!(Self(self.0.$method($($other.0)?), PhantomData))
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
        let token = self.0.token();
        lanewise!(Self::new(V::splat(token, value)))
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
        lanewise!(Self::new(self.0.mul_add(factor.0, addend.0)))
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        lanewise!(Self::new(self.0.sqrt()))
    }
    #[inline(always)]
    fn abs(self) -> Self {
        lanewise!(Self::new(self.0.abs()))
    }
    #[inline(always)]
    fn nearest(self) -> Self {
        lanewise!(Self::new(self.0.round_ties_even()))
    }
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        lanewise!(Self::new(self.0.min(other.0)))
    }
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        lanewise!(Self::new(self.0.max(other.0)))
    }
    #[inline(always)]
    fn below(self, other: Self) -> Self::Mask {
        lanewise!(LaneMask(self.0.simd_lt(other.0), PhantomData))
    }
    #[inline(always)]
    fn at_most(self, other: Self) -> Self::Mask {
        lanewise!(LaneMask(self.0.simd_le(other.0), PhantomData))
    }
    #[inline(always)]
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self {
        lanewise!(Self::new(mask.0.select(if_true.0, if_false.0)))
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
