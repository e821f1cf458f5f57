//! Velocity and acceleration from noisy poses, by a parabola through each one's neighbours.

use std::array::from_fn;

use crate::log::Pose;
use crate::rotation::{Vector, cross, dot};

/// Neighbours lie within this time (s). With 2 mm of noise at 100 Hz, the acceleration is then
/// good to about 0.5 m/s².
const HALF_WINDOW: f64 = 0.08;
/// A slower log uses this many on each side instead, if they lie within `MAX_HALF_WINDOW` (s).
const MIN_NEIGHBOURS: usize = 2;
const MAX_HALF_WINDOW: f64 = 0.45;
/// A neighbour that is further than this from the parabola is an outlier: in x, y and z (m), and
/// in roll (rad). The filter catches smaller ones.
const OUTLIER: [f64; 4] = [0.05, 0.05, 0.05, 0.2];

/// A pose, with the motion around it.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub(super) pose: Pose,
    pub(super) velocity: Vector,
    pub(super) acceleration: Vector,
    /// The smoothed roll, and its rate.
    pub(super) roll: [f64; 2],
}

/// The motion at each of the `poses` that has enough neighbours and is no outlier.
pub(super) fn smooth(poses: &[Pose]) -> Vec<Motion> {
    let mut window = Vec::new();
    let motion = |(index, &pose): (usize, &Pose)| {
        let is_near = |&(rank, other): &(usize, &Pose)| {
            let limit = if rank < MIN_NEIGHBOURS { MAX_HALF_WINDOW } else { HALF_WINDOW };
            (other.time - pose.time).abs() <= limit
        };
        let before = poses[..index].iter().rev().enumerate().take_while(is_near);
        let after = poses[index + 1..].iter().enumerate().take_while(is_near);
        window.clear();
        window.extend([&pose].into_iter().chain(before.chain(after).map(|(_, other)| other)).map(
            |other| {
                let [x, y, z] = from_fn(|i| other.position[i] - pose.position[i]);
                (other.time - pose.time, [x, y, z, other.attitude[0]])
            },
        ));
        let [x, y, z, roll] = robust_parabolas(&mut window)?;
        let [velocity, half] = [1, 2].map(|power| [x[power], y[power], z[power]]);
        Some(Motion {
            pose,
            velocity,
            acceleration: half.map(|a| 2.0 * a),
            roll: [roll[0], roll[1]],
        })
    };
    poses.iter().enumerate().filter_map(motion).collect()
}

/// Drops outliers one at a time. `None` if the first point is one, or if over a third are.
fn robust_parabolas(points: &mut Vec<(f64, [f64; 4])>) -> Option<[Vector; 4]> {
    let least = (points.len() * 2 / 3).max(3);
    while points.len() >= least {
        let curves = parabolas(points);
        let misfit = |&(t, values): &(f64, [f64; 4])| -> f64 {
            (0..4)
                .map(|i| ((values[i] - dot(curves[i], [1.0, t, t * t])) / OUTLIER[i]).powi(2))
                .sum()
        };
        match points.iter().map(misfit).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))? {
            (_, worst) if worst <= 1.0 => return Some(curves),
            (0, _) => return None,
            (index, _) => points.swap_remove(index),
        };
    }
    None
}

/// Each value's least-squares coefficients of 1, t and t², by Cramer's rule.
fn parabolas(points: &[(f64, [f64; 4])]) -> [Vector; 4] {
    let (mut matrix, mut sums) = ([[0.0; 3]; 3], [[0.0; 3]; 4]);
    for &(t, values) in points {
        let powers = [1.0, t, t * t];
        for (row, factor) in matrix.iter_mut().zip(powers).chain(sums.iter_mut().zip(values)) {
            *row = from_fn(|i| row[i] + factor * powers[i]);
        }
    }
    let cofactors: [Vector; 3] = from_fn(|i| cross(matrix[(i + 1) % 3], matrix[(i + 2) % 3]));
    let determinant = dot(matrix[0], cofactors[0]);
    sums.map(|sum| cofactors.map(|row| dot(row, sum) / determinant))
}
