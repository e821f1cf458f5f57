//! Wires and branches.

use serde::{Deserialize, Serialize};

use crate::contact::{Contact, Query};
use crate::error::{SiteError, check_coordinates, check_margin};
use crate::geometry::{Gap, Point, TIE, cross, minus, unit};

/// A wire or a branch: everything within `radius` of a segment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rod {
    /// The ends of its axis (m).
    pub ends: [Point; 2],
    /// Its radius (m).
    pub radius: f64,
    /// The distance to keep from it (m), if not the site's. A perch has 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clearance: Option<f64>,
}

impl Rod {
    /// A rod with the site's clearance.
    pub fn new(ends: [Point; 2], radius: f64) -> Self {
        Self { ends, radius, clearance: None }
    }

    /// Gives it a clearance of its own (m).
    #[must_use]
    pub fn with_clearance(self, clearance: f64) -> Self {
        Self { clearance: Some(clearance), ..self }
    }

    pub(crate) fn check(&self) -> Result<(), SiteError> {
        check_coordinates("a coordinate of a rod", self.ends.as_flattened())?;
        check_margin("the radius of a rod", self.radius)?;
        check_margin("the clearance of a rod", self.clearance.unwrap_or_default())
    }
}

pub(crate) fn contact(ends: [Point; 2], radius: f64, query: &Query) -> Contact {
    let ([a, b], axis) = (*query.chord, ends.map(|end| minus(end, *query.origin)));
    let gap = Gap::of_segments([a, b], axis);
    if gap.square > TIE * TIE {
        let contact = Contact::across(gap, [0.0, 0.0, 1.0]);
        return Contact { distance: contact.distance - radius, ..contact };
    }
    // On the axis the gap's direction is only rounding, so leave at right angles to both.
    let (along, axis) = (minus(b, a), minus(axis[1], axis[0]));
    let normal = unit(cross(along, axis))
        .or_else(|| perpendicular(axis))
        .or_else(|| perpendicular(along))
        .unwrap_or([0.0, 0.0, 1.0]);
    let sign = if [normal[2], normal[1], normal[0]] < [0.0; 3] { -1.0 } else { 1.0 };
    Contact::entered(radius, normal.map(|part| sign * part), gap.fraction)
}

/// The direction at right angles to `line` that is nearest to up, or left for an upright line.
pub(crate) fn perpendicular(line: Point) -> Option<Point> {
    let towards = |axis| unit(cross(cross(line, axis), line));
    towards([0.0, 0.0, 1.0]).or_else(|| towards([0.0, 1.0, 0.0]))
}
