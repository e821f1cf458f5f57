//! Measures of one flight.

use orni_dynamics::{Maneuver, State, Vehicle};

/// How many heights [`trajectory_error`] compares.
const STATIONS: usize = 11;
/// How far the first and last of them are from the ends of the reference (m).
const MARGIN: f64 = 5.0;

/// The energy that `maneuvers` use (J).
pub fn cost(vehicle: &Vehicle, maneuvers: &[Maneuver]) -> f64 {
    maneuvers.iter().fold(0.0, |sum, &maneuver| sum + vehicle.energy(maneuver))
}

/// Runs `work`, and returns its result and how long it took (s).
#[cfg(feature = "std")]
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = std::time::Instant::now();
    (work(), began.elapsed().as_secs_f64())
}

/// The state at which `path` first reaches `x`, by linear interpolation, or `None` if it never does.
pub fn crossing(path: &[State], x: f64) -> Option<State> {
    let index = path.iter().position(|state| state.x >= x)?;
    let Some(before) = path[..index].last() else { return Some(path[0]) };
    let share = (x - before.x) / (path[index].x - before.x);
    let (from, to) = (before.to_array(), path[index].to_array());
    let between = core::array::from_fn(|i| from[i] + share * (to[i] - from[i]));
    Some(State { x, ..State::from_array(between) })
}

fn crossing_or_end(path: &[State], x: f64) -> Option<State> {
    crossing(path, x).or(path.last().copied())
}

/// The distance from the end of `path` to the `goal`, given as `[x, z]` (m). A path ends where it
/// crosses the goal's x, or at its last state if it never does. NaN for an empty path.
pub fn precision(path: &[State], [x, z]: [f64; 2]) -> f64 {
    crossing_or_end(path, x).map_or(f64::NAN, |end| end.distance_to(x, z))
}

/// The mean difference in height between `path` and `reference` (m). NaN if either is empty.
///
/// Heights are compared at 11 evenly spaced x positions, from 5 m after the reference's start to
/// 5 m before its end. On a reference shorter than 20 m those margins are a quarter of its length.
/// A path that stops short keeps its last height.
pub fn trajectory_error(path: &[State], reference: &[State]) -> f64 {
    let (Some(first), Some(last)) = (reference.first(), reference.last()) else { return f64::NAN };
    let margin = MARGIN.min((last.x - first.x) / 4.0);
    let spacing = (last.x - first.x - 2.0 * margin) / (STATIONS - 1) as f64;
    let height = |path, x| crossing_or_end(path, x).map_or(f64::NAN, |state| state.z);
    let stations = (0..STATIONS).map(|index| first.x + margin + spacing * index as f64);
    stations.map(|x| (height(path, x) - height(reference, x)).abs()).sum::<f64>() / STATIONS as f64
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::*;

    fn path<const N: usize>(points: [[f64; 2]; N]) -> [State; N] {
        points.map(|[x, z]| State::level(5.0).at(x, z))
    }

    #[test]
    fn precision_is_measured_at_the_crossing_or_the_end() {
        let flight = path([[0.0, 0.0], [10.0, -2.0], [20.0, -6.0]]);
        assert_eq!(precision(&flight, [15.0, -3.0]), 1.0);
        assert_eq!(precision(&flight, [23.0, -2.0]), 5.0);
        assert_eq!(precision(&flight, [-3.0, 4.0]), 5.0);
        assert!(precision(&[], [0.0, 0.0]).is_nan());
    }

    #[test]
    fn trajectory_error_averages_heights_inside_the_margins() {
        let level = path([[0.0, 0.0], [60.0, 0.0]]);
        assert_relative_eq!(trajectory_error(&path([[0.0, 0.0], [60.0, -6.0]]), &level), 3.0);
        // Stopping at x = 10, it is 0.5 m low at the first station and 1 m at the other ten.
        let short = path([[0.0, 0.0], [10.0, -1.0]]);
        assert_relative_eq!(trajectory_error(&short, &level), 10.5 / 11.0);
        assert_eq!(trajectory_error(&short, &short), 0.0);
    }

    #[test]
    fn cost_follows_the_power_law() {
        let plan = [Maneuver::glide(0.0, 2.0), Maneuver::flap(0.0, 4.0, 1.0)];
        assert_eq!(cost(&Vehicle::default(), &plan), 175.0);
    }
}
