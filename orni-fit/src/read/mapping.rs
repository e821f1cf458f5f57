//! The file that says where a log keeps what.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use orni_data::{FileError, read_text};
use serde::Deserialize;

use super::axes::Axes;

/// Far more than any mapping needs, and little enough to parse at once.
const MAX_BYTES: u64 = 1 << 20;

#[rustfmt::skip]
const CHANNELS: [&str; 15] = [
    "time", "x", "y", "z", "roll", "pitch", "heading", "qw", "qx", "qy", "qz",
    "tail_command", "frequency_command", "roll_command", "power",
];

/// How to read logs that depart from their format's usual axes, names or scales.
///
/// ```toml
/// body = "Bird"                   # the rigid body, if a Motive export has several
///
/// [axes]                          # in the log's own, right-handed axes
/// up = "y"
/// nose = "-z"
/// top = "y"
///
/// [channels]                      # value = scale × column + offset
/// tail_command = { from = "servo", scale = 0.0008, offset = -1.2 }
/// power = { from = "volts", times = "amps" }
///
/// [commands]                      # a separate CSV; {} is the log's name without its extension
/// file = "{}-radio.csv"
/// time = { from = "t", scale = 0.001, offset = -2.5 }
/// ```
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Mapping {
    pub(super) body: Option<String>,
    pub(super) axes: Axes,
    channels: BTreeMap<Name, Source>,
    pub(super) commands: Option<Commands>,
}

/// One of [`CHANNELS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Name(&'static str);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let known = CHANNELS.into_iter().find(|known| *known == name);
        known.map(Self).ok_or_else(|| serde::de::Error::unknown_field(&name, &CHANNELS))
    }
}

/// Where a channel's values come from: `scale` × `from` × `times` + `offset`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table such as { from = \"name\" }")]
pub(super) struct Source {
    from: Option<String>,
    pub(super) times: Option<String>,
    scale: Option<f64>,
    offset: f64,
}

impl Source {
    pub(super) fn product(from: &str, times: &str) -> Self {
        Self { from: Some(from.to_owned()), times: Some(times.to_owned()), ..Self::default() }
    }

    /// The column or field to read, which is `usual` unless the mapping names another.
    pub(super) fn name<'a>(&'a self, usual: &'a str) -> &'a str {
        self.from.as_deref().unwrap_or(usual)
    }

    pub(super) fn convert(&self, raw: f64) -> f64 {
        self.scale.unwrap_or(1.0) * raw + self.offset
    }
}

/// A separate log of commands or power.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Commands {
    file: String,
    #[serde(default)]
    pub(super) time: Source,
}

impl Commands {
    pub(super) fn beside(&self, log: &Path) -> PathBuf {
        let stem = log.file_stem().unwrap_or_default().to_string_lossy();
        log.with_file_name(self.file.replace("{}", &stem))
    }
}

impl Mapping {
    /// Reads a mapping file. An unknown key is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FileError> {
        let text = read_text(&path, MAX_BYTES)?.replace('\u{a0}', " ");
        let mapping: Self = toml::from_str(&text).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = before.filter(|&byte| byte == b'\n').count() as u64 + 1;
            FileError::new(&path, error.message().to_owned()).at_line(line)
        })?;
        let clock = mapping.commands.iter().map(|commands| (&Name("time"), &commands.time));
        let mut sources = mapping.channels.iter().chain(clock);
        if let Some((Name(name), _)) = sources.find(|(_, source)| !source.convert(1.0).is_finite())
        {
            return Err(FileError::new(
                &path,
                format!("the scale and offset of {name} must be finite"),
            ));
        }
        Ok(mapping)
    }

    /// The command log that goes with the log at `path`, if there is one.
    pub fn command_log(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        self.commands.as_ref().map(|commands| commands.beside(path.as_ref()))
    }

    /// The source of the channel `name`, if the mapping gives one.
    pub(super) fn source(&self, name: &'static str) -> Option<&Source> {
        self.channels.get(&Name(name))
    }

    /// Refuses sources for time and pose, in a `format` that fixes where those are.
    pub(super) fn refuse_pose_channels(&self, format: &str) -> Result<(), String> {
        let is_pose = |name: &&&str| crate::log::Channel::ALL.iter().all(|c| c.name() != **name);
        match CHANNELS.iter().filter(is_pose).find(|name| self.source(name).is_some()) {
            Some(name) => Err(format!("{name} cannot be mapped in {format}; use [axes]")),
            None => Ok(()),
        }
    }
}
