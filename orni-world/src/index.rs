//! A bounding-volume tree of solids, and one query's sweep through it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;

use crate::contact::{Contact, Query};
use crate::error::MAX_COORDINATE;
use crate::geometry::{Point, TIE, between, dot, greater, length, lesser, minus, sorted, unit};
use crate::solid::{Extent, Solid, union};
use crate::tree::{self, Search};
use crate::work::Meter;

/// More than the rounding of a projection at the greatest coordinates (m).
const SLACK: f64 = 8.0 * f64::EPSILON * MAX_COORDINATE;
/// The boxes of up to this many solids are quicker to test than a group is.
const LEAF: usize = 8;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Index {
    solids: Box<[Solid]>,
    groups: Box<[Group]>,
}

/// The solids of a node lie in a box, and in a slab that fits slanted thin ones far better.
#[derive(Clone, Debug, Default, PartialEq)]
struct Group {
    bounds: [Extent; 3],
    slab_normal: Point,
    slab: Extent,
    /// The greatest clearance among them.
    clearance: f64,
}

impl Index {
    pub fn new(mut solids: Vec<Solid>) -> Self {
        let groups = tree::build(solids.len(), LEAF, |items| Group::split(&mut solids[items]));
        Self { solids: solids.into(), groups }
    }

    pub fn is_empty(&self) -> bool {
        self.solids.is_empty()
    }

    #[inline(always)]
    pub fn search(&self, sweep: &mut Sweep, meter: &mut Meter) {
        let Query { origin, chord: [a, b], .. } = sweep.query;
        let span = from_fn(|i| sorted(origin[i] + a[i], origin[i] + b[i]));
        let mut across = [None; 2];
        if !self.groups.is_empty() {
            let [x, y, z] = minus(*b, *a);
            across = [unit([-z, 0.0, x]), unit([-y, x, 0.0])];
        }
        tree::search(Walk { index: self, sweep, span, across }, self.solids.len(), meter);
    }
}

impl Group {
    /// Encloses `solids`, and parts them in half along the axis where their centres spread most.
    fn split(solids: &mut [Solid]) -> Self {
        let centre = |solid: &Solid, axis: usize| {
            let [low, high] = solid.bounds[axis];
            if low.is_finite() { low.midpoint(high) } else { 0.0 }
        };
        let spread = [0, 1, 2]
            .map(|axis| union(solids.iter().map(|solid| [centre(solid, axis); 2])))
            .map(|[low, high]| high - low);
        let axis =
            (1..3).fold(0, |best, axis| if spread[axis] > spread[best] { axis } else { best });
        let middle = solids.len() / 2;
        solids.select_nth_unstable_by(middle, |a, b| centre(a, axis).total_cmp(&centre(b, axis)));
        let slab_normal = solids[middle].shape.thin_direction().unwrap_or([0.0, 0.0, 1.0]);
        Self {
            bounds: from_fn(|axis| union(solids.iter().map(|solid| solid.bounds[axis]))),
            slab_normal,
            slab: union(solids.iter().map(|solid| solid.shape.extent(slab_normal))),
            clearance: solids.iter().map(|solid| solid.clearance).fold(0.0, greater),
        }
    }
}

/// A query in progress.
pub(crate) struct Sweep<'a> {
    pub query: &'a Query<'a>,
    /// The factor on every clearance.
    pub scale: f64,
    /// Only contacts with less room than this are wanted.
    pub reach: f64,
    /// Whether each contact brings `reach` down to its own room.
    pub shrinks: bool,
    pub visit: &'a mut dyn FnMut(Contact),
}

impl Sweep<'_> {
    /// The distance within which a solid of this clearance matters.
    #[inline]
    pub fn range(&self, clearance: f64) -> f64 {
        greater(self.reach + self.scale * clearance, 0.0) + TIE
    }

    #[inline]
    pub fn offer(&mut self, contact: Option<Contact>, clearance: f64, meter: &Meter) {
        let Some(contact) = contact else { return };
        let contact = Contact { clearance: self.scale * clearance, ..contact };
        if contact.room() < self.reach && !meter.stopped {
            if self.shrinks {
                self.reach = contact.room();
            }
            (self.visit)(contact);
        }
    }
}

struct Walk<'a, 'b> {
    index: &'a Index,
    sweep: &'a mut Sweep<'b>,
    /// The chord's box in the site's own coordinates, and so only good to [`SLACK`].
    span: [Extent; 3],
    /// Directions across the chord, which part it from boxes that its own box overlaps.
    across: [Option<Point>; 2],
}

impl Search for Walk<'_, '_> {
    const LEAF: usize = LEAF;

    fn bound(&self, node: usize, _: Range<usize>) -> f64 {
        let (group, Query { origin, chord: [a, b], .. }) =
            (&self.index.groups[node], self.sweep.query);
        let bounds: [Extent; 3] = from_fn(|i| minus(group.bounds[i], [origin[i]; 2]));
        let apart: Point = from_fn(|i| greater(between(bounds[i], sorted(a[i], b[i])), 0.0));
        let shadow = |normal| sorted(dot(normal, *a), dot(normal, *b));
        let slab = minus(group.slab, [dot(group.slab_normal, **origin); 2]);
        let mut distance = greater(length(apart), between(slab, shadow(group.slab_normal)) - SLACK);
        for normal in self.across.into_iter().flatten() {
            let parts = (0..3).filter(|&i| normal[i] != 0.0);
            let parts = parts.map(|i| sorted(normal[i] * bounds[i][0], normal[i] * bounds[i][1]));
            let extent = parts.fold([0.0; 2], |sum, part| [sum[0] + part[0], sum[1] + part[1]]);
            distance = greater(distance, between(extent, shadow(normal)));
        }
        if distance <= TIE {
            // No way out is longer than the one over the top of the box.
            distance = -greater(bounds[2][1] - lesser(a[2], b[2]), 2.0 * TIE);
        }
        distance - self.sweep.scale * group.clearance
    }

    fn is_promising(&self, bound: f64) -> bool {
        // The search for the least room drops ties, unless the sign of the room is at stake.
        let reach = self.sweep.reach;
        let settled = self.sweep.shrinks && !(0.0..=TIE).contains(&reach);
        bound < if settled { reach - TIE } else { reach }
    }

    #[inline(always)]
    fn test(&mut self, item: usize, meter: &mut Meter) {
        let solid = &self.index.solids[item];
        let range = self.sweep.range(solid.clearance);
        let is_near = |i: usize| between(solid.bounds[i], self.span[i]) <= range + SLACK;
        if is_near(0) && is_near(2) && is_near(1) {
            let contact = solid.shape.contact(self.sweep.query, range, meter);
            self.sweep.offer(contact, solid.clearance, meter);
        }
    }
}
