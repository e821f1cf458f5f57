//! From logs and a guess to a [`Fit`].

use std::ops::ControlFlow;

use orni_dynamics::{AveragedModel, AveragedVehicle, VehicleError};

use crate::commands;
use crate::error::FitError;
use crate::estimator::{Estimator, OnRound};
use crate::fleet::Flyer;
use crate::flights::{self, Flight, Stretch};
use crate::log::{Channel, Log};
use crate::options::Options;
use crate::parameter::Parameter;
use crate::predict::{Prediction, predict};
use crate::report::{Estimate, Fit, FlightSpan, HeldOut, Scatter, Status};
use crate::unknowns::Unknowns;

/// One flight in this many is held out, counting back from the last.
const HOLD_OUT_EVERY: usize = 4;
/// How far ahead flights are predicted (s): about the length of a perching maneuver.
const HORIZON: f64 = 2.0;
/// Fitted values keep this many significant digits, which is more than any log determines.
const DIGITS: usize = 5;

/// Fits the stroke-averaged model to the flights in `logs`, starting from `guess`.
///
/// It first fits three flights in four and measures its error on the rest, and then fits them all.
pub fn fit(logs: &[Log], guess: &AveragedVehicle, options: &Options) -> Result<Fit, FitError> {
    fit_until(logs, guess, options, &mut || ControlFlow::Continue(()))
}

/// As [`fit`], but `on_round` is called before each pass over the flights, and can stop it.
pub fn fit_until(
    logs: &[Log],
    guess: &AveragedVehicle,
    options: &Options,
    on_round: &mut dyn FnMut() -> ControlFlow<()>,
) -> Result<Fit, FitError> {
    let guessed = AveragedModel::new(*guess).map_err(FitError::Guess)?;
    let (flights, mut notes) = find_flights(logs, &guessed)?;
    flights
        .iter()
        .try_for_each(|flight| commands::check_units(flight, &logs[flight.log], guess))?;
    let flown: Vec<_> =
        flights.chunk_by(|a, b| a.log == b.log).map(|same| &logs[same[0].log]).collect();
    notes.extend(commands::missing(&flown));
    let all: Vec<_> = flights.iter().collect();
    let is_held_out =
        |index: usize| all.len() > 1 && (all.len() - 1 - index).is_multiple_of(HOLD_OUT_EVERY);
    let those = |held| {
        (0..all.len()).filter(|&i| is_held_out(i) == held).map(|i| all[i]).collect::<Vec<_>>()
    };

    // Where the logged roll is taken as given, its lag must stay the one that was used to follow it.
    let has_roll = flown.iter().all(|log| !log.channel(Channel::Roll).is_empty());
    let is_unknown =
        |p: &Parameter| options.frees(*p) && (has_roll || p.key() != "actuators.roll_lag");
    let mut estimator = Estimator::new(Unknowns {
        guess: *guess,
        parameters: Parameter::all().filter(is_unknown).collect(),
    });
    if let Some(longest) = all.iter().max_by_key(|flight| flight.steps.len()) {
        notes.extend(commands::reversed(&estimator, longest, &logs[longest.log]));
    }
    estimator.settle(&those(false), on_round)?;
    let blind = estimator.clone();
    estimator.settle(&all, on_round)?;
    // Taken before any are dropped, these allow for the doubt in the undetermined parameters too.
    let mut uncertainties = estimator.uncertainties();
    estimator.drop_undetermined(&all);
    let converged = estimator.settle(&all, on_round)?;
    let (model, bounded) = make_valid(&mut estimator, &all, options, on_round)?;
    uncertainties.retain(|parameter, _| estimator.unknowns.parameters.contains(parameter));

    let estimate = |parameter: Parameter| {
        let status = match uncertainties.get(&parameter) {
            Some(&uncertainty) => Status::Fitted { uncertainty },
            None if bounded.contains(&parameter) => Status::Bounded,
            None if options.frees(parameter) => Status::Undetermined,
            None => Status::Fixed,
        };
        Estimate {
            parameter,
            guess: parameter.of(guess),
            value: parameter.of(model.vehicle()),
            status,
        }
    };
    let span = |(index, flight): (usize, &Flight)| {
        let (held_out, [start, end]) = (is_held_out(index), flight.span);
        let model = if held_out { &blind } else { &estimator };
        let predictions = predict(model.flyer(), &model.noise, flight, HORIZON);
        FlightSpan { log: logs[flight.log].name().to_owned(), start, end, held_out, predictions }
    };
    let spans: Vec<_> = flights.iter().enumerate().map(span).collect();
    let unfitted = Flyer { vehicle: *guess, ..blind.flyer() };
    let guessed =
        those(true).into_iter().flat_map(|flight| predict(unfitted, &blind.noise, flight, HORIZON));
    Ok(Fit {
        estimates: Parameter::all().map(estimate).collect(),
        held_out: held_out(&spans, &guessed.collect::<Vec<_>>()),
        flights: spans,
        scatter: Scatter::of(&estimator.noise),
        converged,
        notes,
        model,
        gust_times: estimator.flyer().gust_times,
        noise: estimator.noise,
    })
}

