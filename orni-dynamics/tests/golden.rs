//! The model against values computed by the OSPA authors' program.

use approx::{assert_abs_diff_eq, assert_relative_eq};
use orni_dynamics::published::{Controls, Motion};
use orni_dynamics::{Flight, FlightModel, Maneuver, State, Stepper, Vehicle, Violation, Wind};
use orni_math::{Isa, Kernel, Mask, Real, Vector, dispatch, each};

/// Each row as its start and the columns after it.
fn rows(table: &str) -> Vec<(State, Vec<f64>)> {
    let parse = |line: &str| {
        let row: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        (State::from_array([0.0, 0.0, row[0], row[1], row[2], row[3]]), row[4..].to_vec())
    };
    table.lines().skip(1).map(parse).collect()
}

fn transitions() -> impl Iterator<Item = (State, Maneuver, Vec<f64>)> {
    let rows = rows(include_str!("golden/flight_transitions.csv"));
    assert_eq!(rows.len(), 40);
    rows.into_iter().map(|(start, r)| (start, Maneuver::flap(r[0], r[1], r[2]), r[3..].to_vec()))
}

fn model() -> FlightModel {
    FlightModel::new(Vehicle::default()).unwrap()
}

#[test]
fn derivatives_match() {
    let (model, rows) = (model(), rows(include_str!("golden/flight_derivatives.csv")));
    assert_eq!(rows.len(), 80);
    for (state, row) in rows {
        let maneuver = Maneuver::flap(row[1], row[2], 1.0);
        // Flapping goes through the fit of the Bessel functions.
        let error = if maneuver.is_flapping() { 2e-5 } else { 1e-9 };
        for (ours, theirs) in model.derivative(state, maneuver, row[0]).iter().zip(&row[3..]) {
            assert_relative_eq!(ours, theirs, epsilon = error, max_relative = error);
        }
    }
}

#[test]
fn transitions_match() {
    let model = model();
    for (start, maneuver, expected) in transitions() {
        for (fineness, error) in [(1.0, 1e-3), (16.0, 5e-5)] {
            let mut flight = Flight::new(&model, start).with_fineness(fineness);
            flight.fly(maneuver, |_| Ok::<_, Violation>(())).unwrap();
            assert_abs_diff_eq!(flight.state().to_array()[..], expected[..6], epsilon = error);
        }
        assert_relative_eq!(model.vehicle().energy(maneuver), expected[6], max_relative = 1e-9);
    }
}

struct OnLanes<'a>(&'a FlightModel, State, Maneuver);

impl Kernel for OnLanes<'_> {
    type Output = State;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> State {
        let (Self(model, start, maneuver), zero) = (self, isa.f32x16());
        let controls = Controls {
            tail: zero.constant(maneuver.tail),
            frequency: zero.constant(maneuver.frequency),
        };
        let motion = each!(|i| zero.constant(Motion::from(start).at(i)));
        let duration = zero.constant(maneuver.duration);
        let mut stepper = Stepper::new(model, motion, controls, duration, Wind::default());
        while zero.below(stepper.next_step(2.0)).any() {
            stepper.advance(stepper.next_step(2.0));
        }
        Motion::from_fn(|i| f64::from(stepper.motion.at(i).lane(11))).into()
    }
}

#[test]
fn lanes_match_to_a_centimetre() {
    let model = model();
    for (start, maneuver, expected) in transitions() {
        let end = dispatch(OnLanes(&model, start, maneuver));
        assert!(end.distance_to(expected[0], expected[1]) < 0.01, "{end:?} {expected:?}");
    }
}
