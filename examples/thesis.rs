//! Repeats the study in Pascual Callejo, "Recurrent neural networks for ornithopter trajectory
//! optimization" (2020): four architectures of 11 LSTM units, here with 5-fold cross-validation.

use std::error::Error;
use std::io::{self, Write};
use std::ops::ControlFlow::Continue;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use indicatif::ProgressBar;
use orni::data::{Dataset, OspaImport, Split};
use orni::metrics::Summary;
use orni::planner::{Architecture, Evaluation, Generator, LearningError, Training, evaluate};
use orni::{FlightModel, Vehicle};
use rayon::prelude::*;
use serde::Serialize;

const FOLDS: usize = 5;
/// The thesis's precision and trajectory error (m), in the order of `Architecture::ALL`.
const PUBLISHED: [[f64; 2]; 4] = [[6.29, 3.85], [1.40, 1.59], [1.19, 1.56], [1.32, 1.55]];

/// Trains the thesis's four architectures, and prints held-out figures beside the published ones.
#[derive(Parser)]
struct Arguments {
    /// The author's OSPA_training_data.csv. Without it, 240 flights are generated.
    file: Option<PathBuf>,
    /// Print a line of JSON for each architecture.
    #[arg(long)]
    json: bool,
    /// Seeds the folds, the training and any generated flights.
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

/// Means over the folds, in metres, joules and seconds.
#[derive(Serialize)]
struct Row {
    architecture: Architecture,
    parameters: usize,
    precision: f64,
    precision_ci95: f64,
    trajectory_error: f64,
    trajectory_error_ci95: f64,
    time: f64,
    /// Of the action network's plans, or of the plans refined from predicted states.
    cost: f64,
    /// The share of those refined plans that reach the goal within 5 cm.
    flown: Option<f64>,
    ospa_cost: f64,
    ospa_precision: f64,
}

fn main() -> ExitCode {
    let Err(error) = run(&Arguments::parse()) else { return ExitCode::SUCCESS };
    if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error}");
    ExitCode::from(2)
}

fn run(&Arguments { ref file, json, seed }: &Arguments) -> Result<(), Box<dyn Error>> {
    let vehicle = Vehicle::default();
    let dataset = match file {
        Some(file) => OspaImport::read(file, &FlightModel::new(vehicle)?)?.dataset,
        None => generate(vehicle, seed)?,
    };
    let folds: Vec<Split> = Split::k_fold(dataset.len(), FOLDS, seed)?.collect();
    let bar = ProgressBar::new((Architecture::ALL.len() * FOLDS) as u64);
    let study = |architecture| {
        let trials = folds.par_iter().map(|fold| trial(architecture, &dataset, fold, seed));
        let trials: Vec<_> = trials.inspect(|_| bar.inc(1)).collect::<Result<_, _>>()?;
        Ok(Row::new(architecture, &trials))
    };
    let rows: Result<Vec<Row>, LearningError> =
        Architecture::ALL.into_par_iter().map(study).collect();
    bar.finish_and_clear();
    let (rows, mut out) = (rows?, io::stdout().lock());
    if json {
        for row in &rows {
            writeln!(out, "{}", serde_json::to_string(row)?)?;
        }
        return Ok(());
    }
    writeln!(out, "{} flights, {FOLDS} folds; held-out means ± 95% confidence\n", dataset.len())?;
    Ok(print_table(&mut out, &rows)?)
}

/// 240 flights like the thesis's: mid-range glides from a level start.
fn generate(vehicle: Vehicle, seed: u64) -> Result<Dataset, LearningError> {
    let generator = Generator::new(vehicle).distances(30.0, 100.0).seed(seed);
    let all = generator.generate(700, |_| Continue(()))?;
    let alike = all.iter().enumerate().filter(|(_, flight)| {
        flight.start().pitch == 0.0 && !flight.maneuvers().iter().any(|m| m.is_flapping())
    });
    Ok(all.select(&alike.map(|(index, _)| index).take(240).collect::<Vec<_>>())?)
}

/// Trains on one side of a fold and evaluates on the other. Also returns the network's size.
fn trial(
    architecture: Architecture,
    dataset: &Dataset,
    fold: &Split,
    seed: u64,
) -> Result<(Evaluation, usize), LearningError> {
    let training = Training::new(architecture).units(11).epochs(400).batch_size(4).seed(seed);
    let flights = dataset.select(&fold.training)?;
    let (model, _) = training.validation(0.0).fit(&flights, |_| Continue(()))?;
    let figures = evaluate(&model, &dataset.select(&fold.held_out)?, |_| Continue(()))?;
    Ok((figures, model.network().parameter_count()))
}

impl Row {
    fn new(architecture: Architecture, trials: &[(Evaluation, usize)]) -> Self {
        let over_folds = |figure: fn(&Evaluation) -> Option<f64>| {
            Summary::of(trials.iter().filter_map(|(evaluation, _)| figure(evaluation)))
        };
        let mean = |figure| over_folds(figure).map_or(f64::NAN, |summary| summary.mean);
        let ci95 = |figure| over_folds(figure).and_then(|summary| summary.ci95).unwrap_or(f64::NAN);
        let flown = over_folds(|e| e.flown.map(|f| f.reached as f64 / f.miss.count as f64));
        Self {
            architecture,
            parameters: trials[0].1,
            precision: mean(|e| Some(e.precision.mean)),
            precision_ci95: ci95(|e| Some(e.precision.mean)),
            trajectory_error: mean(|e| Some(e.trajectory_error.mean)),
            trajectory_error_ci95: ci95(|e| Some(e.trajectory_error.mean)),
            time: mean(|e| Some(e.time.median)),
            cost: mean(|e| Some(e.cost.or(e.flown.map(|flown| flown.cost))?.mean)),
            flown: flown.map(|share| share.mean),
            ospa_cost: mean(|e| Some(e.reference_cost.mean)),
            ospa_precision: mean(|e| Some(e.reference_precision.mean)),
        }
    }
}

fn print_table(out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    writeln!(
        out,
        "                        Precision (m)        Trajectory error (m)   Time   Cost"
    )?;
    writeln!(
        out,
        "            Parameters  ours         thesis  ours         thesis    (µs)    (J)  Flown"
    )?;
    for (row, [precision, error]) in rows.iter().zip(PUBLISHED) {
        write!(out, "{:<12}{:>10}  ", row.architecture, row.parameters)?;
        write!(out, "{:4.2} ± {:4.2}  {precision:6.2}  ", row.precision, row.precision_ci95)?;
        write!(
            out,
            "{:4.2} ± {:4.2}  {error:6.2}  ",
            row.trajectory_error, row.trajectory_error_ci95
        )?;
        let flown = row.flown.map_or("-".to_owned(), |share| format!("{:.0}%", 100.0 * share));
        writeln!(out, "{:6.1} {:6.1} {flown:>6}", 1e6 * row.time, row.cost)?;
    }
    let Row { ospa_cost, ospa_precision, .. } = rows[0];
    writeln!(out, "{:<24}{ospa_precision:<13.2}{:6.2}{ospa_cost:36.1}\n", "OSPA", 2.84)?;
    writeln!(
        out,
        "The thesis's costs are 37.25 J (action) and 34.68 J (OSPA), and its networks take"
    )?;
    writeln!(
        out,
        "0.43 to 0.76 s. For predicted states, Cost is that of the plans refined from them,"
    )?;
    writeln!(out, "and Flown is the share of those plans that end within 5 cm of the goal.")
}
