//! An airframe as TOML.

use std::path::Path;

use orni_data::FileError;
use orni_dynamics::{Airframe, AveragedVehicle, Vehicle};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::document::Document;

const MAX_BYTES: u64 = 1 << 20;

const HEADING: &str = "# An ornithopter, in SI units and radians. Every key is required.\n\n";

/// What the keys that only an averaged vehicle has mean, and those that mean something else there.
const AVERAGED_MEANINGS: [(&str, &str); 18] = [
    ("model", "forces are averaged over the wing's stroke"),
    ("downwash", "share of the wing's angle of attack that the tail loses"),
    ("stall_angle", "rad, at which half of the flow has separated"),
    ("lift_slope", "lift coefficient per rad, in attached flow"),
    ("incidence", "rad, to the body's forward axis"),
    ("thrust", "N/Hz^2: thrust * f * (f - airspeed / advance), at a frequency f"),
    ("advance", "m flown in a stroke when thrust vanishes"),
    ("wash", "m: the wing meets an extra airspeed of wash * f"),
    ("moment", "N m/Hz^2: the nose-up moment is moment * f^2"),
    ("tail_lag", "s, the servo's time constant"),
    ("tail_rate", "rad/s, the servo's top speed"),
    ("motor_lag", "s, the flapping motor's time constant"),
    ("roll_lag", "s, the time constant of the autopilot's roll loop"),
    ("max_roll", "rad, of the command, to either side"),
    ("min_airspeed", "m/s, horizontal and along the heading"),
    ("max_airspeed", "m/s"),
    ("max_attack", "rad, the angle of attack, up or down"),
    ("max_load", "weights, of aerodynamic force along the body's up axis"),
];

/// What each key means. The wing and the tail share theirs.
const MEANINGS: [(&str, &str); 22] = [
    ("mass", "kg"),
    ("pitch_inertia", "kg m^2"),
    ("body_drag", "parasite drag coefficient of the body, on the wing's area"),
    ("heave_amplitude", "m, of the wing while flapping"),
    ("downwash", "share of the wing's angle of attack that the tail loses in a glide"),
    ("air_density", "kg/m^3"),
    ("gravity", "m/s^2"),
    ("area", "m^2"),
    ("span", "m"),
    ("forward_arm", "m, of its aerodynamic centre ahead of the centre of mass"),
    ("upward_arm", "m, of its aerodynamic centre above the centre of mass"),
    ("drag", "parasite drag coefficient"),
    ("stall_angle", "rad, past which lift stops growing"),
    ("idle", "W, in a glide"),
    ("flapping", "W/Hz^3: power is idle + flapping * frequency^3"),
    ("min_tail", "rad, the most nose-up deflection"),
    ("max_tail", "rad, the most nose-down deflection"),
    ("min_frequency", "Hz, the slowest flapping; 0, a glide, is always allowed"),
    ("max_frequency", "Hz"),
    ("min_duration", "s, of every maneuver but a plan's last"),
    ("max_pitch", "rad, up or down"),
    ("min_flapping_speed", "m/s, the least airspeed while flapping"),
];

/// A vehicle of either model, for a program that takes whichever its user has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AnyVehicle {
    /// A file with no `model`.
    Published(Vehicle),
    /// A file with `model = "averaged"`.
    Averaged(AveragedVehicle),
}

impl From<Vehicle> for AnyVehicle {
    fn from(vehicle: Vehicle) -> Self {
        Self::Published(vehicle)
    }
}

impl From<AveragedVehicle> for AnyVehicle {
    fn from(vehicle: AveragedVehicle) -> Self {
        Self::Averaged(vehicle)
    }
}

/// Reads and checks a vehicle file of either model, of up to 1 MiB. A missing or unknown key is an error.
pub fn load_airframe(path: impl AsRef<Path>) -> Result<AnyVehicle, FileError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "snake_case")]
    enum Name {
        Published,
        Averaged,
    }
    #[derive(Deserialize)]
    struct Heading {
        model: Option<Name>,
        actuators: Option<IgnoredAny>,
    }
    fn checked<V: Airframe + DeserializeOwned>(document: &Document<'_>) -> Result<V, FileError> {
        let vehicle: V = document.parse_without(&["model"])?;
        vehicle.model().map(|_| vehicle).map_err(|error| document.blame(error.key(), error))
    }
    let document = Document::read(path.as_ref(), MAX_BYTES)?;
    match document.parse()? {
        Heading { model: Some(Name::Averaged), .. } => checked(&document).map(AnyVehicle::Averaged),
        Heading { model: None, actuators: Some(_) } => {
            let cause = "a vehicle with [actuators] needs model = \"averaged\" as its first key";
            Err(document.blame("actuators", cause))
        }
        _ => checked(&document).map(AnyVehicle::Published),
    }
}

/// As [`load_airframe`], for a vehicle that must be of the published model.
pub fn load_vehicle(path: impl AsRef<Path>) -> Result<Vehicle, FileError> {
    match load_airframe(&path)? {
        AnyVehicle::Published(vehicle) => Ok(vehicle),
        AnyVehicle::Averaged(_) => Err(FileError::new(
            path,
            "this is an averaged vehicle, where one of the published model is needed".to_owned(),
        )),
    }
}

/// The text of a vehicle file, with each key's unit beside it. [`load_airframe`] reads back exactly
/// the same numbers.
pub fn vehicle_toml(vehicle: &(impl Into<AnyVehicle> + Copy)) -> String {
    let (first, rest, own_meanings) = match (*vehicle).into() {
        AnyVehicle::Published(vehicle) => ("", toml::to_string(&vehicle), &[][..]),
        AnyVehicle::Averaged(vehicle) => {
            ("model = \"averaged\"\n", toml::to_string(&vehicle), &AVERAGED_MEANINGS[..])
        }
    };
    let bare = first.to_owned() + &rest.expect("TOML can hold any table of floats");
    let annotate = |line: &str| {
        let key = line.split(' ').next();
        match own_meanings.iter().chain(&MEANINGS).find(|(name, _)| key == Some(name)) {
            Some((_, meaning)) => format!("{line:<38} # {meaning}\n"),
            None => format!("{line}\n"),
        }
    };
    bare.lines().map(annotate).fold(HEADING.to_owned(), |text, line| text + &line)
}
