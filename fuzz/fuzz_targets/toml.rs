//! Scenario and vehicle files.
#![no_main]

use orni_dynamics::Vehicle;
use orni_planner::{load_scenario, load_vehicle, vehicle_toml};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = orni_fuzz::file_of(bytes);
    let _ = load_scenario(&file, &Vehicle::default());
    if let Ok(vehicle) = load_vehicle(&file) {
        let again = orni_fuzz::file_of(vehicle_toml(&vehicle).as_bytes());
        assert_eq!(load_vehicle(&again).ok(), Some(vehicle));
    }
});
