//! Buildings, walls and slabs.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::approach::{Approach, signed};
use crate::contact::{Contact, Query};
use crate::error::{SiteError, check_coordinates, check_margin, is_polygon};
use crate::geometry::{
    Edge, Gap, Segment, TIE, cross, crossing, dot, greater, length, lesser, minus, point_at,
    resize, separation, sorted, unit,
};
use crate::outline::{Outline, Peak, View};
use crate::work::Meter;

/// A building, a wall or a slab: a polygon in x and y, filled between two heights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prism {
    /// Its corners, `[x, y]` (m), in either winding.
    pub footprint: Vec<[f64; 2]>,
    /// The z of its bottom and of its top (m).
    pub heights: [f64; 2],
    /// The distance to keep from it (m), if not the site's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clearance: Option<f64>,
}

impl Prism {
    /// A prism with the site's clearance.
    pub fn new(footprint: Vec<[f64; 2]>, heights: [f64; 2]) -> Self {
        Self { footprint, heights, clearance: None }
    }

    /// Gives it a clearance of its own (m).
    #[must_use]
    pub fn with_clearance(self, clearance: f64) -> Self {
        Self { clearance: Some(clearance), ..self }
    }

    pub(crate) fn check(&self, index: usize) -> Result<(), SiteError> {
        let corners = self.footprint.len();
        if !is_polygon(corners) {
            return Err(SiteError::FootprintSize { index, corners });
        }
        check_coordinates("a coordinate of a prism", self.footprint.as_flattened())?;
        check_coordinates("a height of a prism", &self.heights)?;
        if self.heights[1] < self.heights[0] {
            return Err(SiteError::HeightsOutOfOrder(index));
        }
        check_margin("the clearance of a prism", self.clearance.unwrap_or_default())
    }
}

/// A prism made ready for queries.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Block {
    pub footprint: Outline,
    pub heights: [f64; 2],
    /// Whether it stands on or in the ground, and so has no way out below.
    pub grounded: bool,
}

impl Block {
    /// The contact, which may be left out if `reach` or more away.
    pub fn contact(&self, query: &Query, reach: f64, meter: &mut Meter) -> Option<Contact> {
        let view = View { outline: &self.footprint, origin: resize(*query.origin), level_to: None };
        let [low, high] = self.heights.map(|z| z - query.origin[2]);
        let (chord @ [a, b], faces) = (*query.chord, [(high, 1.0), (low, -1.0)]);
        let mut nearest: Option<Contact> = None;
        // The chord has up to three parts: beside the prism, above its top and below its bottom.
        if let Some(part) = clip(chord, [low, high]) {
            let flat = part.map(|fraction| resize::<3, 2>(point_at(chord, fraction)));
            let approach = Approach::new(&view, flat, reach, meter);
            if query.is_point && approach.inside {
                let side = signed(&view, flat[0], reach, meter)?;
                let through =
                    |(z, up): (f64, f64)| Contact::new(up * (a[2] - z), [0.0, 0.0, up], 0.0);
                return Some(faces.map(through).into_iter().fold(side, shallower));
            } else if !query.is_point && approach.enters() {
                return Some(way_out(
                    &view,
                    chord,
                    &faces[..2 - usize::from(self.grounded)],
                    meter,
                ));
            }
            nearest = approach.gap().map(|gap| place(Contact::across(gap, [0.0, 0.0, 1.0]), part));
        }
        for (z, up) in faces {
            let reach = nearest.map_or(reach, |contact| contact.distance);
            let [least, most] = sorted(up * (a[2] - z), up * (b[2] - z));
            let beyond = clip(chord, sorted(z, up * f64::INFINITY));
            let Some(mut part) = beyond.filter(|_| most > 0.0 && least < reach) else { continue };
            // Start from the end nearer the face. If that is over the face, nothing is nearer.
            if up * (b[2] - a[2]) < 0.0 {
                part.reverse();
            }
            let ends = part.map(|fraction| minus(point_at(chord, fraction), [0.0, 0.0, z]));
            let approach = Approach::new(&view, ends, reach, meter);
            let over = Contact::new(greater(least, 0.0), [0.0, 0.0, up], 0.0);
            let rim = approach.gap().map(|gap| Contact::across(gap, over.normal));
            let found = if approach.inside { Some(over) } else { rim };
            nearest = found.map(|contact| place(contact, part)).or(nearest);
        }
        nearest
    }
}

