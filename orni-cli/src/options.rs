//! Options and values that several commands take.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use orni::planner::{AnyVehicle, NeuralProposer, Ornithopter, load_airframe};
use orni::solver::{AnyModel, Model};
use orni::{AveragedModel, AveragedVehicle, HybridPlanner, Vehicle};

use crate::failure::{Failure, Result, note};

#[derive(Args)]
pub struct VehicleOption {
    /// bird, sparrow, or a vehicle file (TOML) like those that `orni vehicle` prints
    #[arg(id = "vehicle", long = "vehicle", value_name = "NAME|FILE")]
    pub path: Option<PathBuf>,
}

/// The default planner for a vehicle of either model. Match on it, and call one generic function.
#[allow(clippy::large_enum_variant, reason = "a program has one")]
pub enum AnyPlanner {
    Published(HybridPlanner),
    Averaged(HybridPlanner<AveragedModel>),
}

/// A built-in vehicle by its name, or else the one in a file.
pub fn vehicle(name: &Path) -> Result<AnyVehicle> {
    match name.to_str().and_then(AveragedVehicle::built_in) {
        Some(vehicle) => Ok(AnyVehicle::Averaged(vehicle)),
        None => Ok(load_airframe(name)?),
    }
}

impl VehicleOption {
    /// The vehicle that the option names, or else the `model`'s, or else the default one.
    pub fn any(&self, model: Option<&AnyModel>) -> Result<AnyVehicle> {
        let usual = || model.map_or(AnyVehicle::Published(Vehicle::default()), AnyModel::vehicle);
        self.path.as_deref().map_or_else(|| Ok(usual()), vehicle)
    }

    /// As [`Self::load_or`] the default vehicle.
    pub fn load(&self) -> Result<Vehicle> {
        self.load_or(Vehicle::default())
    }

    /// The vehicle, for what only the published model does.
    pub fn load_or(&self, otherwise: Vehicle) -> Result<Vehicle> {
        match self.path.as_deref().map(vehicle).transpose()? {
            None => Ok(otherwise),
            Some(AnyVehicle::Published(vehicle)) => Ok(vehicle),
            Some(AnyVehicle::Averaged(_)) => Err(published_only()),
        }
    }

    /// The default planner for `--vehicle` and the proposer in the file `model`.
    pub fn planner(&self, model: Option<&PathBuf>) -> Result<AnyPlanner> {
        let model = model.map(AnyModel::load).transpose()?;
        AnyPlanner::new(self.any(model.as_ref())?, model)
    }
}

impl AnyPlanner {
    pub fn new(vehicle: AnyVehicle, model: Option<AnyModel>) -> Result<Self> {
        use AnyVehicle::{Averaged, Published};
        Ok(match (vehicle, model) {
            (Published(vehicle), None) => Self::Published(hybrid(vehicle, None)?),
            (Averaged(vehicle), None) => Self::Averaged(hybrid(vehicle, None)?),
            (Published(vehicle), Some(AnyModel::Published(Model::Proposer(proposer)))) => {
                Self::Published(hybrid(vehicle, Some(proposer))?)
            }
            (Averaged(vehicle), Some(AnyModel::Averaged(proposer))) => {
                Self::Averaged(hybrid(vehicle, Some(proposer))?)
            }
            (Published(_), Some(AnyModel::Averaged(_)))
            | (Averaged(_), Some(AnyModel::Published(Model::Proposer(_)))) => {
                return Err(Failure::new(
                    "the proposer is for another flight model than the vehicle's; \
                     `orni train proposer --vehicle ...` makes one for it",
                ));
            }
            (_, Some(AnyModel::Published(other))) => {
                let kind = other.name();
                return Err(Failure::new(format_args!("a proposer is needed, not a {kind} model")));
            }
        })
    }
}

/// The default planner, with a word to the user if their proposer is of no use to it.
pub fn hybrid<M: Ornithopter>(
    vehicle: M::Vehicle,
    proposer: Option<NeuralProposer<M>>,
) -> Result<HybridPlanner<M>> {
    let planner = HybridPlanner::new(vehicle)?;
    Ok(match proposer {
        Some(proposer) if proposer.serves(&vehicle) => planner.with_proposer(proposer),
        Some(_) => {
            note("the proposer learned from another vehicle, and is not used");
            planner
        }
        None => planner,
    })
}

/// The refusal of an averaged vehicle.
pub fn published_only() -> Failure {
    Failure::new(
        "OSPA, its data sets and the networks that learn from them are for the published model, \
         and this vehicle is an averaged one",
    )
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
    pub(crate) fn start_pool(self) -> Result<()> {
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

/// Applies a builder's `setter` if the option was given.
pub fn set<Builder, T>(
    builder: Builder,
    value: Option<T>,
    setter: fn(Builder, T) -> Builder,
) -> Builder {
    match value {
        Some(value) => setter(builder, value),
        None => builder,
    }
}
