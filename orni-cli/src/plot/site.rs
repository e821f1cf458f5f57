//! A site's solids with their clearances, from the side and from above.

use std::collections::HashSet;

use orni::Site;
use orni::planner::{Prism, Rod};
use plotters::style::RGBColor;

use super::figure::{Panel, span};
use super::outline::{Corner, grown, rectangle, section};
use super::thin;
use crate::failure::Result;

const GROUND: RGBColor = RGBColor(222, 212, 190);
const OBSTACLE: RGBColor = RGBColor(176, 180, 188);
/// What the flight may pass beside, over or under.
const BACKDROP: RGBColor = RGBColor(224, 227, 232);
const CLEARANCE: RGBColor = RGBColor(252, 232, 200);
/// A solid smaller than this is all outline (px).
const SPECK: f64 = 4.0;

/// The most points of a flight that are tried against each prism.
const PROBES: usize = 2000;

/// The lowest and the highest corner of what a panel shows.
pub type View = [Corner; 2];

pub struct Shape {
    corners: Vec<Corner>,
    /// How far the solid reaches past its corners (m).
    radius: f64,
    clearance: f64,
    colour: RGBColor,
}

impl Shape {
    fn solid(corners: Vec<Corner>, clearance: f64) -> Self {
        Self { corners, radius: 0.0, clearance, colour: OBSTACLE }
    }

    fn backdrop(corners: Vec<Corner>) -> Self {
        Self { colour: BACKDROP, ..Self::solid(corners, 0.0) }
    }

    /// A rod seen along the axis that is not x or `up`.
    fn rod(rod: &Rod, up: usize, site: &Site) -> Self {
        let corners = rod.ends.map(|end| [end[0], end[up]]).to_vec();
        Self {
            radius: rod.radius,
            ..Self::solid(corners, rod.clearance.unwrap_or(site.clearance()))
        }
    }
}

/// The section at y = 0 for a `planar` flight. For another, prisms and rods are projected.
pub fn from_side(site: &Site, planar: bool, [low, high]: View) -> Vec<Shape> {
    let (clearance, mut shapes) = (site.clearance(), Vec::new());
    for prism in site.prisms() {
        let x = span(prism.footprint.iter().map(|corner| corner[0]), 0.0, 0.0);
        shapes.push(Shape::backdrop(rectangle([x.start, x.end], prism.heights)));
    }
    for prism in site.prisms().iter().filter(|_| planar) {
        let clearance = prism.clearance.unwrap_or(clearance);
        let cut = |x| Shape::solid(rectangle(x, prism.heights), clearance);
        shapes.extend(section(&prism.footprint, 0.0).into_iter().map(cut));
    }
    for rod in site.rods() {
        let ([from, to], projected) = (rod.ends, Shape::rod(rod, 2, site));
        let share = from[1] / (from[1] - to[1]);
        shapes.push(match planar {
            true if (0.0..=1.0).contains(&share) => {
                let crossing = [0, 2].map(|i| from[i] + share * (to[i] - from[i]));
                Shape { corners: vec![crossing], ..projected }
            }
            true if [from[1], to[1]] == [0.0; 2] => projected,
            _ => Shape { clearance: 0.0, ..projected },
        });
    }
    shapes.extend(site.obstacles().iter().map(|corners| Shape::solid(corners.clone(), clearance)));
    if let Some(z) = site.ceiling() {
        let slab = rectangle([low[0] - 1.0, high[0] + 1.0], [z, z.max(high[1]) + 1.0]);
        shapes.push(Shape::solid(slab, clearance));
    }
    if let (Some(first), Some(last)) = (site.ground().first(), site.ground().last()) {
        let (left, right) = (first[0].min(low[0]) - 1.0, last[0].max(high[0]) + 1.0);
        let bottom = site.ground().iter().fold(low[1], |z, point| z.min(point[1])) - 1.0;
        let below = [[right, last[1]], [right, bottom], [left, bottom], [left, first[1]]];
        shapes.push(Shape {
            colour: GROUND,
            ..Shape::solid([site.ground(), &below].concat(), clearance)
        });
    }
    shapes
}

