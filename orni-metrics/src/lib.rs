//! Precision, trajectory error, energy and latency of planned flights, with summaries.
