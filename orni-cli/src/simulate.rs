//! `orni simulate`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::LazyLock;

use clap::Args;
use orni::planner::{Proposer, Runs, Simulation, SimulationSettings, load_scenario, simulate};
use orni::{Status, Vehicle};
use serde::Serialize;

use crate::failure::{Exit, Result, note};
use crate::options::{self, Threads, VehicleOption};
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
    /// How often the closed loop replans (Hz)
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
    #[command(flatten)]
    disturbances: Disturbances,
}

#[derive(Args)]
#[command(next_help_heading = "Disturbances")]
struct Disturbances {
    /// Gusts on each axis, RMS (m/s)
    #[arg(long, value_name = "M/S", default_value_t = USUAL.disturbances.gust)]
    gust: f64,
    /// The gusts' correlation time (s)
    #[arg(long, value_name = "S", default_value_t = USUAL.disturbances.gust_time)]
    gust_time: f64,
    /// The standard deviation of measured position (m)
    #[arg(long, value_name = "M", default_value_t = USUAL.disturbances.position_noise)]
    position_noise: f64,
    /// That of air and ground velocity (m/s)
    #[arg(long, value_name = "M/S", default_value_t = USUAL.disturbances.velocity_noise)]
    velocity_noise: f64,
    /// That of pitch (rad)
    #[arg(long, value_name = "RAD", default_value_t = USUAL.disturbances.pitch_noise)]
    pitch_noise: f64,
    /// That of pitch rate (rad/s)
    #[arg(long, value_name = "RAD/S", default_value_t = USUAL.disturbances.pitch_rate_noise)]
    pitch_rate_noise: f64,
    /// The tail servo's time constant (s)
    #[arg(long, value_name = "S", default_value_t = USUAL.disturbances.tail_lag)]
    tail_lag: f64,
    /// The greatest error in mass, as a share
    #[arg(long, value_name = "SHARE", default_value_t = USUAL.disturbances.mass_error)]
    mass_error: f64,
    /// The greatest error in drag, as a share
    #[arg(long, value_name = "SHARE", default_value_t = USUAL.disturbances.drag_error)]
    drag_error: f64,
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
    clearance_rate: f64,
    miss_median: f64,
    miss_p95: f64,
    miss_max: f64,
    energy_median: f64,
    energy_mean: f64,
}

impl From<&Runs> for Figures {
    fn from(&Runs { success_rate, safe_rate, clearance_rate, miss, energy, .. }: &Runs) -> Self {
        Self {
            success_rate,
            safe_rate,
            clearance_rate,
            miss_median: miss.median,
            miss_p95: miss.p95,
            miss_max: miss.max,
            energy_median: energy.median,
            energy_mean: energy.mean,
        }
    }
}

impl Arguments {
    pub fn run(self, threads: Threads, out: &mut Out) -> Result<Exit> {
        let inputs = [Some(&self.scenario), self.vehicle.path.as_ref(), self.model.as_ref()];
        check_outputs(&[self.plot.as_ref()], &inputs)?;
        let proposer = self.model.as_ref().map(Proposer::load).transpose()?;
        let usual = proposer.as_ref().map_or_else(Vehicle::default, |model| *model.vehicle());
        let vehicle = self.vehicle.load_or(usual)?;
        let mut problem = load_scenario(&self.scenario, &vehicle)?;
        problem.goal.tolerance = self.tolerance.unwrap_or(problem.goal.tolerance);
        let planner = plan::hybrid(vehicle, proposer)?;

        threads.start_pool()?;
        let bar = progress::bar("flying", self.runs);
        let simulation = simulate(&planner, &problem, &self.settings(), || bar.inc(1))?;
        drop(bar);
        if !simulation.plan.is_reached() {
            note("the goal is not reached even without disturbances");
        }
        if let Some(path) = &self.plot {
            write_text(path, &plot::fan(&problem, &simulation)?)?;
        }
        let Simulation { plan, open_loop, closed_loop, .. } = &simulation;
        let (open_loop, closed_loop) = (open_loop.into(), closed_loop.into());
        let report = Report {
            runs: self.runs,
            seed: self.seed,
            status: plan.status,
            open_loop,
            closed_loop,
        };
        if self.json {
            json_line(out, &report)?;
        } else {
            print(out, &report, problem.goal.tolerance)?;
        }
        Ok(Exit::Success)
    }

    fn settings(&self) -> SimulationSettings {
        let mut settings = *USUAL;
        (settings.runs, settings.seed) = (self.runs, self.seed);
        (settings.replan_rate, settings.replanning.margin) = (self.replan_rate, self.margin);
        let (given, plant) = (&self.disturbances, &mut settings.disturbances);
        (plant.gust, plant.gust_time, plant.tail_lag) =
            (given.gust, given.gust_time, given.tail_lag);
        (plant.position_noise, plant.velocity_noise) = (given.position_noise, given.velocity_noise);
        (plant.pitch_noise, plant.pitch_rate_noise) = (given.pitch_noise, given.pitch_rate_noise);
        (plant.mass_error, plant.drag_error) = (given.mass_error, given.drag_error);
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
        row("kept clearance", |runs| format!("{:.1}%", 100.0 * runs.clearance_rate)),
        row("median miss (m)", |runs| format!("{:.3}", runs.miss_median)),
        row("p95 miss (m)", |runs| format!("{:.3}", runs.miss_p95)),
        row("worst miss (m)", |runs| format!("{:.3}", runs.miss_max)),
        row("median energy (J)", |runs| format!("{:.1}", runs.energy_median)),
        row("mean energy (J)", |runs| format!("{:.1}", runs.energy_mean)),
    ];
    table(out, [&counted(report.runs, "run"), "open loop", "closed loop"], rows)?;
    writeln!(out, "\nA success stays safe, and meets the goal within {tolerance} m.")
}
