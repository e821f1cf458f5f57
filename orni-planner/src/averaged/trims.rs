//! An averaged vehicle's steady flights, from which its routes, sketches and sizes follow.

use alloc::vec::Vec;

use orni_dynamics::averaged::Commands;
use orni_dynamics::{AveragedModel, Model};
use orni_math::Vector;
use orni_trajectory::Scaling;

pub(super) type Task<'a> = orni_trajectory::Task<'a, AveragedModel>;

/// Routes turn with this share of the greatest roll, and dive at up to this share of the greatest
/// airspeed, which leaves the rest for corrections.
const ROLL_SHARE: f64 = 0.8;
const SPEED_SHARE: f64 = 0.8;
/// The phugoid's period is about this many times U/g, and the natural time 0.4 of that.
const TIME_PER_SPEED: f64 = 1.85;

/// A steady, straight flight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steady {
    /// Height gained per metre of horizontal way through the air.
    pub slope: f64,
    pub speed: f64,
    pub tail: f64,
    pub frequency: f64,
    /// Energy per metre of that way (J/m).
    pub price: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Trims {
    /// The cheapest known way to hold each slope, from the steepest dive up. Never empty.
    table: Vec<Steady>,
    /// Level flight, or the nearest to it.
    pub cruise: Steady,
    /// The height that the flattest glide loses per metre.
    pub sink: f64,
    /// The time in which the path answers the tail (s).
    pub time: f64,
    /// The radius of a route's turns in still air (m).
    pub radius: f64,
    pub gravity: f64,
}

impl Trims {
    pub(super) fn new(model: &AveragedModel) -> Self {
        let (vehicle, limits) = (model.vehicle(), model.vehicle().limits);
        let steady = |trim: orni_dynamics::averaged::Trim| {
            let (sin, cos) = libm::sincos(trim.path_angle);
            Steady {
                slope: sin / cos,
                speed: trim.speed,
                tail: trim.tail,
                frequency: trim.frequency,
                price: trim.power / (trim.speed * cos),
            }
        };
        let speeds = model
            .airspeeds()
            .step_by(4)
            .filter(|&speed| speed <= SPEED_SHARE * limits.max_airspeed);
        let mut table: Vec<Steady> =
            speeds.clone().filter_map(|speed| model.trim(speed, 0.0).map(steady)).collect();
        let best_glide = table.iter().copied().max_by(|a, b| a.slope.total_cmp(&b.slope));
        table.retain(|glide| best_glide.is_some_and(|best| glide.speed >= best.speed));
        let near =
            |&speed: &f64| best_glide.is_none_or(|best| (0.6..1.1).contains(&(speed / best.speed)));
        let level = speeds.filter(near).filter_map(|speed| model.level_trim(speed).map(steady));
        let cruise = level.min_by(|a, b| a.price.total_cmp(&b.price)).or(best_glide);
        // A vehicle that cannot be trimmed still gets sizes: those of a lift coefficient of ½.
        let speed = 2.0
            * libm::sqrt(
                vehicle.mass * vehicle.gravity / (vehicle.air_density * vehicle.wing.area),
            );
        let guess = Steady {
            slope: -0.1,
            speed,
            tail: 0.5 * (limits.min_tail + limits.max_tail),
            frequency: 0.0,
            price: vehicle.power.idle / speed,
        };
        let (cruise, flattest) = (cruise.unwrap_or(guess), best_glide.unwrap_or(guess).slope);
        let powered = (1..=12).filter_map(|step| {
            model.trim(cruise.speed, limits.max_frequency * f64::from(step) / 12.0).map(steady)
        });
        table.extend(powered.filter(|trim| trim.slope > flattest).chain([cruise]));
        table.sort_unstable_by(|a, b| a.slope.total_cmp(&b.slope));
        Self {
            table,
            cruise,
            sink: (-flattest).clamp(0.01, 2.0),
            time: (TIME_PER_SPEED * cruise.speed / vehicle.gravity).max(4.0 * limits.min_duration),
            radius: cruise.speed * cruise.speed
                / (vehicle.gravity * libm::tan(ROLL_SHARE * limits.max_roll).max(0.01)),
            gravity: vehicle.gravity,
        }
    }

    /// The steepest steady dive and climb, as slopes.
    pub(super) fn slopes(&self) -> [f64; 2] {
        [self.table[0].slope, self.table[self.table.len() - 1].slope]
    }

    /// The steady flight on a `slope`, or on the nearest that can be held.
    pub(super) fn on_slope(&self, slope: f64) -> Steady {
        let above = self.table.partition_point(|steady| steady.slope < slope);
        let (low, high) =
            (self.table[above.saturating_sub(1)], self.table[above.min(self.table.len() - 1)]);
        let share = ((slope - low.slope) / (high.slope - low.slope).max(1e-9)).clamp(0.0, 1.0);
        let blend = |field: fn(&Steady) -> f64| field(&low) + share * (field(&high) - field(&low));
        Steady {
            slope: blend(|s| s.slope),
            speed: blend(|s| s.speed),
            tail: blend(|s| s.tail),
            frequency: blend(|s| s.frequency),
            price: blend(|s| s.price),
        }
    }

    /// The distance flown in [`time`](Self::time) (m).
    pub(super) fn length(&self) -> f64 {
        self.cruise.speed * self.time
    }

    /// The height that `speed` could be traded for by slowing to the cruise (m).
    pub(super) fn speed_height(&self, speed: f64) -> f64 {
        (speed * speed - self.cruise.speed * self.cruise.speed) / (2.0 * self.gravity)
    }

    /// The horizontal way in which a `rise` can be flown steadily, if that is more than `way` (m).
    pub(super) fn way_for(&self, way: f64, rise: f64) -> f64 {
        let [dive, climb] = self.slopes();
        way.max(rise / climb.max(0.02)).max(rise / dive.min(-0.02))
    }

    /// The sizes for refinement.
    pub(super) fn scaling(&self, model: &AveragedModel) -> Scaling<AveragedModel> {
        let (mut scaling, limits, [low, high]) =
            (Scaling::of(model), model.vehicle().limits, model.control_range(0));
        // The tail's travel from the steepest dive to the cruise.
        let travel = (self.table[0].tail - self.cruise.tail).abs().clamp(0.03, 0.3);
        (scaling.time, scaling.price_time) = (self.time, 0.5 * self.time);
        scaling.control_step = Commands {
            tail: 0.25 * travel,
            frequency: 0.08 * limits.max_frequency.max(1.0),
            roll: 0.12,
        };
        scaling.useful_range[0] =
            Commands { tail: self.cruise.tail, ..low.plus(0.5, high.plus(-1.0, low)) };
        scaling.useful_range[1].tail = 2.0 * travel;
        scaling.price = [model.vehicle().power.idle * self.time; 2];
        scaling
    }
}