/// The flights of all the logs, with their warnings and the reason for each that has none.
fn find_flights(
    logs: &[Log],
    guess: &AveragedModel,
) -> Result<(Vec<Flight>, Vec<String>), FitError> {
    let (mut stretches, mut notes, mut time) = (Vec::new(), Vec::new(), 0.0);
    for (index, log) in logs.iter().enumerate() {
        let (name, warnings) = (log.name(), log.warnings().iter());
        match flights::find(log, guess.vehicle()) {
            Ok(found) => {
                time += found.iter().map(Stretch::duration).sum::<f64>();
                stretches.extend(found.into_iter().map(|stretch| (index, stretch)));
                notes.extend(warnings.map(|warning| format!("{name}: {warning}")));
            }
            Err(cause) => {
                let more: String = warnings.flat_map(|warning| ["; ", warning]).collect();
                notes.push(format!("{name} holds no flight: {cause}{more}"));
            }
        }
        if time > Options::MAX_FLIGHT_TIME {
            return Err(FitError::TooLong);
        }
    }
    let parts = match stretches.len() {
        0 => return Err(FitError::NoFlight(notes)),
        // A lone flight is cut up, so that a part can be held out.
        1 => HOLD_OUT_EVERY,
        _ => 1,
    };
    let flights = stretches
        .into_iter()
        .flat_map(|(log, stretch)| stretch.flights(log, &logs[log], guess, parts));
    Ok((flights.collect(), notes))
}

/// Holds parameters that left their valid range at its edge. Returns the model, and those.
fn make_valid(
    estimator: &mut Estimator,
    flights: &[&Flight],
    options: &Options,
    on_round: OnRound,
) -> Result<(AveragedModel, Vec<Parameter>), FitError> {
    let mut bounded = Vec::new();
    loop {
        let mut vehicle = estimator.flyer().vehicle;
        for parameter in &estimator.unknowns.parameters {
            let value = parameter.of(&vehicle);
            parameter
                .set(&mut vehicle, format!("{value:.0$e}", DIGITS - 1).parse().unwrap_or(value));
        }
        let error = match AveragedModel::new(vehicle) {
            Ok(model) => return Ok((model, bounded)),
            Err(error) => error,
        };
        let parameter =
            error.key().parse().ok().filter(|&p| options.frees(p) && !bounded.contains(&p));
        match (parameter, error) {
            // The power law does not affect the motion, so nothing else need change.
            (Some(parameter), VehicleError::FreeEnergy { least, .. }) => {
                estimator.pin(parameter, least)
            }
            (Some(parameter), VehicleError::OutOfRange(range)) => {
                estimator.pin(parameter, range.value.max(range.low).min(range.high));
                estimator.settle(flights, on_round)?;
            }
            _ => return Err(FitError::Implausible(error)),
        }
        bounded.extend(parameter);
    }
}

fn held_out(flights: &[FlightSpan], guessed: &[Prediction]) -> Option<HeldOut> {
    let fitted =
        || flights.iter().filter(|flight| flight.held_out).flat_map(|flight| &flight.predictions);
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
    };
    Some(HeldOut {
        predictions: fitted().count(),
        horizon: median(fitted().map(Prediction::duration).collect())?,
        median_gap: median(fitted().map(Prediction::gap).collect())?,
        max_gap: fitted().map(Prediction::gap).reduce(f64::max)?,
        guess_median_gap: median(guessed.iter().map(Prediction::gap).collect())?,
    })
}
