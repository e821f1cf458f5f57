//! One flight: its path, states and controls.

use orni::planner::{Prediction, Setpoint};
use orni::{FlightModel, Maneuver, Plan, Problem, State};
use plotters::style::{Color, RGBColor};

use super::Point;
use super::figure::{Area, BLUE, GREY, INK, ORANGE, Panel, page, plain, px, span, stroke};
use super::scene::scene;
use crate::failure::Result;

const SCENE_HEIGHT: f64 = 400.0;
const ROW_HEIGHT: f64 = 180.0;

type Reading = (&'static str, fn(&State) -> f64);
const READINGS: [Reading; 4] = [
    ("u, forward (m/s)", |state| state.u),
    ("w, down (m/s)", |state| state.w),
    ("pitch (°)", |state| state.pitch.to_degrees()),
    ("pitch rate (°/s)", |state| state.pitch_rate.to_degrees()),
];

/// A stretch of a flight in one colour, as times and states.
struct Trace {
    samples: Vec<(f64, State)>,
    colour: RGBColor,
    /// Whether the samples are all that is known, and so are marked.
    dotted: bool,
}

impl Trace {
    fn points(&self, point: impl Fn(f64, &State) -> Point) -> Vec<Point> {
        self.samples.iter().map(|(time, state)| point(*time, state)).collect()
    }

    fn draw(&self, panel: &mut Panel, points: &[Point], width: f64) -> Result<()> {
        panel.line(points, stroke(self.colour, width))?;
        let dots = if self.dotted && points.len() <= 100 { points } else { &[] };
        dots.iter().try_for_each(|&at| panel.dot(at, 1.5 * width, self.colour.filled()))
    }
}

/// A plan's path with its flapping marked, over its other states and its controls.
pub fn flight(problem: &Problem, plan: &Plan, model: &FlightModel) -> Result<String> {
    let Plan { status, energy, miss, .. } = plan;
    let duration = plan.duration();
    let title =
        format!("Plan {status}: {energy:.1} J over {duration:.1} s, {miss:.3} m from the goal");
    let traces = traces(plan, model, |flaps| if flaps { ORANGE } else { BLUE });
    page(&title, SCENE_HEIGHT + 2.0 * ROW_HEIGHT, |area| {
        let (above, below) = area.split_vertically(px(SCENE_HEIGHT));
        let cells = below.split_evenly((2, 3));
        paths(&above, problem, &traces, &[("gliding", BLUE), ("flapping", ORANGE)])?;
        readings([&cells[0], &cells[1], &cells[3], &cells[4]], &traces)?;
        let limits = model.vehicle().limits;
        let tails = [limits.min_tail, limits.max_tail].map(f64::to_degrees);
        control(&cells[2], "tail (°)", tails, plan, |maneuver| maneuver.tail.to_degrees())?;
        control(&cells[5], "frequency (Hz)", [0.0, limits.max_frequency], plan, |maneuver| {
            maneuver.frequency
        })
    })
}

/// Predicted states against the flight that OSPA plans.
pub fn prediction(
    problem: &Problem,
    prediction: &Prediction,
    ospa: &Plan,
    model: &FlightModel,
) -> Result<String> {
    let (ours, theirs) = (prediction.miss, ospa.miss);
    let title = format!("Prediction: {ours:.2} m from the goal, and OSPA's flight {theirs:.2} m");
    let time = |step| (f64::from(step) * prediction.time_step).min(prediction.duration);
    let samples = (0_u32..).map(time).zip(prediction.states.iter().copied()).collect();
    let mut traces = traces(ospa, model, |_| GREY);
    traces.push(Trace { samples, colour: BLUE, dotted: true });
    page(&title, SCENE_HEIGHT + 2.0 * ROW_HEIGHT, |area| {
        let (above, below) = area.split_vertically(px(SCENE_HEIGHT));
        let cells = below.split_evenly((2, 2));
        paths(&above, problem, &traces, &[("predicted", BLUE), ("OSPA", GREY)])?;
        readings(std::array::from_fn(|cell| &cells[cell]), &traces)
    })
}

/// The flight in stretches of gliding and of flapping, sampled finely enough to show each stroke.
fn traces(plan: &Plan, model: &FlightModel, colour: fn(bool) -> RGBColor) -> Vec<Trace> {
    let mut traces: Vec<Trace> = Vec::new();
    let period = (plan.duration() / 4000.0).clamp(0.002, 0.02);
    for Setpoint { time, state, control, .. } in plan.setpoints(model, period) {
        let colour = colour(control.frequency != 0.0);
        if let Some(trace) = traces.last_mut() {
            trace.samples.push((time, state));
        }
        if traces.last().is_none_or(|trace| trace.colour != colour) {
            traces.push(Trace { samples: vec![(time, state)], colour, dotted: false });
        }
    }
    traces
}

fn paths(area: &Area, problem: &Problem, traces: &[Trace], key: &[(&str, RGBColor)]) -> Result<()> {
    let lines: Vec<_> = traces.iter().map(|t| t.points(|_, state| (state.x, state.z))).collect();
    scene::<FlightModel>(area, problem, lines.iter().flatten().copied(), |panel| {
        traces.iter().zip(&lines).try_for_each(|(trace, line)| trace.draw(panel, line, 2.2))?;
        panel.key(key)
    })
}

fn readings(cells: [&Area; 4], traces: &[Trace]) -> Result<()> {
    for (area, (name, read)) in cells.into_iter().zip(READINGS) {
        let lines: Vec<_> = traces.iter().map(|t| t.points(|time, s| (time, read(s)))).collect();
        let mut panel = against_time(area, name, lines.iter().flatten().copied())?;
        traces
            .iter()
            .zip(&lines)
            .try_for_each(|(trace, line)| trace.draw(&mut panel, line, 1.4))?;
    }
    Ok(())
}

fn control(
    area: &Area,
    name: &str,
    limits: [f64; 2],
    plan: &Plan,
    read: fn(&Maneuver) -> f64,
) -> Result<()> {
    let (mut steps, mut time) = (Vec::new(), 0.0);
    for maneuver in &plan.maneuvers {
        steps.extend([(time, read(maneuver)), (time + maneuver.duration, read(maneuver))]);
        time += maneuver.duration;
    }
    let mut panel =
        against_time(area, name, steps.iter().copied().chain(limits.map(|limit| (0.0, limit))))?;
    panel.line(&steps, stroke(INK, 1.4))
}

fn against_time<'a, 'b>(
    area: &'a Area<'b>,
    name: &str,
    points: impl Iterator<Item = Point> + Clone,
) -> Result<Panel<'a, 'b>> {
    let end = points.clone().map(|point| point.0).fold(0.1, f64::max);
    let values = span(points.map(|point| point.1), 0.5, 0.08);
    Panel::new(area, ["time (s)", name], [0.0..end, values], [plain; 2])
}
