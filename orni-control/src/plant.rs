//! A vehicle and a sky that differ from the model.

use core::f64::consts::TAU;

use orni_dynamics::{Conditions, ModelExt, Wind, runge_kutta};
use orni_math::{Vector, each};
use orni_trajectory::{Disturbances, Problem, Task};
use orni_world::Site;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::flyer::Flyer;
use crate::measurement::{Measurement, deviations};
use crate::predictor::{INSTANT, TAIL, servo, to_model};

/// The longest step, which is short enough to cross the published model's stall unaided (s).
const MAX_STEP: f64 = 0.0025;
/// The outputs that are zero in the vertical plane: y, roll, heading and the leftward velocity.
const ACROSS: [usize; 4] = [1, 7, 8, 10];

/// One simulated flight's truth. A clone meets the same gusts, whatever it is told to do.
#[derive(Clone)]
pub struct Plant<M: Flyer> {
    model: M,
    motion: M::Motion<f64>,
    time: f64,
    energy: f64,
    site: Site,
    disturbances: Disturbances,
    /// A planar flight has no gusts or noise across its plane.
    planar: bool,
    gust: [f64; 3],
    ticks: u64,
    tail: Option<f64>,
    /// The stroke so far, in cycles.
    phase: f64,
    weather: ChaCha8Rng,
    noise: ChaCha8Rng,
}

fn gaussian(random: &mut ChaCha8Rng, deviation: f64) -> f64 {
    deviation * random.sample::<f64, _>(StandardNormal)
}

impl<M: Flyer> Plant<M> {
    /// The gust changes this often (s).
    pub const TICK: f64 = 0.01;

    /// At the start of a valid `problem`, under its disturbances or the default ones. Each `seed` and
    /// `run` draws its own.
    pub fn new(model: &M, problem: &Problem<M::State>, seed: u64, run: u64) -> Self {
        let [mut weather, noise] = [0, 1].map(|stream| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            random.set_stream(run.wrapping_mul(2) + stream);
            random
        });
        let disturbances = problem.disturbances.unwrap_or_default();
        let [mass, drag] = [disturbances.mass_error, disturbances.drag_error]
            .map(|most| 1.0 + most * weather.random_range(-1.0..=1.0));
        let mut plant = Self {
            model: model.with_errors(mass, drag),
            motion: problem.start.into(),
            time: 0.0,
            energy: 0.0,
            site: problem.site.clone(),
            disturbances,
            planar: Task::new(model, problem).planar,
            gust: [0.0; 3],
            ticks: 0,
            tail: None,
            phase: 0.0,
            weather,
            noise,
        };
        plant.gust = plant.draw_gust(disturbances.gust);
        plant
    }

    /// The true model.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// The true motion.
    pub fn motion(&self) -> M::Motion<f64> {
        self.motion
    }

    /// The time since the start (s).
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The energy used so far (J).
    pub fn energy(&self) -> f64 {
        self.energy
    }

    /// The wind, with the present gust.
    pub fn wind(&self) -> Wind<'_> {
        Wind::from(self.site.wind_vector().plus(1.0, self.gust))
            .by_height(self.site.wind_by_height())
    }

    /// What noisy sensors say now. Latency is the caller's to add.
    pub fn measure(&mut self) -> Measurement<M::State> {
        let (state, spread) = (M::state_of(self.motion), deviations(&self.disturbances));
        let (sensed, ground) =
            (M::sensed(&state), self.model.ground_velocity(&self.motion, self.wind()));
        let mut noise = |i: usize| {
            let is_exact = self.planar && ACROSS.contains(&i);
            gaussian(&mut self.noise, if is_exact { 0.0 } else { spread[i] })
        };
        let state = M::with_sensed(state, each!(|i| sensed[i] + noise(i)));
        Measurement::in_space(state, each!(|i| ground[i] + noise(sensed.len() + i)))
    }

    /// Holds `[tail, frequency, roll]` to the next tick, or to `until` (s) if that is sooner. The wing
    /// keeps its phase while it flaps.
    pub fn advance(&mut self, controls: [f64; 3], until: f64) {
        let tick_end = (self.ticks + 1) as f64 * Self::TICK;
        let is_early = until > self.time + INSTANT && until < tick_end - INSTANT;
        let end = if is_early { until } else { tick_end };
        let (duration, from) = (end - self.time, self.motion);
        let travel = [self.tail.unwrap_or(controls[TAIL]), controls[TAIL]];
        let [mean, last] = servo::<M>(travel, duration, self.disturbances.tail_lag);
        let (control, steps) =
            (to_model::<M>(controls.with(TAIL, mean)), (duration / MAX_STEP).ceil());
        (0..steps as usize).for_each(|_| self.step(&control, duration / steps));
        self.energy += self.model.energy(&from, &self.motion, &control, duration);
        (self.time, self.tail) = (end, Some(last));
        if !is_early {
            self.ticks += 1;
            self.change_gust();
        }
    }

    /// Puts the stroke of a model that follows it back to its start, as each maneuver of a plan does.
    pub fn restart_stroke(&mut self) {
        if M::MODES > 1 {
            self.phase = 0.0;
        }
    }

    fn step(&mut self, control: &M::Control<f64>, step: f64) {
        let (model, wind) = (&self.model, self.wind());
        let [hidden, swing] = model.hidden_stroke(&self.motion);
        let frequency = model.stroke_frequency(control).unwrap_or(hidden);
        let rates = |motion: &M::Motion<f64>, offset: f64| {
            let (phase, z) = (self.phase + frequency * offset, M::position(motion)[2]);
            let mut conditions = Conditions::still(phase - phase.round());
            conditions.wind = wind.at(z);
            let shear = || wind.at(z + 1e-3).plus(-1.0, wind.at(z)).map(|change| change * 1e3);
            conditions.shear = wind.has_shear().then(shear);
            let lift = self.disturbances.ripple * swing * (TAU * phase).sin();
            let rates = model.rippled_rates(motion, control, &conditions, lift);
            M::moved_to(&rates, M::position(&rates).plus(1.0, conditions.wind))
        };
        let lagged = |offset| model.lagged(&self.motion, control, offset);
        self.motion = runge_kutta(self.motion, None, step, M::LAGS, lagged, rates).0;
        self.phase = if frequency > 0.0 { (self.phase + frequency * step).fract() } else { 0.0 };
    }

    fn draw_gust(&mut self, deviation: f64) -> [f64; 3] {
        each!(|i| if i == 1 && self.planar { 0.0 } else { gaussian(&mut self.weather, deviation) })
    }

    /// An Ornstein–Uhlenbeck step. The air changes; the vehicle's velocity over the ground does not.
    fn change_gust(&mut self) {
        let kept = (-Self::TICK / self.disturbances.gust_time).exp();
        let fresh = self.draw_gust(self.disturbances.gust * (1.0 - kept * kept).sqrt());
        let gust = fresh.plus(kept, self.gust);
        let push = |motion: &M::Motion<f64>, _| M::push(motion, self.gust.plus(-1.0, gust));
        self.motion = runge_kutta(self.motion, None, 1.0, 0, |_| self.motion, push).0;
        self.gust = gust;
    }
}

impl<M: Flyer> core::fmt::Debug for Plant<M> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut fields = f.debug_struct("Plant");
        fields.field("time", &self.time).field("gust", &self.gust).finish_non_exhaustive()
    }
}
