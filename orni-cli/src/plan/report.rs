//! Solutions as text.

use std::io::{self, Write};

use orni::planner::Prediction;
use orni::solver::{Answer, Solution, Tally};
use orni::{Plan, Route, Vehicle};

use crate::output::{Out, counted, table, time};

/// A table of the maneuvers or states, and then the verdict, which so stays on the screen.
pub fn solution(out: &mut Out, solution: &Solution, vehicle: &Vehicle) -> io::Result<()> {
    let took = time(solution.planning_time);
    match &solution.answer {
        Answer::Plan(plan) => {
            maneuvers(out, plan, vehicle)?;
            let Plan { status, miss, energy, end, .. } = plan;
            let (speed, pitch) = (end.ground_speed(plan.wind), end.pitch.to_degrees());
            writeln!(out, "status    {status}")?;
            if let Some(fault) = plan.fault {
                writeln!(out, "cause     {fault}")?;
            }
            writeln!(out, "miss      {miss:.3} m")?;
            writeln!(out, "energy    {energy:.1} J over {:.2} s", plan.duration())?;
            writeln!(out, "arrival   {speed:.2} m/s, pitched {pitch:.1}°")?;
            match plan.route {
                Route::Given => writeln!(out, "planned   in {took}"),
                route => writeln!(out, "planned   in {took}, by {route}"),
            }
        }
        Answer::Prediction(prediction) => {
            states(out, prediction)?;
            writeln!(out, "status    predicted, not flown; --refine makes a flyable plan")?;
            writeln!(out, "miss      {:.3} m", prediction.miss)?;
            writeln!(out, "planned   in {took}")
        }
    }
}

pub fn hint_at_refinement(out: &mut Out) -> io::Result<()> {
    writeln!(out, "\nThis planner ends a metre or two off: add --refine, or a wider --tolerance.")
}

fn maneuvers(out: &mut Out, plan: &Plan, vehicle: &Vehicle) -> io::Result<()> {
    if plan.maneuvers.is_empty() {
        return Ok(());
    }
    let header = ["maneuver", "from (s)", "for (s)", "tail (°)", "frequency (Hz)", "energy (J)"];
    let rows = plan.maneuvers.iter().scan(0.0, |clock, &maneuver| {
        let began = std::mem::replace(clock, *clock + maneuver.duration);
        let flaps = maneuver.is_flapping();
        Some([
            if flaps { "flap" } else { "glide" }.into(),
            format!("{began:.2}"),
            format!("{:.2}", maneuver.duration),
            hundredths(maneuver.tail.to_degrees()),
            if flaps { format!("{:.2}", maneuver.frequency) } else { "-".into() },
            format!("{:.1}", vehicle.energy(maneuver)),
        ])
    });
    table(out, header, rows)?;
    writeln!(out)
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
fn hundredths(value: f64) -> String {
    format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0)
}

/// One line of a table of solutions. The widths are fixed, since later rows are not known yet.
pub fn row(out: &mut Out, line: u64, solution: &Solution, first: bool) -> io::Result<()> {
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
