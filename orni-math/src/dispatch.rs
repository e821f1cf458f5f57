//! Choosing an instruction set at run time.

use fearless_simd::{Level, Simd, SimdBase, f32x16, f64x8};

use crate::lanes::Lanes;
use crate::{Real, Single};

/// The number of flights that advance together, on every processor.
pub const LANES: usize = 16;

/// An instruction set, as a source of vectors. Each method returns zeros.
pub trait Isa: Copy {
    /// [`LANES`] of `f32`, in as many registers as that takes.
    type F32x16: Real<Scalar = f32>;
    /// One register of `f32`.
    type F32s: Single;
    /// One `f64`, held in every lane of the narrowest vector so that its arithmetic is fused and
    /// encoded as the vectors' is. A processor with no vectors has a plain `f64`.
    type F64: Real<Scalar = f64>;
    /// Eight `f64`, in as many registers as that takes.
    type F64x8: Real<Scalar = f64>;
    /// The number of vector registers, which bounds how many sums a kernel can keep in them.
    const REGISTERS: usize;

    /// A vector of [`LANES`] lanes.
    fn f32x16(self) -> Self::F32x16;
    /// A vector that fills one register.
    fn f32s(self) -> Self::F32s;
    /// A lone `f64`.
    fn f64(self) -> Self::F64;
    /// A vector of eight `f64`.
    fn f64x8(self) -> Self::F64x8;
}

#[derive(Clone, Copy)]
struct Token<S>(S);

impl<S: Simd> Isa for Token<S> {
    type F32x16 = Lanes<S, f32x16<S>>;
    type F32s = Lanes<S, S::f32s>;
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    type F64 = Lanes<S, fearless_simd::f64x2<S>>;
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    type F64 = f64;
    type F64x8 = Lanes<S, f64x8<S>>;
    const REGISTERS: usize =
        if Self::F32s::WIDTH == 16 || cfg!(target_arch = "aarch64") { 32 } else { 16 };

    #[inline(always)]
    fn f32x16(self) -> Self::F32x16 {
        Lanes::new(f32x16::splat(self.0, 0.0))
    }
    #[inline(always)]
    fn f32s(self) -> Self::F32s {
        Lanes::new(S::f32s::splat(self.0, 0.0))
    }
    #[inline(always)]
    fn f64(self) -> Self::F64 {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        return Lanes::new(fearless_simd::f64x2::splat(self.0, 0.0));
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        0.0
    }
    #[inline(always)]
    fn f64x8(self) -> Self::F64x8 {
        Lanes::new(f64x8::splat(self.0, 0.0))
    }
}

/// Work that is compiled once for each instruction set.
pub trait Kernel {
    /// What the work returns.
    type Output;
    /// Does the work. Mark it `#[inline(always)]`.
    fn run<I: Isa>(self, isa: I) -> Self::Output;
}

/// Runs `kernel` with the instruction set that [`instruction_set`] names.
#[inline]
pub fn dispatch<K: Kernel>(kernel: K) -> K::Output {
    fearless_simd::dispatch!(selected().1, simd => kernel.run(Token(simd)))
}

/// The instruction set in use: `avx512`, `avx2`, `sse4.2`, `sse2`, `neon`, `simd128` or `scalar`.
///
/// With `std` it is the best that the processor has, unless the environment variable `ORNI_SIMD`
/// names a lesser one that it also has (`scalar` needs the feature of that name). Without `std` it
/// is the best that the compilation target guarantees.
pub fn instruction_set() -> &'static str {
    selected().0
}

type Named = (&'static str, Level);

#[inline]
fn selected() -> Named {
    #[cfg(feature = "std")]
    {
        static SELECTED: std::sync::LazyLock<Named> = std::sync::LazyLock::new(|| {
            choose(Level::new(), std::env::var("ORNI_SIMD").ok().as_deref())
        });
        *SELECTED
    }
    #[cfg(not(feature = "std"))]
    choose(Level::baseline(), None)
}

#[inline]
fn choose(best: Level, wanted: Option<&str>) -> Named {
    let levels: &[(&str, Option<Level>)] = &[
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", best.as_avx512().map(Level::Avx512)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", best.as_avx2().map(Level::Avx2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse2", best.as_sse2().map(Level::Sse2)),
        #[cfg(target_arch = "aarch64")]
        ("neon", best.as_neon().map(Level::Neon)),
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        ("simd128", Some(best)),
        #[cfg(feature = "scalar")]
        ("scalar", Some(Level::Fallback(fearless_simd::Fallback::new()))),
    ];
    let mut present = levels.iter().filter_map(|&(name, level)| Some((name, level?)));
    let named = present.clone().find(|(name, _)| Some(*name) == wanted);
    named.or_else(|| present.next()).unwrap_or(("scalar", best))
}

#[cfg(all(test, feature = "std"))]
mod tests {
    #[test]
    fn the_instruction_set_that_the_environment_names_is_selected() {
        let selected = super::instruction_set();
        match std::env::var("ORNI_SIMD") {
            Ok(wanted) => assert_eq!(selected, wanted),
            Err(_) => assert_eq!(selected, super::choose(super::Level::new(), None).0),
        }
    }
}
