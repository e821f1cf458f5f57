//! Views of a problem: the site, the wind, the start, the waypoints and the goal.

use std::ops::Range;

use orni::dynamics::ModelExt;
use orni::trajectory::Task;
use orni::{Model, Problem, Site};
use plotters::style::Color;

use super::figure::{Area, GREEN, GREY, INK, Panel, plain, plot_size, span, stroke};
use super::outline::grown;
use super::{Point, site, thin};
use crate::failure::Result;

/// Heights are drawn to the scale of distances, unless that makes them this many times smaller.
const FLAT: f64 = 3.0;
/// The length of the wind's arrow (px).
const ARROW: f64 = 44.0;

/// Whether the flight keeps to the vertical plane along x, so that a side view shows all of it.
pub fn is_planar<M: Model>(model: &M, problem: &Problem<M::State>) -> bool {
    Task::new(model, problem).planar
}

/// Draws the site from the side in a view that holds all of `extent`, then the `paths`, then the
/// start, the waypoints and the goal.
pub fn scene<M: Model>(
    area: &Area,
    problem: &Problem<M::State>,
    extent: impl Iterator<Item = Point> + Clone,
    paths: impl FnOnce(&mut Panel) -> Result<()>,
) -> Result<()> {
    let (site, stops) = (&problem.site, stops::<M>(problem, 2));
    let extent = extent.chain(stops.iter().copied());
    let x = span(extent.clone().map(|point| point.0), 1.0, 0.03);
    let z = span(extent.map(|point| point.1), 1.0, 0.0);
    let z = span([z.start, z.end].into_iter().chain(near_bounds(site, &x, &z)), 1.0, 0.1);

    let (width, height) = plot_size(area);
    let stretch = (x.end - x.start) / width / ((z.end - z.start) / height);
    let ([x, z], mut name) = if stretch > FLAT {
        ([x, z], format!("z (m), stretched {stretch:.0} times"))
    } else {
        // The room to spare goes to the sky, where there is a ground.
        let bottom = z.start;
        let [x, z] = to_scale(area, [x, z]);
        let lift = if site.ground().is_empty() { 0.0 } else { 0.8 * (bottom - z.start) };
        ([x, z.start + lift..z.end + lift], "z (m)".to_owned())
    };
    let [forward, up] = site.wind();
    if [forward, up] != [0.0; 2] {
        name += &format!("; wind {forward:.1} m/s forward and {up:.1} m/s up");
    } else if !site.wind_by_height().is_empty() {
        name += "; the wind changes with height";
    }

    let view = [[x.start, z.start], [x.end, z.end]];
    let mut panel = Panel::new(area, ["x (m)", &name], [x, z], [plain; 2])?;
    panel.key(&[("goal", GREEN)])?;
    let in_plane =
        problem.goal.y.is_none() && self::stops::<M>(problem, 1).iter().all(|stop| stop.1 == 0.0);
    site::draw(&mut panel, site::from_side(site, in_plane, view), view)?;
    paths(&mut panel)?;
    mark(&mut panel, problem, &stops, view)
}

