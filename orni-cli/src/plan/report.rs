//! Solutions as text.

use std::io::{self, Write};

use orni::dynamics::{Flight, Segment, Violation};
use orni::math::Vector;
use orni::planner::{Ornithopter, Peaks, Prediction};
use orni::solver::{Answer, Solution, Tally};
use orni::{Goal, Plan, Route};

use super::verdict;
use crate::output::{Out, counted, is_glide, table, time};

/// A table of the maneuvers or states, and then the verdict, which so stays on the screen.
pub fn solution<M: Ornithopter>(
    out: &mut Out,
    solution: &Solution<M>,
    goal: &Goal,
    model: &M,
) -> io::Result<()> {
    let took = solution.planning_time;
    match &solution.answer {
        Answer::Plan(found) => plan(out, found, solution.peaks.as_ref(), took, goal, model),
        Answer::Prediction(prediction) => {
            states(out, prediction)?;
            writeln!(out, "status    predicted, not flown; --refine makes a flyable plan")?;
            writeln!(out, "miss      {:.3} m", prediction.miss)?;
            writeln!(out, "planned   in {}", time(took))
        }
    }
}

/// The same for a plan that `took` so long (s).
pub fn plan<M: Ornithopter>(
    out: &mut Out,
    plan: &Plan<M>,
    peaks: Option<&Peaks>,
    took: f64,
    goal: &Goal,
    model: &M,
) -> io::Result<()> {
    maneuvers(out, plan, model)?;
    verdict::plan(out, plan, goal, model)?;
    if let Some(peaks) = peaks.filter(|_| !plan.maneuvers.is_empty()) {
        verdict::peaks(out, peaks)?;
    }
    match plan.route {
        Route::Given => writeln!(out, "planned   in {}", time(took)),
        route => writeln!(out, "planned   in {}, by {route}", time(took)),
    }
}

pub fn hint_at_refinement(out: &mut Out) -> io::Result<()> {
    writeln!(out, "\nThis planner ends a metre or two off: add --refine, or a wider --tolerance.")
}

fn maneuvers<M: Ornithopter>(out: &mut Out, plan: &Plan<M>, model: &M) -> io::Result<()> {
    if plan.maneuvers.is_empty() {
        return Ok(());
    }
    let header =
        ["maneuver", "from (s)", "for (s)", "tail (°)", "frequency (Hz)", "roll (°)", "energy (J)"];
    let roll = |maneuver: &M::Maneuver| maneuver.control().values().nth(2).unwrap_or(0.0);
    let (mut flight, mut clock) = (Flight::new(model, plan.start).with_wind(plan.air()), 0.0);
    let rows = plan.maneuvers.iter().map(|maneuver| {
        let (control, duration, from) = (maneuver.control(), maneuver.duration(), flight.motion());
        // A motor that lags makes the energy depend on the flight. The verdict tells of any fault.
        let _ = flight.fly(*maneuver, |_| Ok::<_, Violation>(()));
        let (began, glides) = (clock, is_glide(control.at(1)));
        clock += duration;
        [
            if glides { "glide" } else { "flap" }.into(),
            format!("{began:.2}"),
            format!("{duration:.2}"),
            hundredths(control.at(0).to_degrees()),
            if glides { "-".into() } else { format!("{:.2}", control.at(1)) },
            hundredths(roll(maneuver).to_degrees()),
            format!("{:.1}", model.energy(&from, &flight.motion(), &control, duration)),
        ]
    });
    if plan.maneuvers.iter().any(|maneuver| roll(maneuver) != 0.0) {
        table(out, header, rows)?;
    } else {
        table(out, without_roll(header), rows.map(without_roll))?;
    }
    writeln!(out)
}

fn without_roll<T>([kind, began, duration, tail, frequency, _, energy]: [T; 7]) -> [T; 6] {
    [kind, began, duration, tail, frequency, energy]
}

fn states(out: &mut Out, prediction: &Prediction) -> io::Result<()> {
    let header =
        ["time (s)", "x (m)", "z (m)", "u (m/s)", "w (m/s)", "pitch (°)", "pitch rate (°/s)"];
    let rows = prediction.states.iter().enumerate().map(|(step, state)| {
        let time = (step as f64 * prediction.time_step).min(prediction.duration);
        let (pitch, rate) = (state.pitch.to_degrees(), state.pitch_rate.to_degrees());
        [time, state.x, state.z, state.u, state.w, pitch, rate].map(hundredths)
    });
    table(out, header, rows)?;
    writeln!(out)
}

/// With no minus sign on what rounds to zero.
pub fn hundredths(value: f64) -> String {
    format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0)
}

/// One line of a table of solutions. The widths are fixed, since later rows are not known yet.
pub fn row<M: Ornithopter>(
    out: &mut Out,
    line: u64,
    solution: &Solution<M>,
    first: bool,
) -> io::Result<()> {
    let mut print = |[line, status, route, energy, miss, time]: [&str; 6]| {
        writeln!(out, "{line:>7}  {status:<13}  {route:<7}  {energy:>10}  {miss:>9}  {time:>9}")
    };
    if first {
        print(["line", "status", "route", "energy (J)", "miss (m)", "time"])?;
    }
    let [status, route, energy] = match solution.plan() {
        Some(plan) => {
            [plan.status.to_string(), plan.route.to_string(), format!("{:.1}", plan.energy)]
        }
        None => ["predicted", "network", "-"].map(String::from),
    };
    let (miss, took) = (format!("{:.3}", solution.miss()), time(solution.planning_time));
    print([&line.to_string(), &status, &route, &energy, &miss, &took])
}

pub fn tally(out: &mut Out, tally: &Tally) -> io::Result<()> {
    let Tally { reached, by_network, .. } = tally;
    let problems = counted(tally.problems, "problem");
    if tally.predicted > 0 {
        writeln!(out, "predicted {problems}")?;
    } else {
        writeln!(out, "reached   {reached} of {problems}, {by_network} with no search")?;
    }
    writeln!(out, "miss      {:.3} m on average", tally.miss_mean)?;
    if *reached > 0 {
        write!(out, "energy    {:.1} J on average where reached", tally.energy_mean)?;
        if let Some(ratio) = tally.energy_ratio {
            write!(out, "; in all, {ratio:.3} of the reference")?;
        }
        writeln!(out)?;
    }
    let (mean, longest) = (time(tally.time_mean), time(tally.time_max));
    writeln!(out, "planned   in {mean} on average, and {longest} at most")
}
