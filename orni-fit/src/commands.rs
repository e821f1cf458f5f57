//! Commands that are missing, in the wrong unit or of the wrong sign.

use std::f64::consts::FRAC_PI_2;

use orni_dynamics::AveragedVehicle;

use crate::error::FitError;
use crate::estimator::Estimator;
use crate::flights::Flight;
use crate::log::{Channel, Log};

/// In the order of a step's commands.
const COMMANDS: [Channel; 3] = [Channel::Tail, Channel::Frequency, Channel::Roll];
/// A frequency command may be up to this many times the guess's `max_frequency`.
const FREQUENCY_MARGIN: f64 = 3.0;
/// Each sign is tried by this many rounds of fitting to one flight.
const TRIAL_ROUNDS: usize = 4;
/// A command is taken to be reversed if mirroring it raises the log-likelihood by this much for each
/// step, and by the second figure in all. Unfinished fits differ by less.
const TELLING_RISE: [f64; 2] = [0.02, 15.0];

/// Catches commands in degrees, percentages or pulse widths.
pub(crate) fn check_units(
    flight: &Flight,
    log: &Log,
    guess: &AveragedVehicle,
) -> Result<(), FitError> {
    let greatest = [FRAC_PI_2, FREQUENCY_MARGIN * guess.limits.max_frequency, FRAC_PI_2];
    for (i, channel) in COMMANDS.into_iter().enumerate() {
        let value = flight.steps.iter().map(|step| step.command[i].abs()).fold(0.0, f64::max);
        if value > greatest[i] && !log.channel(channel).is_empty() {
            return Err(FitError::Command { log: log.name().to_owned(), channel, value });
        }
    }
    Ok(())
}

/// A note for each command that some of the `logs` lack.
pub(crate) fn missing<'a>(logs: &'a [&Log]) -> impl Iterator<Item = String> + 'a {
    let effects = [
        (Channel::Tail, "the tail is taken as fixed at 0"),
        (Channel::Frequency, "the wings are taken as still"),
        (Channel::Roll, "the logged roll is taken as given"),
    ];
    effects.into_iter().filter_map(|(channel, effect)| {
        let mut lacking = logs.iter().filter(|log| log.channel(channel).is_empty());
        let first = lacking.next()?.name();
        let verb = if lacking.next().is_some() { "and others have" } else { "has" };
        Some(format!("{first} {verb} no {channel}, so {effect}"))
    })
}

/// A note for each command that a fit from `guess` follows clearly better when it is mirrored.
pub(crate) fn reversed(guess: &Estimator, flight: &Flight, log: &Log) -> Vec<String> {
    let trial = |flight: &Flight| guess.clone().trial(flight, TRIAL_ROUNDS).unwrap_or(f64::NAN);
    let least = trial(flight) + TELLING_RISE[1].max(TELLING_RISE[0] * flight.steps.len() as f64);
    let is_reversed = |&(index, _): &(usize, &str)| {
        log.channel(COMMANDS[index]).len() > 1 && trial(&mirror(flight, index)) > least
    };
    let note = |(index, positive): (usize, &str)| {
        format!("{} seems to have the wrong sign; positive must be {positive}", COMMANDS[index])
    };
    [(0, "nose down"), (2, "right wing down")].into_iter().filter(is_reversed).map(note).collect()
}

/// The flight with one command mirrored about its mean, which leaves the guess's trim alone.
fn mirror(flight: &Flight, index: usize) -> Flight {
    let mut steps = flight.steps.clone();
    let mean = steps.iter().map(|step| step.command[index]).sum::<f64>() / steps.len() as f64;
    steps.iter_mut().for_each(|step| step.command[index] = 2.0 * mean - step.command[index]);
    Flight { steps, ..*flight }
}