/// As [`scene`], for points of x and y. Prisms that the `flight` passes over or under are pale.
pub fn from_above<M: Model>(
    area: &Area,
    problem: &Problem<M::State>,
    flight: &[[f64; 3]],
    paths: impl FnOnce(&mut Panel) -> Result<()>,
) -> Result<()> {
    let stops = stops::<M>(problem, 1);
    let extent = flight.iter().map(|&[x, y, _]| (x, y)).chain(stops.iter().copied());
    let x = span(extent.clone().map(|point| point.0), 1.0, 0.06);
    let [x, y] = to_scale(area, [x, span(extent.map(|point| point.1), 1.0, 0.1)]);

    let heights = self::stops::<M>(problem, 2).into_iter().map(|stop| stop.1);
    let height = heights.sum::<f64>() / stops.len() as f64;
    let [forward, left, _] = problem.wind().at(height);
    let (speed, mut name) = (forward.hypot(left), "y (m), from above".to_owned());
    if speed > 0.0 {
        name += &format!("; wind {speed:.1} m/s along the arrow");
        if !problem.site.wind_by_height().is_empty() {
            name += &format!(", at z = {height:.0} m");
        }
    }

    let view = [[x.start, y.start], [x.end, y.end]];
    let mut panel = Panel::new(area, ["x (m)", &name], [x, y], [plain; 2])?;
    panel.key(&[("goal", GREEN)])?;
    site::draw(&mut panel, site::from_above(&problem.site, flight, view), view)?;
    paths(&mut panel)?;
    if speed > 0.0 {
        let length = ARROW * panel.pixel.0;
        let middle = (view[0][0] + 0.8 * length, view[1][1] - 0.8 * length);
        arrow(&mut panel, middle, [forward, left].map(|part| length * part / speed))?;
    }
    mark(&mut panel, problem, &stops, view)
}

/// The start, the waypoints and the goal, as x and the axis `up`.
fn stops<M: Model>(problem: &Problem<M::State>, up: usize) -> Vec<Point> {
    let start = M::position(&M::motion_of(problem.start));
    let waypoints = problem.waypoints.iter().map(|waypoint| waypoint.position());
    let all = [start].into_iter().chain(waypoints).chain([problem.goal.position()]);
    all.map(|point| (point[0], point[up])).collect()
}

fn mark<S>(
    panel: &mut Panel,
    problem: &Problem<S>,
    stops: &[Point],
    view: site::View,
) -> Result<()> {
    for (number, waypoint) in (1..).zip(&problem.waypoints) {
        let (x, y) = stops[number];
        let mut circle = thin::clip(grown(&[[x, y]], waypoint.tolerance), view[0], view[1]);
        circle.extend(circle.first().copied());
        panel.line(&circle, stroke(GREEN, 1.2))?;
        panel.dot((x, y), 2.0, GREEN.filled())?;
        panel.label((x, y), &number.to_string())?;
    }
    panel.dot(stops[0], 3.5, INK.filled())?;
    panel.dot(stops[stops.len() - 1], 6.0, stroke(GREEN, 2.0))
}

fn arrow(panel: &mut Panel, (x, y): Point, [dx, dy]: [f64; 2]) -> Result<()> {
    let at = |along: f64, across: f64| (x + along * dx - across * dy, y + along * dy + across * dx);
    panel.line(&[at(-0.5, 0.0), at(0.5, 0.0)], stroke(GREY, 2.0))?;
    panel.line(&[at(0.25, 0.15), at(0.5, 0.0), at(0.25, -0.15)], stroke(GREY, 2.0))
}

/// The ranges, with one of them widened so that a metre is as long on both axes.
fn to_scale(area: &Area, [x, y]: [Range<f64>; 2]) -> [Range<f64>; 2] {
    let (width, height) = plot_size(area);
    let scale = ((x.end - x.start) / width).max((y.end - y.start) / height);
    [(x, width), (y, height)].map(|(range, px)| span([range.start, range.end], scale * px, 0.0))
}

/// The heights of the ground's top in view and of the ceiling, unless they are so far that the
/// flight would shrink.
fn near_bounds(site: &Site, x: &Range<f64>, z: &Range<f64>) -> impl Iterator<Item = f64> + use<> {
    let ground = site.ground();
    let from = ground.partition_point(|point| point[0] < x.start).saturating_sub(1);
    let to = (ground.partition_point(|point| point[0] < x.end) + 1).min(ground.len());
    let top = ground[from..to].iter().map(|point| point[1]).reduce(f64::max);
    let reach = (z.end - z.start).max(0.2 * (x.end - x.start));
    let floor = top.filter(|top| (z.start - reach..z.start).contains(top));
    floor.into_iter().chain(site.ceiling().filter(|&ceiling| ceiling < z.end + 3.0 * reach))
}
