//! Deep autoencoders for the torques of a two-link arm: cross-entropy against mean squared error.
//!
//! This repeats the poster "Deep Neural Networks for Modeling Nonlinear Dynamics" by N. Khan and
//! I. Stavness, and then drives the arm with the predicted torques. See `docs/arm-study.md`.
//!
//!     cargo run --release --example arm_reaching [-- --full] [--json]

mod arm;
mod data;
mod plot;
mod report;
mod study;

use std::error::Error;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use orni_data::{Split, write_atomically};
use rayon::prelude::*;

use crate::study::Setting;

/// Compares cross-entropy with MSE for autoencoders of a two-link arm's torques.
#[derive(Parser)]
struct Arguments {
    /// Run the poster's whole protocol, which takes minutes instead of seconds
    #[arg(long)]
    full: bool,
    /// Print a line of JSON for each result instead of tables
    #[arg(long)]
    json: bool,
    /// The folder for the SVG plots
    #[arg(long, value_name = "FOLDER", default_value = "target/arm_reaching")]
    plots: PathBuf,
    /// Seeds the reaches, the folds and the networks
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

struct Protocol {
    reaches: usize,
    epochs: usize,
    folds: usize,
    repeats: usize,
}

const SMALL: Protocol = Protocol { reaches: 625, epochs: 50, folds: 5, repeats: 1 };
const FULL: Protocol = Protocol { reaches: 555, epochs: 500, folds: 10, repeats: 5 };
const SETTINGS: [Setting; 4] = [
    Setting { batch: 50, line_searches: 3 },
    Setting { batch: 50, line_searches: 10 },
    Setting { batch: 500, line_searches: 3 },
    Setting { batch: 500, line_searches: 10 },
];
const PLOTTED_REACHES: usize = 6;

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn run(Arguments { full, json, plots, seed }: Arguments) -> Result<(), Box<dyn Error>> {
    std::fs::create_dir_all(&plots).map_err(|error| format!("{}: {error}", plots.display()))?;
    let Protocol { reaches, epochs, folds, repeats } = if full { FULL } else { SMALL };
    let reaches = data::random_reaches(reaches, seed);
    let splits: Vec<_> = Split::repeated_k_fold(reaches.len(), folds, repeats, seed)?.collect();
    let progress = ProgressBar::new((SETTINGS.len() * splits.len()) as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} folds, {eta} left")?);
    let run_setting = |setting: Setting| {
        let folds = splits.par_iter().enumerate().map(|(index, split)| {
            let seed = seed.wrapping_add(index as u64);
            study::compare(&reaches, split, setting, epochs, seed).inspect(|_| progress.inc(1))
        });
        Ok((setting, folds.collect::<Result<Vec<_>, _>>()?))
    };
    let results: Vec<_> =
        SETTINGS.into_par_iter().map(run_setting).collect::<Result<_, orni_nn::Error>>()?;
    progress.finish_and_clear();

    let rows = report::summarise(&results);
    let (_, last_folds) = &results[SETTINGS.len() - 1];
    let [_, cross_entropy] = &last_folds[0];
    let shown = &cross_entropy.predictions[..PLOTTED_REACHES];
    for (name, svg) in
        [("errors.svg", plot::errors(&rows)?), ("reaches.svg", plot::reaches(shown)?)]
    {
        write_atomically(plots.join(name), |file| file.write_all(svg.as_bytes()))?;
    }
    let mut out = io::stdout().lock();
    if json {
        for row in rows.iter().flatten() {
            writeln!(out, "{}", serde_json::to_string(row)?)?;
        }
    } else {
        report::write_table(&mut out, &rows, splits.len())?;
        let exact: f64 =
            reaches.iter().map(|reach| reach.miss(&reach.torques())).fold(0.0, f64::max);
        writeln!(
            out,
            "\nExact torques, sampled in the same way, miss by at most {:.1} mm.",
            1e3 * exact
        )?;
        writeln!(out, "Plots are in {}.", plots.display())?;
    }
    Ok(())
}