/// The fractions between which the chord is within a range of heights.
fn clip([a, b]: Segment<3>, [low, high]: [f64; 2]) -> Option<[f64; 2]> {
    let rise = b[2] - a[2];
    if rise == 0.0 {
        return (low..=high).contains(&a[2]).then_some([0.0, 1.0]);
    }
    let [first, last] = sorted((low - a[2]) / rise, (high - a[2]) / rise);
    (first <= 1.0 && last >= 0.0).then_some([greater(first, 0.0), lesser(last, 1.0)])
}

/// Turns a fraction of a part of the chord into a fraction of the whole.
fn place(contact: Contact, [from, to]: [f64; 2]) -> Contact {
    Contact { fraction: from + contact.fraction * (to - from), ..contact }
}

fn shallower(a: Contact, b: Contact) -> Contact {
    if b.distance > a.distance { b } else { a }
}

/// The shortest way out: past one of `faces`, each a height and its outward sign, or sideways.
fn way_out(view: &View, chord: Segment<3>, faces: &[(f64, f64)], meter: &mut Meter) -> Contact {
    let flat: Edge = chord.map(resize);
    let mut best = sideways(view, flat, meter);
    let mut shortest = -best.distance;
    let inside = flat.map(|end| Approach::new(view, [end; 2], TIE, meter).enters());
    let meets = |shortcut, radius| {
        if separation(flat, shortcut) > radius + TIE { f64::NEG_INFINITY } else { f64::INFINITY }
    };
    for &(z, up) in faces {
        // The deepest point over the footprint is an end of the chord, or on the rim.
        let depth = |fraction| up * (z - point_at(chord, fraction)[2]);
        let mut floor = Peak::default();
        for (_, fraction) in inside.into_iter().zip([0.0, 1.0]).filter(|(inside, _)| *inside) {
            floor.raise(depth(fraction), [0.0; 2], fraction);
        }
        let rim = |edge: Edge, best: &mut Peak| {
            if let Some(fraction) = crossing(flat, edge) {
                best.raise(depth(fraction), minus(edge[1], edge[0]), fraction);
            }
        };
        let peak = view.highest(floor, &meets, &rim, meter);
        if peak.height <= shortest {
            let slope = unit(cross(minus(chord[1], chord[0]), resize(peak.line)));
            let slope = slope.unwrap_or([0.0, 0.0, 1.0]);
            let normal = slope.map(|part| if slope[2] < 0.0 { -up * part } else { up * part });
            best = Contact::entered(peak.height * slope[2].abs(), normal, peak.fraction);
            shortest = peak.height - TIE;
        }
    }
    best
}

/// The shorter way across the chord to clear the whole footprint.
fn sideways(view: &View, [a, b]: Edge, meter: &mut Meter) -> Contact {
    let along = minus(b, a);
    if length(along) <= TIE {
        // An upright chord has no left or right, so it leaves by the nearest side.
        let side = signed(view, a, f64::INFINITY, meter);
        let side = side.unwrap_or(Contact::new(0.0, [0.0, 1.0, 0.0], 0.0));
        return Contact::entered(-side.distance, side.normal, 0.0);
    }
    let [left, right] = [1.0, -1.0].map(|sign| {
        let normal = [-along[1], along[0]].map(|part| sign * part / length(along));
        let aside = |corner| dot(normal, minus(corner, a));
        let bound = |[p, q]: Edge, radius| greater(aside(p), aside(q)) + radius;
        let corner = |[p, _]: Edge, best: &mut Peak| {
            best.raise(aside(p), along, Gap::of_point(p, [a, b]).fraction);
        };
        let peak = view.highest(Peak::default(), &bound, &corner, meter);
        Contact::entered(peak.height, resize(normal), peak.fraction)
    });
    shallower(left, right)
}
