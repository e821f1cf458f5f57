//! What a fit finds.

use orni_dynamics::{AveragedModel, AveragedVehicle};
use serde::Serialize;
use toml_edit::{DocumentMut, Value};

use crate::filter::noise::{Noise, Source};
use crate::fleet::Flyer;
use crate::flights::{self, NoFlight};
use crate::log::Log;
use crate::parameter::Parameter;
use crate::predict::{Prediction, predict};

/// The result of [`fit`](crate::fit()).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fit {
    /// Every parameter, in the order of a vehicle file.
    pub estimates: Vec<Estimate>,
    /// The flights that were found in the logs.
    pub flights: Vec<FlightSpan>,
    /// The error on held-out flights; `None` if there was too little flight to hold any out.
    pub held_out: Option<HeldOut>,
    /// How much noise it takes to explain the logs.
    pub scatter: Scatter,
    /// Whether the estimates settled. If not, the model does not suit the logs well.
    pub converged: bool,
    /// What the user should know, such as which logs hold no flight.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(crate) model: AveragedModel,
    #[serde(skip)]
    pub(crate) gust_times: [f64; 3],
    #[serde(skip)]
    pub(crate) noise: Noise,
}

/// What became of one parameter.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// Which one.
    pub parameter: Parameter,
    /// Its value in the guess.
    pub guess: f64,
    /// Its value in the fitted vehicle.
    pub value: f64,
    /// Where that value comes from.
    #[serde(flatten)]
    pub status: Status,
}

/// Where an [`Estimate`]'s value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Status {
    /// The logs.
    Fitted {
        /// Its standard deviation, if the fixed parameters are right.
        uncertainty: f64,
    },
    /// The guess, because the logs cannot determine it.
    Undetermined,
    /// The guess, because it was not free.
    Fixed,
    /// The edge of what is valid, because the best fit lies beyond it.
    Bounded,
}

/// A stretch of free flight in a log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FlightSpan {
    /// The log's name.
    pub log: String,
    /// When it starts, on the log's clock (s).
    pub start: f64,
    /// When it ends (s).
    pub end: f64,
    /// Whether it is one of those in [`HeldOut`].
    pub held_out: bool,
    /// The fitted model's predictions. For a held-out flight, the model is one that never saw it.
    #[serde(skip)]
    pub predictions: Vec<Prediction>,
}

/// How well a fit to the other flights predicts the held-out ones, open loop. Gusts that come
/// during a prediction count against it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// How many predictions there are.
    pub predictions: usize,
    /// Their median duration (s).
    pub horizon: f64,
    /// The median distance between their ends and the log (m).
    pub median_gap: f64,
    /// The greatest such distance (m).
    pub max_gap: f64,
    /// The median distance for the guess (m).
    pub guess_median_gap: f64,
}

/// Standard deviations of what the model does not explain. If they are far above those of the
/// tracker and the air, the model does not suit the vehicle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scatter {
    /// The error in each coordinate of a position (m).
    pub position: f64,
    /// The error in roll and pitch (rad).
    pub angle: f64,
    /// The change in the wind within a second, along each axis (m/s).
    pub gust: f64,
}

impl Scatter {
    pub(crate) fn of(noise: &Noise) -> Self {
        let gusts = noise[Source::GustAhead] + noise[Source::GustAcross] + noise[Source::GustUp];
        Self {
            position: noise[Source::Position].sqrt(),
            angle: noise[Source::Tilt].sqrt(),
            gust: (gusts / 3.0).sqrt(),
        }
    }
}

/// The text given to [`Fit::edit_toml`] is not a vehicle file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the guess is not an averaged vehicle's file: {0}")]
pub struct EditError(String);

impl Fit {
    /// The fitted vehicle, which is valid.
    pub fn vehicle(&self) -> &AveragedVehicle {
        self.model.vehicle()
    }

    /// Predicts the flights of any `log` with the fitted vehicle, `horizon` seconds at a time.
    pub fn predict(&self, log: &Log, horizon: f64) -> Result<Vec<Prediction>, NoFlight> {
        let flyer = Flyer { vehicle: *self.vehicle(), gust_times: self.gust_times };
        let stretches = flights::find(log, self.vehicle())?;
        let flights = stretches.iter().flat_map(|stretch| stretch.flights(0, log, &self.model, 1));
        Ok(flights.flat_map(|flight| predict(flyer, &self.noise, &flight, horizon)).collect())
    }

    /// The text of the guess's file with the fitted values in it. Comments and layout are kept.
    pub fn edit_toml(&self, guess: &str) -> Result<String, EditError> {
        let mut document: DocumentMut = guess
            .replace('\u{a0}', " ")
            .parse()
            .map_err(|error: toml_edit::TomlError| EditError(error.message().to_owned()))?;
        for estimate in self.estimates.iter().filter(|estimate| estimate.value != estimate.guess) {
            let key = estimate.parameter.key();
            let item = key.split('.').try_fold(document.as_item_mut(), |item, part| {
                item.as_table_like_mut()?.get_mut(part)
            });
            let old = item
                .and_then(|item| item.as_value_mut())
                .ok_or_else(|| EditError(format!("it lacks {key}")))?;
            let mut new = Value::from(estimate.value);
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        Ok(document.to_string())
    }
}
