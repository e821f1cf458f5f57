//! The signed distance between a chord of a path and one solid.

use orni_math::Real;

pub(crate) type Point = [f64; 2];

/// Where a chord comes nearest to a solid, or goes deepest into it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Contact {
    /// Negative if the chord enters the solid (m). It is then the shortest way out straight up or
    /// down, which leads round a thin wall where the nearest surface would lead through it.
    pub distance: f64,
    /// The unit direction in which moving the chord adds distance.
    pub normal: Point,
    /// How far along the chord, from 0 to 1.
    pub fraction: f64,
}

fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

fn is_left(origin: Point, tip: Point, point: Point) -> bool {
    let (along, to_point) = (minus(tip, origin), minus(point, origin));
    along[0] * to_point[1] > along[1] * to_point[0]
}

/// The offset of `point` from the nearest point of a segment, and how far along that is.
fn offset(point: Point, from: Point, to: Point) -> (Point, f64) {
    let (along, relative) = (minus(to, from), minus(point, from));
    let fraction = (dot(relative, along) / dot(along, along).max(1e-30)).clamp(0.0, 1.0);
    ([relative[0] - fraction * along[0], relative[1] - fraction * along[1]], fraction)
}

#[cfg(feature = "train")]
pub(crate) fn distance_to_segment(point: Point, from: Point, to: Point) -> f64 {
    let (away, _) = offset(point, from, to);
    Real::sqrt(dot(away, away))
}

/// The segment's height at `x`, if it spans `x`. Ends count once where segments join.
fn height(from: Point, to: Point, x: f64) -> Option<f64> {
    ((from[0] <= x) != (to[0] <= x))
        .then(|| from[1] + (to[1] - from[1]) * (x - from[0]) / (to[0] - from[0]))
}

/// The contact of the chord from `a` to `b` with the solid bounded by `edges`, if nearer than
/// `reach`. A solid that is `bottomless` is the ground, with no way out below.
pub(super) fn contact(
    [a, b]: [Point; 2],
    edges: impl Iterator<Item = [Point; 2]> + Clone,
    bottomless: bool,
    reach: f64,
) -> Option<Contact> {
    let (mut inside, mut crossed) = (false, false);
    let (mut least, mut nearest) = (reach * reach, None);
    for [p, q] in edges.clone() {
        inside ^= height(p, q, a[0]).is_some_and(|z| z > a[1]);
        crossed |= is_left(a, b, p) != is_left(a, b, q) && is_left(p, q, a) != is_left(p, q, b);
        // The next edge starts at this one's other corner.
        let (corner, along) = offset(p, a, b);
        let candidates =
            [([-corner[0], -corner[1]], along), (offset(a, p, q).0, 0.0), (offset(b, p, q).0, 1.0)];
        for (away, fraction) in candidates {
            if dot(away, away) < least {
                (least, nearest) = (dot(away, away), Some((away, fraction)));
            }
        }
    }
    if inside || crossed {
        return Some(way_out([a, b], edges, bottomless));
    }
    let ((away, fraction), distance) = (nearest?, Real::sqrt(least));
    let normal = if distance > 0.0 { away.map(|part| part / distance) } else { [0.0, 1.0] };
    Some(Contact { distance, normal, fraction })
}

fn way_out(
    [a, b]: [Point; 2],
    edges: impl Iterator<Item = [Point; 2]>,
    bottomless: bool,
) -> Contact {
    // Each is a height of the surface above the chord, the direction of the line that slides over
    // the other's corner, and the place along the chord.
    let touching = (0.0, [1.0, 0.0], 0.0);
    let (mut highest, mut lowest) = (touching, touching);
    for [p, q] in edges {
        let corner =
            height(a, b, p[0]).map(|z| (p[1] - z, minus(b, a), (p[0] - a[0]) / (b[0] - a[0])));
        let end = |end: Point, at| height(p, q, end[0]).map(|z| (z - end[1], minus(q, p), at));
        for gap in [corner, end(a, 0.0), end(b, 1.0)].into_iter().flatten() {
            highest = if gap.0 > highest.0 { gap } else { highest };
            lowest = if gap.0 < lowest.0 { gap } else { lowest };
        }
    }
    let up = bottomless || highest.0 <= -lowest.0;
    let (gap, line, fraction) = if up { highest } else { lowest };
    let scale = if up == (line[0] > 0.0) { 1.0 } else { -1.0 } / Real::sqrt(dot(line, line));
    let normal = [-line[1] * scale, line[0] * scale];
    Contact { distance: (-gap * normal[1]).min(-1e-12), normal, fraction }
}
