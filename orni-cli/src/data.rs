//! `orni generate` and `orni import`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use orni::data::{Dataset, FileError, OspaImport};
use orni::metrics::cost;
use orni::planner::{Generator, OspaSettings};
use orni::{FlightModel, Vehicle};

use crate::failure::{Exit, Result};
use crate::options::{self, Threads, VehicleOption};
use crate::output::{Out, check_outputs, counted};
use crate::progress;

/// Make a data set of OSPA's flights on random problems
#[derive(Args)]
#[command(after_help = "Example:\n  orni generate --flights 20000 --output flights.orni")]
pub struct Generate {
    /// The data set to write: CSV if it ends in .csv, and otherwise binary
    #[arg(short, long, value_name = "FILE", alias = "out")]
    output: PathBuf,
    /// How many flights
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10_000, value_parser = options::count)]
    flights: usize,
    /// The same seed gives the same flights on any number of threads, for one build and instruction set
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How far ahead the goals are (m) [default: 15,110 for the default vehicle]
    #[arg(long, value_name = "NEAREST,FURTHEST", value_parser = options::numbers::<2>)]
    distances: Option<[f64; 2]>,
    /// How near its goal each flight must end (m) [default: 1 for the default vehicle]
    #[arg(long, value_name = "M", value_parser = options::positive)]
    tolerance: Option<f64>,
    /// OSPA's bands of height, K_w
    #[arg(long, value_name = "K", default_value_t = OspaSettings::default().bands)]
    bands: usize,
    #[command(flatten)]
    vehicle: VehicleOption,
}

impl Generate {
    pub fn run(self, threads: Threads, out: &mut Out) -> Result<Exit> {
        check_outputs(&[Some(&self.output)], &[self.vehicle.path.as_ref()])?;
        threads.start_pool()?;
        let mut search = OspaSettings::default();
        search.bands = self.bands;
        let mut generator = Generator::new(self.vehicle.load()?).seed(self.seed).search(search);
        if let Some([nearest, furthest]) = self.distances {
            generator = generator.distances(nearest, furthest);
        }
        if let Some(tolerance) = self.tolerance {
            generator = generator.tolerance(tolerance);
        }
        let dataset = generate(&generator, self.flights)?;
        dataset.save(&self.output)?;
        describe(out, &dataset, &self.output)?;
        Ok(Exit::Success)
    }
}

/// Turn one of the public OSPA trajectory files into a data set
#[derive(Args)]
#[command(after_help = "Example:\n  orni import OSPA_training_data.csv --output thesis.orni")]
pub struct Import {
    /// The OSPA file
    file: PathBuf,
    /// The data set to write: CSV if it ends in .csv, and otherwise binary
    #[arg(short, long, value_name = "FILE", alias = "out")]
    output: PathBuf,
    #[command(flatten)]
    vehicle: VehicleOption,
}

impl Import {
    pub fn run(self, out: &mut Out) -> Result<Exit> {
        check_outputs(&[Some(&self.output)], &[Some(&self.file), self.vehicle.path.as_ref()])?;
        let import = OspaImport::read(&self.file, &FlightModel::new(self.vehicle.load()?)?)?;
        import.dataset.save(&self.output)?;
        describe(out, &import.dataset, &self.output)?;
        let OspaImport { cut_steps, inexact_steps, worst_replay, .. } = import;
        let (cut, inexact) = (counted(cut_steps, "step"), counted(inexact_steps, "step"));
        writeln!(out, "cut short {cut}")?;
        writeln!(out, "replay    {inexact} over 1 mm off; the worst is {worst_replay:.1e} m")?;
        Ok(Exit::Success)
    }
}

/// The flights to train or evaluate on: those in `file`, or else `flights` new ones. `usual` is the
/// vehicle where neither the option nor the file names one.
pub fn load_or_generate(
    file: Option<&PathBuf>,
    option: &VehicleOption,
    usual: Vehicle,
    flights: usize,
    seed: u64,
) -> Result<Dataset> {
    let vehicle = option.load_or(usual)?;
    let Some(path) = file else {
        return generate(&Generator::new(vehicle).seed(seed), flights);
    };
    let dataset = Dataset::load(path, vehicle)?;
    if option.path.is_some() && *dataset.vehicle() != vehicle {
        let cause = "the flights are another vehicle's than --vehicle".to_owned();
        return Err(FileError::new(path, cause).into());
    }
    Ok(dataset)
}

fn generate(generator: &Generator, flights: usize) -> Result<Dataset> {
    Ok(generator.generate(flights, progress::counter("generating", flights))?)
}

fn describe(out: &mut Out, dataset: &Dataset, path: &Path) -> io::Result<()> {
    let (mut energy, mut miss, mut flapping) = (0.0, 0.0, 0);
    for flight in dataset.iter() {
        energy += cost(dataset.vehicle(), flight.maneuvers());
        miss += flight.miss();
        flapping += usize::from(flight.maneuvers().iter().any(|maneuver| maneuver.is_flapping()));
    }
    let (flights, count) = (counted(dataset.len(), "flight"), dataset.len().max(1) as f64);
    writeln!(out, "wrote     {}", path.display())?;
    writeln!(
        out,
        "holding   {flights}, {flapping} with flapping; {} states",
        dataset.state_count()
    )?;
    writeln!(out, "energy    {:.1} J on average", energy / count)?;
    writeln!(out, "miss      {:.3} m on average", miss / count)
}
