//! Any solid that has bounds: an obstacle, a prism or a rod.

use crate::contact::{Contact, Query};
use crate::geometry::{Point, dot, greater, lesser, minus, sorted, unit};
use crate::outline::Outline;
use crate::prism::Block;
use crate::work::Meter;
use crate::{rod, section};

/// The least and greatest value of a coordinate.
pub(crate) type Extent = [f64; 2];

pub(crate) fn union(extents: impl Iterator<Item = Extent>) -> Extent {
    let empty = [f64::INFINITY, f64::NEG_INFINITY];
    extents.fold(empty, |all, one| [lesser(all[0], one[0]), greater(all[1], one[1])])
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Obstacle(Outline),
    Prism(Block),
    Rod { ends: [Point; 2], radius: f64 },
}

impl Shape {
    /// The contact, which may be left out if `reach` or more away.
    #[inline]
    pub fn contact(&self, query: &Query, reach: f64, meter: &mut Meter) -> Option<Contact> {
        match self {
            Self::Obstacle(outline) => section::contact(outline, false, query, reach, meter),
            Self::Prism(block) => block.contact(query, reach, meter),
            &Self::Rod { ends, radius } => Some(rod::contact(ends, radius, query)),
        }
    }

    /// Its extent along a unit direction.
    pub fn extent(&self, direction @ [x, y, z]: Point) -> Extent {
        let spread = |outline: &Outline, direction| {
            union(outline.points().iter().map(|&point| [dot(point, direction); 2]))
        };
        let (base, [below, above]) = match self {
            Self::Obstacle(_) if y != 0.0 => return [f64::NEG_INFINITY, f64::INFINITY],
            Self::Obstacle(outline) => (spread(outline, [x, z]), [0.0; 2]),
            Self::Prism(Block { footprint, heights: [low, high], .. }) => {
                (spread(footprint, [x, y]), sorted(z * low, z * high))
            }
            &Self::Rod { ends: [a, b], radius } => {
                (sorted(dot(a, direction), dot(b, direction)), [-radius, radius])
            }
        };
        [base[0] + below, base[1] + above]
    }

    /// A direction in which it is likely to be thin: across its longest edge.
    pub fn thin_direction(&self) -> Option<Point> {
        let across = |outline: &Outline| {
            let edges = outline.points().windows(2).map(|pair| minus(pair[1], pair[0]));
            let [u, v] = edges.max_by(|&a, &b| dot(a, a).total_cmp(&dot(b, b)))?;
            unit([-v, u])
        };
        match self {
            Self::Obstacle(outline) => across(outline).map(|[x, z]| [x, 0.0, z]),
            Self::Prism(block) => across(&block.footprint).map(|[x, y]| [x, y, 0.0]),
            &Self::Rod { ends: [a, b], .. } => rod::perpendicular(minus(b, a)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Solid {
    pub shape: Shape,
    pub clearance: f64,
    pub bounds: [Extent; 3],
}

impl Solid {
    pub fn new(shape: Shape, clearance: f64) -> Self {
        let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        Self { bounds: axes.map(|axis| shape.extent(axis)), shape, clearance }
    }
}