/// Footprints and rods, over the strips that the obstacles cover.
pub fn from_above(site: &Site, flight: &[[f64; 3]], [low, high]: View) -> Vec<Shape> {
    let strips = site.obstacles().iter().map(|corners| {
        let x = span(corners.iter().map(|corner| corner[0]), 0.0, 0.0);
        Shape::backdrop(rectangle([x.start, x.end], [low[1] - 1.0, high[1] + 1.0]))
    });
    let flight = flight.iter().step_by(flight.len() / PROBES + 1);
    let prisms = site.prisms().iter().map(|prism| {
        let Prism { footprint, heights: [bottom, top], clearance } = prism;
        let bounds = [0, 1].map(|i| span(footprint.iter().map(|corner| corner[i]), 0.0, 0.0));
        let covers = |&&[x, y, _]: &&[f64; 3]| {
            (bounds[0].contains(&x) && bounds[1].contains(&y))
                && section(footprint, y).iter().any(|&[left, right]| (left..right).contains(&x))
        };
        let mut heights = flight.clone().filter(covers).map(|point| point[2]).peekable();
        if heights.peek().is_some() && heights.all(|z| !(bottom..top).contains(&&z)) {
            Shape::backdrop(footprint.clone())
        } else {
            Shape::solid(footprint.clone(), clearance.unwrap_or(site.clearance()))
        }
    });
    strips.chain(prisms).chain(site.rods().iter().map(|rod| Shape::rod(rod, 1, site))).collect()
}

pub fn draw(panel: &mut Panel, mut shapes: Vec<Shape>, [low, high]: View) -> Result<()> {
    // Specks in one place are drawn once, so that a forest costs no more than its pixels.
    let (mut specks, (wide, tall)) = (HashSet::new(), panel.pixel);
    let is_speck = |shape: &Shape| {
        let [x, y] = [0, 1].map(|i| span(shape.corners.iter().map(|corner| corner[i]), 0.0, 0.0));
        ((x.end - x.start) / wide).max((y.end - y.start) / tall) < SPECK
    };
    shapes.retain(|shape| {
        let place = |[x, y]: Corner| [x / wide, y / tall].map(|px| (px / SPECK).floor() as i64);
        !is_speck(shape) || specks.insert(place(shape.corners[0]))
    });
    let outline = |shape: &Shape, reach: f64| {
        let corners =
            if reach > 0.0 { grown(&shape.corners, reach) } else { shape.corners.clone() };
        thin::clip(corners, low, high)
    };
    let draw_solids = |panel: &mut Panel, backdrop: bool| {
        for shape in shapes.iter().filter(|shape| (shape.colour == BACKDROP) == backdrop) {
            let corners = outline(shape, shape.radius);
            let is_filled = shape.radius > 0.0 || !is_speck(shape);
            match corners.is_empty() {
                true => {}
                false if backdrop => panel.fill(&corners, BACKDROP)?,
                false => panel.solid(&corners, is_filled.then_some(shape.colour))?,
            }
        }
        Result::<()>::Ok(())
    };
    draw_solids(panel, true)?;
    let mut shows_clearance = false;
    for shape in shapes.iter().filter(|shape| shape.clearance > wide.min(tall)) {
        let corners = outline(shape, shape.radius + shape.clearance);
        shows_clearance |= !corners.is_empty();
        panel.fill(&corners, CLEARANCE)?;
    }
    if shows_clearance {
        panel.key(&[("clearance", CLEARANCE)])?;
    }
    if shapes.iter().any(|shape| shape.colour == BACKDROP) {
        panel.key(&[("passed", BACKDROP)])?;
    }
    draw_solids(panel, false)
}
