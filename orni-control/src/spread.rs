//! How far a flight strays from its forecast, which sizes every margin.

use orni_trajectory::Disturbances;

/// About how long feedback takes to undo what a gust has done (s).
const RESPONSE_TIME: f64 = 1.4;
/// A solid that is passed with less [`leeway`] than this may well be hit.
pub(crate) const SAFE_LEEWAY: f64 = 2.0;

/// The standard deviation of a position `ahead` seconds from now, on each axis (m).
///
/// So light a vehicle goes with the air. This is the integral of the gusts that have not been felt
/// yet, over as long as feedback takes to answer them.
pub(crate) fn spread(expected: &Disturbances, ahead: f64) -> f64 {
    let lifetimes = (ahead.min(RESPONSE_TIME) + expected.latency) / expected.gust_time;
    let faded = -libm::expm1(-lifetimes);
    let variance = (2.0 * (lifetimes - faded) - faded * faded).max(0.0);
    let carried = expected.gust * expected.gust_time * libm::sqrt(variance);
    libm::hypot(carried, expected.position_noise)
}

/// How far the `expected` gusts, latency and noise carry a flight from its forecast, over how far the
/// default ones do. Margins are in proportion to it. It is at most 2, since more would leave no way
/// through.
pub fn roughness(expected: &Disturbances) -> f64 {
    (spread(expected, RESPONSE_TIME) / spread(&Disturbances::default(), RESPONSE_TIME)).min(2.0)
}

/// A `distance` from a solid (m) that is `ahead` seconds away, in standard deviations of the spread.
pub(crate) fn leeway(expected: &Disturbances, distance: f64, ahead: f64) -> f64 {
    distance / spread(expected, ahead).max(1e-6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gust_carries_as_a_random_walk_in_speed_at_first_and_in_place_later() {
        let mut expected = Disturbances::default();
        (expected.gust, expected.position_noise) = (1.0, 0.0);
        assert!((spread(&expected, 0.01) / (2e-6f64 / 3.0).sqrt() - 1.0).abs() < 0.01);
        expected.gust_time = 0.001;
        assert!((spread(&expected, 1.0) / 0.002f64.sqrt() - 1.0).abs() < 0.01);
    }

    #[test]
    fn latency_and_noise_call_for_more_room_as_gusts_do() {
        let [usual, mut late, mut noisy, mut wild] = [Disturbances::default(); 4];
        (late.latency, noisy.position_noise, wild.gust) = (0.3, 0.3, 9.0);
        assert_eq!([usual, wild].map(|expected| roughness(&expected)), [1.0, 2.0]);
        assert!(roughness(&late) > 1.1 && roughness(&noisy) > 1.1);
    }
}
