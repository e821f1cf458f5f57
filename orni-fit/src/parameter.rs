//! The vehicle's parameters that a fit can change.

use std::fmt;
use std::str::FromStr;

use orni_dynamics::AveragedVehicle;
use serde::{Serialize, Serializer};

/// A parameter of the stroke-averaged model, named by its key in a vehicle file.
///
/// ```
/// use orni_fit::Parameter;
///
/// let span: Parameter = "wing.span".parse()?;
/// assert_eq!((span.unit(), span.is_fitted_by_default()), ("m", false));
/// # Ok::<(), orni_fit::UnknownParameter>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Parameter(usize);

/// A name that is not one of [`Parameter::all`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not one of {names}", names = Parameter::all().map(Parameter::key).collect::<Vec<_>>().join(", "))]
pub struct UnknownParameter(String);

/// What a change of 1 in a parameter's unknown does. It is about how wrong a rough guess can be.
#[derive(Clone, Copy)]
enum Scale {
    /// Multiplies it by e, so that it keeps its sign.
    Factor,
    /// Adds this much.
    Amount(f64),
    /// Adds a quarter of the wing's chord.
    Arm,
    /// Adds the moment of the weight at that arm, at full frequency.
    Moment,
}

use Scale::{Amount, Arm, Factor, Moment};

struct Definition {
    key: &'static str,
    unit: &'static str,
    scale: Scale,
    is_fitted: bool,
    field: fn(&mut AveragedVehicle) -> &mut f64,
}

macro_rules! define {
    ($($first:ident $(. $second:ident)?: $unit:literal, $scale:expr, $is_fitted:literal;)*) => {
        &[$(Definition {
            key: concat!(stringify!($first) $(, ".", stringify!($second))?),
            unit: $unit,
            scale: $scale,
            is_fitted: $is_fitted,
            field: |vehicle| &mut vehicle.$first$(.$second)?,
        }),*]
    };
}

/// What a ruler or a scale can measure is not fitted by default.
const DEFINITIONS: &[Definition] = define! {
    mass: "kg", Factor, false;
    pitch_inertia: "kg·m²", Factor, true;
    body_drag: "", Factor, true;
    downwash: "", Amount(0.3), true;
    air_density: "kg/m³", Factor, false;
    wing.area: "m²", Factor, false;
    wing.span: "m", Factor, false;
    wing.forward_arm: "m", Arm, true;
    wing.upward_arm: "m", Arm, false;
    wing.drag: "", Factor, true;
    wing.stall_angle: "rad", Factor, true;
    wing.lift_slope: "1/rad", Factor, true;
    wing.incidence: "rad", Amount(0.1), true;
    tail.area: "m²", Factor, false;
    tail.span: "m", Factor, false;
    tail.forward_arm: "m", Factor, false;
    tail.upward_arm: "m", Arm, false;
    tail.drag: "", Factor, true;
    tail.stall_angle: "rad", Factor, true;
    tail.lift_slope: "1/rad", Factor, true;
    tail.incidence: "rad", Amount(0.1), true;
    flapping.thrust: "N/Hz²", Factor, true;
    flapping.advance: "m", Factor, true;
    flapping.wash: "m", Factor, true;
    flapping.moment: "N·m/Hz²", Moment, true;
    actuators.tail_lag: "s", Factor, true;
    actuators.tail_rate: "rad/s", Factor, true;
    actuators.motor_lag: "s", Factor, true;
    actuators.roll_lag: "s", Factor, true;
    power.idle: "W", Factor, true;
    power.flapping: "W/Hz³", Factor, true;
};

impl Parameter {
    /// Every parameter, in the order of a vehicle file.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..DEFINITIONS.len()).map(Self)
    }

    /// Its key, such as `wing.lift_slope`.
    pub fn key(self) -> &'static str {
        DEFINITIONS[self.0].key
    }

    /// Its unit; empty for a plain number.
    pub fn unit(self) -> &'static str {
        DEFINITIONS[self.0].unit
    }

    /// Whether it is fitted without being [freed](crate::Options::free).
    pub fn is_fitted_by_default(self) -> bool {
        DEFINITIONS[self.0].is_fitted
    }

    /// Its value in `vehicle`.
    pub fn of(self, vehicle: &AveragedVehicle) -> f64 {
        *(DEFINITIONS[self.0].field)(&mut { *vehicle })
    }

    pub(crate) fn set(self, vehicle: &mut AveragedVehicle, value: f64) {
        *(DEFINITIONS[self.0].field)(vehicle) = value;
    }

    /// Its value when its unknown is `x`, and the derivative of that by `x`.
    pub(crate) fn moved(self, guess: &AveragedVehicle, x: f64) -> [f64; 2] {
        let (start, arm) = (self.of(guess), 0.25 * guess.wing.area / guess.wing.span);
        let amount = match DEFINITIONS[self.0].scale {
            Factor => return [start * x.exp(); 2],
            Amount(amount) => amount,
            Arm => arm,
            Moment => {
                guess.mass * guess.gravity * arm / guess.limits.max_frequency.max(1.0).powi(2)
            }
        };
        [start + amount * x, amount]
    }
}

impl FromStr for Parameter {
    type Err = UnknownParameter;

    fn from_str(key: &str) -> Result<Self, UnknownParameter> {
        Self::all().find(|known| known.key() == key).ok_or_else(|| UnknownParameter(key.to_owned()))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.key())
    }
}

impl fmt::Debug for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.key())
    }
}

impl Serialize for Parameter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.key())
    }
}
