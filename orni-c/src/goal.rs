//! Where a flight must go.

use orni::{Goal, Waypoint};

use crate::state::OrniVector;

/// Where a flight must end, and how. Zero it, and then set the position and the tolerance. Each
/// limit counts only if its flag is set.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrniGoal {
    /// Its position (m).
    pub position: OrniVector,
    /// How far from there the flight may end (m), at least 1 mm.
    pub tolerance: f64,
    /// Whether the vehicle may leave the vertical plane along x, as to circle or to go around. Any y
    /// but 0 implies it.
    pub may_turn: bool,
    /// Whether `min_speed` counts.
    pub has_min_speed: bool,
    /// The least speed over the ground on arrival (m/s).
    pub min_speed: f64,
    /// Whether `max_speed` counts.
    pub has_max_speed: bool,
    /// The greatest speed over the ground on arrival (m/s).
    pub max_speed: f64,
    /// Whether `pitch` counts.
    pub has_pitch: bool,
    /// The least and the greatest pitch on arrival (rad).
    pub pitch: [f64; 2],
    /// Whether `heading` counts.
    pub has_heading: bool,
    /// The headings allowed on arrival, anticlockwise from the first to the last (rad).
    pub heading: [f64; 2],
    /// Whether `max_energy` counts.
    pub has_max_energy: bool,
    /// The most energy for the whole flight (J).
    pub max_energy: f64,
}

/// A sphere that a flight must pass through.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OrniWaypoint {
    /// Its centre (m).
    pub position: OrniVector,
    /// Its radius (m), at least 2 cm.
    pub tolerance: f64,
}

impl From<OrniGoal> for Goal {
    fn from(given: OrniGoal) -> Self {
        let OrniVector { x, y, z } = given.position;
        let mut goal = Self::at(x, z).with_tolerance(given.tolerance);
        goal.y = (given.may_turn || y != 0.0).then_some(y);
        goal.min_speed = given.has_min_speed.then_some(given.min_speed);
        goal.max_speed = given.has_max_speed.then_some(given.max_speed);
        goal.pitch = given.has_pitch.then_some(given.pitch);
        goal.heading = given.has_heading.then_some(given.heading);
        goal.max_energy = given.has_max_energy.then_some(given.max_energy);
        goal
    }
}

impl From<Goal> for OrniGoal {
    fn from(goal: Goal) -> Self {
        Self {
            position: goal.position().into(),
            tolerance: goal.tolerance,
            may_turn: goal.y.is_some(),
            has_min_speed: goal.min_speed.is_some(),
            min_speed: goal.min_speed.unwrap_or_default(),
            has_max_speed: goal.max_speed.is_some(),
            max_speed: goal.max_speed.unwrap_or_default(),
            has_pitch: goal.pitch.is_some(),
            pitch: goal.pitch.unwrap_or_default(),
            has_heading: goal.heading.is_some(),
            heading: goal.heading.unwrap_or_default(),
            has_max_energy: goal.max_energy.is_some(),
            max_energy: goal.max_energy.unwrap_or_default(),
        }
    }
}

impl From<OrniWaypoint> for Waypoint {
    fn from(waypoint: OrniWaypoint) -> Self {
        Self::new(waypoint.position.into(), waypoint.tolerance)
    }
}
