//! One flight: its path, states and controls.

use orni::dynamics::Segment;
use orni::math::Vector;
use orni::planner::{AnyVehicle, Ornithopter, Peaks, Prediction, Reading};
use orni::{FlightModel, OspaPlanner, Plan, Planner, Problem};
use plotters::style::RGBColor;

use super::figure::{Area, BLUE, GREEN, GREY, INK, ORANGE, WIDTH, caption, page, px, span};
use super::scene::{from_above, is_planar, scene};
use super::trace::{Line, Sample, Trace, against_time, draw, lines, points, traces};
use crate::failure::Result;

const CAPTION_HEIGHT: f64 = 22.0;
const SCENE_HEIGHT: f64 = 400.0;
/// The side view's height under a view from above.
const LOW_SCENE_HEIGHT: f64 = 260.0;
const ROW_HEIGHT: f64 = 180.0;

const KEY: [(&str, RGBColor); 2] = [("gliding", BLUE), ("flapping", ORANGE)];

/// A panel of values against time: its name, its lines and the limits on them.
type Chart = (String, Vec<Line>, Vec<f64>);

/// A plan's path with its flapping marked, over its other states and its controls.
pub fn flight<M: Ornithopter>(
    problem: &Problem<M::State>,
    plan: &Plan<M>,
    (peaks, readings): (&Peaks, &[Reading]),
    model: &M,
    vehicle: AnyVehicle,
) -> Result<String> {
    let Plan { status, energy, miss, .. } = plan;
    let duration = plan.duration();
    let title =
        format!("Plan {status}: {energy:.1} J over {duration:.1} s, {miss:.3} m from the goal");
    let traces = traces(plan, model, [BLUE, ORANGE]);
    let turns = !is_planar(model, problem);

    let mut charts = Vec::from(felt(peaks, readings, vehicle));
    let max_pitch = match vehicle {
        AnyVehicle::Published(vehicle) => vehicle.limits.max_pitch,
        AnyVehicle::Averaged(vehicle) => vehicle.limits.max_pitch,
    };
    let history = |read: fn(&Sample) -> f64| lines(&traces, |sample| (sample.time, read(sample)));
    let chart = |name: &str, read| (name.to_owned(), history(read), vec![]);
    let pitches = history(|sample| sample.state.pitch.to_degrees());
    charts.extend([
        ("pitch (°)".into(), pitches, either_way(max_pitch.to_degrees())),
        chart("pitch rate (°/s)", |sample| sample.state.pitch_rate.to_degrees()),
        chart("ground speed (m/s)", |sample| sample.ground_speed),
    ]);
    // An actuator that lags is drawn under its command.
    let control = |name: &str, index, unit: fn(f64) -> f64, read: fn(&Sample) -> f64| {
        let mut lines = if M::LAGS > 0 { history(read) } else { Vec::new() };
        lines.push(command(plan, index, unit));
        let range = model.control_range(M::MODES - 1).map(|end| unit(end.at(index)));
        (name.to_owned(), lines, range.to_vec())
    };
    charts.extend([
        control("tail (°)", 0, f64::to_degrees, |sample| sample.state.tail.to_degrees()),
        control("frequency (Hz)", 1, |hertz| hertz, |sample| sample.state.frequency),
        chart("energy (J)", |sample| sample.energy),
    ]);
    if turns {
        charts.extend([
            control("roll (°)", 2, f64::to_degrees, |sample| sample.state.roll.to_degrees()),
            ("heading (°), counting whole turns".into(), headings(&traces), vec![]),
            chart("z (m)", |sample| sample.state.z),
        ]);
    }

    let samples = traces.iter().flat_map(|trace| &trace.samples);
    let path = Vec::from_iter(samples.map(|Sample { state, .. }| [state.x, state.y, state.z]));
    let [map, side] =
        if turns { [map_height(&path), LOW_SCENE_HEIGHT] } else { [0.0, SCENE_HEIGHT] };
    let (rows, views) = (charts.len() / 3, map + side);
    page(&title, CAPTION_HEIGHT + views + rows as f64 * ROW_HEIGHT, |area| {
        let (top, rest) = area.split_vertically(px(CAPTION_HEIGHT));
        let binding =
            if peaks.binding.is_empty() { "none".into() } else { peaks.binding.join(", ") };
        caption(&top, &format!("Limits are dashed and commands black. Binding: {binding}"))?;
        let (mut side, below) = rest.split_vertically(px(views));
        if turns {
            let above;
            (above, side) = side.split_vertically(px(map));
            let lines = lines(&traces, |sample| (sample.state.x, sample.state.y));
            from_above::<M>(&above, problem, &path, |panel| {
                draw(panel, &lines, 2.2).and_then(|()| panel.key(&KEY))
            })?;
        }
        side_view::<M>(&side, problem, &traces, &KEY)?;
        let mut cells = below.split_evenly((rows, 3)).into_iter().zip(&charts);
        cells.try_for_each(|(cell, (name, lines, limits))| against_time(&cell, name, lines, limits))
    })
}

