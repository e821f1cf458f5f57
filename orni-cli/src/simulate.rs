//! `orni simulate`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use clap::Args;
use orni::dynamics::Violation;
use orni::planner::{
    Flyer, Ornithopter, Runs, Simulation, SimulationSettings, load_scenario, simulate,
};
use orni::{Fault, HybridPlanner, Planner, Status};
use serde::Serialize;

use crate::failure::{Exit, Result, note};
use crate::options::{self, AnyPlanner, Threads, VehicleOption};
use crate::output::{Out, check_outputs, counted, json_line, table, write_text};
use crate::{plan, plot, progress};

static USUAL: LazyLock<SimulationSettings> = LazyLock::new(SimulationSettings::default);

/// Fly a scenario many times in gusts, in open and closed loop
#[derive(Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Example:
  orni simulate scenarios/wind-1.toml --plot fan.svg

A miss is a flight's closest approach to the goal. The exit status is 0 whatever the misses are."
)]
pub struct Arguments {
    /// A scenario file (TOML)
    scenario: PathBuf,
    /// How many flights of each kind
    #[arg(short = 'n', long, value_name = "N", default_value_t = USUAL.runs)]
    runs: usize,
    /// The same seed gives the same flights, on any number of threads
    #[arg(long, value_name = "N", default_value_t = USUAL.seed)]
    seed: u64,
    /// How often the closed loop measures and steers (Hz)
    #[arg(long, value_name = "HZ", default_value_t = USUAL.replan_rate)]
    replan_rate: f64,
    /// Room to correct, at a cost in energy: from 0, on the edge of the limits, to 5
    #[arg(long, value_name = "N", default_value_t = USUAL.replanning.margin)]
    margin: f64,
    /// How near the goal counts as success (m) [default: the scenario's]
    #[arg(long, value_name = "M", value_parser = plan::tolerance)]
    tolerance: Option<f64>,
    #[command(flatten)]
    vehicle: VehicleOption,
    /// A proposer from `orni train`; it brings its own vehicle
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Draw the fan of paths, and the spread of the misses
    #[arg(long, value_name = "FILE.svg", value_parser = options::svg)]
    plot: Option<PathBuf>,
    /// Write each closed-loop run, with its path, as a line of JSON
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
    #[command(flatten)]
    disturbances: Disturbances,
}

#[derive(Args)]
#[command(next_help_heading = "Disturbances, in place of the scenario's or the defaults")]
struct Disturbances {
    /// Gusts on each axis, RMS (m/s)
    #[arg(long, value_name = "M/S")]
    gust: Option<f64>,
    /// The gusts' correlation time (s)
    #[arg(long, value_name = "S")]
    gust_time: Option<f64>,
    /// The standard deviation of measured position (m)
    #[arg(long, value_name = "M")]
    position_noise: Option<f64>,
    /// That of air and ground velocity (m/s)
    #[arg(long, value_name = "M/S")]
    velocity_noise: Option<f64>,
    /// That of pitch (rad)
    #[arg(long, value_name = "RAD")]
    pitch_noise: Option<f64>,
    /// That of pitch rate (rad/s)
    #[arg(long, value_name = "RAD/S")]
    pitch_rate_noise: Option<f64>,
    /// The tail servo's time constant (s)
    #[arg(long, value_name = "S")]
    tail_lag: Option<f64>,
    /// The greatest error in mass, as a share
    #[arg(long, value_name = "SHARE")]
    mass_error: Option<f64>,
    /// The greatest error in drag, as a share
    #[arg(long, value_name = "SHARE")]
    drag_error: Option<f64>,
    /// The age of each measurement (s)
    #[arg(long, value_name = "S")]
    latency: Option<f64>,
    /// How far an averaged vehicle's lift swings with the stroke at full frequency, in weights
    #[arg(long, value_name = "WEIGHTS")]
    ripple: Option<f64>,
}

impl Disturbances {
    fn over(&self, mut stated: orni::planner::Disturbances) -> orni::planner::Disturbances {
        let pairs = [
            (self.gust, &mut stated.gust),
            (self.gust_time, &mut stated.gust_time),
            (self.position_noise, &mut stated.position_noise),
            (self.velocity_noise, &mut stated.velocity_noise),
            (self.pitch_noise, &mut stated.pitch_noise),
            (self.pitch_rate_noise, &mut stated.pitch_rate_noise),
            (self.tail_lag, &mut stated.tail_lag),
            (self.mass_error, &mut stated.mass_error),
            (self.drag_error, &mut stated.drag_error),
            (self.latency, &mut stated.latency),
            (self.ripple, &mut stated.ripple),
        ];
        for (given, value) in pairs {
            *value = given.unwrap_or(*value);
        }
        stated
    }
}

#[derive(Serialize)]
struct Report {
    runs: usize,
    seed: u64,
    /// That of the plan for the undisturbed problem.
    status: Status,
    open_loop: Figures,
    closed_loop: Figures,
}

