//! Limits, wind, trim and bad input.

use approx::assert_abs_diff_eq;
use orni_dynamics::{Flight, FlightModel, Maneuver, State, Vehicle, Violation};
use proptest::prelude::*;

fn model() -> FlightModel {
    FlightModel::new(Vehicle::default()).unwrap()
}

#[test]
fn a_limit_broken_only_in_mid_maneuver_is_found() {
    let (model, start, zoom) = (model(), State::level(15.0), Maneuver::glide(-0.1, 6.0));
    let mut unchecked = Flight::new(&model, start);
    unchecked.fly(zoom, |_| Ok::<_, Violation>(())).unwrap();
    assert!(unchecked.state().pitch.abs() < 1.0);
    assert_eq!(model.fly(start, zoom), Err(Violation::Pitch));
}

#[test]
fn flying_tail_first_for_a_few_hundredths_of_a_second_is_found() {
    // `u` dips to −4 mm/s, between two steps.
    let start = State::from_array([0.0, 0.0, 1.248941, -0.185921, 0.611964, 0.264857]);
    let (model, first) = (model(), Maneuver::glide(0.0, 0.260557));
    let end =
        model.fly(start, first).and_then(|state| model.fly(state, Maneuver::glide(-0.0196, 0.3)));
    assert_eq!(end, Err(Violation::Backwards));
    let falling_flat = State { w: 2.0, pitch: -0.2, ..State::default() };
    assert_eq!(model.fly(falling_flat, first.lasting(0.1)).err(), None);
}

#[test]
fn zero_speed_and_a_vanishing_frequency_name_their_cause() {
    let model = model();
    assert_eq!(model.fly(State::level(0.0), Maneuver::glide(0.0, 1.0)), Err(Violation::Airspeed));
    let slow = Maneuver::flap(0.0, 1e-12, 1.0);
    assert_eq!(model.fly(State::level(5.0), slow), Err(Violation::Frequency));
}

#[test]
fn a_wild_state_ends_the_flight_at_once() {
    let model = model();
    let mut flight = Flight::new(&model, State { pitch_rate: 1e9, ..State::level(5.0) });
    assert_eq!(flight.fly(Maneuver::glide(0.0, 1.0), |_| Ok(())), Err(Violation::Abrupt));
}

#[test]
fn wind_only_adds_drift_and_a_stroke_can_be_resumed() {
    let (model, flap) = (model(), Maneuver::flap(-0.04, 5.0, 1.0));
    let calm = model.fly(State::level(7.0), flap).unwrap();
    let mut windy = Flight::new(&model, State::level(7.0)).with_wind([-2.0, 0.5]);
    windy.fly(flap.lasting(0.33), |step| step.check_limits()).unwrap();
    windy.resume(flap.lasting(0.67), 0.33, |step| step.check_limits()).unwrap();
    let expected = calm.at(calm.x - 2.0, calm.z + 0.5).to_array();
    assert_abs_diff_eq!(windy.state().to_array()[..], expected[..], epsilon = 1e-3);
}

#[test]
fn a_flight_that_only_grazes_the_tails_stall_is_still_accurate() {
    let model = model();
    // Across this range the tail goes from just short of its stall to just past it.
    for w in (0..60).map(|i| 1.16106 + 0.001 * f64::from(i - 30)) {
        let start =
            State { u: 2.71911, w, pitch: 0.51618, pitch_rate: 0.22886, ..State::default() };
        let [usual, fine] = [1.0, 6.0].map(|fineness| {
            let mut flight = Flight::new(&model, start).with_fineness(fineness);
            flight.fly(Maneuver::glide(0.0, 4.0), |step| step.check_limits()).unwrap();
            flight.state()
        });
        assert!(usual.distance_to(fine.x, fine.z) < 3e-3, "w = {w}: {usual:?} {fine:?}");
    }
}

#[test]
fn a_steady_glide_stays_steady() {
    let model = model();
    let glide = model.steady_glide(0.1).unwrap();
    let (u, w) = (glide.speed * 0.1f64.cos(), glide.speed * 0.1f64.sin());
    let start = State { u, w, pitch: glide.path_angle + 0.1, ..State::default() };
    let end = model.fly(start, Maneuver::glide(glide.tail, 5.0)).unwrap();
    assert_abs_diff_eq!(end.to_array()[2..], start.to_array()[2..], epsilon = 1e-6);
}

#[test]
fn degrees_in_a_vehicle_are_refused_by_name() {
    let mut vehicle = Vehicle::default();
    vehicle.wing.stall_angle = 10.0;
    let message = FlightModel::new(vehicle).unwrap_err().to_string();
    assert_eq!(message, "wing.stall_angle is 10, but must be from 0.01 to 1 rad");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_input_gives_a_finite_state_or_an_error(
        state in prop::array::uniform6(prop_oneof![9 => -1.0..3.0, 1 => prop::num::f64::ANY]),
        frequency in prop_oneof![Just(0.0), 4.0..7.0, prop::num::f64::ANY],
        duration in prop_oneof![0.0..3.0, prop::num::f64::ANY],
    ) {
        let start = State::from_array(state).at(0.0, 0.0);
        if let Ok(end) = model().fly(start, Maneuver::flap(-0.05, frequency, duration)) {
            prop_assert!(duration == 0.0 || end.to_array().iter().all(|value| value.is_finite()));
        }
    }
}

#[test]
fn a_power_law_that_gives_free_energy_is_refused_with_the_least_valid_value() {
    let mut vehicle = Vehicle::default();
    (vehicle.heave_amplitude, vehicle.power.flapping) = (0.25, 0.7);
    let Err(orni_dynamics::VehicleError::FreeEnergy { least, .. }) = FlightModel::new(vehicle)
    else {
        panic!("it is accepted")
    };
    vehicle.power.flapping = 0.98 * least;
    assert!(FlightModel::new(vehicle).is_err());
    vehicle.power.flapping = least;
    assert!(FlightModel::new(vehicle).is_ok());
}
