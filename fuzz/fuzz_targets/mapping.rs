//! Mapping files, and a log of each format read through them.
#![no_main]

use orni::fit::Mapping;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mapping) = Mapping::load(orni_fuzz::file_of(bytes)) else { return };
    for log in orni_fuzz::seeds("logs") {
        // A command log could be any file on the machine.
        if mapping.command_log(&log).is_none_or(|commands| commands.parent() == log.parent()) {
            orni_fuzz::read_log(&log, &mapping);
        }
    }
});
