//! A checked vehicle with its equations ready to run.

use core::f64::consts::{FRAC_PI_2, PI, TAU};

use orni_math::{Element, Mask, OutOfRange, Real, Scalar, check_key, sin_cos, wrap_angle};

use super::equations::Equations;
use super::thrust_work::least_flapping_power;
use super::{Controls, Maneuver, Motion, State, Vehicle};
use crate::violation::{PER_RADIAN, PER_SPEED};
use crate::{
    Airframe, Conditions, Flight, Limit, MAX_AIRSPEED, MIN_AIRSPEED, Model, ModelExt, Segment,
    VehicleError, Violation,
};

// Rates that, like the pitching mode's, a step must resolve: so many per stroke, per radian that
// gravity and the wing can turn a slow flight's path, and per radian of a glide's change of attack.
const RATE_PER_STROKE: f64 = 28.0;
const RATE_PER_TURN: f64 = 6.0;
const RATE_PER_ATTACK: f64 = 80.0;
/// The rate of attack assumed when the tail has just moved, which makes a glide's first step short (rad/s).
const FIRST_ATTACK_RATE: f64 = 2.0;

/// The published flight model of one [`Vehicle`].
#[derive(Clone, Debug)]
pub struct FlightModel {
    vehicle: Vehicle,
    pub(super) equations: Equations,
}

impl FlightModel {
    /// Checks the vehicle's parameters and prepares its equations.
    pub fn new(vehicle: Vehicle) -> Result<Self, VehicleError> {
        vehicle.check_ranges()?;
        let equations = Equations::new(&vehicle);
        VehicleError::check_stiffness(equations.stiffness.double)?;
        VehicleError::check_power(
            vehicle.power.flapping,
            least_flapping_power(&vehicle, &equations),
        )?;
        Ok(Self { vehicle, equations })
    }

    /// The vehicle.
    pub fn vehicle(&self) -> &Vehicle {
        &self.vehicle
    }

    /// The same airframe with its mass and its parasite drag multiplied by these factors. They are
    /// not checked, and [`vehicle`](Self::vehicle) does not show them.
    #[must_use]
    pub fn with_errors(&self, mass: f64, drag: f64) -> Self {
        Self { vehicle: self.vehicle, equations: self.equations.with_errors(mass, drag) }
    }

    /// F(x, a): the state after `maneuver` in still air, or the first limit broken on the way.
    /// The maneuver may be shorter than the vehicle's minimum, as a plan's last may.
    pub fn fly(&self, start: State, maneuver: Maneuver) -> Result<State, Violation> {
        self.check_maneuver(maneuver, true)?;
        let mut flight = Flight::new(self, start);
        flight.fly(maneuver, |step| step.check_limits())?;
        Ok(flight.state())
    }

    /// The rate of change of each field of `state`, `time` seconds into `maneuver`, in still air.
    /// It is not finite at zero airspeed.
    pub fn derivative(&self, state: State, maneuver: Maneuver, time: f64) -> [f64; 6] {
        let motion = Motion::from(state);
        let conditions = Conditions::still(libm::remainder(maneuver.frequency * time, 1.0));
        let rates = self.rates(&motion, &maneuver.control(), &conditions);
        let stretch = rates.speed / motion.speed;
        let (du, dw) = (
            stretch * state.u - rates.attack * state.w,
            stretch * state.w + rates.attack * state.u,
        );
        [rates.x, rates.z, du, dw, state.pitch_rate, rates.pitch_rate]
    }
}

impl Airframe for Vehicle {
    type Model = FlightModel;

    fn model(&self) -> Result<FlightModel, VehicleError> {
        FlightModel::new(*self)
    }
}

/// Lanes all flap or all glide, since a glide costs half as much.
#[inline(always)]
fn is_flapping<R: Real>(control: &Controls<R>) -> bool {
    control.frequency.constant(0.0).below(control.frequency.abs()).any()
}

impl Model for FlightModel {
    type Motion<T: Element> = Motion<T>;
    type Control<T: Element> = Controls<T>;
    type Residuals<T: Element> = [T; 3];
    type State = State;
    type Maneuver = Maneuver;

    /// Gliding, then flapping.
    const MODES: usize = 2;

    #[inline(always)]
    fn rates<R: Real>(
        &self,
        motion: &Motion<R>,
        control: &Controls<R>,
        conditions: &Conditions<R>,
    ) -> Motion<R> {
        let phase = conditions.phase;
        let stroke =
            if is_flapping(control) { Some(sin_cos(phase * phase.constant(TAU))) } else { None };
        let mut motion = *motion;
        // Only a tumble gets here. It breaks the limits, but its true miss is still reported.
        if R::Scalar::DOUBLE && motion.attack.constant(PI).below(motion.attack.abs()).any() {
            motion.attack = wrap_angle(motion.attack);
        }
        self.equations.rates(motion, control, stroke)
    }

