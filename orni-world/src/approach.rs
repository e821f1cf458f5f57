//! The nearest approach of a chord to an outline, and whether it enters.

use orni_math::Real;

use crate::contact::Contact;
use crate::geometry::{
    Edge, Gap, Segment, TIE, between, crossing, greater, resize, separation, sorted,
};
use crate::outline::{Probe, View};
use crate::work::Meter;

/// With `N` of 3, the third coordinate is the height above the outline's plane.
pub(crate) struct Approach<const N: usize> {
    chord: Segment<N>,
    /// The gap to beat. Until one is `found`, it holds only the square of the reach.
    least: Gap<N>,
    found: bool,
    /// Whether the chord starts inside the outline, or straight above or below its inside.
    pub inside: bool,
    /// Whether a chord in the plane crosses the outline.
    crossed: bool,
}

impl<const N: usize> Approach<N> {
    #[inline(never)]
    pub fn new(view: &View, chord: Segment<N>, reach: f64, meter: &mut Meter) -> Self {
        Self::inlined(view, chord, reach, meter)
    }

    /// As `new`, for the hot path: a short outline is then searched without leaving registers.
    #[inline(always)]
    pub fn inlined(view: &View, chord: Segment<N>, reach: f64, meter: &mut Meter) -> Self {
        let least = Gap { away: [0.0; N], square: reach * reach, fraction: 0.0 };
        let start = Self { chord, least, found: false, inside: false, crossed: false };
        view.search(start, meter)
    }

    /// Whether a chord in the plane enters the outline. A touch counts: from a start on the outline,
    /// `inside` and `crossed` can both be false for a chord that goes deep.
    #[inline]
    pub fn enters(&self) -> bool {
        self.inside || self.crossed || (self.found && self.least.square < TIE * TIE)
    }

    /// The least gap, if any is within reach. It means nothing for a chord that crosses.
    #[inline]
    pub fn gap(&self) -> Option<Gap<N>> {
        self.found.then_some(self.least)
    }
}

impl<const N: usize> Probe for Approach<N> {
    fn bound(&self, shortcut: Edge, radius: f64) -> f64 {
        let a = self.chord[0];
        // A run round the chord's start cannot be skipped, however far below: it decides `inside`.
        if N > 2 && Real::sqrt(Gap::of_point(resize(a), shortcut).square) <= radius + TIE {
            return -radius;
        }
        separation(self.chord, shortcut) - radius
    }

    #[inline]
    fn is_promising(&self, bound: f64) -> bool {
        !self.crossed && (bound <= TIE || (bound + TIE) * (bound + TIE) < self.least.square)
    }

    #[inline]
    fn reaches(&self, aside: f64) -> bool {
        self.is_promising(aside)
    }

    #[inline(always)]
    fn test(&mut self, edge: Edge) {
        self.skip(edge);
        let ([a, b], [p, q]) = (self.chord, [resize::<2, N>(edge[0]), resize(edge[1])]);
        let apart = |i: usize| greater(between(sorted(a[i], b[i]), sorted(p[i], q[i])), 0.0);
        let boxes: f64 = (0..N).map(|i| apart(i) * apart(i)).sum();
        if boxes > self.least.square || self.crossed {
            return;
        }
        if N == 2 && boxes == 0.0 && crossing([resize(a), resize(b)], edge).is_some() {
            self.crossed = true;
            return;
        }
        let gap = Gap::of_link(self.chord, [p, q]);
        if gap.square < self.least.square {
            (self.least, self.found) = (gap, true);
        }
    }

    /// Counts crossings of a ray from the chord's start. A run that keeps away from the start
    /// crosses it an odd number of times just when its shortcut does.
    #[inline]
    fn skip(&mut self, shortcut: Edge) {
        let ([p, q], start) = (shortcut, self.chord[0]);
        if (p[0] <= start[0]) != (q[0] <= start[0]) {
            let left = (q[0] - p[0]) * (start[1] - p[1]) > (q[1] - p[1]) * (start[0] - p[0]);
            self.inside ^= left != (p[0] < q[0]);
        }
    }
}

/// The signed distance from a point to an outline, in the outline's own axes, unless the point is
/// outside by `reach` or more.
#[inline(never)]
pub(crate) fn signed(
    view: &View,
    point: [f64; 2],
    reach: f64,
    meter: &mut Meter,
) -> Option<Contact> {
    let mut approach = Approach::new(view, [point; 2], reach, meter);
    if approach.inside && approach.gap().is_none() {
        approach = Approach::new(view, [point; 2], f64::INFINITY, meter);
    }
    let contact = Contact::across(approach.gap()?, [0.0, 1.0, 0.0]);
    let sign = if approach.inside && contact.distance > 0.0 { -1.0 } else { 1.0 };
    Some(Contact::new(sign * contact.distance, contact.normal.map(|part| sign * part), 0.0))
}