#[derive(Serialize)]
struct Figures {
    success_rate: f64,
    safe_rate: f64,
    crash_rate: f64,
    limit_rate: f64,
    clearance_rate: f64,
    miss_median: f64,
    miss_p95: f64,
    miss_max: f64,
    energy_median: f64,
    energy_mean: f64,
    faults: Vec<Failures>,
    limits: Vec<Excesses>,
}

#[derive(Serialize)]
struct Excesses {
    limit: Violation,
    runs: usize,
}

#[derive(Serialize)]
struct Failures {
    fault: Fault,
    runs: usize,
}

impl From<&Runs> for Figures {
    fn from(runs: &Runs) -> Self {
        let Runs { success_rate, safe_rate, clearance_rate, miss, energy, .. } = *runs;
        Self {
            success_rate,
            safe_rate,
            crash_rate: runs.crash_rate,
            limit_rate: runs.limit_rate,
            clearance_rate,
            miss_median: miss.median,
            miss_p95: miss.p95,
            miss_max: miss.max,
            energy_median: energy.median,
            energy_mean: energy.mean,
            faults: runs
                .faults()
                .into_iter()
                .map(|(fault, runs)| Failures { fault, runs })
                .collect(),
            limits: runs
                .limits()
                .into_iter()
                .map(|(limit, runs)| Excesses { limit, runs })
                .collect(),
        }
    }
}

impl Arguments {
    pub fn run(self, threads: Threads, out: &mut Out) -> Result<Exit> {
        let inputs = [Some(&self.scenario), self.vehicle.path.as_ref(), self.model.as_ref()];
        check_outputs(&[self.plot.as_ref(), self.export.as_ref()], &inputs)?;
        match self.vehicle.planner(self.model.as_ref())? {
            AnyPlanner::Published(planner) => self.fly(&planner, threads, out),
            AnyPlanner::Averaged(planner) => self.fly(&planner, threads, out),
        }
    }

    fn fly<M: Ornithopter + Flyer>(
        &self,
        planner: &HybridPlanner<M>,
        threads: Threads,
        out: &mut Out,
    ) -> Result<Exit> {
        let mut problem = load_scenario(&self.scenario, planner.model().vehicle())?;
        problem.goal.tolerance = self.tolerance.unwrap_or(problem.goal.tolerance);
        problem.disturbances =
            Some(self.disturbances.over(problem.disturbances.unwrap_or_default()));

        threads.start_pool()?;
        let bar = progress::bar("flying", self.runs);
        let simulation = simulate(planner, &problem, &self.settings(), || bar.inc(1))?;
        drop(bar);
        if !simulation.plan.is_reached() {
            note("the goal is not reached even without disturbances");
        }
        if let Some(path) = &self.plot {
            write_text(path, &plot::fan(&problem, &simulation)?)?;
        }
        let Simulation { plan, open_loop, closed_loop, .. } = &simulation;
        if let Some(path) = &self.export {
            let lines = closed_loop.runs.iter().map(|run| Ok(serde_json::to_string(run)? + "\n"));
            write_text(path, &lines.collect::<Result<String>>()?)?;
        }
        let report = Report {
            runs: self.runs,
            seed: self.seed,
            status: plan.status,
            open_loop: open_loop.into(),
            closed_loop: closed_loop.into(),
        };
        if self.json {
            json_line(out, &report)?;
        } else {
            print(out, &report, problem.goal.tolerance)?;
            plan::print_causes(out, &closed_loop.faults(), &closed_loop.limits())?;
        }
        Ok(Exit::Success)
    }

    fn settings(&self) -> SimulationSettings {
        let mut settings = *USUAL;
        (settings.runs, settings.seed) = (self.runs, self.seed);
        (settings.replan_rate, settings.replanning.margin) = (self.replan_rate, self.margin);
        settings
    }
}

fn print(out: &mut Out, report: &Report, tolerance: f64) -> io::Result<()> {
    let row = |name: &str, cell: fn(&Figures) -> String| {
        [name.into(), cell(&report.open_loop), cell(&report.closed_loop)]
    };
    let rows = [
        row("succeeded", |runs| format!("{:.1}%", 100.0 * runs.success_rate)),
        row("stayed safe", |runs| format!("{:.1}%", 100.0 * runs.safe_rate)),
        row("crashed", |runs| format!("{:.1}%", 100.0 * runs.crash_rate)),
        row("passed a limit", |runs| format!("{:.1}%", 100.0 * runs.limit_rate)),
        row("kept clearance", |runs| format!("{:.1}%", 100.0 * runs.clearance_rate)),
        row("median miss (m)", |runs| format!("{:.3}", runs.miss_median)),
        row("p95 miss (m)", |runs| format!("{:.3}", runs.miss_p95)),
        row("worst miss (m)", |runs| format!("{:.3}", runs.miss_max)),
        row("median energy (J)", |runs| format!("{:.1}", runs.energy_median)),
        row("mean energy (J)", |runs| format!("{:.1}", runs.energy_mean)),
    ];
    table(out, [&counted(report.runs, "run"), "open loop", "closed loop"], rows)?;
    writeln!(out, "\nA success meets the goal within {tolerance} m, without a crash.")?;
    writeln!(out, "A safe run neither crashes nor passes a limit of the vehicle.")
}
