//! What a query asks about one solid, and the answer.

use orni_math::Real;

use crate::geometry::{Gap, Point, Segment, lesser, resize};
use crate::outline::Outline;

/// Where a chord comes nearest to a solid, or goes deepest into it.
///
/// A point inside a solid is measured to the nearest surface. A chord is measured along a way out
/// that leads round a thin wall, where the nearest surface would lead through it:
///
/// - from the ground, the ceiling or an obstacle, the shorter of straight up and straight down
///   (unless that leaves no room above the ground);
/// - from a prism, the shortest of over the top, under the bottom (unless it stands on or in the
///   ground), and across the chord to the left or right of the whole footprint;
/// - from a rod, straight away from its axis.
///
/// Where a way up or down ends on a slope, the distance is its part along the slope's normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// The distance to the solid (m); negative if the chord enters it, or
    /// touches an obstacle, a prism or the ground.
    pub distance: f64,
    /// The distance to keep from this solid (m), after the site's scale.
    pub clearance: f64,
    /// The unit direction in which moving the chord adds distance.
    pub normal: Point,
    /// How far along the chord, from 0 to 1.
    pub fraction: f64,
}

impl Contact {
    /// The least depth of a chord that enters a solid, so that even a sheet is felt (m).
    const LEAST_DEPTH: f64 = 1e-12;

    /// The distance beyond the clearance (m); negative inside it.
    pub fn room(&self) -> f64 {
        self.distance - self.clearance
    }

    pub(crate) fn new(distance: f64, normal: Point, fraction: f64) -> Self {
        Self { distance, clearance: 0.0, normal, fraction }
    }

    pub(crate) fn entered(depth: f64, normal: Point, fraction: f64) -> Self {
        Self::new(lesser(-depth, -Self::LEAST_DEPTH), normal, fraction)
    }

    /// The contact across a gap. One of no length has the normal `touching`.
    #[inline]
    pub(crate) fn across<const N: usize>(gap: Gap<N>, touching: Point) -> Self {
        let (distance, [x, y, z]) = (Real::sqrt(gap.square), resize(gap.away));
        let normal =
            if distance > 0.0 { [x / distance, y / distance, z / distance] } else { touching };
        Self::new(distance, normal, gap.fraction)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    /// Where the chord is measured from. Solids are moved to it, so the chord keeps its precision.
    pub origin: &'a Point,
    pub chord: &'a Segment<3>,
    /// Whether the chord is a point whose depth is to be measured to the nearest surface.
    pub is_point: bool,
    /// The ground, and the least gap above it that a way out can lead through (m).
    pub floor: Option<(&'a Outline, f64)>,
}
