//! Mapping files, and a log read through them.
#![no_main]

use orni_fit::{Log, Mapping};

const LOG: &[u8] = b"time,x,y,z,qw,qx,qy,qz,servo\n0,1,2,3,1,0,0,0,1500\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mapping) = Mapping::load(orni_fuzz::file_of(bytes)) else { return };
    let log = orni_fuzz::file_of(LOG);
    // A command log could be any file on the machine.
    if mapping.command_log(&log).is_none() {
        let _ = Log::read(&log, &mapping);
    }
});
