//! Solutions as text.

use std::io::{self, Write};

use orni::planner::Prediction;
use orni::solver::{Answer, Solution};
use orni::{Plan, Route, Vehicle};

use crate::output::{Out, counted, table, time};

/// A table of the maneuvers or states, and then the verdict, which so stays on the screen.
pub fn solution(out: &mut Out, solution: &Solution, vehicle: &Vehicle) -> io::Result<()> {
    let took = time(solution.planning_time);
    match &solution.answer {
        Answer::Plan(plan) => {
            maneuvers(out, plan, vehicle)?;
            let Plan { status, miss, energy, end, .. } = plan;
            let [forward, up] = end.ground_velocity(plan.wind);
            let (speed, pitch) = (forward.hypot(up), end.pitch.to_degrees());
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
            format!("{:.2}", maneuver.tail.to_degrees()),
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
        [time, state.x, state.z, state.u, state.w, pitch, rate].map(|value| format!("{value:.2}"))
    });
    table(out, header, rows)?;
    writeln!(out)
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

/// Running totals, in constant memory.
#[derive(Default)]
pub struct Tally {
    pub problems: usize,
    pub successes: usize,
    predictions: usize,
    by_network: usize,
    miss: f64,
    time: f64,
    longest_time: f64,
    /// Of the plans that reach their goal.
    energy: f64,
    /// The energy of those that have a reference, and of their references.
    compared: [f64; 2],
}

impl Tally {
    pub fn add(&mut self, solution: &Solution, reference_energy: Option<f64>) {
        self.problems += 1;
        self.successes += usize::from(solution.is_success());
        self.predictions += usize::from(solution.plan().is_none());
        self.miss += solution.miss();
        self.time += solution.planning_time;
        self.longest_time = self.longest_time.max(solution.planning_time);
        if let Some(plan) = solution.plan().filter(|plan| plan.is_reached()) {
            self.by_network += usize::from(plan.route == Route::Network);
            self.energy += plan.energy;
            if let Some(reference) = reference_energy {
                self.compared = [self.compared[0] + plan.energy, self.compared[1] + reference];
            }
        }
    }

    pub fn print(&self, out: &mut Out) -> io::Result<()> {
        let Self { successes, by_network, compared: [ours, theirs], .. } = *self;
        let (problems, count) = (counted(self.problems, "problem"), self.problems as f64);
        if self.predictions > 0 {
            writeln!(out, "predicted {problems}")?;
        } else {
            writeln!(out, "reached   {successes} of {problems}, {by_network} with no search")?;
        }
        writeln!(out, "miss      {:.3} m on average", self.miss / count)?;
        if self.energy > 0.0 {
            write!(
                out,
                "energy    {:.1} J on average where reached",
                self.energy / successes as f64
            )?;
            if theirs > 0.0 {
                write!(out, "; in all, {:.3} of the reference", ours / theirs)?;
            }
            writeln!(out)?;
        }
        let (mean, longest) = (time(self.time / count), time(self.longest_time));
        writeln!(out, "planned   in {mean} on average, and {longest} at most")
    }
}
