//! Flying maneuvers one after another in `f64`, step by step.

use core::f64::consts::{FRAC_PI_2, PI, TAU};

use crate::lanes::{Motion, Stepper};
use crate::{FlightModel, MAX_DURATION, Maneuver, State, Violation};

/// The step, times the fastest rate in the motion, at a fineness of 1.
const STRIDE: f64 = 1.0;
/// The step that crosses a stall angle, where lift jumps, as a share of a full step.
const STALL_STEP: f64 = 1.0 / 128.0;
/// Fifty times any ornithopter's, and a bound on the number of steps (Hz).
const MAX_FREQUENCY: f64 = 1000.0;

/// A flight in progress. It enforces no limit by itself; see [`Step::check_limits`].
///
/// ```
/// use orni_dynamics::{Flight, FlightModel, Maneuver, State, Vehicle};
///
/// let model = FlightModel::new(Vehicle::default())?;
/// let mut flight = Flight::new(&model, State::level(7.0)).with_wind([-1.0, 0.0]);
/// let mut path = Vec::new();
/// flight.fly(Maneuver::flap(-0.04, 5.0, 1.0), |step| {
///     path.push(step.state());
///     step.check_limits()
/// })?;
/// assert_eq!(path.last(), Some(&flight.state()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Flight<'a> {
    model: &'a FlightModel,
    motion: Motion<f64>,
    time: f64,
    wind: [f64; 2],
    stride: f64,
}

/// One integration step of a [`Flight`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Step {
    /// The motion before the step.
    pub from: Motion<f64>,
    /// The motion after it.
    pub to: Motion<f64>,
    /// Its length (s).
    pub duration: f64,
    /// The time since the flight began, at the end of the step (s).
    pub time: f64,
    peak_attack: f64,
    max_pitch: f64,
    speed_range: (f64, f64),
}

impl<'a> Flight<'a> {
    /// A flight from `start` in still air.
    pub fn new(model: &'a FlightModel, start: State) -> Self {
        Self { model, motion: start.into(), time: 0.0, wind: [0.0; 2], stride: STRIDE }
    }

    /// Sets a constant wind, forward and up (m/s).
    #[must_use]
    pub fn with_wind(self, wind: [f64; 2]) -> Self {
        Self { wind, ..self }
    }

    /// Takes `fineness` times as many steps as usual, from 0.5 to 1,000. At 1, the reference
    /// vehicle steps about 20 cm.
    #[must_use]
    pub fn with_fineness(self, fineness: f64) -> Self {
        let fineness = if fineness.is_nan() { 1.0 } else { fineness.clamp(0.5, 1000.0) };
        Self { stride: STRIDE / fineness, ..self }
    }

    /// The present state.
    pub fn state(&self) -> State {
        self.motion.into()
    }

    /// The present `[x, z]` (m), for less than [`state`](Self::state) costs.
    pub fn position(&self) -> [f64; 2] {
        [self.motion.x, self.motion.z]
    }

    /// The time since the flight began (s).
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Flies `maneuver`, and shows each step to `visit`, whose error ends the flight after that step.
    ///
    /// It also fails if the airspeed leaves the model's range, with the flight at its last valid
    /// state, or if the duration or frequency is negative, enormous or not a number.
    pub fn fly<E: From<Violation>>(
        &mut self,
        maneuver: Maneuver,
        visit: impl FnMut(&Step) -> Result<(), E>,
    ) -> Result<(), E> {
        self.resume(maneuver, 0.0, visit)
    }

    /// As [`fly`](Self::fly), for a wing that has already been flapping for `elapsed` seconds.
    /// It flies `maneuver.duration` more.
    pub fn resume<E: From<Violation>>(
        &mut self,
        maneuver: Maneuver,
        elapsed: f64,
        mut visit: impl FnMut(&Step) -> Result<(), E>,
    ) -> Result<(), E> {
        if !(0.0..=MAX_DURATION).contains(&maneuver.duration) {
            return Err(Violation::Duration.into());
        }
        if !(0.0..=MAX_FREQUENCY).contains(&maneuver.frequency) {
            return Err(Violation::Frequency.into());
        }
        let mut leg = Leg::new(self, maneuver, elapsed);
        let mut step = Step {
            from: self.motion,
            to: self.motion,
            duration: 0.0,
            time: self.time,
            peak_attack: 0.0,
            max_pitch: self.model.vehicle().limits.max_pitch,
            speed_range: self.model.exact.speed_range(maneuver.frequency),
        };
        let end_time = self.time + maneuver.duration;
        while leg.stepper.remaining > 0.0 {
            step.from = self.motion;
            step.duration = leg.advance(self.stride)?;
            (self.motion, self.time) = (leg.stepper.motion, end_time - leg.stepper.remaining);
            (step.to, step.time) = (self.motion, self.time);
            step.peak_attack = leg.peak_attack(step.from.attack);
            visit(&step)?;
        }
        Ok(())
    }
}

