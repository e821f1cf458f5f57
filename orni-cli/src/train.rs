//! `orni train`.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use orni::Vehicle;
use orni::nn::{Epoch, Stop};
use orni::planner::{AnyVehicle, Architecture, ProposerTraining, Trainable, Training};

use crate::failure::{Exit, Failure, Result, note};
use crate::options::{self, Threads, VehicleOption};
use crate::output::{Out, check_outputs, counted, write_text};
use crate::{data, plot, progress};

const DEFAULT_FLIGHTS: usize = 10_000;

/// Train a network, on a data set or on flights that it generates
#[derive(Args)]
#[command(after_help = "\
Examples:
  orni train proposer --vehicle mine.toml --output mine.orni
  orni train decoder --data flights.orni --output decoder.orni --plot loss.svg

Ctrl-C saves the best model so far, and exits with status 130.")]
pub struct Arguments {
    /// The network
    network: Network,
    /// The model file to write
    #[arg(short, long, value_name = "FILE", alias = "out")]
    output: PathBuf,
    /// A data set from `orni generate` or `orni import`
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// How many flights to generate, without --data [default: 10000; for a proposer, a few minutes' worth]
    #[arg(short = 'n', long, value_name = "N", conflicts_with = "data", value_parser = options::count)]
    flights: Option<usize>,
    #[command(flatten)]
    vehicle: VehicleOption,
    /// The width of the LSTM layer; the thesis's is 11 [default: 48]
    #[arg(long, value_name = "N", value_parser = options::count)]
    units: Option<usize>,
    /// The most passes over the flights [default: 100; for a proposer, a few minutes' worth]
    #[arg(long, value_name = "N", value_parser = options::count)]
    epochs: Option<usize>,
    /// The flights in each update [default: 32]
    #[arg(long, value_name = "N", value_parser = options::count)]
    batch_size: Option<usize>,
    /// Adam's rate at the start [default: 0.01]
    #[arg(long, value_name = "RATE", value_parser = options::positive)]
    learning_rate: Option<f64>,
    /// Stop after this many epochs in a row without a better loss
    #[arg(long, value_name = "N", value_parser = options::count)]
    patience: Option<usize>,
    /// The same seed gives the same model, for one build and instruction set
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Draw the loss curves
    #[arg(long, value_name = "FILE.svg", value_parser = options::svg)]
    plot: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Network {
    /// The default planner's, for a vehicle of either model; it solves problems of its own to learn from
    Proposer,
    /// Picks each maneuver from a set
    Action,
    /// Predicts the next state from measured ones
    Seq2seq,
    /// Predicts the next state from its own last one
    Decoder,
    /// Predicts the state's rate of change
    Integrator,
}

impl Arguments {
    pub fn run(self, threads: Threads, out: &mut Out) -> Result<Exit> {
        check_outputs(
            &[Some(&self.output), self.plot.as_ref()],
            &[self.data.as_ref(), self.vehicle.path.as_ref()],
        )?;
        threads.start_pool()?;
        match self.network {
            Network::Proposer => match self.vehicle.any(None)? {
                AnyVehicle::Published(vehicle) => {
                    self.proposer(ProposerTraining::new(vehicle), out)
                }
                AnyVehicle::Averaged(vehicle) => self.proposer(ProposerTraining::new(vehicle), out),
            },
            Network::Action => self.imitate(Architecture::Action, out),
            Network::Seq2seq => self.imitate(Architecture::Seq2seq, out),
            Network::Decoder => self.imitate(Architecture::Decoder, out),
            Network::Integrator => self.imitate(Architecture::Integrator, out),
        }
    }

