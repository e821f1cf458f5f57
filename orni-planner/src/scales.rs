//! A vehicle's natural sizes, from which every planner's settings follow.

use orni_dynamics::{Flight, FlightModel, Limits, Maneuver, State, Violation};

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
