//! Element-wise formulas over slices of any length.

use orni_math::{Isa, Kernel, Real, Single, dispatch};

/// A formula that reads one element of each of `READ` slices and updates one of each of `WRITE`.
pub(crate) trait Formula<const READ: usize, const WRITE: usize>: Copy {
    /// Returns a term for [`sweep`] to add up. Mark it `#[inline(always)]`.
    fn apply<R: Single>(self, read: [R; READ], write: &mut [R; WRITE]) -> R;
}

/// Applies `formula` along slices of one length, and returns the sum of its terms.
#[inline(always)]
pub(crate) fn sweep<F: Formula<READ, WRITE>, const READ: usize, const WRITE: usize>(
    formula: F,
    read: [&[f32]; READ],
    write: [&mut [f32]; WRITE],
) -> f32 {
    dispatch(Sweep { formula, read, write })
}

struct Sweep<'a, F, const READ: usize, const WRITE: usize> {
    formula: F,
    read: [&'a [f32]; READ],
    write: [&'a mut [f32]; WRITE],
}

impl<F: Formula<READ, WRITE>, const READ: usize, const WRITE: usize> Sweep<'_, F, READ, WRITE> {
    #[inline(always)]
    fn over<R: Single>(&mut self, zero: R, start: usize, end: usize) -> f32 {
        let mut total = zero;
        for vector in 0..(end - start) / R::WIDTH {
            let at = start + vector * R::WIDTH;
            let (mut read, mut write) = ([zero; READ], [zero; WRITE]);
            for (value, slice) in read.iter_mut().zip(self.read) {
                *value = zero.load(&slice[at..at + R::WIDTH]);
            }
            for (value, slice) in write.iter_mut().zip(&self.write) {
                *value = zero.load(&slice[at..at + R::WIDTH]);
            }
            total = total + self.formula.apply(read, &mut write);
            for (value, slice) in write.iter().zip(&mut self.write) {
                value.store(&mut slice[at..at + R::WIDTH]);
            }
        }
        total.sum()
    }
}

impl<F: Formula<READ, WRITE>, const READ: usize, const WRITE: usize> Kernel
    for Sweep<'_, F, READ, WRITE>
{
    type Output = f32;

    #[inline(always)]
    fn run<I: Isa>(mut self, isa: I) -> f32 {
        let len = self.read.first().map_or_else(|| self.write[0].len(), |slice| slice.len());
        let whole = len - len % I::F32s::WIDTH;
        self.over(isa.f32s(), 0, whole) + self.over(0.0, whole, len)
    }
}

#[cfg(feature = "train")]
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    #[derive(Clone, Copy)]
    struct Dot;

    impl Formula<2, 0> for Dot {
        #[inline(always)]
        fn apply<R: Single>(self, [a, b]: [R; 2], _: &mut [R; 0]) -> R {
            a * b
        }
    }
    sweep(Dot, [a, b], [])
}

/// `target = keep·target + factor·source`.
#[cfg(feature = "train")]
pub(crate) fn add_scaled(keep: f32, target: &mut [f32], factor: f32, source: &[f32]) {
    #[derive(Clone, Copy)]
    struct AddScaled(f32, f32);

    impl Formula<1, 1> for AddScaled {
        #[inline(always)]
        fn apply<R: Single>(self, [source]: [R; 1], [target]: &mut [R; 1]) -> R {
            *target = source.mul_add(source.splat(self.1), *target * source.splat(self.0));
            source.splat(0.0)
        }
    }
    sweep(AddScaled(keep, factor), [source], [target]);
}
