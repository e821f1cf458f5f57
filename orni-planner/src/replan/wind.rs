//! Telling gusts from steady wind.

use orni_dynamics::State;

use super::Measurement;

/// The steady wind follows the measured one this slowly, in gust lifetimes.
const STEADY_LAG: f64 = 30.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct WindEstimate {
    steady: [f64; 2],
    /// How long a gust lasts (s).
    gust_time: f64,
    updated: Option<f64>,
}

impl WindEstimate {
    pub(super) fn new(steady: [f64; 2], gust_time: f64) -> Self {
        Self { steady, gust_time, updated: None }
    }

    /// The constant wind that best stands for the next `horizon` seconds, in which any gust dies
    /// away, and the state that has the measured velocity over the ground in that wind.
    pub(super) fn update(
        &mut self,
        time: f64,
        measured: Measurement,
        horizon: f64,
    ) -> (State, [f64; 2]) {
        let Some(ground) = measured.ground_velocity else { return (measured.state, self.steady) };
        let air = measured.state.ground_velocity([0.0; 2]);
        let elapsed = time - self.updated.replace(time).unwrap_or(time);
        let learning = (elapsed / (STEADY_LAG * self.gust_time)).clamp(0.0, 1.0);
        let lifetimes = (horizon / self.gust_time).max(1e-6);
        let lasting = -libm::expm1(-lifetimes) / lifetimes;
        let wind = [0, 1].map(|axis| {
            let gust = ground[axis] - air[axis] - self.steady[axis];
            self.steady[axis] += learning * gust;
            self.steady[axis] + (1.0 - learning) * lasting * gust
        });
        (measured.state.with_ground_velocity(ground, wind), wind)
    }
}
