//! The shapes that solids and their clearances have in a plane.

use std::f64::consts::{PI, TAU};

pub type Corner = [f64; 2];

/// An arc turns by at most this much between its points (rad).
const ARC_STEP: f64 = 0.4;

/// The outline of all that is within `radius` of a polygon, a segment or a point. At a concave corner
/// it loops over itself, which SVG's rule for filling allows.
pub fn grown(corners: &[Corner], radius: f64) -> Vec<Corner> {
    let mut corners = corners.to_vec();
    corners.dedup();
    if corners.len() > 1 && corners.first() == corners.last() {
        corners.pop();
    }
    let twice_area: f64 = edges(&corners).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum();
    if twice_area < 0.0 {
        corners.reverse();
    }
    let normals: Vec<f64> =
        edges(&corners).map(|(a, b)| (a[0] - b[0]).atan2(b[1] - a[1])).collect();
    let mut outline = Vec::new();
    for (index, &[x, y]) in corners.iter().enumerate() {
        let (from, to) = (normals[(index + corners.len() - 1) % corners.len()], normals[index]);
        let at = |angle: f64| [x + radius * angle.cos(), y + radius * angle.sin()];
        let turn = match corners.len() {
            1 => TAU,
            2 => PI,
            _ => PI - (PI - (to - from)).rem_euclid(TAU),
        };
        if turn < 0.0 {
            outline.extend([at(from), [x, y], at(to)]);
        } else {
            let steps = (turn / ARC_STEP).ceil().max(1.0);
            outline
                .extend((0..=steps as u32).map(|step| at(from + turn * f64::from(step) / steps)));
        }
    }
    outline
}

/// The spans of the first coordinate over which a polygon covers the line where the second is `level`.
pub fn section(corners: &[Corner], level: f64) -> Vec<[f64; 2]> {
    let crossed = edges(corners).filter(|(a, b)| (a[1] > level) != (b[1] > level));
    let mut crossings: Vec<f64> =
        crossed.map(|(a, b)| a[0] + (b[0] - a[0]) * (level - a[1]) / (b[1] - a[1])).collect();
    crossings.sort_unstable_by(f64::total_cmp);
    crossings.as_chunks().0.to_vec()
}

pub fn rectangle([left, right]: [f64; 2], [bottom, top]: [f64; 2]) -> Vec<Corner> {
    vec![[left, bottom], [right, bottom], [right, top], [left, top]]
}

fn edges(corners: &[Corner]) -> impl Iterator<Item = (Corner, Corner)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grown_shape_has_the_area_that_steiner_gives() {
        let square = rectangle([0.0, 2.0], [0.0, 2.0]);
        let clockwise = square.iter().rev().copied().collect();
        let (point, segment) = (vec![[1.0, 1.0]; 2], vec![[0.0, 0.0], [3.0, 4.0]]);
        for (shape, area) in [(square, 12.0), (clockwise, 12.0), (point, 0.0), (segment, 10.0)] {
            let found: f64 =
                edges(&grown(&shape, 1.0)).map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum();
            assert!((0.5 * found - area - PI).abs() < 0.1, "{shape:?}: {found}");
        }
    }

    #[test]
    fn a_notch_splits_a_section() {
        let notched = [[0.0, 0.0], [4.0, 0.0], [4.0, 2.0], [2.0, 0.5], [0.0, 2.0]];
        assert_eq!(section(&notched, 1.25), [[0.0, 1.0], [3.0, 4.0]]);
    }
}