/// A maneuver under way, which closes in on each stall angle by halving its step.
struct Leg<'a> {
    model: &'a FlightModel,
    maneuver: Maneuver,
    stepper: Stepper<'a, f64>,
    /// The time within which a stall angle is known to be crossed (s).
    crossing_within: Option<f64>,
    /// The share of a full step to take. It recovers slowly, since a flight can slide along a stall.
    share: f64,
}

impl<'a> Leg<'a> {
    fn new(flight: &Flight<'a>, maneuver: Maneuver, elapsed: f64) -> Self {
        let Flight { model, motion, wind, .. } = *flight;
        let mut stepper =
            Stepper::new(&model.exact, motion, maneuver.into(), maneuver.duration, wind);
        stepper.phase = maneuver.frequency * elapsed;
        Self { model, maneuver, stepper, crossing_within: None, share: 1.0 }
    }

    /// Whether the last step may have met a stall angle. Its ends are not enough to tell: the flight
    /// can graze one between them, and so can a stage of RK4 alone, which spoils the step as much.
    fn met_stall(&self) -> bool {
        let ([low, high], Maneuver { tail, .. }) = (self.attack_range(), self.maneuver);
        let stalls = |attack| self.model.exact.stalls(attack, tail, self.maneuver.is_flapping());
        stalls(low) != stalls(high)
    }

    /// The angles of attack that the last step saw, widened for those between its stages.
    fn attack_range(&self) -> [f64; 2] {
        let [low, high] = self.stepper.attack_range;
        let unseen = 0.2 * (high - low);
        [low - unseen, high + unseen]
    }

    /// A bound on the absolute angle of attack in the last step, which began at `start`.
    fn peak_attack(&self, start: f64) -> f64 {
        let ([low, high], [lowest, highest]) = (self.stepper.attack_range, self.attack_range());
        // A flight may begin on the limit and move away from it.
        (if high > start { highest } else { start }).max(-if low < start { lowest } else { start })
    }

    /// Takes one step and returns its length.
    fn advance(&mut self, stride: f64) -> Result<f64, Violation> {
        if !self.stepper.running() {
            return Err(Violation::Airspeed);
        }
        let (before, full) = (self.stepper, self.stepper.next_step(stride));
        let smallest = (full * STALL_STEP).max(1e-6).min(full);
        loop {
            let wanted = self.crossing_within.map_or(full * self.share, |within| within / 2.0);
            let step = wanted.max(smallest).min(full);
            self.stepper.advance(step);
            let crossed = self.met_stall();
            if crossed && step > smallest {
                (self.stepper, self.crossing_within) = (before, Some(step));
                continue;
            }
            self.crossing_within =
                self.crossing_within.map(|within| within - step).filter(|&t| t > 0.0 && !crossed);
            self.share = if crossed { STALL_STEP } else { (4.0 * self.share).min(1.0) };
            let Motion { speed, path_angle, attack, pitch_rate, .. } = &mut self.stepper.motion;
            if !(*speed > 0.0 && (*speed + *path_angle + *attack + *pitch_rate).is_finite()) {
                return Err(Violation::Airspeed);
            }
            for angle in [path_angle, attack].into_iter().filter(|angle| angle.abs() > PI) {
                *angle = libm::remainder(*angle, TAU);
            }
            return Ok(step);
        }
    }
}

impl Step {
    /// The state after the step.
    pub fn state(&self) -> State {
        self.to.into()
    }

    /// The greatest absolute pitch during the step, a peak between its ends included (rad).
    #[inline]
    pub fn peak_pitch(&self) -> f64 {
        let (before, after) = (self.from.pitch_rate, self.to.pitch_rate);
        let ends = self.from.pitch().abs().max(self.to.pitch().abs());
        if before * after >= 0.0 {
            return ends;
        }
        let until_peak = self.duration * before / (before - after);
        ends.max((self.from.pitch() + 0.5 * before * until_peak).abs())
    }

    /// Checks pitch, direction and airspeed against the vehicle's limits.
    #[inline]
    pub fn check_limits(&self) -> Result<(), Violation> {
        let (slowest, fastest) = self.speed_range;
        if !(self.peak_pitch() <= self.max_pitch) {
            Err(Violation::Pitch)
        } else if !(self.peak_attack <= FRAC_PI_2) {
            Err(Violation::Backwards)
        } else if !(self.from.speed.min(self.to.speed) >= slowest && self.to.speed <= fastest) {
            Err(Violation::Airspeed)
        } else {
            Ok(())
        }
    }
}
