//! Where a flight must go.

use core::f64::consts::{FRAC_PI_2, PI, TAU};

use orni_dynamics::{MAX_AIRSPEED, OutOfRange};
use orni_math::check_key;
use orni_world::{MAX_COORDINATE, Point};
use serde::{Deserialize, Serialize};

/// The longest way from a start through its waypoints to its goal, in straight lines (m).
pub const MAX_DISTANCE: f64 = 10_000.0;
pub(crate) const ANYWHERE: [f64; 2] = [-MAX_COORDINATE, MAX_COORDINATE];

/// Where a flight must end, and how.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Goal {
    /// Position forward (m).
    pub x: f64,
    /// Position up (m).
    pub z: f64,
    /// How far from that position the flight may end (m).
    #[serde(default = "default_tolerance")]
    pub tolerance: f64,
    /// The greatest speed over the ground on arrival (m/s).
    #[serde(default)]
    pub max_speed: Option<f64>,
    /// The least and greatest pitch on arrival (rad).
    #[serde(default)]
    pub pitch: Option<[f64; 2]>,
    /// Position to the left (m). Without it the goal is at y = 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub y: Option<f64>,
    /// The least speed over the ground on arrival (m/s).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub min_speed: Option<f64>,
    /// The headings allowed on arrival, anticlockwise from the first to the last (rad).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub heading: Option<[f64; 2]>,
    /// The most energy for the whole flight (J).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_energy: Option<f64>,
}

fn default_tolerance() -> f64 {
    Goal::DEFAULT_TOLERANCE
}

impl Goal {
    /// 5 cm.
    pub const DEFAULT_TOLERANCE: f64 = 0.05;

    /// Within 5 cm of `(x, z)`, at any speed and pitch.
    pub fn at(x: f64, z: f64) -> Self {
        Self {
            x,
            z,
            tolerance: Self::DEFAULT_TOLERANCE,
            max_speed: None,
            pitch: None,
            y: None,
            min_speed: None,
            heading: None,
            max_energy: None,
        }
    }

    /// Sets the tolerance (m).
    #[must_use]
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Limits the speed over the ground on arrival (m/s).
    #[must_use]
    pub fn with_max_speed(self, speed: f64) -> Self {
        Self { max_speed: Some(speed), ..self }
    }

    /// Limits the pitch on arrival (rad).
    #[must_use]
    pub fn with_pitch(self, least: f64, greatest: f64) -> Self {
        Self { pitch: Some([least, greatest]), ..self }
    }

    /// Sets the position to the left (m), which makes the problem three-dimensional.
    #[must_use]
    pub fn with_y(self, y: f64) -> Self {
        Self { y: Some(y), ..self }
    }

    /// Sets the least speed over the ground on arrival (m/s).
    #[must_use]
    pub fn with_min_speed(self, speed: f64) -> Self {
        Self { min_speed: Some(speed), ..self }
    }

    /// Limits the heading on arrival to the arc that runs anticlockwise from `first` to `last` (rad).
    #[must_use]
    pub fn with_heading(self, first: f64, last: f64) -> Self {
        Self { heading: Some([first, last]), ..self }
    }

    /// Limits the energy of the whole flight (J).
    #[must_use]
    pub fn with_max_energy(self, energy: f64) -> Self {
        Self { max_energy: Some(energy), ..self }
    }

    /// Its position, as `[x, y, z]` (m).
    pub fn position(&self) -> Point {
        [self.x, self.y.unwrap_or(0.0), self.z]
    }

    /// Whether it limits the speed, pitch or heading on arrival.
    pub fn limits_arrival(&self) -> bool {
        self.max_speed.or(self.min_speed).is_some() || self.pitch.or(self.heading).is_some()
    }

    /// The middle of the arc of [`heading`](Self::heading), and half of its length (rad).
    pub fn heading_arc(&self) -> Option<(f64, f64)> {
        self.heading.map(|[first, last]| {
            let half = 0.5 * (last - first + if last < first { TAU } else { 0.0 });
            (first + half, half)
        })
    }

    /// Checks that each number is in its range.
    pub fn validate(&self) -> Result<(), OutOfRange> {
        let [x, y, z] = self.position();
        check_key!("goal", "x", x, ANYWHERE, "m")?;
        check_key!("goal", "y", y, ANYWHERE, "m")?;
        check_key!("goal", "z", z, ANYWHERE, "m")?;
        check_key!("goal", "tolerance", self.tolerance, [0.001, MAX_DISTANCE], "m")?;
        let fastest = self.max_speed.unwrap_or(2.0 * MAX_AIRSPEED);
        check_key!("goal", "max_speed", fastest, [0.0, 2.0 * MAX_AIRSPEED], "m/s")?;
        check_key!("goal", "min_speed", self.min_speed.unwrap_or(0.0), [0.0, fastest], "m/s")?;
        check_key!("goal", "max_energy", self.max_energy.unwrap_or(0.0), [0.0, 1e12], "J")?;
        if let Some([least, greatest]) = self.pitch {
            OutOfRange::check("least goal pitch", least, [-FRAC_PI_2, FRAC_PI_2], "rad")
                .and_then(|()| {
                    OutOfRange::check("greatest goal pitch", greatest, [least, PI], "rad")
                })
                .map_err(|error| error.under("goal.pitch"))?;
        }
        if let Some([first, last]) = self.heading {
            check_key!("goal", "heading", first, [-2.0 * TAU, 2.0 * TAU], "rad")?;
            check_key!("goal", "heading", last, [first - TAU, 2.0 * TAU], "rad")?;
        }
        Ok(())
    }
}

/// A sphere that a flight must pass through.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Waypoint {
    /// Position forward (m).
    pub x: f64,
    /// Position to the left (m).
    #[serde(default)]
    pub y: f64,
    /// Position up (m).
    pub z: f64,
    /// Its radius (m), at least 2 cm.
    pub tolerance: f64,
}

impl Waypoint {
    /// Within `tolerance` of `[x, y, z]` (m).
    pub fn new([x, y, z]: Point, tolerance: f64) -> Self {
        Self { x, y, z, tolerance }
    }

    /// Its centre, as `[x, y, z]` (m).
    pub fn position(&self) -> Point {
        [self.x, self.y, self.z]
    }

    /// Checks that each number is in its range.
    pub fn validate(&self) -> Result<(), OutOfRange> {
        let placed = |value| OutOfRange::check("a waypoint's coordinate", value, ANYWHERE, "m");
        (self.position().into_iter().try_for_each(placed))
            .and_then(|()| {
                OutOfRange::check(
                    "a waypoint's tolerance",
                    self.tolerance,
                    [0.02, MAX_DISTANCE],
                    "m",
                )
            })
            .map_err(|error| error.under("waypoints"))
    }
}
