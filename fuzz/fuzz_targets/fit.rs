//! A fit to whatever a log holds.
#![no_main]

use orni::AveragedVehicle;
use orni::fit::{Log, Mapping, Options, fit};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(log) = Log::read(orni_fuzz::file_of(bytes), &Mapping::default()) {
        let _ = fit(&[log], &AveragedVehicle::bird(), &Options::default());
    }
});
