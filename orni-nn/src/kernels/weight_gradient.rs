//! The gradient of a layer's matrix: its inputs, transposed, times the gradient at its sums.

use orni_math::{LANES, Single, dispatch};

use super::Rows;
use super::tile::{InTiles, Line, Tiled, add_outer_product, load_line, store_line};
use crate::layout::Matrix;

/// The positions in one pass: few enough that their deltas stay in the nearest cache.
const PASS: usize = 64;

/// Adds to the rows of `matrix` from `first_row` on. `deltas` has a row as wide as the matrix for
/// each row of `inputs`. With no `inputs`, they are one column of ones, as a bias's are.
pub(crate) fn add_weight_gradient(
    gradient: &mut [f32],
    matrix: Matrix,
    first_row: usize,
    inputs: Option<Rows>,
    deltas: &[f32],
) {
    for (index, deltas) in deltas.chunks(PASS * matrix.columns).enumerate() {
        let inputs = inputs.map_or(Rows::unpadded(&[1.0; PASS], 1), |rows| rows.skip(index * PASS));
        for panel in (0..matrix.panel_count()).map(|index| matrix.panel(index)) {
            let gradient = &mut gradient[panel.values][first_row * panel.columns..];
            let pass = Pass { inputs, deltas, stride: matrix.columns, column: panel.first_column };
            match panel.columns / LANES {
                1 => pass.add_to::<1>(gradient),
                2 => pass.add_to::<2>(gradient),
                3 => pass.add_to::<3>(gradient),
                _ => pass.add_to::<4>(gradient),
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Pass<'a> {
    inputs: Rows<'a>,
    deltas: &'a [f32],
    stride: usize,
    column: usize,
}

impl Pass<'_> {
    fn add_to<const N: usize>(self, gradient: &mut [f32]) {
        let lines = gradient.as_chunks_mut().0.as_chunks_mut::<N>().0;
        dispatch(InTiles(PanelGradient { pass: self, lines }));
    }
}

struct PanelGradient<'a, const N: usize> {
    pass: Pass<'a>,
    lines: &'a mut [Line<N>],
}

impl<const N: usize> Tiled for PanelGradient<'_, N> {
    #[inline(always)]
    fn tiles<R: Single, const M: usize>(&mut self, zero: R, mut first: usize) -> usize {
        let Pass { inputs, deltas, stride, column } = self.pass;
        let positions = inputs.values.chunks_exact(inputs.stride).zip(deltas.chunks_exact(stride));
        while first + M <= inputs.width {
            let lines = &mut self.lines[first..first + M];
            for lane in (0..LANES).step_by(R::WIDTH) {
                let mut sums = [[zero; N]; M];
                for (sums, line) in sums.iter_mut().zip(&*lines) {
                    *sums = load_line(zero, line, lane);
                }
                for (input, delta) in positions.clone() {
                    let mut factors = [zero; M];
                    for (factor, &value) in factors.iter_mut().zip(&input[first..first + M]) {
                        *factor = zero.splat(value);
                    }
                    let delta = &delta[column..column + N * LANES].as_chunks().0.as_chunks().0[0];
                    add_outer_product(&mut sums, factors, delta, lane);
                }
                for (sums, line) in sums.into_iter().zip(&mut *lines) {
                    store_line(sums, line, lane);
                }
            }
            first += M;
        }
        first
    }
}
