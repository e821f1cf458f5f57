//! Finding the flights in a log.

mod airborne;
mod smooth;
mod steps;

use airborne::{Phase, floor, phase};
use orni_dynamics::{AveragedModel, AveragedVehicle, MAX_AIRSPEED};
use smooth::{Motion, smooth};
pub(crate) use steps::{Sighting, Step};
use steps::{held_mean, steps};

use crate::log::{Channel, Log, Pose};
use crate::rotation::{difference, length, wrap};

/// Poses closer together than this (s) cost time and tell little more, and are skipped.
const MIN_SPACING: f64 = 0.004;
/// A flight goes on through a dropout of up to this long (s).
const MAX_DROPOUT: f64 = 0.5;
/// A flight is tracked for at least this long (s), and has at least this many poses.
const MIN_DURATION: f64 = 0.4;
const MIN_POSES: usize = 8;
/// A longer flight is cut into equal parts (s), which bounds the smoother's memory.
const MAX_DURATION: f64 = 20.0;
/// The motor's speed is unknown for this many of its time constants after the first command.
const SETTLING_LAGS: f64 = 3.0;

/// One stretch of free flight, with at least one pose.
pub(crate) struct Stretch(Vec<Motion>);

impl Stretch {
    pub(crate) fn duration(&self) -> f64 {
        let [start, end] = span(&self.0);
        end - start
    }

    /// Prepares it for `model`, in equal parts: at least `parts`, if each is then a second long.
    /// Its `log` is at `index`.
    pub(crate) fn flights(
        &self,
        index: usize,
        log: &Log,
        model: &AveragedModel,
        parts: usize,
    ) -> Vec<Flight> {
        let duration = self.duration();
        let count =
            ((duration / MAX_DURATION).ceil() as usize).max(parts.min(duration as usize)).max(1);
        let parts = self.0.chunks(self.0.len().div_ceil(count));
        parts
            .map(|part| Flight { log: index, span: span(part), steps: steps(log, part, model) })
            .collect()
    }
}

/// A [`Stretch`], or a part of one, that is ready to filter.
pub(crate) struct Flight {
    /// Its log's place among those given.
    pub(crate) log: usize,
    /// The times of its first and last poses (s).
    pub(crate) span: [f64; 2],
    pub(crate) steps: Vec<Step>,
}

/// Why a log holds no flight.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NoFlight {
    /// There are no poses, or only scattered ones.
    #[error("the vehicle is never tracked")]
    NeverTracked,
    /// It stays below the guess's least airspeed.
    #[error(
        "the vehicle moves at {fastest:.2} m/s at most, below its min_airspeed of {needed} m/s"
    )]
    TooSlow {
        /// The greatest speed in the log (m/s).
        fastest: f64,
        /// The least that counts as flight (m/s).
        needed: f64,
    },
    /// It is mostly faster than the model covers.
    #[error(
        "the vehicle moves at over {MAX_AIRSPEED} m/s; are its lengths in metres, and its times in seconds?"
    )]
    TooFast,
    /// It moves, but not as a flyer does.
    #[error(
        "the vehicle is not upright and nose first for {MIN_DURATION} s; it tumbles, or the axes or the angles' units are wrong"
    )]
    NotNoseFirst,
    /// Something other than the air moves it.
    #[error(
        "the vehicle is never in free flight for {MIN_DURATION} s; it is held, or on the floor"
    )]
    NeverFree,
    /// The commands were logged at other times.
    #[error(
        "its {channel} runs from {first:.2} to {last:.2} s, while the vehicle is not flying; is the clock's offset right?"
    )]
    NoCommands {
        /// The command that is missing.
        channel: Channel,
        /// The time of its first sample (s).
        first: f64,
        /// The time of its last sample (s).
        last: f64,
    },
}

/// The stretches of free flight in `log`, of which there is at least one.
pub(crate) fn find(log: &Log, guess: &AveragedVehicle) -> Result<Vec<Stretch>, NoFlight> {
    let mut flying = free_flight(log, guess)?;
    for channel in [Channel::Tail, Channel::Frequency, Channel::Roll] {
        let samples = log.channel(channel);
        // A single sample is a setting that holds throughout.
        let &[[first, start], .., [last, _]] = samples else { continue };
        let is_running = channel == Channel::Frequency && start > 0.0;
        let settling = if is_running { SETTLING_LAGS * guess.actuators.motor_lag } else { 0.0 };
        let ends_early = last < flying[0].pose.time;
        flying.retain(|motion| motion.pose.time >= first + settling);
        if ends_early || runs(&flying).next().is_none() {
            return Err(NoFlight::NoCommands { channel, first, last });
        }
    }
    Ok(runs(&flying).map(|run| Stretch(run.to_vec())).collect())
}

/// The moments of free flight, among which there is at least one of [`runs`].
fn free_flight(log: &Log, guess: &AveragedVehicle) -> Result<Vec<Motion>, NoFlight> {
    let mut poses: Vec<Pose> = log
        .poses()
        .iter()
        .map(|&pose| Pose { attitude: pose.attitude.map(wrap), ..pose })
        .collect();
    poses.dedup_by(|next, kept| next.time - kept.time < MIN_SPACING);
    let is_too_fast = |pair: &&[Pose]| {
        length(difference(pair[0].position, pair[1].position))
            > MAX_AIRSPEED * (pair[1].time - pair[0].time)
    };
    if 2 * poses.windows(2).filter(is_too_fast).count() > poses.len() {
        return Err(NoFlight::TooFast);
    }
    let motions = smooth(&poses);
    let floor = floor(&motions);
    let phase = |motion: &Motion| {
        // The wings may still be slowing from an earlier command.
        let times =
            [0.0, SETTLING_LAGS * guess.actuators.motor_lag].map(|ago| motion.pose.time - ago);
        let commands = times.map(|time| held_mean(log.channel(Channel::Frequency), time, time));
        phase(motion, commands.into_iter().flatten().fold(0.0, f64::max), floor, guess)
    };
    let reaching =
        |least| motions.iter().copied().filter(|m| phase(m) >= least).collect::<Vec<_>>();
    let lasts = |motions: &[Motion]| runs(motions).next().is_some();
    let flying = reaching(Phase::Flying);
    if lasts(&flying) {
        return Ok(flying);
    }
    let fastest = motions.iter().map(|motion| length(motion.velocity)).reduce(f64::max);
    let needed = guess.limits.min_airspeed;
    Err(match fastest {
        None => NoFlight::NeverTracked,
        Some(fastest) if fastest < needed => NoFlight::TooSlow { fastest, needed },
        _ if lasts(&reaching(Phase::Sideways)) && !lasts(&reaching(Phase::Handled)) => {
            NoFlight::NotNoseFirst
        }
        _ => NoFlight::NeverFree,
    })
}

/// The stretches between long gaps that have enough in them to be flights.
fn runs(motions: &[Motion]) -> impl Iterator<Item = &[Motion]> {
    motions.chunk_by(|a, b| b.pose.time - a.pose.time <= MAX_DROPOUT).filter(|run| {
        let mut gaps: Vec<_> =
            run.windows(2).map(|pair| pair[1].pose.time - pair[0].pose.time).collect();
        gaps.sort_by(f64::total_cmp);
        run.len() >= MIN_POSES && gaps[gaps.len() / 2] * run.len() as f64 >= MIN_DURATION
    })
}

fn span(run: &[Motion]) -> [f64; 2] {
    [run[0].pose.time, run[run.len() - 1].pose.time]
}
