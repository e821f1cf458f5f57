//! The vertical plane, with the site, the start and the goal.

use std::collections::HashSet;
use std::ops::Range;

use orni::dynamics::ModelExt;
use orni::{Model, Problem, Site};
use plotters::style::{Color, RGBColor};

use super::figure::{Area, GREEN, INK, Panel, plain, plot_size, span, stroke};
use super::{Point, thin};
use crate::failure::Result;

const GROUND: RGBColor = RGBColor(222, 212, 190);
const OBSTACLE: RGBColor = RGBColor(176, 180, 188);
/// Heights are drawn to the scale of distances, unless that makes them this many times smaller.
const FLAT: f64 = 3.0;
/// An obstacle smaller than this is all outline (px).
const SPECK: f64 = 4.0;

/// Draws the site in a view that holds all of `extent`, then the `paths`, then the start and goal.
pub fn scene<M: Model>(
    area: &Area,
    problem: &Problem<M::State>,
    extent: impl Iterator<Item = Point> + Clone,
    paths: impl FnOnce(&mut Panel) -> Result<()>,
) -> Result<()> {
    let Problem { start, goal, site, .. } = problem;
    let [x, _, z] = M::position(&M::motion_of(*start));
    let (start, end) = ((x, z), (goal.x, goal.z));
    let extent = extent.chain([start, end]);
    let x = span(extent.clone().map(|point| point.0), 1.0, 0.03);
    let z = span(extent.map(|point| point.1), 1.0, 0.0);
    let z = span([z.start, z.end].into_iter().chain(near_ground(site, &x, &z)), 1.0, 0.1);

    let (width, height) = plot_size(area);
    let scales = [(x.end - x.start) / width, (z.end - z.start) / height];
    let stretch = scales[0] / scales[1];
    let (x, z, mut name) = if stretch > FLAT {
        (x, z, format!("z (m), stretched {stretch:.0} times"))
    } else {
        let scale = scales[0].max(scales[1]);
        let widen = |range: Range<f64>, pixels| span([range.start, range.end], scale * pixels, 0.0);
        (widen(x, width), widen(z, height), "z (m)".to_owned())
    };
    let [forward, up] = site.wind();
    if [forward, up] != [0.0; 2] {
        name += &format!("; wind {forward:.1} m/s forward and {up:.1} m/s up");
    }

    let (low, high) = ([x.start, z.start], [x.end, z.end]);
    let mut panel = Panel::new(area, ["x (m)", &name], [x, z], [plain; 2])?;
    draw_site(&mut panel, site, low, high)?;
    panel.key(&[("goal", GREEN)])?;
    paths(&mut panel)?;
    panel.dot(start, 3.5, INK.filled())?;
    panel.dot(end, 6.0, stroke(GREEN, 2.0))
}

/// The height of the ground's top in view, unless it is so far down that the flight would shrink.
fn near_ground(site: &Site, x: &Range<f64>, z: &Range<f64>) -> Option<f64> {
    let ground = site.ground();
    let from = ground.partition_point(|point| point[0] < x.start).saturating_sub(1);
    let to = (ground.partition_point(|point| point[0] < x.end) + 1).min(ground.len());
    let top = ground[from..to].iter().map(|point| point[1]).reduce(f64::max)?;
    let reach = (z.end - z.start).max(0.2 * (x.end - x.start));
    (z.start - reach..z.start).contains(&top).then_some(top)
}

fn draw_site(panel: &mut Panel, site: &Site, low: [f64; 2], high: [f64; 2]) -> Result<()> {
    // Specks in one place are drawn once, so that a forest costs no more than its pixels.
    let (mut specks, (wide, tall)) = (HashSet::new(), panel.pixel);
    for obstacle in site.obstacles() {
        let corners = thin::clip(obstacle.clone(), low, high);
        let x = span(corners.iter().map(|corner| corner.0 / wide), 0.0, 0.0);
        let z = span(corners.iter().map(|corner| corner.1 / tall), 0.0, 0.0);
        let is_speck = (x.end - x.start).max(z.end - z.start) < SPECK;
        let place = [x.start, z.start].map(|pixels| (pixels / SPECK).floor() as i64);
        if !corners.is_empty() && (!is_speck || specks.insert(place)) {
            panel.solid(&corners, (!is_speck).then_some(OBSTACLE))?;
        }
    }
    if let (Some(first), Some(last)) = (site.ground().first(), site.ground().last()) {
        let (left, right) = (first[0].min(low[0]) - 1.0, last[0].max(high[0]) + 1.0);
        let bottom = site.ground().iter().fold(low[1], |z, point| z.min(point[1])) - 1.0;
        let below = [[right, last[1]], [right, bottom], [left, bottom], [left, first[1]]];
        let corners = thin::clip([site.ground(), &below].concat(), low, high);
        if !corners.is_empty() {
            panel.solid(&corners, Some(GROUND))?;
        }
    }
    Ok(())
}
