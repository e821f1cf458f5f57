//! Small LSTM and dense networks from scratch, on vector lanes.
