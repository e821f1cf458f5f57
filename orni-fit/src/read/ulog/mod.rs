//! PX4's ULog, through PX4's own parser.
//!
//! Positions are north, east and down. The attitude turns the body's forward, right and down axes
//! into those, and comes at times of its own.

mod formats;

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use orni_data::{FileCause, FileError};
use px4_ulog::stream_parser::model::FlattenedFieldType;
use px4_ulog::stream_parser::{DataMessage, LittleEndianParser, LogParser};

use self::formats::Formats;
use super::axes::Axis;
use super::mapping::{Mapping, Source};
use crate::log::{Channel, Log, LogError};
use crate::rotation::Rotation;

pub(super) const MAGIC: &[u8] = b"ULog\x01\x12\x35";
const HEADER_BYTES: usize = 16;
/// Across a longer gap (s), the attitude is unknown. PX4 logs it at 20 Hz or more.
const MAX_ATTITUDE_GAP: f64 = 0.25;

/// Some fields of one topic, and their samples.
struct Topic {
    name: String,
    instance: u8,
    fields: Vec<String>,
    /// For each sample, its time (s) and then its fields.
    values: Vec<f64>,
    /// A field that the topic's messages turned out to lack.
    missing: Option<String>,
}

impl Topic {
    /// `name` may end in an instance, as in `actuator_outputs:1`.
    fn new(name: &str, fields: &[&str]) -> Self {
        let numbered = name.split_once(':').and_then(|(name, n)| Some((name, n.parse().ok()?)));
        let (name, instance) = numbered.unwrap_or((name, 0));
        let fields = fields.iter().map(|&field| field.to_owned()).collect();
        Self { name: name.to_owned(), instance, fields, values: Vec::new(), missing: None }
    }

    /// The topic of a `source` whose names are written `topic.field`.
    fn of(source: &Source, channel: Channel) -> Result<Self, String> {
        let malformed =
            || format!("in a ULog, {channel} must come from \"topic.field\" of one topic");
        let (topic, field) = source.name("").split_once('.').ok_or_else(malformed)?;
        match source.times.as_ref().map(|name| name.split_once('.')) {
            None => Ok(Self::new(topic, &[field])),
            Some(Some((same, factor))) if same == topic => Ok(Self::new(topic, &[field, factor])),
            Some(_) => Err(malformed()),
        }
    }

    fn take(&mut self, message: &DataMessage) {
        let is_mine = message.flattened_format.message_name() == self.name
            && message.multi_id.value() == self.instance;
        if !is_mine || self.missing.is_some() || self.rows().len() > Log::MAX_SAMPLES {
            return;
        }
        // `timestamp` is when the message was published, a little after it was measured.
        let micros = field(message, "timestamp_sample").filter(|&time| time > 0.0);
        self.values.push(micros.or_else(|| field(message, "timestamp")).unwrap_or(f64::NAN) / 1e6);
        for name in &self.fields {
            let value = field(message, name);
            self.values.push(value.unwrap_or(f64::NAN));
            if value.is_none() {
                self.missing = Some(name.clone());
            }
        }
    }

    fn rows(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(1 + self.fields.len())
    }

    fn check(&self) -> Result<(), String> {
        match &self.missing {
            Some(field) => Err(format!("the topic {} has no field {field}", self.name)),
            None if self.values.is_empty() => {
                Err(format!("the log has no messages of the topic {}", self.name))
            }
            None if self.rows().len() > Log::MAX_SAMPLES => Err(LogError::TooLong.to_string()),
            None => Ok(()),
        }
    }

    /// The samples in order of time, in which the logger does not always write them.
    fn sorted(&self) -> Vec<&[f64]> {
        let mut rows: Vec<_> = self.rows().collect();
        rows.sort_by(|a, b| a[0].total_cmp(&b[0]));
        rows
    }
}

fn field(message: &DataMessage, name: &str) -> Option<f64> {
    use FlattenedFieldType::*;
    let field =
        message.flattened_format.field_iter().find(|field| field.flattened_field_name == name)?;
    let bytes = &message.data[usize::from(field.offset)..];
    Some(match field.field_type {
        Int8 => i8::parse(bytes).into(),
        UInt8 | Bool | Char => u8::parse(bytes).into(),
        Int16 => i16::parse(bytes).into(),
        UInt16 => u16::parse(bytes).into(),
        Int32 => i32::parse(bytes).into(),
        UInt32 => u32::parse(bytes).into(),
        Int64 => i64::parse(bytes) as f64,
        UInt64 => u64::parse(bytes) as f64,
        Float => f32::parse(bytes).into(),
        Double => f64::parse(bytes),
    })
}

