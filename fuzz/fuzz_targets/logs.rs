//! The log CSV, Motive exports and ULog, and a fit to whatever they hold.
#![no_main]

use orni_dynamics::AveragedVehicle;
use orni_fit::{Log, Mapping, Options, fit};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(log) = Log::read(orni_fuzz::file_of(bytes), &Mapping::default()) {
        assert!(log.poses().is_sorted_by(|a, b| a.time < b.time));
        let _ = fit(&[log], &AveragedVehicle::bird(), &Options::default());
    }
});
