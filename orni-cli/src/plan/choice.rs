//! Which planner the options ask for.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use orni::planner::{
    ActionPlanner, AnyVehicle, Architecture, LearnedModel, Ornithopter, OspaSettings, Predictor,
};
use orni::solver::{AnyModel, Model, Solver};
use orni::{
    AveragedModel, Budget, FlightModel, HybridPlanner, OspaPlanner, Planner, Refiner, Vehicle,
};

use crate::failure::{Failure, Result, note};
use crate::options::{self, AnyPlanner, VehicleOption};

#[derive(Args)]
#[command(next_help_heading = "Planner")]
pub struct Choice {
    /// The planner [default: hybrid, or the one that --model is for]; only hybrid takes an averaged vehicle
    #[arg(long, value_name = "NAME")]
    planner: Option<Name>,
    /// A model from `orni train`, in place of the built-in one; it brings its own vehicle
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Stop after this long on a problem, with the best plan so far (ms)
    #[arg(long, value_name = "MS", allow_negative_numbers = true, value_parser = milliseconds)]
    budget_ms: Option<Duration>,
    /// Refine the plan onto the goal, or turn the prediction into a flyable plan
    #[arg(long)]
    refine: bool,
    /// OSPA's bands of height, K_w; more are slower and nearer [default: 128]
    #[arg(long, value_name = "K", value_parser = options::count)]
    bands: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Name {
    /// A network proposes, and the physics corrects and verifies
    Hybrid,
    /// The published tree search; ends within about a metre
    Ospa,
    /// A network that picks maneuvers; ends within about two metres
    Action,
    /// A network that predicts states
    Decoder,
    /// A network that predicts the states' rates of change
    Integrator,
}

/// A solver, and the vehicle that it plans for.
pub struct Chosen<M: Ornithopter> {
    pub solver: Solver<M>,
    pub vehicle: M::Vehicle,
    /// The solver's planner if that is the default one, which alone plans for the loop.
    pub hybrid: Option<HybridPlanner<M>>,
}

/// That for either model.
#[allow(clippy::large_enum_variant, reason = "a program has one")]
pub enum AnySolver {
    Published(Chosen<FlightModel>),
    Averaged(Chosen<AveragedModel>),
}

fn milliseconds(text: &str) -> Result<Duration, String> {
    let limit = Duration::try_from_secs_f64(options::number(text)? / 1e3);
    limit.map_err(|_| "expected a time of 0 or more milliseconds".into())
}

impl Choice {
    pub fn solver(&self, vehicle: &VehicleOption) -> Result<AnySolver> {
        let model = self.model.as_ref().map(AnyModel::load).transpose()?;
        let (name, vehicle) = (self.name(model.as_ref())?, vehicle.any(model.as_ref())?);
        if self.bands.is_some() && name != Name::Ospa {
            return Err(Failure::new("--bands is a setting of --planner ospa"));
        }
        let architecture = match name {
            // It has refined its plans already.
            Name::Hybrid => {
                return Ok(match AnyPlanner::new(vehicle, model)? {
                    AnyPlanner::Published(planner) => AnySolver::Published(self.hybrid(planner)),
                    AnyPlanner::Averaged(planner) => AnySolver::Averaged(self.hybrid(planner)),
                });
            }
            Name::Ospa => None,
            Name::Action => Some(Architecture::Action),
            Name::Decoder => Some(Architecture::Decoder),
            Name::Integrator => Some(Architecture::Integrator),
        };
        let AnyVehicle::Published(vehicle) = vehicle else { return Err(options::published_only()) };
        let mut solver = match (model, architecture) {
            (Some(AnyModel::Published(Model::Learned(model))), _) => {
                self.learned(model, vehicle)?
            }
            (_, Some(architecture)) => {
                self.learned(LearnedModel::embedded(architecture), vehicle)?
            }
            (_, None) => {
                let mut settings = OspaSettings::default();
                settings.bands = self.bands.unwrap_or(settings.bands);
                OspaPlanner::with_settings(vehicle, settings)?.into()
            }
        };
        if self.refine {
            solver = solver.with_refiner(Refiner::new(vehicle)?);
        }
        Ok(AnySolver::Published(Chosen { solver: self.limited(solver), vehicle, hybrid: None }))
    }

    fn hybrid<M: Ornithopter>(&self, planner: HybridPlanner<M>) -> Chosen<M> {
        let (solver, vehicle) = (self.limited(planner.clone().into()), *planner.model().vehicle());
        Chosen { solver, vehicle, hybrid: Some(planner) }
    }

    fn limited<M: Ornithopter>(&self, solver: Solver<M>) -> Solver<M> {
        match self.budget_ms {
            Some(limit) => solver.with_time_limit(limit),
            None => solver,
        }
    }

    /// The budget of a problem that is begun now.
    pub fn budget(&self) -> Budget<'static> {
        self.budget_ms.map_or_else(Budget::default, Budget::time)
    }

    /// Whether the planner cannot be expected to end within centimetres.
    pub fn is_coarse(&self) -> bool {
        !self.refine && matches!(self.planner, Some(Name::Ospa | Name::Action))
    }

    fn name(&self, model: Option<&AnyModel>) -> Result<Name> {
        let Some((model, path)) = model.zip(self.model.as_ref()) else {
            return Ok(self.planner.unwrap_or(Name::Hybrid));
        };
        let (name, kind) = match model {
            AnyModel::Published(Model::Learned(learned)) => match learned.architecture() {
                kind @ Architecture::Action => (Name::Action, kind.name()),
                kind @ Architecture::Integrator => (Name::Integrator, kind.name()),
                kind => (Name::Decoder, kind.name()),
            },
            _ => (Name::Hybrid, "proposer"),
        };
        if self.planner.is_some_and(|asked| asked != name) {
            let path = path.display();
            return Err(Failure::new(format_args!(
                "{path}: this {kind} model is for another planner; leave out --planner"
            )));
        }
        Ok(name)
    }

    fn learned(&self, model: LearnedModel, vehicle: Vehicle) -> Result<Solver> {
        let kind = model.architecture();
        if *model.vehicle() != vehicle {
            let message = format!(
                "the {kind} model learned from another vehicle; `orni train {kind} --vehicle FILE` \
                 makes one for yours"
            );
            // A plan is flown before anything is claimed of it, but nothing checks a prediction.
            if kind != Architecture::Action && !self.refine {
                return Err(Failure::new(message));
            }
            note(message);
        }
        Ok(match kind {
            Architecture::Action => ActionPlanner::with_model(model, vehicle)?.into(),
            _ => Predictor::new(model)?.into(),
        })
    }
}
