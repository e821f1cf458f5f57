//! Minimum-energy flight planners for ornithopters: a network proposes, the physics verifies.