    fn proposer<M: Trainable>(&self, training: ProposerTraining<M>, out: &mut Out) -> Result<Exit> {
        let fixed = [
            ("--data", self.data.is_some()),
            ("--units", self.units.is_some()),
            ("--batch-size", self.batch_size.is_some()),
            ("--learning-rate", self.learning_rate.is_some()),
            ("--patience", self.patience.is_some()),
        ];
        if let Some((option, _)) = fixed.iter().find(|(_, given)| *given) {
            return Err(Failure::new(format_args!("{option} does not apply to a proposer")));
        }
        let mut training = training.seed(self.seed);
        training = set(training, self.flights, ProposerTraining::problems);
        training = set(training, self.epochs, ProposerTraining::epochs);

        progress::catch_interrupt();
        let (bar, mut epochs) = (progress::share("training"), Vec::new());
        let trained = training.fit(|report| {
            progress::set_share(&bar, report.done);
            bar.set_message(report.epoch.map_or("solving problems".into(), loss));
            epochs.extend(report.epoch);
            progress::until_interrupted()
        });
        drop(bar);
        if progress::interrupted() && epochs.is_empty() {
            note("interrupted before the first epoch, so there is no model to save");
            return Ok(Exit::Interrupted);
        }
        trained?.save(&self.output)?;
        // Each round has other flights, so its losses do not compete with another's.
        self.draw(&epochs, None)?;

        let (path, epochs) = (self.output.display(), counted(epochs.len(), "epoch"));
        let ending = if progress::interrupted() { ", until interrupted" } else { "" };
        writeln!(out, "wrote     {path}")?;
        writeln!(out, "trained   a proposer for {epochs}{ending}")?;
        writeln!(out, "use it    orni plan --model {path} ...")?;
        Ok(progress::exit())
    }

    fn imitate(&self, architecture: Architecture, out: &mut Out) -> Result<Exit> {
        let epochs = self.epochs.unwrap_or(Training::DEFAULT_EPOCHS);
        let mut training = Training::new(architecture).epochs(epochs).seed(self.seed);
        training = set(training, self.units, Training::units);
        training = set(training, self.batch_size, Training::batch_size);
        training =
            set(training, self.learning_rate.map(|rate| rate as f32), Training::learning_rate);
        training = set(training, self.patience, Training::patience);
        let (file, flights) = (self.data.as_ref(), self.flights.unwrap_or(DEFAULT_FLIGHTS));
        let dataset =
            data::load_or_generate(file, &self.vehicle, Vehicle::default(), flights, self.seed)?;

        progress::catch_interrupt();
        let bar = progress::bar("training", epochs);
        let (model, history) = training.fit(&dataset, |epoch| {
            bar.set_position(epoch.number as u64);
            bar.set_message(loss(*epoch));
            progress::until_interrupted()
        })?;
        drop(bar);
        model.save(&self.output)?;
        self.draw(&history.epochs, Some(history.best))?;

        let (parameters, best) = (model.network().parameter_count(), history.best);
        let (flights, epochs) =
            (counted(dataset.len(), "flight"), counted(history.epochs.len(), "epoch"));
        let ending = match history.stop {
            Stop::Interrupted => ", until interrupted",
            Stop::NoImprovement => ", until the loss stopped falling",
            _ => "",
        };
        writeln!(out, "wrote     {}", self.output.display())?;
        writeln!(out, "model     {architecture}, with {parameters} parameters")?;
        writeln!(out, "trained   on {flights} for {epochs}{ending}")?;
        writeln!(out, "kept      epoch {}, with a loss of {:.3e}", best.number, best.loss())?;
        Ok(progress::exit())
    }

    fn draw(&self, epochs: &[Epoch], kept: Option<Epoch>) -> Result<()> {
        self.plot.as_ref().map_or(Ok(()), |path| write_text(path, &plot::losses(epochs, kept)?))
    }
}

fn loss(epoch: Epoch) -> String {
    format!("loss {:.3e}", epoch.loss())
}

/// Applies a builder's `setter` if the option was given.
fn set<Builder, T>(
    builder: Builder,
    value: Option<T>,
    setter: fn(Builder, T) -> Builder,
) -> Builder {
    match value {
        Some(value) => setter(builder, value),
        None => builder,
    }
}
