//! A plan's states and commands at chosen times.

use orni_dynamics::{Flight, FlightModel, Model, ModelExt, Segment, Violation, Wind};
use orni_math::Vector;
use serde::{Deserialize, Serialize};

use crate::Plan;

/// A sample this near the end of a plan, as a share of its length, is the end but for rounding.
const ROUNDING: f64 = 1e-9;

/// The planned state and command at one time. It dereferences to its [`control`](Self::control), so
/// that the command reads `setpoint.tail` and `setpoint.frequency`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setpoint<S = orni_dynamics::State, C = orni_dynamics::published::Controls<f64>> {
    /// Time since the start of the plan (s).
    pub time: f64,
    /// The state.
    pub state: S,
    /// The controls.
    #[serde(flatten)]
    pub control: C,
    /// Time since the present maneuver began, which is when the wing's phase was zero (s).
    pub maneuver_time: f64,
    /// Velocity over the ground, as `[x, y, z]` (m/s).
    pub ground_velocity: [f64; 3],
    /// The energy used so far (J).
    pub energy: f64,
}

impl<S: Copy, C: Copy> Copy for Setpoint<S, C> {}

impl<S, C> core::ops::Deref for Setpoint<S, C> {
    type Target = C;

    fn deref(&self) -> &C {
        &self.control
    }
}

/// Evenly spaced [`Setpoint`]s; see [`Plan::setpoints`].
#[derive(Clone, Debug)]
pub struct Setpoints<'a, M: Model = FlightModel> {
    model: &'a M,
    flight: Flight<'a, M>,
    wind: Wind<'a>,
    /// The maneuver under way and those after it.
    maneuvers: &'a [M::Maneuver],
    /// When the maneuver under way began (s).
    began: f64,
    energy: f64,
    duration: f64,
    period: f64,
    count: u64,
    ended: bool,
}

impl<M: Model> Plan<M> {
    /// The setpoint at `time` (s), which is held to the plan's span. It flies the plan up to there,
    /// so use [`setpoints`](Self::setpoints) for many.
    pub fn sample(&self, model: &M, time: f64) -> Setpoint<M::State, M::Control<f64>> {
        self.setpoints(model, 1.0).advance_to(time.max(0.0))
    }

    /// Setpoints every `period` seconds (at least 0.1 ms) from the start, and one at the very end.
    pub fn setpoints<'a>(&'a self, model: &'a M, period: f64) -> Setpoints<'a, M> {
        Setpoints {
            model,
            flight: Flight::new(model, self.start).with_wind(self.air()),
            wind: self.air(),
            maneuvers: &self.maneuvers,
            began: 0.0,
            energy: 0.0,
            duration: self.duration(),
            period: period.max(1e-4),
            count: 0,
            ended: false,
        }
    }
}

impl<M: Model> Setpoints<'_, M> {
    fn advance_to(&mut self, time: f64) -> Setpoint<M::State, M::Control<f64>> {
        // Files give times to a microsecond, so a sample nearer the end than that would repeat it.
        let time =
            if time >= self.duration * (1.0 - ROUNDING) - 1e-6 { f64::INFINITY } else { time };
        let (mut control, mut began) = (Vector::filled(0.0), 0.0);
        self.ended = true;
        while let Some((&maneuver, rest)) = self.maneuvers.split_first() {
            (control, began) = (maneuver.control(), self.began);
            let (now, end) = (self.flight.time(), self.began + maneuver.duration());
            let (from, part) = (self.flight.motion(), (time.min(end) - now).max(0.0));
            let flown = self
                .flight
                .resume(maneuver.with_duration(part), now - self.began, |_| Ok::<_, Violation>(()));
            self.energy +=
                self.model.energy(&from, &self.flight.motion(), &control, self.flight.time() - now);
            if flown.is_err() || time < end {
                self.ended = flown.is_err();
                break;
            }
            (self.maneuvers, self.began) = (rest, end);
        }
        Setpoint {
            time: if self.ended { self.flight.time() } else { time },
            state: self.flight.state(),
            control,
            maneuver_time: self.flight.time() - began,
            ground_velocity: self.model.ground_velocity(&self.flight.motion(), self.wind),
            energy: self.energy,
        }
    }
}

impl<M: Model> Iterator for Setpoints<'_, M> {
    type Item = Setpoint<M::State, M::Control<f64>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let time = if self.count == 0 { 0.0 } else { self.count as f64 * self.period };
        self.count += 1;
        Some(self.advance_to(time))
    }
}
