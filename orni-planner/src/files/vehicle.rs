//! An airframe as TOML.

use std::path::Path;

use orni_data::FileError;
use orni_dynamics::{FlightModel, Vehicle, VehicleError};

use super::document::Document;

const MAX_BYTES: u64 = 1 << 20;

const HEADING: &str = "# An ornithopter, in SI units and radians. Every key is required.\n\n";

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

/// Reads and checks a vehicle file of up to 1 MiB, such as [`vehicle_toml`] writes. A missing or
/// unknown key is an error.
pub fn load_vehicle(path: impl AsRef<Path>) -> Result<Vehicle, FileError> {
    let document = Document::read(path.as_ref(), MAX_BYTES)?;
    let vehicle = document.parse()?;
    FlightModel::new(vehicle).map(|_| vehicle).map_err(|error| {
        let field = match error {
            VehicleError::OutOfRange(range) => range.field,
            _ => "pitch_inertia",
        };
        document.blame(&field.split('.').collect::<Vec<_>>(), error)
    })
}

/// The text of a vehicle file, with each key's unit beside it. [`load_vehicle`] reads back exactly
/// the same numbers.
pub fn vehicle_toml(vehicle: &Vehicle) -> String {
    let bare = toml::to_string(vehicle).expect("TOML can hold any table of floats");
    let annotate = |line: &str| {
        let key = line.split(' ').next();
        match MEANINGS.iter().find(|(name, _)| key == Some(name)) {
            Some((_, meaning)) => format!("{line:<38} # {meaning}\n"),
            None => format!("{line}\n"),
        }
    };
    bare.lines().map(annotate).fold(HEADING.to_owned(), |text, line| text + &line)
}
