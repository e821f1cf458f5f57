//! Scenario and vehicle files.
#![no_main]

use orni::dynamics::{AveragedVehicle, Vehicle};
use orni::planner::{load_airframe, load_scenario, vehicle_toml};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = orni_fuzz::file_of(bytes);
    let _ = load_scenario(&file, &Vehicle::default());
    let _ = load_scenario(&file, &AveragedVehicle::bird());
    if let Ok(vehicle) = load_airframe(&file) {
        let again = orni_fuzz::file_of(vehicle_toml(&vehicle).as_bytes());
        assert_eq!(load_airframe(&again).ok(), Some(vehicle));
    }
});
