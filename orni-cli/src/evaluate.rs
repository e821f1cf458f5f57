//! `orni evaluate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use orni::data::{Dataset, FileError};
use orni::metrics::{Summary, cost};
use orni::planner::{
    AnyVehicle, Architecture, AveragedProposer, Evaluation, LearnedModel, Ornithopter,
    ProblemTable, Proposer, evaluate,
};
use orni::solver::{AnyModel, Model, Solver, Tally};
use orni::{Goal, HybridPlanner, Planner, Problem};

use crate::failure::{Exit, Failure, Result, note};
use crate::options::{self, AnyPlanner, Threads, VehicleOption};
use crate::output::{Out, counted, json_line, table};
use crate::{data, plan, progress};

/// Measure a model's cost, time, precision and trajectory error
#[derive(Args)]
#[command(after_help = "\
Examples:
  orni evaluate decoder
  orni evaluate decoder.orni --data held-out.orni --json
  orni evaluate proposer --vehicle bird --problems problems.csv")]
pub struct Arguments {
    /// A model file, or a built-in model: proposer, action, seq2seq, decoder or integrator
    model: PathBuf,
    /// A data set that the model was not trained on
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// For a proposer: plan this table (CSV) with it and without it, in place of flights
    #[arg(long, value_name = "FILE", conflicts_with_all = ["data", "flights", "seed"])]
    problems: Option<PathBuf>,
    /// How many flights to generate, without --data
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1000, conflicts_with = "data", value_parser = options::count)]
    flights: usize,
    /// Their seed, which should not be the one that the model was trained with
    #[arg(long, value_name = "N", default_value_t = 1_000_003, conflicts_with = "data")]
    seed: u64,
    #[command(flatten)]
    vehicle: VehicleOption,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Arguments {
    pub fn run(self, threads: Threads, out: &mut Out) -> Result<Exit> {
        if let Some(path) = &self.problems {
            let file = match self.name() {
                "proposer" => None,
                name if name.parse::<Architecture>().is_ok() => {
                    return Err(Failure::new("--problems is for a proposer"));
                }
                _ => Some(&self.model),
            };
            return match self.vehicle.planner(file)? {
                AnyPlanner::Published(planner) => self.compare(planner, path, threads, out),
                AnyPlanner::Averaged(planner) => self.compare(planner, path, threads, out),
            };
        }
        let AnyModel::Published(model) = self.model()? else {
            return Err(Failure::new(
                "data sets are for the published model; give an averaged vehicle --problems FILE",
            ));
        };
        threads.start_pool()?;
        let (file, vehicle) = (self.data.as_ref(), *model.vehicle());
        let dataset =
            data::load_or_generate(file, &self.vehicle, vehicle, self.flights, self.seed)?;
        let heading = format!("{} on {}\n", model.name(), counted(dataset.len(), "flight"));
        match model {
            Model::Proposer(proposer) => {
                let planner = options::hybrid(*dataset.vehicle(), Some(proposer))?;
                let tally = plan_again(&planner.into(), &dataset, threads)?;
                if self.json {
                    json_line(out, &tally)?;
                } else {
                    writeln!(out, "{heading}")?;
                    plan::print_tally(out, &tally)?;
                }
            }
            Model::Learned(model) => {
                if *dataset.vehicle() != vehicle {
                    note("the model learned from another vehicle than these flights'");
                }
                let progress = progress::counter("evaluating", dataset.len());
                let evaluation = evaluate(&model, &dataset, progress)?;
                if self.json {
                    json_line(out, &evaluation)?;
                } else {
                    writeln!(out, "{heading}")?;
                    print(out, &evaluation)?;
                }
            }
            other => return Err(Failure::new(format_args!("cannot evaluate a {}", other.name()))),
        }
        Ok(Exit::Success)
    }

    /// The model's argument, unless it is a file.
    fn name(&self) -> &str {
        self.model.to_str().filter(|_| !self.model.is_file()).unwrap_or_default()
    }

    fn model(&self) -> Result<AnyModel> {
        let name = self.name();
        Ok(match name.parse() {
            Ok(kind) => AnyModel::Published(Model::Learned(LearnedModel::embedded(kind))),
            Err(_) if name == "proposer" => match self.vehicle.any(None)? {
                AnyVehicle::Published(_) => {
                    AnyModel::Published(Model::Proposer(Proposer::embedded()))
                }
                AnyVehicle::Averaged(_) => AnyModel::Averaged(AveragedProposer::embedded()),
            },
            Err(_) => AnyModel::load(&self.model)?,
        })
    }

    /// Shows what a planner's proposer gains on a table of problems.
    fn compare<M: Ornithopter>(
        &self,
        planner: HybridPlanner<M>,
        path: &Path,
        threads: Threads,
        out: &mut Out,
    ) -> Result<Exit> {
        if planner.proposer().is_none() {
            return Err(Failure::new("the proposer does not serve this vehicle; train one for it"));
        }
        // Held in memory, since a pipe could not be read twice.
        let rows =
            ProblemTable::open(path, planner.model().vehicle())?.collect::<Result<Vec<_>, _>>()?;
        if rows.is_empty() {
            return Err(FileError::new(path, "the table has no rows".to_owned()).into());
        }
        let tally = |planner: HybridPlanner<M>| {
            let problems = rows.iter().map(|row| (row.problem.clone(), row.reference_energy));
            tally(&planner.into(), problems, rows.len(), threads)
        };
        let (proposer, search) = (tally(planner.clone())?, tally(planner.without_proposer())?);
        if self.json {
            json_line(out, &serde_json::json!({ "proposer": proposer, "search": search }))?;
        } else {
            writeln!(out, "with the proposer\n")?;
            plan::print_tally(out, &proposer)?;
            writeln!(out, "\nby search alone\n")?;
            plan::print_tally(out, &search)?;
        }
        Ok(Exit::Success)
    }
}

