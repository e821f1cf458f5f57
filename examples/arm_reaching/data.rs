//! Random reaches, as rows for the networks.

use std::array::from_fn;
use std::ops::Range;

use ndarray::{Array2, ArrayView1};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::arm::{Reach, SAMPLES, Torques};

/// The angles of the shoulder and the elbow, in rad.
const WORKSPACE: [Range<f64>; 2] = [0.3..1.6, 0.5..2.0];
/// Where scaled torques lie, clear of the sigmoid's flat ends.
const SCALED: Range<f64> = 0.05..0.95;

pub fn random_reaches(count: usize, seed: u64) -> Vec<Reach> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut posture = || WORKSPACE.map(|range| rng.random_range(range));
    (0..count).map(|_| Reach { start: posture(), end: posture() }).collect()
}

/// A row for each reach: its start and end angles, from −1 to 1. The rates there are always zero.
pub fn end_states(reaches: &[Reach]) -> Array2<f32> {
    Array2::from_shape_fn((reaches.len(), 4), |(row, column)| {
        let (Reach { start, end }, joint) = (reaches[row], column % 2);
        remap([start, end][column / 2][joint], &WORKSPACE[joint], &(-1.0..1.0)) as f32
    })
}

/// Each joint's range of torque over the training reaches.
pub struct Scale([Range<f64>; 2]);

impl Scale {
    pub fn fit(training: &[Reach]) -> Self {
        Self(from_fn(|joint| {
            let torques = training.iter().flat_map(Reach::torques).map(|torque| torque[joint]);
            torques.fold(0.0..0.0, |range: Range<f64>, torque| {
                range.start.min(torque)..range.end.max(torque)
            })
        }))
    }

    /// A row of scaled torques for each reach, with the two joints alternating.
    pub fn rows(&self, reaches: &[Reach]) -> Array2<f32> {
        let torques: Vec<_> = reaches.iter().map(Reach::torques).collect();
        Array2::from_shape_fn((reaches.len(), 2 * SAMPLES), |(row, column)| {
            remap(torques[row][column / 2][column % 2], &self.0[column % 2], &SCALED) as f32
        })
    }

    /// The torques that one of [`rows`](Self::rows) stands for.
    pub fn torques(&self, row: ArrayView1<f32>) -> Torques {
        from_fn(|sample| {
            from_fn(|joint| remap(row[2 * sample + joint].into(), &SCALED, &self.0[joint]))
        })
    }
}

fn remap(value: f64, from: &Range<f64>, to: &Range<f64>) -> f64 {
    to.start + (value - from.start) / (from.end - from.start) * (to.end - to.start)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn scaling_fills_its_range_and_can_be_undone() {
        let reaches = random_reaches(30, 1);
        let scale = Scale::fit(&reaches);
        let rows = scale.rows(&reaches);
        for joint in 0..2 {
            let values = || rows.iter().copied().skip(joint).step_by(2);
            assert_abs_diff_eq!(values().fold(1.0, f32::min), 0.05);
            assert_abs_diff_eq!(values().fold(0.0, f32::max), 0.95);
        }
        let (back, exact) = (scale.torques(rows.row(7)), reaches[7].torques());
        assert_abs_diff_eq!(back.as_flattened(), exact.as_flattened(), epsilon = 1e-5);
    }
}
