//! The log CSV, Motive exports, ULog and command logs, read through each of the seeds' mappings.
#![no_main]

use std::sync::LazyLock;

use orni::fit::Mapping;

static MAPPINGS: LazyLock<Vec<Mapping>> = LazyLock::new(|| {
    let mapped = orni_fuzz::seeds("mapping").map(|path| Mapping::load(path).expect("a mapping"));
    mapped.chain([Mapping::default()]).collect()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = orni_fuzz::file_of(bytes);
    MAPPINGS.iter().for_each(|mapping| orni_fuzz::read_log(file.path(), mapping));
});
