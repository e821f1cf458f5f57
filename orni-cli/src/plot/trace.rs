//! Lines that flights and predictions share: paths, and values against time.

use orni::math::Vector;
use orni::planner::Ornithopter;
use orni::{AveragedState, Plan};
use plotters::style::{Color, RGBColor};

use super::Point;
use super::figure::{Area, GREY, Panel, plain, span, stroke};
use crate::failure::Result;
use crate::output::is_glide;

/// One instant of a flight. A prediction knows only the time and the state.
#[derive(Clone, Copy, Default)]
pub struct Sample {
    pub time: f64,
    pub state: AveragedState,
    pub ground_speed: f64,
    pub energy: f64,
}

/// A stretch of a flight in one colour.
pub struct Trace {
    pub samples: Vec<Sample>,
    pub colour: RGBColor,
    /// Whether the samples are all that is known, and so are marked.
    pub dotted: bool,
}

/// A trace in a panel's coordinates.
pub struct Line {
    points: Vec<Point>,
    colour: RGBColor,
    dotted: bool,
}

impl Line {
    pub fn new(points: Vec<Point>, colour: RGBColor) -> Self {
        Self { points, colour, dotted: false }
    }
}

/// The flight in stretches of gliding and of flapping, sampled finely enough to show each stroke.
pub fn traces<M: Ornithopter>(
    plan: &Plan<M>,
    model: &M,
    [glide, flap]: [RGBColor; 2],
) -> Vec<Trace> {
    let mut traces: Vec<Trace> = Vec::new();
    let period = (plan.duration() / 4000.0).clamp(0.002, 0.02);
    for setpoint in plan.setpoints(model, period) {
        let colour = if is_glide(setpoint.control.at(1)) { glide } else { flap };
        let sample = Sample {
            time: setpoint.time,
            state: setpoint.state.into(),
            ground_speed: orni::math::length(setpoint.ground_velocity),
            energy: setpoint.energy,
        };
        if let Some(trace) = traces.last_mut() {
            trace.samples.push(sample);
        }
        if traces.last().is_none_or(|trace| trace.colour != colour) {
            traces.push(Trace { samples: vec![sample], colour, dotted: false });
        }
    }
    traces
}

pub fn lines(traces: &[Trace], point: impl Fn(&Sample) -> Point) -> Vec<Line> {
    let line = |&Trace { ref samples, colour, dotted }| Line {
        points: samples.iter().map(&point).collect(),
        colour,
        dotted,
    };
    traces.iter().map(line).collect()
}

pub fn points(lines: &[Line]) -> impl Iterator<Item = Point> + Clone {
    lines.iter().flat_map(|line| line.points.iter().copied())
}

pub fn draw(panel: &mut Panel, lines: &[Line], width: f64) -> Result<()> {
    for Line { points, colour, dotted } in lines {
        panel.line(points, stroke(*colour, width))?;
        let dots = if *dotted && points.len() <= 100 { &points[..] } else { &[] };
        dots.iter().try_for_each(|&at| panel.dot(at, 1.5 * width, colour.filled()))?;
    }
    Ok(())
}

/// A panel of values against time, with those of the `limits` that the values come near.
pub fn against_time(area: &Area, name: &str, lines: &[Line], limits: &[f64]) -> Result<()> {
    let end = points(lines).map(|point| point.0).fold(0.1, f64::max);
    let values = points(lines).map(|point| point.1);
    let near = span(values.clone(), 0.5, 1.0);
    let limits = limits.iter().copied().filter(|limit| near.contains(limit));
    let range = span(values.chain(limits.clone()), 0.5, 0.08);
    let mut panel = Panel::new(area, ["time (s)", name], [0.0..end, range], [plain; 2])?;
    for limit in limits {
        panel.dashes([(0.0, limit), (end, limit)], stroke(GREY, 1.2))?;
    }
    draw(&mut panel, lines, 1.4)
}
