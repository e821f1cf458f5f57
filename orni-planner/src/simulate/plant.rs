//! A vehicle and a sky that differ from the model.

use orni_dynamics::{Flight, FlightModel, Maneuver, State, Step, Vehicle, VehicleError, Violation};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::{Disturbances, Measurement, Problem};

/// The gust changes this often (s).
pub(super) const TICK: f64 = 0.01;

/// One run's true flight. A clone meets the same gusts, whatever it is told to do.
#[derive(Clone)]
pub(super) struct Plant {
    pub model: FlightModel,
    pub state: State,
    pub time: f64,
    disturbances: Disturbances,
    steady_wind: [f64; 2],
    gust: [f64; 2],
    ticks: u64,
    tail: Option<f64>,
    weather: ChaCha8Rng,
    noise: ChaCha8Rng,
}

fn gaussian(random: &mut ChaCha8Rng, deviation: f64) -> f64 {
    deviation * random.sample::<f64, _>(StandardNormal)
}

impl Plant {
    pub(super) fn new(
        mut vehicle: Vehicle,
        problem: &Problem,
        disturbances: Disturbances,
        (seed, run): (u64, u64),
    ) -> Result<Self, VehicleError> {
        let [mut weather, noise] = [0, 1].map(|stream| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            random.set_stream(2 * run + stream);
            random
        });
        vehicle.mass *= 1.0 + disturbances.mass_error * weather.random_range(-1.0..=1.0);
        let drag = 1.0 + disturbances.drag_error * weather.random_range(-1.0..=1.0);
        for coefficient in [&mut vehicle.wing.drag, &mut vehicle.tail.drag, &mut vehicle.body_drag]
        {
            *coefficient *= drag;
        }
        Ok(Self {
            model: FlightModel::new(vehicle)?,
            state: problem.start,
            time: 0.0,
            disturbances,
            steady_wind: problem.site.wind(),
            gust: [(); 2].map(|()| gaussian(&mut weather, disturbances.gust)),
            ticks: 0,
            tail: None,
            weather,
            noise,
        })
    }

    pub(super) fn wind(&self) -> [f64; 2] {
        [0, 1].map(|axis| self.steady_wind[axis] + self.gust[axis])
    }

    pub(super) fn measure(&mut self) -> Measurement {
        let Disturbances { position_noise: position, velocity_noise: velocity, .. } =
            self.disturbances;
        let (pitch, rate) = (self.disturbances.pitch_noise, self.disturbances.pitch_rate_noise);
        let (mut state, ground) = (self.state.to_array(), self.state.ground_velocity(self.wind()));
        for (value, noise) in
            state.iter_mut().zip([position, position, velocity, velocity, pitch, rate])
        {
            *value += gaussian(&mut self.noise, noise);
        }
        let ground = ground.map(|speed| speed + gaussian(&mut self.noise, velocity));
        Measurement::new(State::from_array(state), ground)
    }

    /// Flies controls that were first given at `since`, to the next tick or `until` if that is sooner.
    pub(super) fn advance(
        &mut self,
        controls: Maneuver,
        [since, until]: [f64; 2],
        visit: impl FnMut(&Step) -> Result<(), Violation>,
    ) -> Result<(), Violation> {
        let tick_end = (self.ticks + 1) as f64 * TICK;
        let end = if until > self.time { until.min(tick_end) } else { tick_end };
        let (duration, tail) = (end - self.time, self.tail.get_or_insert(controls.tail));
        // The servo's mean deflection over the interval, and its last.
        let lags = (duration / self.disturbances.tail_lag).max(1e-9);
        let mean = controls.tail + (controls.tail - *tail) * (-lags).exp_m1() / lags;
        *tail = controls.tail + (*tail - controls.tail) * (-lags).exp();

        let mut flight = Flight::new(&self.model, self.state).with_wind(self.wind());
        flight.resume(Maneuver { tail: mean, duration, ..controls }, self.time - since, visit)?;
        (self.state, self.time) = (flight.state(), end);
        if end == tick_end {
            self.ticks += 1;
            self.change_gust();
        }
        Ok(())
    }

    /// An Ornstein–Uhlenbeck step. The air changes; the vehicle's velocity over the ground does not.
    fn change_gust(&mut self) {
        let ground = self.state.ground_velocity(self.wind());
        let kept = (-TICK / self.disturbances.gust_time).exp();
        let fresh = self.disturbances.gust * (1.0 - kept * kept).sqrt();
        self.gust = self.gust.map(|gust| kept * gust + gaussian(&mut self.weather, fresh));
        self.state = self.state.with_ground_velocity(ground, self.wind());
    }
}
