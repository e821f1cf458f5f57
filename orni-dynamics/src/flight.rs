//! Flying maneuvers one after another in `f64`, step by step.

use orni_math::Vector;

use crate::adaptive::Adaptive;
use crate::{MAX_DURATION, Model, ModelExt, Segment, Step, Stepper, Violation, Wind};

/// Fifty times any ornithopter's, and a bound on the number of steps (Hz).
const MAX_FREQUENCY: f64 = 1000.0;
/// Far more steps than any flight takes at a fineness of 1: at once, and for each second.
const SPARE_STEPS: u64 = 10_000;
const MAX_STEP_RATE: f64 = 1e6;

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
#[derive(Clone)]
pub struct Flight<'a, M: Model> {
    model: &'a M,
    motion: M::Motion<f64>,
    time: f64,
    wind: Wind<'a>,
    fineness: f64,
}

/// The steps of one maneuver; see [`Flight::steps`]. The flight keeps up with them.
pub struct Steps<'f, 'a, M: Model> {
    flight: &'f mut Flight<'a, M>,
    integrator: Adaptive<'a, M>,
    start_time: f64,
    end_time: f64,
    taken: u64,
}

impl<'a, M: Model> Flight<'a, M> {
    /// A flight from `start` in still air.
    pub fn new(model: &'a M, start: M::State) -> Self {
        Self::from_motion(model, start.into())
    }

    /// As [`new`](Self::new), from a state in the coordinates of the equations.
    pub fn from_motion(model: &'a M, motion: M::Motion<f64>) -> Self {
        Self { model, motion, time: 0.0, wind: Wind::default(), fineness: 1.0 }
    }

    /// Sets the wind: `[forward, up]` or `[x, y, z]` in m/s, or a [`Wind`].
    #[must_use]
    pub fn with_wind(self, wind: impl Into<Wind<'a>>) -> Self {
        Self { wind: wind.into(), ..self }
    }

    /// Takes about `fineness` times as many steps as usual, from 0.5 to 1,000. At 1, the reference
    /// vehicle steps about 25 cm. Along a switch, such as a stall, the count grows with its cube.
    #[must_use]
    pub fn with_fineness(self, fineness: f64) -> Self {
        Self { fineness: if fineness.is_nan() { 1.0 } else { fineness.clamp(0.5, 1000.0) }, ..self }
    }

    /// The present state.
    pub fn state(&self) -> M::State {
        self.motion.into()
    }

    /// The present state, in the coordinates of the equations.
    pub fn motion(&self) -> M::Motion<f64> {
        self.motion
    }

    /// The present `[x, z]` (m), for less than [`state`](Self::state) costs.
    pub fn position(&self) -> [f64; 2] {
        let [x, _, z] = M::position(&self.motion);
        [x, z]
    }

    /// The time since the flight began (s).
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Flies `maneuver`, and shows each step to `visit`, whose error ends the flight after that step.
    ///
    /// It also fails if the motion leaves the model's range, with the flight at its last valid
    /// state, or if the duration or a control is enormous or not a number.
    pub fn fly<E: From<Violation>>(
        &mut self,
        maneuver: M::Maneuver,
        visit: impl FnMut(&Step<'a, M>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.resume(maneuver, 0.0, visit)
    }

    /// As [`fly`](Self::fly), for a maneuver that began `elapsed` seconds ago. It flies the
    /// maneuver's duration more.
    pub fn resume<E: From<Violation>>(
        &mut self,
        maneuver: M::Maneuver,
        elapsed: f64,
        mut visit: impl FnMut(&Step<'a, M>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut steps = self.steps(maneuver, elapsed)?;
        while steps.advance()? {
            visit(steps.latest())?;
        }
        Ok(())
    }

    /// As [`resume`](Self::resume), but the caller asks for each step. They end after an error.
    pub fn steps(
        &mut self,
        maneuver: M::Maneuver,
        elapsed: f64,
    ) -> Result<Steps<'_, 'a, M>, Violation> {
        let (control, duration) = (maneuver.control(), maneuver.duration());
        if !(0.0..=MAX_DURATION).contains(&duration) {
            return Err(Violation::Duration);
        }
        if let Some(index) = control.values().position(|value| !value.is_finite()) {
            return Err(M::control_violation(index));
        }
        if self
            .model
            .stroke_frequency(&control)
            .is_some_and(|f| !(0.0..=MAX_FREQUENCY).contains(&f))
        {
            return Err(Violation::Frequency);
        }
        let stepper = Stepper::new(self.model, self.motion, control, duration, self.wind);
        let integrator = Adaptive::new(stepper.resumed(elapsed), self.fineness);
        let (start_time, end_time) = (self.time, self.time + duration);
        Ok(Steps { flight: self, integrator, start_time, end_time, taken: 0 })
    }
}

impl<M: Model> core::fmt::Debug for Flight<'_, M> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let mut fields = f.debug_struct("Flight");
        fields.field("time", &self.time).field("state", &self.state()).finish_non_exhaustive()
    }
}

impl<'a, M: Model> Steps<'_, 'a, M> {
    /// Takes a step, unless the maneuver has ended, and returns whether it did. Unlike the iterator,
    /// this does not copy the step.
    // One copy of the integrator for each model, however many callers it has.
    #[inline(never)]
    pub fn advance(&mut self) -> Result<bool, Violation> {
        let Self { flight, integrator, start_time, end_time, taken } = self;
        if !(integrator.stepper.remaining > 0.0) {
            return Ok(false);
        }
        *taken += 1;
        let is_abrupt = *taken > SPARE_STEPS && {
            let usual = SPARE_STEPS as f64 + MAX_STEP_RATE * (flight.time - *start_time);
            *taken as f64 > usual * flight.fineness * flight.fineness * flight.fineness
        };
        let stepped =
            if is_abrupt { Err(Violation::Abrupt) } else { integrator.advance(*end_time) };
        stepped.inspect_err(|_| integrator.stepper.remaining = 0.0)?;
        (flight.motion, flight.time) = (integrator.step.to, integrator.step.time);
        Ok(true)
    }

    /// The last step that was taken.
    pub fn latest(&self) -> &Step<'a, M> {
        &self.integrator.step
    }
}

impl<'a, M: Model> Iterator for Steps<'_, 'a, M> {
    type Item = Result<Step<'a, M>, Violation>;

    fn next(&mut self) -> Option<Self::Item> {
        self.advance().map(|stepped| stepped.then(|| *self.latest())).transpose()
    }
}
