//! A checked vehicle with its equations ready to run.

use crate::lanes::{Controls, Equations, Motion, Stepper};
use crate::{Flight, Maneuver, State, Vehicle, VehicleError, Violation};

/// The flight model of one [`Vehicle`].
#[derive(Clone, Debug)]
pub struct FlightModel {
    vehicle: Vehicle,
    pub(crate) exact: Equations<f64>,
    fast: Equations<f32>,
}

impl FlightModel {
    /// Checks the vehicle's parameters and prepares its equations.
    pub fn new(vehicle: Vehicle) -> Result<Self, VehicleError> {
        vehicle.validate()?;
        let exact = Equations::<f64>::new(&vehicle);
        if !(exact.stiffness <= 200.0) {
            return Err(VehicleError::TooStiff(1.0 / exact.stiffness));
        }
        Ok(Self { vehicle, exact, fast: Equations::new(&vehicle) })
    }

    /// The vehicle.
    pub fn vehicle(&self) -> &Vehicle {
        &self.vehicle
    }

    /// The equations for `f32` [lanes](crate::lanes).
    pub fn lane_equations(&self) -> &Equations<f32> {
        &self.fast
    }

    /// F(x, a): the state after `maneuver` in still air, or the first limit broken on the way.
    /// The maneuver may be shorter than the vehicle's minimum, as a plan's last may.
    pub fn fly(&self, start: State, maneuver: Maneuver) -> Result<State, Violation> {
        self.vehicle.limits.check(maneuver, true)?;
        let mut flight = Flight::new(self, start);
        flight.fly(maneuver, |step| step.check_limits())?;
        Ok(flight.state())
    }

    /// The rate of change of each field of `state`, `time` seconds into `maneuver`, in still air.
    /// It is not finite at zero airspeed.
    pub fn derivative(&self, state: State, maneuver: Maneuver, time: f64) -> [f64; 6] {
        let (motion, controls) = (Motion::from(state), Controls::from(maneuver));
        let stroke = Stepper::new(&self.exact, motion, controls, 0.0, [0.0; 2]).stroke(time);
        let rates = self.exact.rates(motion, &controls, stroke);
        let stretch = rates.speed / motion.speed;
        let (du, dw) = (
            stretch * state.u - rates.attack * state.w,
            stretch * state.w + rates.attack * state.u,
        );
        [rates.x, rates.z, du, dw, state.pitch_rate, rates.pitch_rate]
    }
}

impl From<Maneuver> for Controls<f64> {
    fn from(maneuver: Maneuver) -> Self {
        Self {
            tail: maneuver.tail,
            frequency: maneuver.frequency,
            flapping: maneuver.is_flapping(),
        }
    }
}
