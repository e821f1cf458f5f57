//! The log CSV, and the command log that may go with any log.

use std::io::Read;
use std::path::Path;

use orni_data::{FileError, Table, open_limited};

use super::axes::{Axes, Axis};
use super::mapping::{Commands, Mapping, Source};
use crate::log::{Channel, Log, Pose};
use crate::rotation::Rotation;

/// What loggers, pandas, MATLAB, R and Excel write for a missing value.
const MISSING: [&str; 6] = ["", "nan", "-nan", "na", "n/a", "#n/a"];

/// The row's number in `column`, or NaN if it is missing.
pub(super) fn number_or_nan(table: &Table, column: usize) -> Result<f64, FileError> {
    let text = table.text(column);
    let is_missing = MISSING.iter().any(|missing| text.eq_ignore_ascii_case(missing));
    if is_missing { Ok(f64::NAN) } else { table.number(column) }
}

/// A table whose columns are read through their sources.
struct Mapped {
    table: Table,
    /// Each channel's usual name and source, the table's column for it, and that for its factor.
    channels: Vec<(&'static str, Source, usize, Option<usize>)>,
}

impl Mapped {
    /// The first `required` of the `channels` must be in the file.
    fn new<'a>(
        path: &Path,
        text: impl Read + Send + 'static,
        channels: impl Iterator<Item = (&'static str, Option<&'a Source>)>,
        required: usize,
    ) -> Result<Self, FileError> {
        let sources: Vec<_> =
            channels.map(|(name, source)| (name, source.cloned().unwrap_or_default())).collect();
        let mut names: Vec<&str> =
            sources.iter().map(|(usual, source)| source.name(usual)).collect();
        let mut channels = Vec::new();
        for (column, (usual, source)) in sources.iter().enumerate() {
            channels.push((
                *usual,
                source.clone(),
                column,
                source.times.as_ref().map(|_| names.len()),
            ));
            names.extend(source.times.as_deref());
        }
        Ok(Self {
            table: Table::new(path, text, &names[..required], &names[required..])?,
            channels,
        })
    }

    fn has(&self, name: &str) -> bool {
        self.channels.iter().any(|&(usual, _, column, factor)| {
            usual == name
                && self.table.has(column)
                && factor.is_none_or(|factor| self.table.has(factor))
        })
    }

    /// The row's values of the channels `names`; NaN where one is missing.
    fn values<const N: usize>(&self, names: [&str; N]) -> Result<[f64; N], FileError> {
        let mut values = [f64::NAN; N];
        for (usual, source, column, factor) in &self.channels {
            if let Some(index) = names.iter().position(|name| name == usual) {
                let factor = factor.map_or(Ok(1.0), |factor| number_or_nan(&self.table, factor))?;
                values[index] = source.convert(number_or_nan(&self.table, *column)? * factor);
            }
        }
        Ok(values)
    }

    /// Moves to the next row, adds its `channels` to the log, and returns its time.
    fn next_row(&mut self, channels: &[Channel], log: &mut Log) -> Result<Option<f64>, FileError> {
        if !self.table.next_row()? {
            return Ok(None);
        }
        let [time] = self.values(["time"])?;
        if time.is_nan() {
            return Err(self.table.bad_cell(0, "a number"));
        }
        for &channel in channels {
            let [value] = self.values([channel.name()])?;
            log.push(channel, time, value).map_err(|error| self.table.error(error.to_string()))?;
        }
        Ok(Some(time))
    }
}

/// An error if `mapping` gives a source for one of the `absent` channels.
pub(super) fn refuse_mapped(
    mapping: &Mapping,
    absent: impl IntoIterator<Item = Channel>,
) -> Result<(), String> {
    for channel in absent {
        if let Some(source) = mapping.source(channel.name()) {
            let factor =
                source.times.as_ref().map_or(String::new(), |name| format!(" or {name:?}"));
            let name = source.name(channel.name());
            return Err(format!(
                "there is no column {name:?}{factor}, which the mapping gives for {channel}"
            ));
        }
    }
    Ok(())
}

pub(super) fn read(
    path: &Path,
    text: impl Read + Send + 'static,
    mapping: &Mapping,
    channels: &[Channel],
    log: &mut Log,
) -> Result<(), FileError> {
    const REQUIRED: [&str; 4] = ["time", "x", "y", "z"];
    const ANGLES: [&str; 3] = ["roll", "pitch", "heading"];
    const QUATERNION: [&str; 4] = ["qw", "qx", "qy", "qz"];
    let names = REQUIRED
        .into_iter()
        .chain(ANGLES)
        .chain(QUATERNION)
        .chain(channels.iter().map(|channel| channel.name()));
    let mut rows =
        Mapped::new(path, text, names.map(|name| (name, mapping.source(name))), REQUIRED.len())?;

    let has_angles = ANGLES.iter().all(|name| rows.has(name));
    let has_quaternion = QUATERNION.iter().all(|name| rows.has(name));
    let use_angles = has_angles && mapping.axes == Axes::default();
    if !(use_angles || has_quaternion) {
        let lacking: Vec<_> = ANGLES.into_iter().filter(|name| !rows.has(name)).collect();
        return Err(rows.table.error(match has_angles {
            true => "[axes] needs qw, qx, qy and qz; to turn angles, give each column a scale"
                .to_owned(),
            false => {
                format!("the header lacks {}, and has no qw, qx, qy and qz", lacking.join(", "))
            }
        }));
    }
    let absent = channels.iter().copied().filter(|channel| !rows.has(channel.name()));
    refuse_mapped(mapping, absent).map_err(|cause| rows.table.error(cause))?;
    let frame = mapping.axes.frame(Axis::Z).map_err(|cause| FileError::new(path, cause))?;

    while let Some(time) = rows.next_row(channels, log)? {
        let position = rows.values(["x", "y", "z"])?;
        let pose = match use_angles {
            true => Pose { time, position, attitude: rows.values(ANGLES)? },
            false => {
                frame.pose(time, position, Rotation::from_quaternion(rows.values(QUATERNION)?))
            }
        };
        log.push_pose(pose).map_err(|error| rows.table.error(error.to_string()))?;
    }
    Ok(())
}

/// Reads whichever of the `wanted` channels a command log has, and takes those off the list.
pub(super) fn read_commands(
    path: &Path,
    commands: &Commands,
    mapping: &Mapping,
    wanted: &mut Vec<Channel>,
    log: &mut Log,
) -> Result<(), FileError> {
    let channels = wanted.iter().map(|channel| (channel.name(), mapping.source(channel.name())));
    let columns = [("time", Some(&commands.time))].into_iter().chain(channels);
    let mut rows = Mapped::new(path, open_limited(path, Table::MAX_BYTES)?, columns, 1)?;
    let found: Vec<_> = wanted.extract_if(.., |channel| rows.has(channel.name())).collect();
    if found.is_empty() {
        let names = Channel::ALL.map(Channel::name).join(", ");
        return Err(rows
            .table
            .error(format!("the header has none of {names}; name them in [channels]")));
    }
    while rows.next_row(&found, log)?.is_some() {}
    Ok(())
}
