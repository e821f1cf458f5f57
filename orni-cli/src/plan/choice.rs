//! Which planner the options ask for.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use orni::planner::{ActionPlanner, Architecture, LearnedModel, OspaSettings, Predictor};
use orni::solver::{Model, Solver};
use orni::{OspaPlanner, Refiner, Vehicle};

use crate::failure::{Failure, Result, note};
use crate::options::{self, VehicleOption, hybrid};

#[derive(Args)]
#[command(next_help_heading = "Planner")]
pub struct Choice {
    /// The planner [default: hybrid, or the one that --model is for]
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

fn milliseconds(text: &str) -> Result<Duration, String> {
    let limit = Duration::try_from_secs_f64(options::number(text)? / 1e3);
    limit.map_err(|_| "expected a time of 0 or more milliseconds".into())
}

impl Choice {
    /// The solver, and the vehicle that it plans for.
    pub fn solver(&self, vehicle: &VehicleOption) -> Result<(Solver, Vehicle)> {
        let model = self.model.as_ref().map(Model::load).transpose()?;
        let name = self.name(model.as_ref())?;
        let vehicle =
            vehicle.load_or(model.as_ref().map_or_else(Vehicle::default, |m| *m.vehicle()))?;
        if self.bands.is_some() && name != Name::Ospa {
            return Err(Failure::new("--bands is a setting of --planner ospa"));
        }
        let (proposer, learned) = match model {
            Some(Model::Proposer(proposer)) => (Some(proposer), None),
            Some(Model::Learned(learned)) => (None, Some(learned)),
            _ => (None, None),
        };
        let learned =
            |architecture| learned.unwrap_or_else(|| LearnedModel::embedded(architecture));
        let mut solver = match name {
            Name::Hybrid => hybrid(vehicle, proposer)?.into(),
            Name::Ospa => {
                let mut settings = OspaSettings::default();
                settings.bands = self.bands.unwrap_or(settings.bands);
                OspaPlanner::with_settings(vehicle, settings)?.into()
            }
            Name::Action => self.learned(learned(Architecture::Action), vehicle)?,
            Name::Decoder => self.learned(learned(Architecture::Decoder), vehicle)?,
            Name::Integrator => self.learned(learned(Architecture::Integrator), vehicle)?,
        };
        // The hybrid planner has refined its plans already.
        if self.refine && name != Name::Hybrid {
            solver = solver.with_refiner(Refiner::new(vehicle)?);
        }
        if let Some(limit) = self.budget_ms {
            solver = solver.with_time_limit(limit);
        }
        Ok((solver, vehicle))
    }

    /// Whether the planner cannot be expected to end within centimetres.
    pub fn is_coarse(&self) -> bool {
        !self.refine && matches!(self.planner, Some(Name::Ospa | Name::Action))
    }

    fn name(&self, model: Option<&Model>) -> Result<Name> {
        let Some((model, path)) = model.zip(self.model.as_ref()) else {
            return Ok(self.planner.unwrap_or(Name::Hybrid));
        };
        let name = match model {
            Model::Proposer(_) => Name::Hybrid,
            Model::Learned(learned) => match learned.architecture() {
                Architecture::Action => Name::Action,
                Architecture::Integrator => Name::Integrator,
                _ => Name::Decoder,
            },
            _ => return Err(Failure::new(format_args!("no planner runs a {}", model.name()))),
        };
        if self.planner.is_some_and(|asked| asked != name) {
            let (path, kind) = (path.display(), model.name());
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
