//! Points and segments, in the plane and in space.

use core::array::from_fn;

use orni_math::Real;

/// A position or a direction, `[x, y, z]`.
pub type Point = [f64; 3];
pub(crate) type Segment<const N: usize> = [[f64; N]; 2];
pub(crate) type Edge = Segment<2>;

/// Distances that differ by less are taken as equal (m). Without it, a chord that runs level with
/// dense ground would have to visit every edge below it.
pub(crate) const TIE: f64 = 1e-10;

#[inline]
pub(crate) fn minus<const N: usize>(a: [f64; N], b: [f64; N]) -> [f64; N] {
    from_fn(|i| a[i] - b[i])
}

#[inline]
pub(crate) fn dot<const N: usize>(a: [f64; N], b: [f64; N]) -> f64 {
    (1..N).fold(a[0] * b[0], |sum, i| sum + a[i] * b[i])
}

pub(crate) fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline]
pub(crate) fn length<const N: usize>(vector: [f64; N]) -> f64 {
    Real::sqrt(dot(vector, vector))
}

/// The direction of `vector`, unless it is zero.
#[inline]
pub(crate) fn unit<const N: usize>(vector: [f64; N]) -> Option<[f64; N]> {
    let length = length(vector);
    (length > 0.0).then(|| from_fn(|i| vector[i] / length))
}

/// Drops the last coordinates, or adds zeros.
#[inline]
pub(crate) fn resize<const M: usize, const N: usize>(point: [f64; M]) -> [f64; N] {
    from_fn(|i| if i < M { point[i] } else { 0.0 })
}

/// The lesser of two numbers. It is quicker than `f64::min`, which also looks for NaN.
#[inline]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline]
pub(crate) fn sorted(a: f64, b: f64) -> [f64; 2] {
    [lesser(a, b), greater(a, b)]
}

/// The space between two ranges, which is negative if they overlap.
#[inline]
pub(crate) fn between(a: [f64; 2], b: [f64; 2]) -> f64 {
    greater(a[0] - b[1], b[0] - a[1])
}

pub(crate) fn point_at<const N: usize>([a, b]: Segment<N>, fraction: f64) -> [f64; N] {
    from_fn(|i| a[i] + fraction * (b[i] - a[i]))
}

/// The edge's second coordinate where its first is `x`. Ends count once where edges join.
#[inline]
pub(crate) fn height([p, q]: Edge, x: f64) -> Option<f64> {
    ((p[0] <= x) != (q[0] <= x)).then(|| p[1] + (q[1] - p[1]) * (x - p[0]) / (q[0] - p[0]))
}

/// How far along `chord` it crosses `edge`, if it does.
#[inline]
pub(crate) fn crossing(chord: Edge, edge: Edge) -> Option<f64> {
    let sides = |[from, to]: Edge, [p, q]: Edge| {
        let left = [from[1] - to[1], to[0] - from[0]];
        let sides = [dot(left, minus(p, from)), dot(left, minus(q, from))];
        ((sides[0] > 0.0) != (sides[1] > 0.0)).then_some(sides)
    };
    sides(chord, edge).and_then(|_| sides(edge, chord)).map(|[a, b]| a / (a - b))
}

/// The offset of a point from a segment, or of one segment from another, where they are nearest.
#[derive(Clone, Copy)]
pub(crate) struct Gap<const N: usize> {
    pub away: [f64; N],
    /// The square of the length of `away`.
    pub square: f64,
    /// How far along the segment, or along the first of the two.
    pub fraction: f64,
}

impl<const N: usize> Gap<N> {
    #[inline]
    pub fn of_point(point: [f64; N], [from, to]: Segment<N>) -> Self {
        let (along, relative) = (minus(to, from), minus(point, from));
        let (part, whole) = (dot(relative, along), dot(along, along));
        let fraction = if part > 0.0 { lesser(part / whole, 1.0) } else { 0.0 };
        let away = from_fn(|i| relative[i] - fraction * along[i]);
        Self { away, square: dot(away, away), fraction }
    }

    /// Leaves out the edge's second end, which in an outline starts the next edge.
    /// In the plane, the two must not cross.
    #[inline]
    pub fn of_link(chord: Segment<N>, edge: Segment<N>) -> Self {
        let at = |point, fraction| Self { fraction, ..Self::of_point(point, edge) };
        let ends = Self::of_corner(chord, edge[0]).or(at(chord[0], 0.0)).or(at(chord[1], 1.0));
        if N < 3 {
            return ends;
        }
        // Skew segments may be nearest where both have the same perpendicular.
        let [u, v, w] =
            [minus(chord[1], chord[0]), minus(edge[1], edge[0]), minus(edge[0], chord[0])];
        let normal = cross(resize(u), resize(v));
        let fraction = dot(cross(resize(w), resize(v)), normal) / dot(normal, normal);
        let within = 0.0 < fraction && fraction < 1.0;
        if within { ends.or(at(point_at(chord, fraction), fraction)) } else { ends }
    }

    pub fn of_segments(chord: Segment<N>, edge: Segment<N>) -> Self {
        Self::of_link(chord, edge).or(Self::of_corner(chord, edge[1]))
    }

    #[inline]
    fn of_corner(chord: Segment<N>, corner: [f64; N]) -> Self {
        let gap = Self::of_point(corner, chord);
        Self { away: from_fn(|i| -gap.away[i]), ..gap }
    }

    #[inline]
    fn or(self, other: Self) -> Self {
        if other.square < self.square { other } else { self }
    }
}

/// The distance from a chord to an edge that lies in the plane of the first two axes.
pub(crate) fn separation<const N: usize>(chord: Segment<N>, edge: Edge) -> f64 {
    if N == 2 && crossing(chord.map(resize), edge).is_some() {
        return 0.0;
    }
    length(Gap::of_segments(chord, edge.map(resize)).away)
}