/// Predicted states against the flight that OSPA plans.
pub fn prediction(
    problem: &Problem,
    prediction: &Prediction,
    ospa: &mut OspaPlanner,
) -> Result<String> {
    let plan = ospa.plan(problem)?;
    let (ours, theirs) = (prediction.miss, plan.miss);
    let title = format!("Prediction: {ours:.2} m from the goal, and OSPA's flight {theirs:.2} m");
    let samples = (0_u32..).zip(&prediction.states).map(|(step, &state)| Sample {
        time: (f64::from(step) * prediction.time_step).min(prediction.duration),
        state: state.into(),
        ..Sample::default()
    });
    let mut traces = traces(&plan, ospa.model(), [GREY; 2]);
    traces.push(Trace { samples: samples.collect(), colour: BLUE, dotted: true });
    page(&title, SCENE_HEIGHT + 2.0 * ROW_HEIGHT, |area| {
        let (above, below) = area.split_vertically(px(SCENE_HEIGHT));
        side_view::<FlightModel>(&above, problem, &traces, &[("predicted", BLUE), ("OSPA", GREY)])?;
        let cells = below.split_evenly((2, 2));
        let panel = |cell: usize, name, read: fn(&Sample) -> f64| {
            against_time(&cells[cell], name, &lines(&traces, |s| (s.time, read(s))), &[])
        };
        panel(0, "u, forward (m/s)", |sample| sample.state.u)?;
        panel(1, "w, down (m/s)", |sample| sample.state.w)?;
        panel(2, "pitch (°)", |sample| sample.state.pitch.to_degrees())?;
        panel(3, "pitch rate (°/s)", |sample| sample.state.pitch_rate.to_degrees())
    })
}

/// Enough for a path to fill the page's width, within reason (px).
fn map_height(path: &[[f64; 3]]) -> f64 {
    let [x, y] = [0, 1].map(|axis| span(path.iter().map(|point| point[axis]), 1.0, 0.0));
    (WIDTH * (y.end - y.start) / (x.end - x.start)).clamp(SCENE_HEIGHT, 0.75 * WIDTH).round()
}

fn side_view<M: Ornithopter>(
    area: &Area,
    problem: &Problem<M::State>,
    traces: &[Trace],
    key: &[(&str, RGBColor)],
) -> Result<()> {
    let lines = lines(traces, |sample| (sample.state.x, sample.state.z));
    scene::<M>(area, problem, points(&lines), |panel| {
        draw(panel, &lines, 2.2).and_then(|()| panel.key(key))
    })
}

/// Airspeed, angle of attack and load, each with its peak.
fn felt(peaks: &Peaks, readings: &[Reading], vehicle: AnyVehicle) -> [Chart; 3] {
    let [airspeeds, attacks, loads] = match vehicle {
        AnyVehicle::Published(_) => Default::default(),
        AnyVehicle::Averaged(vehicle) => [
            vec![vehicle.limits.min_airspeed, vehicle.limits.max_airspeed],
            either_way(vehicle.limits.max_attack.to_degrees()),
            either_way(vehicle.limits.max_load),
        ],
    };
    let chart = |name, peak: f64, read: fn(&Reading) -> f64, limits| {
        let points = readings.iter().map(|reading| (reading.time, read(reading))).collect();
        (format!("{name}, peak {peak:.1}"), vec![Line::new(points, GREEN)], limits)
    };
    [
        chart("airspeed (m/s)", peaks.airspeed, |at| at.airspeed, airspeeds),
        chart(
            "angle of attack (°)",
            peaks.attack.to_degrees(),
            |at| at.attack.to_degrees(),
            attacks,
        ),
        chart("load (g)", peaks.load, |at| at.load, loads),
    ]
}

fn either_way(limit: f64) -> Vec<f64> {
    vec![-limit, limit]
}

/// The staircase of the control at `index`.
fn command<M: Ornithopter>(plan: &Plan<M>, index: usize, unit: fn(f64) -> f64) -> Line {
    let (mut steps, mut time) = (Vec::new(), 0.0);
    for maneuver in &plan.maneuvers {
        let value = unit(maneuver.control().at(index));
        steps.extend([(time, value), (time + maneuver.duration(), value)]);
        time += maneuver.duration();
    }
    Line::new(steps, INK)
}

/// Without the jumps at ±180°.
fn headings(traces: &[Trace]) -> Vec<Line> {
    let last = std::cell::Cell::new(0.0);
    lines(traces, |sample| {
        last.set(last.get() + orni::math::wrap_angle(sample.state.heading - last.get()));
        (sample.time, last.get().to_degrees())
    })
}
