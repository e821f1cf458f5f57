//! Passing through a sphere.

use orni_math::{Vector, distance};
use orni_world::Point;

use crate::Waypoint;

/// The residual of the part of a `chord` from the share `after` on, against a waypoint with a
/// `margin` (m), and the share of the chord at which it comes nearest.
pub fn passage(waypoint: &Waypoint, [from, to]: [Point; 2], after: f64, margin: f64) -> (f64, f64) {
    let (along, offset) = (to.plus(-1.0, from), waypoint.position().plus(-1.0, from));
    let dot = |other: Point| (0..3).map(|axis| along[axis] * other[axis]).sum::<f64>();
    let share = (dot(offset) / dot(along).max(1e-30)).min(1.0).max(after);
    (distance(from.plus(share, along), waypoint.position()) + margin - waypoint.tolerance, share)
}
