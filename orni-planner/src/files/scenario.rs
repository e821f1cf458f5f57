//! One problem, with its site, as TOML.

use std::path::Path;

use orni_data::FileError;
use orni_dynamics::{Airframe, AveragedState, Model};

use super::document::Document;
use crate::{Instruments, Ornithopter, Problem, ProblemError};

/// Room for about 50,000 four-cornered obstacles. Parsing points takes up to 100 times the file's size.
const MAX_BYTES: u64 = 4 << 20;

/// Reads a scenario file of up to 4 MiB, and checks it for `vehicle`. An unknown key is an error.
///
/// ```toml
/// [start]
/// x = 0.0
/// z = 20.0
/// u = 6.0
/// w = 0.0
/// pitch = 0.0
/// pitch_rate = 0.0
///
/// [goal]
/// x = 45.0
/// z = 12.0
/// tolerance = 0.05    # optional, as is all that follows
/// max_speed = 3.0
/// pitch = [0.35, 0.7]
///
/// [site]
/// wind = [-1.0, 0.0]
/// clearance = 0.2
/// ground = [[0.0, 0.0], [60.0, 2.0]]
/// obstacles = [[[20.0, 0.0], [21.0, 0.0], [21.0, 14.0], [20.0, 14.0]]]
/// ```
pub fn load_scenario<V: Airframe<Model: Ornithopter>>(
    path: impl AsRef<Path>,
    vehicle: &V,
) -> Result<Problem<<V::Model as Model>::State>, FileError> {
    let document = Document::read(path.as_ref(), MAX_BYTES)?;
    let blame = |error: ProblemError| document.blame(error.key(), error);
    // Read for the fuller model, so that a start that needs it is told so.
    let Problem::<AveragedState> { start, goal, site, waypoints, disturbances, .. } =
        document.parse()?;
    let start = V::Model::own_state(start).map_err(blame)?;
    let mut problem = Problem::new(start, goal).with_site(site).with_waypoints(waypoints);
    problem.disturbances = disturbances;
    problem.validate(vehicle).map_err(blame)?;
    Ok(problem)
}
