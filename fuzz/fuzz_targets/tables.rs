//! The problem table, the trajectory CSV and the OSPA import.
#![no_main]

use orni::data::{Dataset, OspaImport};
use orni::dynamics::{AveragedVehicle, FlightModel, Vehicle};
use orni::planner::ProblemTable;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (file, vehicle) = (orni_fuzz::file_of(bytes), Vehicle::default());
    let _ = ProblemTable::open(&file, &vehicle).map(Iterator::count);
    let _ = ProblemTable::open(&file, &AveragedVehicle::bird()).map(Iterator::count);
    let _ = Dataset::load_csv(&file, vehicle);
    let _ = OspaImport::read(&file, &FlightModel::new(vehicle).unwrap());
});
