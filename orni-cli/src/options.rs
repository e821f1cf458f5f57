//! Options and values that several commands take.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use orni::Vehicle;
use orni::planner::load_vehicle;

use crate::failure::Result;

#[derive(Args)]
pub struct VehicleOption {
    /// Your own vehicle, as TOML; `orni vehicle` prints one to start from
    #[arg(id = "vehicle", long = "vehicle", value_name = "FILE")]
    pub path: Option<PathBuf>,
}

impl VehicleOption {
    pub fn load(&self) -> Result<Vehicle> {
        self.load_or(Vehicle::default())
    }

    pub fn load_or(&self, otherwise: Vehicle) -> Result<Vehicle> {
        Ok(self.path.as_ref().map_or(Ok(otherwise), load_vehicle)?)
    }
}

/// The `--threads` option.
#[derive(Clone, Copy)]
pub struct Threads(pub Option<NonZeroUsize>);

impl Threads {
    /// More threads than cores would only take memory, and count their waits as planning time.
    pub fn count(self) -> NonZeroUsize {
        let cores = std::thread::available_parallelism().ok();
        self.0.into_iter().chain(cores).min().unwrap_or(NonZeroUsize::MIN)
    }

    /// Starts the threads that generation, evaluation and simulation work on.
    pub fn start_pool(self) -> Result<()> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.count().get()).build_global()?)
    }
}

pub fn non_zero(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().or(Err("expected a whole number above 0"))
}

pub fn count(text: &str) -> Result<usize, &'static str> {
    non_zero(text).map(NonZeroUsize::get)
}

/// The name of a plot, which must not promise another format.
pub fn svg(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let fits = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("svg"));
    fits.then_some(path).ok_or("plots are SVG, so give a name that ends in .svg")
}

pub fn number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| format!("`{text}` is not a number"))
}

pub fn positive(text: &str) -> Result<f64, String> {
    Some(number(text)?).filter(|&number| number > 0.0).ok_or("expected a number above 0".into())
}

/// `N` numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    let numbers = text.split(',').map(number).collect::<Result<Vec<_>, _>>()?;
    let found = numbers.len();
    numbers.try_into().map_err(|_| format!("expected {N} numbers with commas between, not {found}"))
}
