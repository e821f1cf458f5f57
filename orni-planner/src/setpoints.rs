//! A plan's states and commands at chosen times.

use orni_dynamics::{Flight, FlightModel, Maneuver, State, Violation};
use serde::{Deserialize, Serialize};

use crate::Plan;

/// The planned state and command at one time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Setpoint {
    /// Time since the start of the plan (s).
    pub time: f64,
    /// The state.
    pub state: State,
    /// Tail deflection (rad).
    pub tail: f64,
    /// Flapping frequency (Hz); 0 is a glide.
    pub frequency: f64,
    /// Time since the present maneuver began, which is when the wing's phase was zero (s).
    pub maneuver_time: f64,
}

/// Evenly spaced [`Setpoint`]s; see [`Plan::setpoints`].
#[derive(Clone, Debug)]
pub struct Setpoints<'a> {
    flight: Flight<'a>,
    /// The maneuver under way and those after it.
    maneuvers: &'a [Maneuver],
    /// When the maneuver under way began (s).
    began: f64,
    period: f64,
    count: u64,
    ended: bool,
}

impl Plan {
    /// The setpoint at `time` (s), which is held to the plan's span. It flies the plan up to there,
    /// so use [`setpoints`](Self::setpoints) for many.
    pub fn sample(&self, model: &FlightModel, time: f64) -> Setpoint {
        self.setpoints(model, 1.0).advance_to(time.max(0.0))
    }

    /// Setpoints every `period` seconds (at least 0.1 ms) from the start, and one at the very end.
    pub fn setpoints<'a>(&'a self, model: &'a FlightModel, period: f64) -> Setpoints<'a> {
        Setpoints {
            flight: Flight::new(model, self.start).with_wind(self.wind),
            maneuvers: &self.maneuvers,
            began: 0.0,
            period: period.max(1e-4),
            count: 0,
            ended: false,
        }
    }
}

impl Setpoints<'_> {
    fn advance_to(&mut self, time: f64) -> Setpoint {
        let (mut command, mut began) = (Maneuver::default(), 0.0);
        self.ended = true;
        while let Some((&maneuver, rest)) = self.maneuvers.split_first() {
            (command, began) = (maneuver, self.began);
            let (now, end) = (self.flight.time(), self.began + maneuver.duration);
            let part = maneuver.lasting((time.min(end) - now).max(0.0));
            if self.flight.resume(part, now - self.began, |_| Ok::<_, Violation>(())).is_err() {
                break;
            }
            if time < end {
                self.ended = false;
                break;
            }
            (self.maneuvers, self.began) = (rest, end);
        }
        Setpoint {
            time: if self.ended { self.flight.time() } else { time },
            state: self.flight.state(),
            tail: command.tail,
            frequency: command.frequency,
            maneuver_time: self.flight.time() - began,
        }
    }
}

impl Iterator for Setpoints<'_> {
    type Item = Setpoint;

    fn next(&mut self) -> Option<Setpoint> {
        if self.ended {
            return None;
        }
        let time = if self.count == 0 { 0.0 } else { self.count as f64 * self.period };
        self.count += 1;
        Some(self.advance_to(time))
    }
}