    #[inline(always)]
    fn energy<R: Real>(
        &self,
        _: &Motion<R>,
        _: &Motion<R>,
        control: &Controls<R>,
        duration: R,
    ) -> R {
        let (power, f) = (self.vehicle.power, control.frequency);
        (f.constant(power.idle) + f.constant(power.flapping) * f * f * f) * duration
    }

    #[inline(always)]
    fn residuals<R: Real>(&self, motion: &Motion<R>, control: &Controls<R>) -> [R; 3] {
        let (speed, (slowest, fastest)) =
            (motion.speed, self.equations.speed_range(control.frequency));
        let per_radian = speed.constant(PER_RADIAN);
        [
            (motion.pitch().abs() - speed.constant(self.vehicle.limits.max_pitch)) * per_radian,
            (motion.attack.abs() - speed.constant(FRAC_PI_2)) * per_radian,
            (slowest - speed).max(speed - fastest) * speed.constant(PER_SPEED),
        ]
    }

    fn limit(index: usize) -> Limit {
        match index {
            0 => Limit::new("max_pitch", Violation::Pitch),
            1 => Limit::new("flying forwards", Violation::Backwards),
            _ => Limit::new("least airspeed", Violation::Airspeed).depending_on_control(),
        }
    }

    #[inline(always)]
    fn pitch(&self, motion: &Motion<f64>) -> f64 {
        motion.pitch()
    }

    #[inline(always)]
    fn mode(&self, control: &Controls<f64>) -> usize {
        usize::from(control.frequency != 0.0)
    }

    #[inline(always)]
    fn control_range(&self, mode: usize) -> [Controls<f64>; 2] {
        let limits = self.vehicle.limits;
        let [slowest, fastest] =
            if mode == 0 { [0.0; 2] } else { [limits.min_frequency, limits.max_frequency] };
        [
            Controls { tail: limits.min_tail, frequency: slowest },
            Controls { tail: limits.max_tail, frequency: fastest },
        ]
    }

    fn control_violation(index: usize) -> Violation {
        if index == 0 { Violation::Tail } else { Violation::Frequency }
    }

    #[inline(always)]
    fn min_duration(&self) -> f64 {
        self.vehicle.limits.min_duration
    }

    fn check_start(&self, start: &State) -> Result<(), OutOfRange> {
        let pitch = self.vehicle.limits.max_pitch;
        check_key!("start", "u", start.u, [0.0, MAX_AIRSPEED], "m/s")?;
        check_key!("start", "w", start.w, [-MAX_AIRSPEED, MAX_AIRSPEED], "m/s")?;
        check_key!("start", "airspeed", start.airspeed(), [MIN_AIRSPEED, MAX_AIRSPEED], "m/s")?;
        check_key!("start", "pitch", start.pitch, [-pitch, pitch], "rad")?;
        check_key!("start", "pitch_rate", start.pitch_rate, [-30.0, 30.0], "rad/s")
    }

    #[inline(always)]
    fn scale(&self, motion: &Motion<f64>) -> Motion<f64> {
        Motion {
            x: 1.0,
            z: 1.0,
            speed: 0.4 * motion.speed,
            path_angle: 0.4,
            attack: 0.2,
            pitch_rate: 1.0,
        }
    }

    #[inline(always)]
    fn time_constant<R: Real>(
        &self,
        motion: &Motion<R>,
        control: &Controls<R>,
        rates: &Motion<R>,
        elapsed: R,
    ) -> R {
        let (equations, speed, frequency) = (&self.equations, motion.speed, control.frequency);
        let zero = speed.constant(0.0);
        let turning = (frequency * frequency)
            .mul_add(equations.stroke_acceleration.like(speed), equations.gravity.like(speed));
        let cycling = if is_flapping(control) {
            frequency * speed.constant(RATE_PER_STROKE)
        } else {
            let attack_rate = R::select(
                zero.below(elapsed),
                rates.attack.abs(),
                speed.constant(FIRST_ATTACK_RATE),
            );
            attack_rate * speed.constant(RATE_PER_ATTACK)
        };
        // Each rate is multiplied by the speed, to divide only once.
        let rate = (speed * speed * equations.stiffness.like(speed))
            .max(turning * speed.constant(RATE_PER_TURN))
            .max(speed * cycling);
        let covered = speed.constant(MIN_AIRSPEED).at_most(speed)
            & speed.at_most(speed.constant(MAX_AIRSPEED));
        R::select(covered, speed, zero) / rate
    }

    #[inline(always)]
    fn stroke_frequency<R: Real>(&self, control: &Controls<R>) -> Option<R> {
        if is_flapping(control) { Some(control.frequency) } else { None }
    }

    #[inline(always)]
    fn switches(&self, motion: &Motion<f64>, control: &Controls<f64>) -> [f64; 2] {
        self.equations.past_stall(motion.attack, control.tail, is_flapping(control))
    }
}