/// Plans from each flight's start to its goal, with the flight's own energy as the reference.
fn plan_again(solver: &Solver, dataset: &Dataset, threads: Threads) -> Result<Tally> {
    let problems = dataset.iter().map(|flight| {
        let problem = Problem::new(flight.start(), Goal::at(flight.goal().x, flight.goal().z));
        (problem, Some(cost(dataset.vehicle(), flight.maneuvers())))
    });
    tally(solver, problems, dataset.len(), threads)
}

/// Solves `count` problems, each with its reference energy if it has one.
fn tally<M: Ornithopter>(
    solver: &Solver<M>,
    problems: impl Iterator<Item = (Problem<M::State>, Option<f64>)> + Send,
    count: usize,
    threads: Threads,
) -> Result<Tally> {
    let (bar, mut tally) = (progress::bar("evaluating", count), Tally::default());
    solver.solve_all(threads.count(), problems.map(Ok), |solution, energy| {
        tally.add(&solution, energy);
        bar.inc(1);
        Ok::<_, Failure>(())
    })?;
    Ok(tally)
}

fn print(out: &mut Out, evaluation: &Evaluation) -> io::Result<()> {
    let flown = evaluation.flown;
    let rows = [
        ("precision (m)", Some(evaluation.precision), 1.0),
        ("trajectory error (m)", Some(evaluation.trajectory_error), 1.0),
        ("cost (J)", evaluation.cost, 1.0),
        ("time (µs)", Some(evaluation.time), 1e6),
        ("refined: miss (m)", flown.map(|flown| flown.miss), 1.0),
        ("refined: cost (J)", flown.map(|flown| flown.cost), 1.0),
        ("data: precision (m)", Some(evaluation.reference_precision), 1.0),
        ("data: cost (J)", Some(evaluation.reference_cost), 1.0),
    ];
    summaries(out, &rows)?;
    flown.map_or(Ok(()), |flown| {
        let (reached, count) = (flown.reached, flown.miss.count);
        writeln!(out, "\nRefined and flown, {reached} of {count} end within 5 cm.")
    })
}

/// A row for each summary that there is, multiplied by its scale.
fn summaries(out: &mut Out, rows: &[(&str, Option<Summary>, f64)]) -> io::Result<()> {
    let rows = rows.iter().filter_map(|&(name, summary, scale)| {
        let Summary { mean, ci95, median, p95, max, .. } = summary?;
        let cell = |value: f64| format!("{:.3}", value * scale);
        Some([
            name.into(),
            cell(mean),
            ci95.map_or("-".into(), cell),
            cell(median),
            cell(p95),
            cell(max),
        ])
    });
    table(out, ["", "mean", "± 95%", "median", "p95", "max"], rows)
}
