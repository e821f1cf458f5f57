//! Contacts with the ground and obstacles, which are sections in x and z without end along y.

use crate::approach::{Approach, signed};
use crate::contact::{Contact, Query};
use crate::geometry::{Edge, between, dot, greater, height, length, minus, sorted};
use crate::outline::{Outline, Peak, View};
use crate::work::Meter;

/// The contact with an obstacle, or with the ground. It may be left out if `reach` or more away.
pub(crate) fn contact(
    outline: &Outline,
    is_ground: bool,
    query: &Query,
    reach: f64,
    meter: &mut Meter,
) -> Option<Contact> {
    let section = |[x, _, z]: [f64; 3]| [x, z];
    let [a, b] = [section(query.chord[0]), section(query.chord[1])];
    let [left, right] = sorted(a[0], b[0]);
    // Any length past the chord will do, and a short one keeps the precision.
    let level_to = is_ground.then_some([left - 1.0, right + 1.0]);
    let view = View { outline, origin: section(*query.origin), level_to };
    let contact = if query.is_point {
        signed(&view, a, reach, meter)?
    } else {
        let approach = Approach::inlined(&view, [a, b], reach, meter);
        if approach.enters() {
            way_out(&view, [a, b], is_ground, query, meter)
        } else {
            Contact::across(approach.gap()?, [0.0, 1.0, 0.0])
        }
    };
    Some(Contact { normal: [contact.normal[0], 0.0, contact.normal[1]], ..contact })
}

#[inline(never)]
fn way_out(view: &View, chord: Edge, is_ground: bool, query: &Query, meter: &mut Meter) -> Contact {
    let up = lift(view, chord, 1.0, meter);
    let down = (!is_ground).then(|| lift(view, chord, -1.0, meter));
    let mut is_open = |down: &Peak| {
        let lowered = query.chord.map(|[x, y, z]| [x, y, z - down.height]);
        let below = Query { chord: &lowered, ..*query };
        query.floor.is_none_or(|(ground, gap)| contact(ground, true, &below, gap, meter).is_none())
    };
    let down = down.filter(|down| down.height < up.height && is_open(down));
    let (peak, sign) = down.map_or((up, 1.0), |down| (down, -1.0));
    let scale = if peak.line[0] > 0.0 { sign } else { -sign } / length(peak.line);
    let normal = [-peak.line[1] * scale, peak.line[0] * scale, 0.0];
    Contact::entered(peak.height * normal[1].abs(), normal, peak.fraction)
}

/// How far the chord must move to clear the outline: up if `sign` is 1, and down if it is -1.
fn lift(view: &View, [a, b]: Edge, sign: f64, meter: &mut Meter) -> Peak {
    let (along, span) = (minus(b, a), sorted(a[0], b[0]));
    let bound = |[p, q]: Edge, radius: f64| {
        if between(span, sorted(p[0], q[0])) > radius {
            return f64::NEG_INFINITY;
        }
        if along[0] == 0.0 {
            return f64::INFINITY;
        }
        let gradient = [-sign * along[1] / along[0], sign];
        greater(dot(gradient, minus(p, a)), dot(gradient, minus(q, a))) + radius * length(gradient)
    };
    let peak = |[p, q]: Edge, best: &mut Peak| {
        if let Some(z) = height([a, b], p[0]) {
            best.raise(sign * (p[1] - z), along, (p[0] - a[0]) / along[0]);
        }
        for (end, fraction) in [(a, 0.0), (b, 1.0)] {
            if let Some(z) = height([p, q], end[0]) {
                best.raise(sign * (z - end[1]), minus(q, p), fraction);
            }
        }
    };
    view.highest(Peak { line: [1.0, 0.0], ..Peak::default() }, &bound, &peak, meter)
}
