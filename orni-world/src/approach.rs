//! The nearest approach of a chord to an outline, and whether it enters.

use orni_math::Real;

use crate::contact::Contact;
use crate::geometry::{
    Edge, Gap, Segment, TIE, between, crossing, greater, height, resize, separation, sorted,
};
use crate::outline::{Probe, View};
use crate::work::Meter;

/// With `N` of 3, the third coordinate is the height above the outline's plane.
pub(crate) struct Approach<const N: usize> {
    chord: Segment<N>,
    /// The square of the distance to beat.
    least: f64,
    /// The least gap, if any is within reach. It means nothing once `crossed`.
    pub gap: Option<Gap<N>>,
    /// Whether the chord starts inside the outline, or straight above or below its inside.
    pub inside: bool,
    /// Whether a chord in the plane crosses the outline.
    crossed: bool,
}

impl<const N: usize> Approach<N> {
    #[inline]
    pub fn new(view: &View, chord: Segment<N>, reach: f64, meter: &mut Meter) -> Self {
        let mut approach =
            Self { chord, least: reach * reach, gap: None, inside: false, crossed: false };
        view.search(&mut approach, meter);
        approach
    }

    /// Whether a chord in the plane enters the outline. A touch counts: from a start on the outline,
    /// `inside` and `crossed` can both be false for a chord that goes deep.
    #[inline]
    pub fn enters(&self) -> bool {
        self.inside || self.crossed || self.gap.is_some_and(|gap| gap.square < TIE * TIE)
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

    fn is_promising(&self, bound: f64) -> bool {
        !self.crossed && (bound <= TIE || (bound + TIE) * (bound + TIE) < self.least)
    }

    #[inline]
    fn test(&mut self, edge: Edge) {
        self.skip(edge);
        let ([a, b], [p, q]) = (self.chord, [resize::<2, N>(edge[0]), resize(edge[1])]);
        let apart = |i: usize| greater(between(sorted(a[i], b[i]), sorted(p[i], q[i])), 0.0);
        let boxes: f64 = (0..N).map(|i| apart(i) * apart(i)).sum();
        if boxes > self.least || self.crossed {
            return;
        }
        if N == 2 && boxes == 0.0 && crossing([resize(a), resize(b)], edge).is_some() {
            self.crossed = true;
            return;
        }
        let gap = Gap::of_link(self.chord, [p, q]);
        if gap.square < self.least {
            (self.least, self.gap) = (gap.square, Some(gap));
        }
    }

    /// Counts crossings of a ray from the chord's start. A run that keeps away from the start
    /// crosses it an odd number of times just when its shortcut does.
    #[inline]
    fn skip(&mut self, shortcut: Edge) {
        let start = self.chord[0];
        self.inside ^= height(shortcut, start[0]).is_some_and(|z| z > start[1]);
    }
}

/// The signed distance from a point to an outline, in the outline's own axes, unless the point is
/// outside by `reach` or more.
pub(crate) fn signed(
    view: &View,
    point: [f64; 2],
    reach: f64,
    meter: &mut Meter,
) -> Option<Contact> {
    let mut approach = Approach::new(view, [point; 2], reach, meter);
    if approach.inside && approach.gap.is_none() {
        approach = Approach::new(view, [point; 2], f64::INFINITY, meter);
    }
    let contact = Contact::across(approach.gap?, [0.0, 1.0, 0.0]);
    let sign = if approach.inside && contact.distance > 0.0 { -1.0 } else { 1.0 };
    Some(Contact::new(sign * contact.distance, contact.normal.map(|part| sign * part), 0.0))
}
