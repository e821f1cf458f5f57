//! The `orni` command.

fn main() {}
