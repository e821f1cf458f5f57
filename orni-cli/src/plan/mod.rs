//! `orni plan`.

mod batch;
mod choice;
mod report;

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use orni::data::write_atomically;
use orni::planner::{load_scenario, write_setpoints};
use orni::solver::{Answer, Solution};
use orni::{FlightModel, Goal, OspaPlanner, Planner, Problem, State, Vehicle};

pub use crate::options::hybrid;
pub use report::tally as print_tally;

use crate::failure::{Exit, Failure, Result, note};
use crate::options::{self, Threads, VehicleOption};
use crate::output::{Out, check_outputs, json_line, write_text};
use crate::plot;

/// The speed of the thesis's launches (m/s).
const LAUNCH_SPEED: f64 = 4.257;

/// Plan a flight to a point, through a scenario, or for each row of a table
#[derive(Args)]
#[command(group = ArgGroup::new("task").required(true), after_help = "\
Examples:
  orni plan --to 60,-20 --plot flight.svg
  orni plan scenarios/perch-1.toml --setpoints perch.csv
  orni plan --problems problems.csv --json > plans.jsonl
  orni plan --to 60,-20 --planner ospa --tolerance 1

Exit status: 0 if all are reached or predicted, 1 if some are not, 2 on bad input.")]
pub struct Arguments {
    /// A scenario file (TOML): start, goal, wind, ground and obstacles
    #[arg(group = "task")]
    scenario: Option<PathBuf>,
    /// The goal (m)
    #[arg(long, group = "task", value_name = "X,Z", allow_hyphen_values = true, value_parser = options::numbers::<2>)]
    to: Option<[f64; 2]>,
    /// The start for --to [default: level at the origin, at 4.257 m/s]
    #[arg(long, conflicts_with_all = ["scenario", "problems"], value_name = "X,Z,U,W,PITCH,PITCH_RATE", allow_hyphen_values = true, value_parser = options::numbers::<6>)]
    from: Option<[f64; 6]>,
    /// A table (CSV) with the columns x, z, u, w, pitch, pitch_rate, goal_x and goal_z; - reads standard input
    #[arg(long, group = "task", value_name = "FILE")]
    problems: Option<PathBuf>,
    /// How near the goal a flight must end (m) [default: 0.05, or the scenario's]
    #[arg(long, value_name = "M", allow_negative_numbers = true, value_parser = tolerance)]
    tolerance: Option<f64>,
    #[command(flatten)]
    vehicle: VehicleOption,
    #[command(flatten)]
    choice: choice::Choice,
    /// Print a line of JSON for each problem
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Draw the flight, its states and its controls; a prediction is drawn against OSPA
    #[arg(long, value_name = "FILE.svg", value_parser = options::svg, conflicts_with = "problems", help_heading = "Output")]
    plot: Option<PathBuf>,
    /// Write states and commands at even times, if the goal is reached
    #[arg(long, value_name = "FILE.csv", conflicts_with = "problems", help_heading = "Output")]
    setpoints: Option<PathBuf>,
    /// The time between setpoints (s)
    #[arg(long, value_name = "S", default_value_t = 0.02, requires = "setpoints", allow_negative_numbers = true, value_parser = period, help_heading = "Output")]
    period: f64,
}

/// Checked here, so that a table's first row is not blamed for it.
pub fn tolerance(text: &str) -> Result<f64, String> {
    let goal = Goal::at(1.0, 0.0).with_tolerance(options::number(text)?);
    let checked = Problem::new(State::level(LAUNCH_SPEED), goal).validate(&Vehicle::default());
    checked.map(|()| goal.tolerance).map_err(|error| error.to_string())
}

fn period(text: &str) -> Result<f64, String> {
    Some(options::number(text)?).filter(|&s| s >= 1e-4).ok_or("expected at least 0.0001 s".into())
}

impl Arguments {
    pub fn run(self, threads: Threads, out: &mut Out) -> Result<Exit> {
        check_outputs(
            &[self.plot.as_ref(), self.setpoints.as_ref()],
            &[self.scenario.as_ref(), self.vehicle.path.as_ref(), self.choice.model.as_ref()],
        )?;
        let (mut solver, vehicle) = self.choice.solver(&self.vehicle)?;
        if let Some(path) = &self.problems {
            let tolerance = self.tolerance.unwrap_or(Goal::DEFAULT_TOLERANCE);
            let batch = batch::Batch { path, vehicle, tolerance, json: self.json };
            return batch.run(&solver, threads, out);
        }
        let problem = self.problem(&vehicle)?;
        solver.warm_up();
        let solution = solver.solve(&problem)?;
        // Files first: a reader that leaves early must not cost the user these.
        self.write_files(&problem, &solution, vehicle)?;
        if self.json {
            json_line(out, &solution)?;
        } else {
            report::solution(out, &solution, &vehicle)?;
            if !solution.is_success() && self.choice.is_coarse() {
                report::hint_at_refinement(out)?;
            }
        }
        Ok(Exit::reached(solution.is_success()))
    }

    fn problem(&self, vehicle: &Vehicle) -> Result<Problem> {
        let mut problem = match (&self.scenario, self.to) {
            (Some(path), _) if path.extension().is_some_and(|extension| extension == "csv") => {
                let path = path.display();
                return Err(Failure::new(format_args!("to plan a table, use --problems {path}")));
            }
            (Some(path), _) => load_scenario(path, vehicle)?,
            (None, goal) => {
                let [x, z] = goal.expect("clap requires a task");
                let start = self.from.map_or(State::level(LAUNCH_SPEED), State::from_array);
                Problem::new(start, Goal::at(x, z))
            }
        };
        problem.goal.tolerance = self.tolerance.unwrap_or(problem.goal.tolerance);
        Ok(problem)
    }

    fn write_files(&self, problem: &Problem, solution: &Solution, vehicle: Vehicle) -> Result<()> {
        let model = FlightModel::new(vehicle)?;
        if let Some(path) = &self.setpoints {
            let plan = solution.plan().ok_or_else(|| {
                Failure::new("a prediction has no commands for --setpoints; add --refine")
            })?;
            // The file has no status, so whoever found it would fly it.
            if plan.is_reached() {
                let setpoints = plan.setpoints(&model, self.period);
                write_atomically(path, |file| write_setpoints(file, setpoints))?;
            } else {
                let path = path.display();
                note(format_args!("{path} is not written: the goal is not reached"));
            }
        }
        if let Some(path) = &self.plot {
            let svg = match &solution.answer {
                Answer::Plan(plan) => plot::flight(problem, plan, &model)?,
                Answer::Prediction(prediction) => {
                    let ospa = OspaPlanner::new(vehicle)?.plan(problem)?;
                    plot::prediction(problem, prediction, &ospa, &model)?
                }
            };
            write_text(path, &svg)?;
        }
        Ok(())
    }
}
