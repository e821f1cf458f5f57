//! Rebuilds the embedded models in `orni-planner/models`, from generated flights and fixed seeds.
//!
//! One processor always gives the same bytes. Another instruction set rounds differently, and gives
//! other weights that are as good.

use std::error::Error;
use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use clap::{Parser, ValueEnum};
use indicatif::ProgressBar;
use orni::planner::{
    Architecture, Generator, ManeuverSet, OspaSettings, ProposerTraining, Trainable, Training,
    evaluate,
};
use orni::{AveragedVehicle, Vehicle};
use rayon::prelude::*;

type Outcome = Result<(), Box<dyn Error + Send + Sync>>;

/// Rebuilds the embedded models.
#[derive(Parser)]
struct Arguments {
    /// Rebuild only these, and not all.
    #[arg(value_enum)]
    only: Option<Part>,
    /// Where to write the models.
    #[arg(long, default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/orni-planner/models"))]
    folder: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// The action, decoder and integrator networks.
    Thesis,
    /// The default vehicle's proposer.
    Proposer,
    /// The bird's proposer.
    Bird,
}

fn main() -> Outcome {
    let Arguments { only, folder } = Arguments::parse();
    std::fs::create_dir_all(&folder)?;
    if only.is_none_or(|part| part == Part::Thesis) {
        rebuild_thesis_networks(&folder)?;
    }
    if only.is_none_or(|part| part == Part::Proposer) {
        let training = ProposerTraining::new(Vehicle::default()).problems(240_000);
        rebuild_proposer(training, &folder.join("proposer.orni"))?;
    }
    if only.is_none_or(|part| part == Part::Bird) {
        let training = ProposerTraining::new(AveragedVehicle::bird()).problems(60_000);
        rebuild_proposer(training, &folder.join("bird.orni"))?;
    }
    Ok(())
}

fn rebuild_proposer<M: Trainable>(training: ProposerTraining<M>, path: &Path) -> Outcome {
    eprintln!("Training {}", path.display());
    let bar = ProgressBar::new(1000);
    let proposer = training.epochs(150).fit(|progress| {
        bar.set_position((1000.0 * progress.done) as u64);
        Continue(())
    })?;
    bar.finish_and_clear();
    Ok(proposer.save(path)?)
}

fn rebuild_thesis_networks(folder: &Path) -> Outcome {
    const FLIGHTS: usize = 60_000;
    const EPOCHS: usize = 60;
    const SHIPPED: [Architecture; 3] =
        [Architecture::Action, Architecture::Decoder, Architecture::Integrator];

    eprintln!("Generating {FLIGHTS} flights");
    let bar = ProgressBar::new(FLIGHTS as u64);
    let mut search = OspaSettings::default();
    (search.bands, search.maneuvers) = (64, Some(ManeuverSet::reduced()));
    let generator = Generator::new(Vehicle::default()).search(search);
    let flights = generator.clone().seed(1).generate(FLIGHTS, |done| {
        bar.set_position(done as u64);
        Continue(())
    })?;
    let unseen = generator.seed(2).generate(1000, |_| Continue(()))?;
    bar.finish_and_clear();

    eprintln!("Training {} networks", SHIPPED.len());
    let bar = ProgressBar::new((SHIPPED.len() * EPOCHS) as u64);
    SHIPPED.into_par_iter().try_for_each(|architecture| -> Outcome {
        let training = Training::new(architecture).units(64).epochs(EPOCHS).batch_size(64);
        let (model, _) = training.validation(0.05).seed(1).fit(&flights, |_| {
            bar.inc(1);
            Continue(())
        })?;
        model.save(folder.join(format!("{architecture}.orni")))?;
        let precision = evaluate(&model, &unseen, |_| Continue(()))?.precision.mean;
        bar.suspend(|| eprintln!("{architecture}: {precision:.2} m from unseen goals on average"));
        Ok(())
    })?;
    bar.finish_and_clear();
    Ok(())
}
