//! A vehicle's steady flight at each airspeed.

use orni::AveragedModel;
use orni::dynamics::SteadyGlide;
use orni::dynamics::averaged::Trim;
use plotters::style::{Color, RGBColor};

use super::Point;
use super::figure::{Area, BLUE, GREEN, GREY, ORANGE, Panel, page, plain, span, stroke};
use crate::failure::Result;

const CLIMB: &str = "rate of climb (m/s)";
const TAIL: &str = "tail (°)";

/// One kind of steady flight, with its best point marked.
struct Curve {
    name: &'static str,
    colour: RGBColor,
    points: Vec<Point>,
    best: Option<Point>,
}

/// Glides, level flight and the steepest climbs.
pub fn envelope(model: &AveragedModel) -> Result<String> {
    let best = model.performance();
    let trims =
        |trim: &dyn Fn(f64) -> Option<Trim>| Vec::from_iter(model.airspeeds().filter_map(trim));
    let kinds = [
        ("level", GREEN, trims(&|speed| model.level_trim(speed)), best.cruise),
        ("glide", BLUE, trims(&|speed| model.trim(speed, 0.0)), best.best_glide),
        ("steepest", ORANGE, trims(&|speed| model.steepest_trim(speed)), best.best_climb),
    ];
    let curves = |count: usize, read: fn(&Trim) -> f64| -> Vec<Curve> {
        let point = |trim: &Trim| (trim.speed, read(trim));
        let curves = kinds[..count].iter().map(|&(name, colour, ref trims, best)| Curve {
            name,
            colour,
            points: trims.iter().map(point).collect(),
            best: best.as_ref().map(point),
        });
        curves.collect()
    };
    page("Steady flight; dots mark the cruise, the best glide and the best climb", 780.0, |area| {
        let cells = area.split_evenly((3, 1));
        let [middle, low] = [&cells[1], &cells[2]].map(|row| row.split_evenly((1, 2)));
        panel(&cells[0], CLIMB, &curves(3, Trim::climb_rate))?;
        panel(&middle[0], "power (W)", &curves(1, |trim| trim.power))?;
        panel(&middle[1], "energy (J/m)", &curves(1, |trim| trim.power / trim.speed))?;
        panel(&low[0], "frequency (Hz)", &curves(1, |trim| trim.frequency))?;
        panel(&low[1], TAIL, &curves(3, |trim| trim.tail.to_degrees()))
    })
}

/// The published model's glides, which are its only steady flight.
pub fn glides(glides: &[SteadyGlide]) -> Result<String> {
    let best = glides.iter().max_by(|a, b| a.path_angle.total_cmp(&b.path_angle));
    let curve = |read: fn(&SteadyGlide) -> f64| {
        let point = |glide: &SteadyGlide| (glide.speed, read(glide));
        let points = glides.iter().map(point).collect();
        [Curve { name: "glide", colour: BLUE, points, best: best.map(point) }]
    };
    page("Steady glides; a dot marks the best", 340.0, |area| {
        let cells = area.split_evenly((1, 2));
        panel(&cells[0], CLIMB, &curve(|glide| glide.speed * glide.path_angle.sin()))?;
        panel(&cells[1], TAIL, &curve(|glide| glide.tail.to_degrees()))
    })
}

fn panel(area: &Area, name: &str, curves: &[Curve]) -> Result<()> {
    let points = curves.iter().flat_map(|curve| &curve.points);
    let speeds = span(points.clone().map(|point| point.0), 1.0, 0.03);
    let values = span(points.map(|point| point.1).chain([0.0]), 0.1, 0.06);
    let zero = [(speeds.start, 0.0), (speeds.end, 0.0)];
    let mut panel = Panel::new(area, ["airspeed (m/s)", name], [speeds, values], [plain; 2])?;
    panel.line(&zero, stroke(GREY, 1.0))?;
    for Curve { name, colour, points, best } in curves {
        panel.line(points, stroke(*colour, 1.8))?;
        best.map_or(Ok(()), |at| panel.dot(at, 4.0, colour.filled()))?;
        panel.key(&[(name, *colour)])?;
    }
    Ok(())
}
