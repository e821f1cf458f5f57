//! The flight model of an ornithopter, in f64 and on vector lanes.
