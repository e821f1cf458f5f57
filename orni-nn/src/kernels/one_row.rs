//! The product for a single row, where the wait for each multiply-add sets the speed.

use core::ops::Range;

use orni_math::{LANES, Single};

use super::tile::{Line, add_outer_product, line_at, load_line, store_line};

/// Where the input and the recurrent state are.
pub(crate) enum Left<'a> {
    /// In the memory that the sums go to.
    InMemory([Range<usize>; 2]),
    #[cfg_attr(not(feature = "train"), expect(dead_code))]
    Apart([&'a [f32]; 2]),
}

/// One panel of a [`Product`](super::Product).
pub(crate) struct RowPanel<'a> {
    pub weights: &'a [f32],
    pub columns: usize,
    pub onto_output: bool,
}

impl RowPanel<'_> {
    /// Writes the sums to `memory`, from `at` on.
    #[inline(always)]
    pub fn write<R: Single>(self, zero: R, memory: &mut [f32], at: usize, left: &Left) {
        // Narrow panels share their terms between more partial sums.
        match self.columns / LANES {
            1 => self.in_parts::<R, 1, 4>(zero, memory, at, left),
            2 => self.in_parts::<R, 2, 4>(zero, memory, at, left),
            3 => self.in_parts::<R, 3, 2>(zero, memory, at, left),
            _ => self.in_parts::<R, 4, 2>(zero, memory, at, left),
        }
    }

    #[inline(always)]
    fn in_parts<R: Single, const N: usize, const PARTS: usize>(
        self,
        zero: R,
        memory: &mut [f32],
        at: usize,
        left: &Left,
    ) {
        let lines = self.weights.as_chunks().0.as_chunks::<N>().0;
        for lane in (0..LANES).step_by(R::WIDTH) {
            let mut parts = [[[zero; N]; 1]; PARTS];
            let start =
                if self.onto_output { line_at(memory, at) } else { &lines[lines.len() - 1] };
            parts[0][0] = load_line(zero, start, lane);
            let [input, recurrent] = match left {
                Left::InMemory([input, recurrent]) => {
                    [&memory[input.clone()], &memory[recurrent.clone()]]
                }
                Left::Apart(rows) => *rows,
            };
            // The recurrent state comes first, since it is ready before the input is.
            add_row(&mut parts, recurrent, &lines[input.len()..], lane);
            add_row(&mut parts, input, lines, lane);
            let [mut sums] = parts[PARTS - 1];
            for [part] in parts[..PARTS - 1].iter().rev() {
                for (sum, &part) in sums.iter_mut().zip(part) {
                    *sum = *sum + part;
                }
            }
            store_line(sums, line_at(memory, at), lane);
        }
    }
}

#[inline(always)]
fn add_row<R: Single, const N: usize, const PARTS: usize>(
    parts: &mut [[[R; N]; 1]; PARTS],
    row: &[f32],
    lines: &[Line<N>],
    lane: usize,
) {
    let like = parts[0][0][0];
    let (groups, rest) = row.as_chunks::<PARTS>();
    let (line_groups, rest_lines) = lines[..row.len()].as_chunks::<PARTS>();
    for (values, lines) in groups.iter().zip(line_groups) {
        for (index, part) in parts.iter_mut().enumerate() {
            add_outer_product(part, [like.splat(values[index])], &lines[index], lane);
        }
    }
    for (index, part) in parts.iter_mut().enumerate() {
        if let (Some(&value), Some(line)) = (rest.get(index), rest_lines.get(index)) {
            add_outer_product(part, [like.splat(value)], line, lane);
        }
    }
}