/// Passes each data message to `take`. If the file is cut short or damaged, returns where (bytes).
fn parse(path: &Path, mut take: impl FnMut(&DataMessage)) -> Result<Option<usize>, FileCause> {
    let mut file = BufReader::new(File::open(path)?);
    let mut read = |bytes: &mut Vec<u8>, count: usize| {
        file.by_ref().take(count as u64).read_to_end(bytes).map(|found| found == count)
    };
    let (mut parser, mut formats) = (LogParser::default(), Formats::default());
    parser.set_data_message_callback(&mut take);
    let (mut record, mut offset) = (Vec::new(), 0);
    if !read(&mut record, HEADER_BYTES)? || parser.consume_bytes(&record).is_err() {
        return Ok(Some(offset));
    }
    loop {
        offset += record.len();
        record.clear();
        read(&mut record, 3)?;
        let [low, high, kind] = record[..] else {
            return Ok((!record.is_empty()).then_some(offset));
        };
        let size = usize::from(u16::from_le_bytes([low, high]));
        // The parser panics on short records of several kinds, so it gets only those that are
        // needed (flags, formats, subscriptions and data), and only if they are long enough.
        let is_needed = b"BFAD".contains(&kind);
        if !read(&mut record, size)? || is_needed && size < 3 {
            return Ok(Some(offset));
        }
        match kind {
            b'F' => formats.define(&record[3..]),
            // The topic's name follows its instance and its number.
            b'A' => formats.subscribe(&record[6..])?,
            _ => {}
        }
        if is_needed && parser.consume_bytes(&record).is_err() {
            return Ok(Some(offset));
        }
    }
}

pub(super) fn read(
    path: &Path,
    mapping: &Mapping,
    channels: &[Channel],
    log: &mut Log,
) -> Result<(), FileError> {
    read_topics(path, mapping, channels, log).map_err(|cause| FileError::new(path, cause))
}

fn read_topics(
    path: &Path,
    mapping: &Mapping,
    channels: &[Channel],
    log: &mut Log,
) -> Result<(), FileCause> {
    mapping.refuse_pose_channels("a ULog")?;
    let frame = mapping.axes.frame(Axis::MINUS_Z)?;
    let mut positions =
        Topic::new("vehicle_local_position", &["x", "y", "z", "xy_valid", "z_valid"]);
    let mut attitudes = Topic::new("vehicle_attitude", &["q[0]", "q[1]", "q[2]", "q[3]"]);
    let battery = Source::product("battery_status.voltage_v", "battery_status.current_a");
    let mut others = Vec::new();
    for &channel in channels {
        let usual = (channel == Channel::Power).then_some(&battery);
        if let Some(source) = mapping.source(channel.name()).or(usual) {
            others.push((channel, source, Topic::of(source, channel)?));
        }
    }

    let damage = parse(path, |message| {
        let others = others.iter_mut().map(|(.., topic)| topic);
        others.chain([&mut positions, &mut attitudes]).for_each(|topic| topic.take(message));
    })?;
    let damage = damage.map(|offset| format!("the file is cut short or damaged at byte {offset}"));
    let check = |topic: &Topic| topic.check().map_err(|cause| damage.clone().unwrap_or(cause));
    check(&positions)?;
    check(&attitudes)?;

    let attitudes = attitudes.sorted();
    for row in positions.sorted() {
        let is_valid = row[4] != 0.0 && row[5] != 0.0;
        let rotation = rotation_at(&attitudes, row[0]).filter(|_| is_valid);
        log.push_pose(frame.pose(row[0], [row[1], row[2], row[3]], rotation))
            .map_err(|e| e.to_string())?;
    }
    for (channel, source, topic) in &others {
        let is_mapped = mapping.source(channel.name()).is_some();
        if is_mapped {
            check(topic)?;
        }
        // With no sensor, the battery's voltage is 0 and its current −1.
        for row in
            topic.sorted().into_iter().filter(|row| is_mapped || row[1..].iter().all(|&v| v > 0.0))
        {
            let value = source.convert(row[1..].iter().product());
            log.push(*channel, row[0], value).map_err(|error| error.to_string())?;
        }
    }
    if positions.rows().all(|row| row[4] == 0.0) {
        let depths = || positions.rows().map(|row| row[3]);
        let range = depths().fold(f64::MIN, f64::max) - depths().fold(f64::MAX, f64::min);
        log.warn(format!("PX4 never had a horizontal position (xy_valid is false), and its height varies by {range:.1} m"));
    }
    if let Some(damage) = damage {
        log.warn(format!("{damage}, and is read up to there"));
    }
    Ok(())
}

fn rotation_at(attitudes: &[&[f64]], time: f64) -> Option<Rotation> {
    let rotation = |row: &[f64]| Rotation::from_quaternion([row[1], row[2], row[3], row[4]]);
    let next = attitudes.partition_point(|row| row[0] < time);
    let after = *attitudes.get(next)?;
    if after[0] == time {
        return rotation(after);
    }
    let before = attitudes[next.checked_sub(1)?];
    let gap = Some(after[0] - before[0]).filter(|&gap| gap <= MAX_ATTITUDE_GAP)?;
    rotation(before)?.towards(rotation(after)?, (time - before[0]) / gap)
}
