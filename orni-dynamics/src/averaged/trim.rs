//! Steady flight, and the figures that an engineer checks first.

use orni_math::{Real, sin_cos};
use serde::Serialize;

use super::{AveragedModel, Commands, Motion};
use crate::{Conditions, Model};

/// Airspeeds and frequencies are searched in this many steps.
const GRID: usize = 120;

/// Straight flight at a constant velocity, within the vehicle's limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Trim {
    /// Airspeed (m/s).
    pub speed: f64,
    /// Flapping frequency (Hz).
    pub frequency: f64,
    /// Tail deflection (rad).
    pub tail: f64,
    /// Angle of attack (rad).
    pub attack: f64,
    /// Angle of the path above the horizon (rad).
    pub path_angle: f64,
    /// The power drawn (W).
    pub power: f64,
}

/// A vehicle's steady flight at a glance. A kind of flight that it cannot hold is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Performance {
    /// How far the neutral point is behind the centre of mass, in mean chords. The vehicle is
    /// statically stable in pitch if this is positive.
    pub static_margin: f64,
    /// The slowest glide before the wing stalls.
    pub stall: Option<Trim>,
    /// The flattest glide.
    pub best_glide: Option<Trim>,
    /// The level flight that uses the least energy per metre.
    pub cruise: Option<Trim>,
    /// The fastest gain of height.
    pub best_climb: Option<Trim>,
}

impl Trim {
    /// The rate of climb (m/s); negative in a descent.
    pub fn climb_rate(&self) -> f64 {
        self.speed * sin_cos(self.path_angle).0
    }

    /// The same flight as a motion at the origin, heading along x.
    pub fn motion(&self) -> Motion<f64> {
        let Self { speed, frequency, tail, attack, path_angle, .. } = *self;
        Motion { speed, attack, pitch: attack + path_angle, tail, frequency, ..Motion::default() }
    }
}

impl AveragedModel {
    /// The steady flight at an airspeed (m/s) and a `frequency` (Hz), if there is one within the
    /// limits with the wing's flow attached.
    pub fn trim(&self, speed: f64, frequency: f64) -> Option<Trim> {
        let (vehicle, power) = (self.vehicle(), self.vehicle().power.at(frequency));
        let at = |[attack, tail, path_angle]: [f64; 3]| Trim {
            speed,
            frequency,
            tail,
            attack,
            path_angle,
            power,
        };
        let imbalance = |unknowns| {
            let rates =
                self.rates(&at(unknowns).motion(), &Commands::default(), &Conditions::still(0.0));
            [rates.attack, rates.pitch_rate, rates.speed]
        };
        let trim = at(newton(imbalance, [-vehicle.wing.incidence, -vehicle.tail.incidence, 0.0])?);
        let allowed = (vehicle.limits.min_tail..=vehicle.limits.max_tail).contains(&trim.tail)
            && (trim.attack + vehicle.wing.incidence).abs() <= vehicle.wing.stall_angle
            && self.residuals(&trim.motion(), &Commands::default()).iter().all(|&past| past <= 0.0);
        allowed.then_some(trim)
    }

    /// Level flight at an airspeed (m/s), if the vehicle can hold it.
    pub fn level_trim(&self, speed: f64) -> Option<Trim> {
        let (mut low, mut high) = (0.0, self.vehicle().limits.max_frequency);
        let mut level = self.trim(speed, high).filter(|trim| trim.path_angle >= 0.0);
        for _ in 0..20 {
            let middle = 0.5 * (low + high);
            match self.trim(speed, middle) {
                Some(trim) if trim.path_angle >= 0.0 => (high, level) = (middle, Some(trim)),
                // Too steep a climb has no trim either, and lies above every level flight.
                None if level.is_none() => high = middle,
                _ => low = middle,
            }
        }
        level.filter(|trim| trim.path_angle < 1e-3)
    }

    /// Airspeeds across the envelope, in even steps (m/s).
    pub fn airspeeds(&self) -> impl Iterator<Item = f64> + Clone + use<> {
        let (low, high) = (self.vehicle().limits.min_airspeed, self.vehicle().limits.max_airspeed);
        (0..=GRID).map(move |step| low + (high - low) * step as f64 / GRID as f64)
    }

    /// The steepest steady climb at an airspeed (m/s), which may be a descent.
    pub fn steepest_trim(&self, speed: f64) -> Option<Trim> {
        let fastest = self.vehicle().limits.max_frequency;
        (0..=10).rev().find_map(|tenths| self.trim(speed, fastest * f64::from(tenths) / 10.0))
    }

    /// Stability, stall, best glide, cruise and climb.
    pub fn performance(&self) -> Performance {
        let best = |trim: &dyn Fn(f64) -> Option<Trim>, merit: fn(&Trim) -> f64| {
            self.airspeeds().filter_map(trim).max_by(|a, b| merit(a).total_cmp(&merit(b)))
        };
        let glide = |speed| self.trim(speed, 0.0);
        let (vehicle, wing, tail) = (self.vehicle(), self.vehicle().wing, self.vehicle().tail);
        let lifts =
            [wing.area * wing.lift_slope, tail.area * tail.lift_slope * (1.0 - vehicle.downwash)];
        let neutral_point =
            (lifts[0] * wing.forward_arm + lifts[1] * tail.forward_arm) / (lifts[0] + lifts[1]);
        Performance {
            static_margin: -neutral_point * wing.span / wing.area,
            stall: best(&glide, |trim| -trim.speed),
            best_glide: best(&glide, |trim| trim.path_angle),
            cruise: best(&|speed| self.level_trim(speed), |trim| trim.speed / trim.power),
            best_climb: best(&|speed| self.steepest_trim(speed), Trim::climb_rate)
                .filter(|trim| trim.path_angle > 0.0),
        }
    }
}

/// A root of three equations in three angles, by Newton's method and Cramer's rule.
fn newton(equations: impl Fn([f64; 3]) -> [f64; 3], mut angles: [f64; 3]) -> Option<[f64; 3]> {
    const NUDGE: f64 = 1e-6;
    const LONGEST_STEP: f64 = 0.25;
    let determinant = |[a, b, c]: [[f64; 3]; 3]| {
        (0..3)
            .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
            .sum::<f64>()
    };
    for _ in 0..16 {
        let value = equations(angles);
        let columns = [0, 1, 2].map(|column| {
            let mut nudged = angles;
            nudged[column] += NUDGE;
            let moved = equations(nudged);
            [0, 1, 2].map(|row| (moved[row] - value[row]) / NUDGE)
        });
        let step = [0, 1, 2].map(|column| {
            let mut replaced = columns;
            replaced[column] = value;
            determinant(replaced) / determinant(columns)
        });
        let length = Real::sqrt(step.iter().map(|part| part * part).sum::<f64>());
        let share = (LONGEST_STEP / length).min(1.0);
        angles = [0, 1, 2].map(|i| angles[i] - share * step[i]);
        if length < 1e-7 {
            return Some(angles);
        }
    }
    None
}
