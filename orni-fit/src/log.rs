//! A flight log in orni's axes and units, whatever file it came from.

use std::fmt;

use serde::Serialize;

/// Where the vehicle was, and how it was turned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pose {
    /// On the log's clock (s).
    pub time: f64,
    /// The centre of mass: x, y to the left of it, and z up (m).
    pub position: [f64; 3],
    /// Roll (right wing down), pitch (nose up) and heading (anticlockwise from x), in radians.
    pub attitude: [f64; 3],
}

/// What a log may record besides poses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    /// The tail's command (rad). Without it, the tail stays at 0.
    Tail,
    /// The flapping frequency's command (Hz). Without it, the vehicle glides.
    Frequency,
    /// The roll command (rad). Without it, the logged roll is taken as given.
    Roll,
    /// The power drawn (W). Without it, the power law is not fitted.
    Power,
}

impl Channel {
    /// Every channel.
    pub const ALL: [Self; 4] = [Self::Tail, Self::Frequency, Self::Roll, Self::Power];

    /// Its column in a log, such as `tail_command`.
    pub fn name(self) -> &'static str {
        ["tail_command", "frequency_command", "roll_command", "power"][self as usize]
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Why samples do not make a [`Log`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LogError {
    /// The columns differ in length.
    #[error("a column has {found} values, but time has {expected}")]
    Length {
        /// The number of times.
        expected: usize,
        /// The number of values.
        found: usize,
    },
    /// A time is not finite.
    #[error("time is {0}, but must be a number")]
    Time(f64),
    /// A time is before the one ahead of it.
    #[error("time goes back from {from} to {to} s; give each recording a log of its own")]
    Backwards {
        /// The earlier sample's time (s).
        from: f64,
        /// The later sample's time (s).
        to: f64,
    },
    /// See [`Log::MAX_SAMPLES`].
    #[error("the log has more than the limit of {} samples", Log::MAX_SAMPLES)]
    TooLong,
}

/// Poses, commands and power against time. Each has its own time stamps, which may be uneven.
///
/// ```
/// use orni_fit::{Channel, Log};
///
/// let (time, level) = ([0.0, 0.01, 0.02], [0.0; 3]);
/// let x = [0.0, f64::NAN, 0.1]; // Tracking was lost for one frame.
/// let log = Log::from_columns("throw", &time, [&x, &level, &[1.5; 3]], [&level; 3])?
///     .with_channel(Channel::Tail, &[0.0], &[-0.1])?;
/// assert_eq!((log.poses().len(), log.channel(Channel::Tail)), (2, &[[0.0, -0.1]][..]));
/// # Ok::<(), orni_fit::LogError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Log {
    name: String,
    poses: Vec<Pose>,
    channels: [Vec<[f64; 2]>; 4],
    warnings: Vec<String>,
}

impl Log {
    /// The most poses, and the most samples in each channel.
    pub const MAX_SAMPLES: usize = 2_000_000;

    pub(crate) fn new(name: String) -> Self {
        Self { name, poses: Vec::new(), channels: Default::default(), warnings: Vec::new() }
    }

    /// A log with the columns of a [`Pose`], which messages will call `name`. NaN marks a lost
    /// frame, and so does a pose that exactly repeats the last.
    pub fn from_columns(
        name: impl Into<String>,
        time: &[f64],
        position: [&[f64]; 3],
        attitude: [&[f64]; 3],
    ) -> Result<Self, LogError> {
        position.iter().chain(&attitude).try_for_each(|column| same_length(time, column))?;
        let mut log = Self::new(name.into());
        for (row, &time) in time.iter().enumerate() {
            let [position, attitude] =
                [position, attitude].map(|part| part.map(|column| column[row]));
            log.push_pose(Pose { time, position, attitude })?;
        }
        Ok(log)
    }

    /// Sets a channel, whose `time` is on the poses' clock. A command holds until the next, and
    /// NaN marks a missing value.
    pub fn with_channel(
        mut self,
        channel: Channel,
        time: &[f64],
        values: &[f64],
    ) -> Result<Self, LogError> {
        same_length(time, values)?;
        self.channels[channel as usize].clear();
        time.iter().zip(values).try_for_each(|(&time, &value)| self.push(channel, time, value))?;
        Ok(self)
    }

    /// What messages call the log: for a file, its path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The frames in which the vehicle was tracked, with strictly rising times.
    pub fn poses(&self) -> &[Pose] {
        &self.poses
    }

    /// A channel's times and values; empty if the log lacks it.
    pub fn channel(&self, channel: Channel) -> &[[f64; 2]] {
        &self.channels[channel as usize]
    }

    /// What was wrong with the file but did not stop it from being read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn warn(&mut self, warning: String) {
        self.warnings.push(warning);
    }

    pub(crate) fn push_pose(&mut self, pose: Pose) -> Result<(), LogError> {
        let last = self.poses.last();
        check_next(last.map(|last| last.time), pose.time, self.poses.len())?;
        // Trackers repeat the last pose while the body is out of sight.
        let is_repeat = last.is_some_and(|last| {
            last.time == pose.time
                || (last.position, last.attitude) == (pose.position, pose.attitude)
        });
        if !is_repeat && pose.position.iter().chain(&pose.attitude).all(|value| value.is_finite()) {
            self.poses.push(pose);
        }
        Ok(())
    }

    pub(crate) fn push(&mut self, channel: Channel, time: f64, value: f64) -> Result<(), LogError> {
        let samples = &mut self.channels[channel as usize];
        check_next(samples.last().map(|last| last[0]), time, samples.len())?;
        samples.extend(value.is_finite().then_some([time, value]));
        Ok(())
    }
}

fn same_length(time: &[f64], column: &[f64]) -> Result<(), LogError> {
    let (expected, found) = (time.len(), column.len());
    if expected == found { Ok(()) } else { Err(LogError::Length { expected, found }) }
}

fn check_next(last: Option<f64>, time: f64, count: usize) -> Result<(), LogError> {
    match last {
        _ if !time.is_finite() => Err(LogError::Time(time)),
        _ if count >= Log::MAX_SAMPLES => Err(LogError::TooLong),
        Some(from) if time < from => Err(LogError::Backwards { from, to: time }),
        _ => Ok(()),
    }
}
