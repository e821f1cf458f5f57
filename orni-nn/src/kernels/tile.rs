//! Register blocking.
//!
//! A tile of `M` rows by `N` blocks of sums stays in registers while a panel streams past, so each
//! load of a weight feeds `M` multiply-adds and each load of an activation feeds `N`.

use orni_math::{Isa, Kernel, LANES, Single};

/// One row of a panel of `N` blocks.
pub(super) type Line<const N: usize> = [[f32; LANES]; N];

/// Work on rows of sums that can be done `M` rows at a time.
pub(super) trait Tiled {
    /// Does as many tiles as fit from row `first` on, and returns the next row.
    fn tiles<R: Single, const M: usize>(&mut self, zero: R, first: usize) -> usize;
}

/// Does the work in the tallest tiles that the registers hold, and what is left in shorter ones.
pub(super) struct InTiles<T>(pub T);

impl<T: Tiled> Kernel for InTiles<T> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let (Self(mut work), zero) = (self, isa.f32s());
        let done = if I::REGISTERS >= 32 {
            work.tiles::<_, 6>(zero, 0)
        } else {
            work.tiles::<_, 3>(zero, 0)
        };
        let done = work.tiles::<_, 2>(zero, done);
        work.tiles::<_, 1>(zero, done);
    }
}

/// The line that starts at `start`.
#[inline(always)]
pub(super) fn line_at<const N: usize>(values: &mut [f32], start: usize) -> &mut Line<N> {
    &mut values[start..start + N * LANES].as_chunks_mut().0.as_chunks_mut().0[0]
}

/// `sums[m][n] += factors[m] · line[n]`, for one register of each block from `lane` on.
#[inline(always)]
pub(super) fn add_outer_product<R: Single, const M: usize, const N: usize>(
    sums: &mut [[R; N]; M],
    factors: [R; M],
    line: &Line<N>,
    lane: usize,
) {
    for (n, block) in line.iter().enumerate() {
        let weights = factors[0].load(&block[lane..]);
        for m in 0..M {
            sums[m][n] = factors[m].mul_add(weights, sums[m][n]);
        }
    }
}

#[inline(always)]
pub(super) fn load_line<R: Single, const N: usize>(zero: R, line: &Line<N>, lane: usize) -> [R; N] {
    let mut values = [zero; N];
    for (value, block) in values.iter_mut().zip(line) {
        *value = zero.load(&block[lane..]);
    }
    values
}

#[inline(always)]
pub(super) fn store_line<R: Single, const N: usize>(
    values: [R; N],
    line: &mut Line<N>,
    lane: usize,
) {
    for (value, block) in values.iter().zip(line) {
        value.store(&mut block[lane..]);
    }
}
