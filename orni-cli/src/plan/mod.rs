//! `orni plan`.

mod batch;
mod choice;
mod odds;
mod report;
mod task;
mod verdict;

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use orni::data::write_atomically;
use orni::dynamics::Airframe;
use orni::planner::{
    AnyVehicle, Flyer, Instruments, LoopPlan, Ornithopter, Peaks, Prediction, Reading,
    SimulationSettings, load_scenario, plan_loop, write_setpoints,
};
use orni::solver::Answer;
use orni::{AveragedState, FlightModel, Goal, HybridPlanner, OspaPlanner, Plan, Planner, Problem};

pub use odds::causes as print_causes;
pub use report::tally as print_tally;
pub use task::tolerance;

use crate::failure::{Exit, Failure, Result, note};
use crate::options::{self, Threads, VehicleOption};
use crate::output::{Out, check_outputs, json_line, write_text};
use crate::{plot, progress};
use choice::{AnySolver, Chosen};

/// Plan a flight to a point, through a scenario, or for each row of a table
#[derive(Args)]
#[command(group = ArgGroup::new("task").required(true), after_help = "\
Examples:
  orni plan --to 60,-20 --plot flight.svg
  orni plan --vehicle bird --to 20,15,2 --verbose
  orni plan scenarios/perch-1.toml --setpoints perch.csv
  orni plan --problems problems.csv --json > plans.jsonl
  orni plan --to 60,-20 --planner ospa --tolerance 1

A scenario with [disturbances] gets the plan for the closed loop, with its spread and its odds.

Exit status: 0 if all are reached or predicted, 1 if some are not, 2 on bad input.")]
pub struct Arguments {
    /// A scenario file (TOML): start, goal, waypoints, wind and solids
    #[arg(group = "task")]
    scenario: Option<PathBuf>,
    /// The goal (m); only an averaged vehicle can turn towards a Y
    #[arg(long, group = "task", value_name = "X,[Y,]Z", allow_hyphen_values = true, value_parser = task::goal)]
    to: Option<Goal>,
    /// The start for --to; an averaged vehicle may add y=, roll=, heading=, tail= and frequency=
    /// [default: level at the origin, at 4.257 m/s or in an averaged vehicle's cruise]
    #[arg(long, conflicts_with_all = ["scenario", "problems"], value_name = "X,Z,U,W,PITCH,PITCH_RATE", allow_hyphen_values = true, value_parser = task::start)]
    from: Option<AveragedState>,
    /// A table (CSV) with the columns x, z, u, w, pitch, pitch_rate, goal_x and goal_z; - reads standard input
    #[arg(long, group = "task", value_name = "FILE")]
    problems: Option<PathBuf>,
    /// How near the goal a flight must end (m) [default: 0.05, or the scenario's]; a table's own column wins
    #[arg(long, value_name = "M", allow_negative_numbers = true, value_parser = tolerance)]
    tolerance: Option<f64>,
    #[command(flatten)]
    vehicle: VehicleOption,
    #[command(flatten)]
    choice: choice::Choice,
    /// Leave out the scenario's disturbances, and plan for the least energy
    #[arg(long, requires = "scenario", help_heading = "Closed loop")]
    undisturbed: bool,
    /// How many simulated flights give the odds
    #[arg(short = 'n', long, value_name = "N", default_value_t = SimulationSettings::default().runs, requires = "scenario", conflicts_with = "undisturbed", help_heading = "Closed loop")]
    runs: usize,
    /// Print a line of JSON for each problem
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Show on standard error what was tried, and what each attempt cost
    #[arg(short, long, conflicts_with = "problems", help_heading = "Output")]
    verbose: bool,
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

fn period(text: &str) -> Result<f64, String> {
    Some(options::number(text)?).filter(|&s| s >= 1e-4).ok_or("expected at least 0.0001 s".into())
}

impl Arguments {
    pub fn run(self, threads: Threads, out: &mut Out) -> Result<Exit> {
        check_outputs(
            &[self.plot.as_ref(), self.setpoints.as_ref()],
            &[self.scenario.as_ref(), self.vehicle.path.as_ref(), self.choice.model.as_ref()],
        )?;
        match self.choice.solver(&self.vehicle)? {
            AnySolver::Published(chosen) => self.plan(chosen, threads, out),
            AnySolver::Averaged(chosen) => self.plan(chosen, threads, out),
        }
    }

