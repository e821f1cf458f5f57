//! Leaving out what a plot could not show, which bounds its size.

use super::Point;

/// How far a thinned line may stray (px).
const TOLERANCE: f64 = 0.15;

/// The points of a line that show, where one pixel spans `pixel`.
pub fn line(points: &[Point], pixel: Point) -> Vec<Point> {
    let same_column = |a: &Point, b: &Point| (a.0 / pixel.0).floor() == (b.0 / pixel.0).floor();
    let mut envelope = Vec::new();
    for column in points.chunk_by(same_column) {
        let by_height = |a: &usize, b: &usize| column[*a].1.total_cmp(&column[*b].1);
        let (low, high) =
            ((0..column.len()).min_by(by_height), (0..column.len()).max_by(by_height));
        let mut kept = [0, low.unwrap_or(0), high.unwrap_or(0), column.len() - 1];
        kept.sort_unstable();
        envelope.extend(kept.map(|index| column[index]));
    }
    envelope.dedup();
    straighten(&envelope, pixel)
}

/// Ramer, Douglas and Peucker's simplification.
fn straighten(points: &[Point], pixel: Point) -> Vec<Point> {
    let Some(&first) = points.first() else { return Vec::new() };
    let (mut kept, mut spans) = (vec![first], vec![(0, points.len() - 1)]);
    while let Some((from, to)) = spans.pop() {
        let offset =
            |p: Point| ((p.0 - points[from].0) / pixel.0, (p.1 - points[from].1) / pixel.1);
        let chord = offset(points[to]);
        let squared = (chord.0 * chord.0 + chord.1 * chord.1).max(f64::MIN_POSITIVE);
        let strays = (from + 1..to).map(|index| {
            let (x, y) = offset(points[index]);
            let along = ((x * chord.0 + y * chord.1) / squared).clamp(0.0, 1.0);
            (index, (x - along * chord.0).powi(2) + (y - along * chord.1).powi(2))
        });
        match strays.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((index, stray)) if stray > TOLERANCE * TOLERANCE => {
                spans.extend([(index, to), (from, index)]);
            }
            _ => kept.push(points[to]),
        }
    }
    kept
}

/// The part of a polygon between two corners of a rectangle, by Sutherland and Hodgman's method.
pub fn clip(mut polygon: Vec<[f64; 2]>, low: [f64; 2], high: [f64; 2]) -> Vec<Point> {
    for (axis, bound, side) in [(0, low, 1.0), (0, high, -1.0), (1, low, 1.0), (1, high, -1.0)] {
        let depth = |point: [f64; 2]| side * (point[axis] - bound[axis]);
        let mut inside = Vec::new();
        for (&a, &b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            if depth(a) >= 0.0 {
                inside.push(a);
            }
            if (depth(a) >= 0.0) != (depth(b) >= 0.0) {
                let share = depth(a) / (depth(a) - depth(b));
                inside.push([0, 1].map(|i| a[i] + share * (b[i] - a[i])));
            }
        }
        polygon = inside;
    }
    polygon.into_iter().map(Point::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_within_one_pixel_survives() {
        let mut points: Vec<Point> = (0..100_000).map(|i| (f64::from(i) / 1000.0, 0.0)).collect();
        points[50_500].1 = 9.0;
        let thinned = line(&points, (1.0, 1.0));
        assert!(thinned.len() <= 6 && thinned.contains(&points[50_500]), "{thinned:?}");
    }

    #[test]
    fn a_slope_keeps_its_gradient_when_clipped() {
        let clipped = clip(vec![[-8.0, -4.0], [8.0, 4.0], [8.0, -4.0]], [0.0, 0.0], [2.0, 2.0]);
        assert!(clipped.contains(&(2.0, 1.0)) && clipped.iter().all(|p| p.1 <= p.0 / 2.0));
    }
}
