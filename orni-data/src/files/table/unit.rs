//! The units that a header may give its columns.

use std::f64::consts::PI;

/// What a column measures.
#[derive(Clone, Copy, PartialEq)]
enum Dimension {
    Length,
    Time,
    Angle,
    Speed,
    AngularRate,
    Frequency,
    Energy,
    Power,
}

use Dimension::{Angle, AngularRate, Energy, Frequency, Length, Power, Speed, Time};

/// The columns of orni's own tables. Any other column may have a unit of any dimension.
#[rustfmt::skip]
const COLUMNS: [(Dimension, &str, &[&str]); 8] = [
    (Length, "a length", &["x", "y", "z", "goal_x", "goal_y", "goal_z", "tolerance"]),
    (Time, "a time", &["time", "duration", "maneuver_time"]),
    (Angle, "an angle", &[
        "roll", "pitch", "heading", "tail", "goal_pitch", "min_pitch", "max_pitch",
        "tail_command", "roll_command",
    ]),
    (Speed, "a speed", &[
        "u", "w", "goal_u", "goal_w", "min_speed", "max_speed", "wind_x", "wind_y", "wind_z",
    ]),
    (AngularRate, "an angular rate", &["pitch_rate", "goal_pitch_rate"]),
    (Frequency, "a frequency", &["frequency", "frequency_command"]),
    (Energy, "an energy", &["energy", "max_energy", "reference_energy"]),
    (Power, "a power", &["power"]),
];

/// Each unit's spellings, the usual one first, and its size in SI units.
#[rustfmt::skip]
const UNITS: [(Dimension, &[&str], Scale); 29] = [
    (Length, &["m", "metre", "metres", "meter", "meters"], Scale::ONE),
    (Length, &["mm", "millimetres", "millimeters"], Scale(1.0, 1e3)),
    (Length, &["cm", "centimetres", "centimeters"], Scale(1.0, 1e2)),
    (Length, &["km"], Scale(1e3, 1.0)),
    (Length, &["ft", "feet"], Scale(3048.0, 1e4)),
    (Length, &["in", "inch", "inches"], Scale(254.0, 1e4)),
    (Time, &["s", "sec", "secs", "second", "seconds"], Scale::ONE),
    (Time, &["ms", "msec", "milliseconds"], Scale(1.0, 1e3)),
    (Time, &["us", "\u{b5}s", "\u{3bc}s", "usec", "microseconds"], Scale(1.0, 1e6)),
    (Time, &["ns", "nanoseconds"], Scale(1.0, 1e9)),
    (Angle, &["rad", "radian", "radians"], Scale::ONE),
    (Angle, &["deg", "°", "degree", "degrees"], Scale(PI, 180.0)),
    (Speed, &["m/s", "mps", "m/sec"], Scale::ONE),
    (Speed, &["mm/s"], Scale(1.0, 1e3)),
    (Speed, &["cm/s"], Scale(1.0, 1e2)),
    (Speed, &["km/h", "kmh", "kph"], Scale(1e3, 3600.0)),
    (Speed, &["ft/s"], Scale(3048.0, 1e4)),
    (Speed, &["mph"], Scale(44_704.0, 1e5)),
    (Speed, &["kn", "kt", "kts", "knots"], Scale(1852.0, 3600.0)),
    (AngularRate, &["rad/s", "rad/sec"], Scale::ONE),
    (AngularRate, &["deg/s", "°/s", "deg/sec", "dps"], Scale(PI, 180.0)),
    (Frequency, &["Hz", "1/s"], Scale::ONE),
    (Frequency, &["rpm", "1/min"], Scale(1.0, 60.0)),
    (Energy, &["J", "joules"], Scale::ONE),
    (Energy, &["kJ"], Scale(1e3, 1.0)),
    (Energy, &["Wh"], Scale(3600.0, 1.0)),
    (Energy, &["mWh"], Scale(3600.0, 1e3)),
    (Power, &["W", "watts"], Scale::ONE),
    (Power, &["mW"], Scale(1.0, 1e3)),
];

/// A unit's size as a fraction, so that 60,000 mm is exactly 60 m.
#[derive(Clone, Copy)]
pub(super) struct Scale(f64, f64);

impl Scale {
    pub(super) const ONE: Self = Self(1.0, 1.0);

    /// The size of `unit`, in any letter case, if it suits the column `name`.
    pub(super) fn of(name: &str, unit: &str) -> Result<Self, String> {
        let column = COLUMNS.iter().find(|(.., names)| names.contains(&name));
        let suitable = UNITS.iter().filter(|(of, ..)| column.is_none_or(|column| column.0 == *of));
        let unit = unit.replace(char::is_whitespace, "");
        let is_unit = |spelling: &&str| spelling.eq_ignore_ascii_case(&unit);
        if let Some(&(.., scale)) = suitable.clone().find(|known| known.1.iter().any(is_unit)) {
            return Ok(scale);
        }
        let choices = suitable.map(|known| known.1[0]).collect::<Vec<_>>().join(", ");
        Err(match column {
            Some((_, dimension, _)) => {
                format!("{name} is {dimension}, so its unit {unit:?} must be one of {choices}")
            }
            None => format!("{name} has the unknown unit {unit:?}"),
        })
    }

    pub(super) fn to_si(self, value: f64) -> f64 {
        value * self.0 / self.1
    }
}
