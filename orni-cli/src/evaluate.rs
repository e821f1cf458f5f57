//! `orni evaluate`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use orni::data::Dataset;
use orni::metrics::{Summary, cost};
use orni::planner::{Evaluation, LearnedModel, Proposer, evaluate};
use orni::solver::{Model, Solver, Tally};
use orni::{Goal, Problem};

use crate::failure::{Exit, Failure, Result, note};
use crate::options::{self, Threads, VehicleOption};
use crate::output::{Out, counted, json_line, table};
use crate::{data, plan, progress};

/// Measure a model's cost, time, precision and trajectory error
#[derive(Args)]
#[command(after_help = "\
Examples:
  orni evaluate decoder
  orni evaluate decoder.orni --data held-out.orni --json")]
pub struct Arguments {
    /// A model file, or a built-in model: proposer, action, seq2seq, decoder or integrator
    model: PathBuf,
    /// A data set that the model was not trained on
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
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
        let model = self.model()?;
        threads.start_pool()?;
        let (file, vehicle) = (self.data.as_ref(), *model.vehicle());
        let dataset =
            data::load_or_generate(file, &self.vehicle, vehicle, self.flights, self.seed)?;
        let heading = format!("{} on {}\n", model.name(), counted(dataset.len(), "flight"));
        match model {
            Model::Proposer(proposer) => {
                let planner = plan::hybrid(*dataset.vehicle(), Some(proposer))?;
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

    fn model(&self) -> Result<Model> {
        let name = self.model.to_str().filter(|_| !self.model.is_file()).unwrap_or_default();
        Ok(match name.parse() {
            Ok(architecture) => Model::Learned(LearnedModel::embedded(architecture)),
            Err(_) if name == "proposer" => Model::Proposer(Proposer::embedded()),
            Err(_) => Model::load(&self.model)?,
        })
    }
}

/// Plans from each flight's start to its goal, with the flight's own energy as the reference.
fn plan_again(solver: &Solver, dataset: &Dataset, threads: Threads) -> Result<Tally> {
    let problems = dataset.iter().map(|flight| {
        let problem = Problem::new(flight.start(), Goal::at(flight.goal().x, flight.goal().z));
        Ok((problem, cost(dataset.vehicle(), flight.maneuvers())))
    });
    let (bar, mut tally) = (progress::bar("evaluating", dataset.len()), Tally::default());
    solver.solve_all(threads.count(), problems, |solution, energy| {
        tally.add(&solution, Some(energy));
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
