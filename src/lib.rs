//! Minimum-energy flight planning for ornithopters.
