//! A chain of edges in a plane, indexed as a strip tree.
//!
//! Each run of edges lies within some radius of its *shortcut*, the edge from its first point to
//! its last. That radius shrinks with the square of a smooth run's length at any slope, where a
//! box's slack shrinks only with the length.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::ops::Range;

use orni_math::Real;

use crate::geometry::{Edge, Gap, TIE, greater, minus};
use crate::tree::{self, Search};
use crate::work::Meter;

/// Up to this many edges are quicker to test than to bound.
const LEAF: usize = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Outline {
    points: Box<[[f64; 2]]>,
    radii: Box<[f64]>,
}

impl Outline {
    pub fn open(points: Vec<[f64; 2]>) -> Self {
        let radii = tree::build(points.len().saturating_sub(1), LEAF, |run| {
            let shortcut = [points[run.start], points[run.end]];
            let squares = points[run].iter().map(|&point| Gap::of_point(point, shortcut).square);
            Real::sqrt(squares.fold(0.0, greater))
        });
        Self { points: points.into(), radii }
    }

    /// The outline of a polygon. Of all windings and first corners it takes the one that sorts
    /// first, so that ties and rounding do not depend on how the polygon was written.
    pub fn closed(corners: &[[f64; 2]]) -> Self {
        let count = corners.len();
        let walk = |(first, stride): (usize, usize)| {
            (0..=count).map(move |step| corners[(first + step * stride) % count])
        };
        let ways = (0..count).flat_map(|first| [(first, 1), (first, count - 1)]);
        let way = ways.fold((0, 1), |best, way| if walk(way).lt(walk(best)) { way } else { best });
        Self::open(walk(way).collect())
    }

    pub fn points(&self) -> &[[f64; 2]] {
        &self.points
    }
}

/// A search for the edge with the least score.
pub(crate) trait Probe {
    /// A score that no edge within `radius` of `shortcut` goes below.
    fn bound(&self, shortcut: Edge, radius: f64) -> f64;
    fn is_promising(&self, bound: f64) -> bool;
    /// Whether an edge this far to one side of the chord could change the answer.
    fn reaches(&self, aside: f64) -> bool;
    fn test(&mut self, edge: Edge);
    /// Takes note of a run that will not be tested.
    fn skip(&mut self, _shortcut: Edge) {}
}

/// An outline as seen from a query's origin.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub outline: &'a Outline,
    pub origin: [f64; 2],
    /// For the ground, two values of x either side of the chord, up to which it continues level.
    pub level_to: Option<[f64; 2]>,
}

impl View<'_> {
    #[inline]
    fn shortcut(&self, run: Range<usize>) -> Edge {
        let points = &self.outline.points;
        [minus(points[run.start], self.origin), minus(points[run.end], self.origin)]
    }

    #[inline(always)]
    pub fn search<P: Probe>(&self, probe: P, meter: &mut Meter) -> P {
        let edges = self.outline.points.len() - 1;
        let mut probe = tree::search(Walk { view: *self, probe }, edges, meter).probe;
        if let Some([left, right]) = self.level_to {
            let [first, last] = self.shortcut(0..edges);
            if left < first[0] && meter.count(1) {
                probe.test([first, [left, first[1]]]);
            }
            // This edge also stands for the last point, which starts no other.
            if probe.reaches(last[0] - right) && meter.count(1) {
                probe.test([last, [greater(right, last[0]), last[1]]]);
            }
        }
        probe
    }

    /// The highest of `floor` and each edge's `peak`. No peak within a radius of a shortcut may be
    /// above `bound` of the two.
    pub fn highest(
        &self,
        floor: Peak,
        bound: &dyn Fn(Edge, f64) -> f64,
        peak: &dyn Fn(Edge, &mut Peak),
        meter: &mut Meter,
    ) -> Peak {
        self.search(Climb { best: floor, bound, peak }, meter).best
    }
}

struct Walk<'a, P> {
    view: View<'a>,
    probe: P,
}

impl<P: Probe> Search for Walk<'_, P> {
    const LEAF: usize = LEAF;

    fn bound(&self, node: usize, run: Range<usize>) -> f64 {
        self.probe.bound(self.view.shortcut(run), self.view.outline.radii[node])
    }

    fn is_promising(&self, bound: f64) -> bool {
        self.probe.is_promising(bound)
    }

    #[inline(always)]
    fn test(&mut self, edge: usize, _: &mut Meter) {
        self.probe.test(self.view.shortcut(edge..edge + 1));
    }

    fn skip(&mut self, run: Range<usize>) {
        self.probe.skip(self.view.shortcut(run));
    }
}

/// How far a chord must move in some direction to clear a part of an outline.
#[derive(Clone, Copy, Default)]
pub(crate) struct Peak {
    pub height: f64,
    /// The direction of the edge or chord that then slides over the other.
    pub line: [f64; 2],
    /// How far along the chord.
    pub fraction: f64,
}

impl Peak {
    #[inline]
    pub fn raise(&mut self, height: f64, line: [f64; 2], fraction: f64) {
        if height > self.height {
            *self = Self { height, line, fraction };
        }
    }
}

struct Climb<'a> {
    best: Peak,
    bound: &'a dyn Fn(Edge, f64) -> f64,
    peak: &'a dyn Fn(Edge, &mut Peak),
}

impl Probe for Climb<'_> {
    fn bound(&self, shortcut: Edge, radius: f64) -> f64 {
        -(self.bound)(shortcut, radius)
    }

    fn is_promising(&self, bound: f64) -> bool {
        -bound > self.best.height + TIE
    }

    fn reaches(&self, aside: f64) -> bool {
        aside <= 0.0
    }

    fn test(&mut self, edge: Edge) {
        (self.peak)(edge, &mut self.best);
    }
}