    fn plan<M: Ornithopter<Vehicle: Into<AnyVehicle>> + Flyer>(
        &self,
        Chosen { mut solver, vehicle, hybrid }: Chosen<M>,
        threads: Threads,
        out: &mut Out,
    ) -> Result<Exit> {
        if let Some(path) = &self.problems {
            let tolerance = self.tolerance.unwrap_or(Goal::DEFAULT_TOLERANCE);
            let batch = batch::Batch { path, vehicle, tolerance, json: self.json };
            return batch.run(&solver, threads, out);
        }
        let (problem, model) = (self.problem::<M>(vehicle)?, vehicle.model()?);
        if problem.disturbances.is_some() && !self.undisturbed {
            match hybrid {
                Some(planner) => return self.plan_loop(&planner, &problem, threads, out),
                None => note("only the hybrid planner allows for the scenario's disturbances"),
            }
        }
        solver.warm_up();
        let mut readings = Vec::new();
        let solution = solver.solve_watching(&problem, |reading| readings.push(reading))?;
        // Files first: a reader that leaves early must not cost the user these.
        match &solution.answer {
            Answer::Plan(plan) => {
                let peaks = solution.peaks.clone().unwrap_or_default();
                self.write_plan(&problem, plan, (&peaks, &readings), &model)?;
            }
            Answer::Prediction(prediction) => {
                self.write_prediction::<M>(&problem, prediction, vehicle.into())?;
            }
        }
        if self.verbose {
            // Nobody need be listening.
            let _ = verdict::attempts(&mut std::io::stderr(), solver.attempts());
        }
        if self.json {
            json_line(out, &solution)?;
        } else {
            report::solution(out, &solution, &problem.goal, &model)?;
            if !solution.is_success() && self.choice.is_coarse() {
                report::hint_at_refinement(out)?;
            }
        }
        Ok(Exit::reached(solution.is_success()))
    }

    fn plan_loop<M: Ornithopter<Vehicle: Into<AnyVehicle>> + Flyer>(
        &self,
        planner: &HybridPlanner<M>,
        problem: &Problem<M::State>,
        threads: Threads,
        out: &mut Out,
    ) -> Result<Exit> {
        threads.start_pool()?;
        let (bar, mut settings) =
            (progress::bar("flying", self.runs), SimulationSettings::default());
        settings.runs = self.runs;
        let found = plan_loop(planner, problem, &settings, self.choice.budget(), || bar.inc(1))?;
        drop(bar);
        let LoopPlan { plan, peaks, readings, attempts, odds, planning_time, .. } = &found;
        self.write_plan(problem, plan, (peaks, readings), planner.model())?;
        if self.verbose {
            let _ = verdict::attempts(&mut std::io::stderr(), attempts);
        }
        if self.json {
            json_line(out, &found)?;
        } else {
            report::plan(out, plan, Some(peaks), *planning_time, &problem.goal, planner.model())?;
            odds::print(out, odds)?;
        }
        Ok(Exit::reached(plan.is_reached()))
    }

    fn problem<M: Ornithopter<Vehicle: Into<AnyVehicle>>>(
        &self,
        vehicle: M::Vehicle,
    ) -> Result<Problem<M::State>> {
        let mut problem = match (&self.scenario, self.to) {
            (Some(path), _) if path.extension().is_some_and(|extension| extension == "csv") => {
                let path = path.display();
                return Err(Failure::new(format_args!("to plan a table, use --problems {path}")));
            }
            (Some(path), _) => load_scenario(path, &vehicle)?,
            (None, goal) => {
                let start = self.from.map_or_else(|| task::usual_start(vehicle.into()), Ok)?;
                Problem::new(M::own_state(start)?, goal.expect("clap requires a task"))
            }
        };
        problem.goal.tolerance = self.tolerance.unwrap_or(problem.goal.tolerance);
        Ok(problem)
    }

    fn write_plan<M: Ornithopter<Vehicle: Into<AnyVehicle>>>(
        &self,
        problem: &Problem<M::State>,
        plan: &Plan<M>,
        felt: (&Peaks, &[Reading]),
        model: &M,
    ) -> Result<()> {
        if let Some(path) = &self.setpoints {
            // The file has no status, so whoever found it would fly it.
            if plan.is_reached() {
                let setpoints = plan.setpoints(model, self.period);
                write_atomically(path, |file| write_setpoints(file, setpoints))?;
            } else {
                let path = path.display();
                note(format_args!("{path} is not written: the goal is not reached"));
            }
        }
        if let Some(path) = &self.plot {
            let vehicle = (*model.vehicle()).into();
            write_text(path, &plot::flight(problem, plan, felt, model, vehicle)?)?;
        }
        Ok(())
    }

    fn write_prediction<M: Ornithopter>(
        &self,
        problem: &Problem<M::State>,
        prediction: &Prediction,
        vehicle: AnyVehicle,
    ) -> Result<()> {
        if self.setpoints.is_some() {
            return Err(Failure::new("a prediction has no commands for --setpoints; add --refine"));
        }
        if let Some(path) = &self.plot {
            write_text(path, &against_ospa::<M>(problem, prediction, vehicle)?)?;
        }
        Ok(())
    }
}

fn against_ospa<M: Ornithopter>(
    problem: &Problem<M::State>,
    prediction: &Prediction,
    vehicle: AnyVehicle,
) -> Result<String> {
    let AnyVehicle::Published(vehicle) = vehicle else { return Err(options::published_only()) };
    let start = FlightModel::own_state(problem.start.into())?;
    let problem = Problem::new(start, problem.goal).with_site(problem.site.clone());
    plot::prediction(&problem, prediction, &mut OspaPlanner::new(vehicle)?)
}
