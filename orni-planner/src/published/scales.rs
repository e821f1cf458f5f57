//! A vehicle's natural sizes, from which every planner's settings follow.

use orni_dynamics::published::{Controls, Motion};
use orni_dynamics::{Flight, FlightModel, Limits, Maneuver, State, Violation};
use orni_trajectory::{Fault, Scaling, Shooting};

pub(crate) type Task<'a> = orni_trajectory::Task<'a, FlightModel>;

/// A task, with what its guesses are made from.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub scales: &'a Scales,
    pub shooting: Shooting<'a, FlightModel>,
    /// The shooting's own task, its wind forward and up (m/s), and its vehicle's limits.
    pub task: Task<'a>,
    pub wind: [f64; 2],
    pub limits: Limits,
}

impl<'a> Context<'a> {
    pub(crate) fn new(scales: &'a Scales, shooting: Shooting<'a, FlightModel>) -> Self {
        let task = shooting.task;
        Self { scales, shooting, task, wind: wind(&task), limits: task.model.vehicle().limits }
    }
}

/// The wind, forward and up (m/s).
#[inline]
pub(crate) fn wind(task: &Task<'_>) -> [f64; 2] {
    let [forward, _, up] = task.wind.at(0.0);
    [forward, up]
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Scales {
    /// The airspeed of the flattest steady glide (m/s).
    pub speed: f64,
    /// The height that this glide loses per metre.
    pub sink: f64,
    /// Its tail deflection, held to the limits (rad).
    pub tail: f64,
    /// The part of the tail's range that runs from just past a stall to a steep dive (rad).
    pub tails: [f64; 2],
    /// About a third of a phugoid period (s); 1 for the reference vehicle.
    pub time: f64,
    /// The cheapest steady flapping, with the time that it takes to gain a metre on the flattest
    /// glide as its duration.
    pub climb: Maneuver,
    /// The energy of that maneuver (J/m).
    pub height_price: f64,
    pub idle_power: f64,
    pub gravity: f64,
}

impl Scales {
    pub(crate) fn new(model: &FlightModel) -> Self {
        let vehicle = model.vehicle();
        let (limits, stall) = (vehicle.limits, vehicle.wing.stall_angle);
        let allowed = |tail: f64| tail.clamp(limits.min_tail, limits.max_tail);
        let trim = |attack, otherwise| model.steady_glide(attack).map_or(otherwise, |g| g.tail);
        let ends = [trim(1.3 * stall, limits.min_tail), trim(0.0, limits.max_tail)].map(allowed);
        let tails = if ends[0] < ends[1] { ends } else { [limits.min_tail, limits.max_tail] };

        let glides = (1..8).filter_map(|i| model.steady_glide(stall * f64::from(i) / 8.0));
        let best = glides.max_by(|a, b| a.path_angle.total_cmp(&b.path_angle));
        // A vehicle that cannot be trimmed still gets sizes: those of a lift coefficient of ½.
        let loading = vehicle.mass * vehicle.gravity / (vehicle.air_density * vehicle.wing.area);
        let (speed, sink, tail) = best.map_or((2.0 * libm::sqrt(loading), 0.1, 0.0), |glide| {
            (glide.speed, libm::tan(-glide.path_angle).clamp(0.01, 2.0), glide.tail)
        });
        let mut scales = Self {
            speed,
            sink,
            tail: allowed(tail),
            tails,
            time: (speed / vehicle.gravity / 0.54).clamp(0.05, 20.0),
            climb: Maneuver::flap(allowed(tail), limits.max_frequency, 100.0),
            height_price: 100.0 * vehicle.power.at(limits.max_frequency),
            idle_power: vehicle.power.idle,
            gravity: vehicle.gravity,
        };
        scales.find_cheapest_climb(model);
        scales
    }

    fn find_cheapest_climb(&mut self, model: &FlightModel) {
        let (vehicle, start) = (model.vehicle(), State::level(1.4 * self.speed));
        let (slowest, fastest) = (vehicle.limits.min_frequency, vehicle.limits.max_frequency);
        for share in [0.0, 0.33, 0.67, 1.0] {
            let frequency = slowest + share * (fastest - slowest);
            let duration = libm::ceil(2.0 * self.time * frequency) / frequency;
            let tail = 0.7 * self.tail + 0.3 * self.tails[1];
            let flap = Maneuver::flap(tail, frequency, duration);
            let mut flight = Flight::new(model, start).with_fineness(0.5);
            let flown = flight.fly(flap, |_| Ok::<_, Violation>(()));
            let end = flight.state();
            let gain = end.z + self.sink * end.x + self.speed_height(end.airspeed())
                - self.speed_height(start.u);
            if flown.is_ok() && vehicle.energy(flap) < self.height_price * gain {
                self.climb = flap.lasting(duration / gain);
                self.height_price = vehicle.energy(self.climb);
            }
        }
    }

    /// The sizes for refinement.
    pub(crate) fn scaling(&self, model: &FlightModel) -> Scaling<FlightModel> {
        let (width, gliding) =
            ((self.tails[1] - self.tails[0]).max(1e-3), self.idle_power * self.time);
        let mut scaling = Scaling::of(model);
        (scaling.time, scaling.price_time, scaling.stroke_control) = (self.time, 0.0, Some(1));
        scaling.control_step =
            Controls { tail: width / 6.0, frequency: 0.1 * model.vehicle().limits.min_frequency };
        scaling.useful_range = [
            Controls { tail: self.tail_at(0.5), frequency: 0.0 },
            Controls { tail: width, frequency: f64::INFINITY },
        ];
        // A second of gliding, or a third of a metre of height.
        scaling.price = [gliding, (self.height_price / 3.0).clamp(gliding, 40.0 * gliding)];
        // 0.02 rad from flying tail first, and a glide no slower than 8% of the flattest.
        scaling.limit_reserve = [0.0, 0.2, (0.16 * self.speed - 0.2).max(0.0)];
        // Fitted for the fewest iterations on generated problems.
        scaling.motion_stiffness =
            Motion { x: 0.17, z: 0.04, speed: 1.7, path_angle: 1.0, attack: 1.4, pitch_rate: 1.2 };
        (scaling.control_stiffness, scaling.duration_stiffness) =
            (Controls { tail: 0.03, frequency: 0.3 }, 0.25);
        scaling
    }

    /// `scaling`, with the stiffness that was fitted for plans that only glide.
    pub(crate) fn for_glides(mut scaling: Scaling<FlightModel>) -> Scaling<FlightModel> {
        scaling.motion_stiffness =
            Motion { x: 0.4, z: 0.12, speed: 8.4, path_angle: 4.7, attack: 5.1, pitch_rate: 1.9 };
        (scaling.control_stiffness.tail, scaling.duration_stiffness) = (0.033, 0.8);
        scaling
    }

    /// Why the goal cannot be reached, if its place alone says so.
    pub(crate) fn diagnose(&self, task: &Task<'_>) -> Option<Fault> {
        let (goal, [forward, up], limits) = (task.goal, wind(task), task.model.vehicle().limits);
        // No steady path is steeper than the limit on pitch, and a zoom adds only the start's speed.
        let steepest = libm::tan(limits.max_pitch) * (goal.x + goal.tolerance)
            + self.speed_height(task.start.speed);
        if goal.x <= 0.0 {
            Some(Fault::Behind)
        } else {
            (forward >= 0.0 && up <= 0.0 && goal.z - goal.tolerance > steepest)
                .then_some(Fault::TooSteep)
        }
    }

    /// The distance flown in [`time`](Self::time) (m).
    pub(crate) fn length(&self) -> f64 {
        self.speed * self.time
    }

    /// [`tails`](Self::tails), widened as far as `limits` allow and a brief deflection can use.
    pub(crate) fn wide_tails(&self, limits: &Limits) -> [f64; 2] {
        let ([stall, dive], width) = (self.tails, self.tails[1] - self.tails[0]);
        [(stall - width).max(limits.min_tail), (dive + width / 3.0).min(limits.max_tail)]
    }

    /// The height that `speed` could be traded for (m).
    pub(crate) fn speed_height(&self, speed: f64) -> f64 {
        speed * speed / (2.0 * self.gravity)
    }

    /// The tail deflection at `share` of the way from a dive to a stall (rad).
    pub(crate) fn tail_at(&self, share: f64) -> f64 {
        let [stall, dive] = self.tails;
        (dive + share * (stall - dive)).clamp(stall, dive)
    }

    /// The height to spare (m) for a glide from `speed` to a point `ahead` and `above` (m).
    pub(crate) fn spare_height(&self, speed: f64, [ahead, above]: [f64; 2], wind: [f64; 2]) -> f64 {
        let time = ahead / (self.speed + wind[0]).max(0.3 * self.speed);
        self.speed_height(speed) - above + (wind[1] - self.sink * self.speed) * time
    }

    /// About how long the quickest flight over `ahead` metres takes with `spare` height (s).
    pub(crate) fn flight_time(&self, ahead: f64, spare: f64, wind: [f64; 2]) -> f64 {
        // Parasite drag, which is half of the flattest glide's, grows with the speed squared.
        let surplus = (spare / (self.sink * ahead + 2.0 * self.speed_height(self.speed))).max(0.0);
        let speed = self.speed * orni_math::Real::sqrt(1.0 + 1.2 * surplus.min(6.0));
        ahead / (speed + wind[0]).max(0.3 * self.speed)
    }
}
