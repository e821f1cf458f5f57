//! A fit finds the vehicle that made the logs, and says how well it knows it.

use orni_dynamics::AveragedVehicle;
use orni_fit::{Channel, Fit, FitError, Log, Options, Status, fit};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::simulation::{Row, TICK, fly, gap, log};

const BIRD: AveragedVehicle = AveragedVehicle::bird();

/// A guess that is up to a third wrong.
fn rough(mut vehicle: AveragedVehicle) -> AveragedVehicle {
    vehicle.pitch_inertia *= 0.75;
    vehicle.wing.forward_arm *= 0.7;
    vehicle.wing.drag *= 1.3;
    vehicle.wing.lift_slope *= 1.2;
    vehicle.wing.stall_angle *= 0.8;
    vehicle.tail.lift_slope *= 0.8;
    vehicle.flapping.thrust *= 0.75;
    vehicle.flapping.advance *= 1.3;
    vehicle.flapping.wash *= 1.25;
    vehicle.actuators.motor_lag *= 1.3;
    vehicle.actuators.roll_lag *= 0.7;
    vehicle.power.flapping *= 1.2;
    vehicle
}

fn logs(vehicle: &AveragedVehicle, count: u64, channels: &[Channel]) -> Vec<Log> {
    (0..count).map(|seed| log(&fly(vehicle, seed, 12.0, 1.0), channels)).collect()
}

fn fit_bird(logs: &[Log]) -> Fit {
    fit(logs, &rough(BIRD), &Options::default()).unwrap()
}

fn status(fit: &Fit, key: &str) -> Status {
    fit.estimates.iter().find(|estimate| estimate.parameter.key() == key).unwrap().status
}

#[track_caller]
fn assert_near(fit: &Fit, truth: &AveragedVehicle, metres: f64) {
    let gap = gap(truth, fit.vehicle());
    assert!(fit.converged && gap < metres, "{gap} m, converged: {}", fit.converged);
}

#[test]
fn each_vehicle_is_recovered_within_its_stated_uncertainty() {
    for truth in [BIRD, AveragedVehicle::sparrow()] {
        let fit = fit(&logs(&truth, 8, &Channel::ALL), &rough(truth), &Options::default()).unwrap();
        assert_near(&fit, &truth, 0.03);
        let mut errors = Vec::new();
        for estimate in &fit.estimates {
            match estimate.status {
                Status::Fitted { uncertainty } => errors
                    .push((estimate.value - estimate.parameter.of(&truth)).abs() / uncertainty),
                _ => assert_eq!(estimate.value, estimate.guess),
            }
        }
        // Honest uncertainties are neither far too small nor far too large.
        let worst = errors.iter().copied().fold(0.0, f64::max);
        assert!(errors.len() >= 17 && (1.0..4.0).contains(&worst), "{errors:.1?}");

        let scatter =
            [fit.scatter.position / 0.002, fit.scatter.angle / 0.004, fit.scatter.gust / 0.07];
        assert!(scatter.iter().all(|ratio| (0.8..1.2).contains(ratio)), "{:?}", fit.scatter);

        let held_out = fit.held_out.unwrap();
        assert_eq!(fit.flights.iter().filter(|flight| flight.held_out).count(), 2);
        assert!(held_out.median_gap < 0.2 && held_out.guess_median_gap > 1.0, "{held_out:?}");
    }
}

#[test]
fn a_log_with_no_noise_gives_the_vehicle_itself() {
    assert_near(&fit_bird(&[log(&fly(&BIRD, 1, 20.0, 0.0), &Channel::ALL)]), &BIRD, 0.003);
}

#[test]
fn dropouts_outliers_and_uneven_stamps_do_little_harm() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let spoilt = |seed| {
        let mut rows = fly(&BIRD, seed, 12.0, 1.0);
        for (tick, row) in rows.iter_mut().enumerate() {
            if tick % 250 > 220 || rng.random_bool(0.3) {
                row[..6].fill(f64::NAN);
            }
            if rng.random_bool(0.03) {
                row[[0, 1, 2, 3, 4, 5, 9][rng.random_range(0..7)]] += rng.random_range(-2.0..2.0);
            }
            // The tracker mistakes one marker for another, and later shifts its origin.
            row[5] += if (300..320).contains(&tick) { 0.7 } else { 0.0 };
            row[0] += if tick > 800 { 0.4 } else { 0.0 };
        }
        log(&rows, &Channel::ALL)
    };
    assert_near(&fit_bird(&(0..8).map(spoilt).collect::<Vec<_>>()), &BIRD, 0.03);
}

/// Adds a walk, a throw, a slide along the floor and a rest. Returns when the flight starts and ends.
fn handle(rows: &mut Vec<Row>) -> [f64; 2] {
    let velocity = |from: &Row, to: &Row, i: usize| (to[i] - from[i]) / (5.0 * TICK);
    let (first, last) = (rows[0], rows[rows.len() - 1]);
    let floor = rows.iter().map(|row| row[2]).fold(f64::INFINITY, f64::min) - 0.05;
    let (mut before, mut row) = (Vec::new(), first);
    row[6..9].fill(0.0);
    for tick in 0..300 {
        let share = (1.0 - f64::from(tick) / 25.0).max(0.25);
        (0..2).for_each(|i| row[i] -= share * velocity(&first, &rows[5], i) * TICK);
        before.insert(0, row);
    }
    let (earlier, mut row) = (rows[rows.len() - 6], last);
    for tick in 0..300 {
        let share = (1.0 - f64::from(tick) / 150.0).max(0.0);
        (0..2).for_each(|i| row[i] += share * velocity(&earlier, &last, i) * TICK);
        (row[2], row[3], row[4]) = (floor + 1e-4 * f64::from(tick % 2), 0.0, 0.0);
        rows.push(row);
    }
    rows.splice(0..0, before);
    [3.0, rows.len() as f64 * TICK - 3.0]
}

#[test]
fn time_in_the_hand_and_on_the_floor_is_left_out() {
    let mut flights: Vec<_> = (0..8).map(|seed| fly(&BIRD, seed, 12.0, 1.0)).collect();
    let spans: Vec<_> = flights.iter_mut().map(handle).collect();
    let fit = fit_bird(&flights.iter().map(|rows| log(rows, &Channel::ALL)).collect::<Vec<_>>());
    assert_eq!(
        fit.flights.len(),
        8,
        "{:?}",
        fit.flights.iter().map(|f| [f.start, f.end]).collect::<Vec<_>>()
    );
    for (flight, [start, end]) in fit.flights.iter().zip(spans) {
        assert!(
            (flight.start - start).abs() < 0.2 && (flight.end - end).abs() < 0.2,
            "{} to {}",
            flight.start,
            flight.end
        );
    }
    assert_near(&fit, &BIRD, 0.03);
}

#[test]
fn what_the_logs_lack_is_named_and_left_at_the_guess() {
    let fit = fit_bird(&logs(&BIRD, 4, &[Channel::Tail, Channel::Frequency]));
    for key in ["power.idle", "power.flapping", "actuators.roll_lag", "body_drag"] {
        assert_eq!(status(&fit, key), Status::Undetermined, "{key}");
    }
    assert_eq!((fit.vehicle().power, status(&fit, "mass")), (rough(BIRD).power, Status::Fixed));
    assert_eq!(
        fit.notes,
        ["log and others have no roll_command, so the logged roll is taken as given"]
    );
    let mut vehicle = *fit.vehicle();
    vehicle.actuators.roll_lag = BIRD.actuators.roll_lag;
    assert!(gap(&BIRD, &vehicle) < 0.05, "{}", gap(&BIRD, &vehicle));
}

#[test]
fn parameters_can_be_freed_and_fixed() {
    let (mut guess, mut options) = (BIRD, Options::default());
    guess.mass = 0.5;
    options.free.push("mass".parse().unwrap());
    options.fixed.extend(
        ["wing.lift_slope", "pitch_inertia"].map(|key| key.parse::<orni_fit::Parameter>().unwrap()),
    );
    let fit = fit(&logs(&BIRD, 2, &Channel::ALL), &guess, &options).unwrap();
    assert!((fit.vehicle().mass / BIRD.mass - 1.0).abs() < 0.03, "{:?}", fit.estimates[0]);
    assert_eq!(status(&fit, "wing.lift_slope"), Status::Fixed);
}

#[test]
fn a_fit_past_the_valid_range_stops_at_its_edge() {
    let (mut truth, mut guess) = (BIRD, BIRD);
    truth.downwash = -0.1;
    (guess.flapping.thrust, guess.power.flapping) = (0.1, 0.07);
    let logs = logs(&truth, 2, &Channel::ALL[..3]);
    let fit = fit(&logs, &guess, &Options::default()).unwrap();
    assert_eq!(["downwash", "power.flapping"].map(|key| status(&fit, key)), [Status::Bounded; 2]);
    assert!(fit.vehicle().downwash == 0.0 && fit.vehicle().power.flapping > 0.09);
}

#[test]
fn the_output_keeps_the_layout_of_the_guess() {
    let guess = rough(BIRD);
    let text = toml::to_string(&guess).unwrap();
    let text =
        format!("# My bird\n{}", text.replace("\nwash =", "  # a guess\n\n# Why?\nwash   ="));
    let fit = fit_bird(&logs(&BIRD, 1, &Channel::ALL));
    let edited = fit.edit_toml(&text).unwrap();
    assert_eq!(toml::from_str(&edited), Ok(*fit.vehicle()));
    let words = |text: &str| text.replace(|c: char| c.is_ascii_digit() || "-.".contains(c), "");
    assert_eq!(words(&edited), words(&text));
    assert!(fit.edit_toml("mass = 1").is_err());
}

#[test]
fn a_log_with_no_flight_says_why() {
    let rows = fly(&BIRD, 0, 3.0, 1.0);
    let changed = |change: fn(&mut Row)| {
        let mut rows = rows.clone();
        rows.iter_mut().for_each(change);
        log(&rows, &Channel::ALL)
    };
    let late = log(&rows, &[]).with_channel(Channel::Tail, &[100.0, 103.0], &[0.0; 2]).unwrap();
    let cases = [
        (changed(|row| row[0] = f64::NAN), "is never tracked"),
        (
            changed(|row| row[..3].iter_mut().for_each(|length| *length /= 10.0)),
            "below its min_airspeed",
        ),
        (changed(|row| row[5] += 3.0), "nose first"),
        (
            changed(|row| row[..3].iter_mut().for_each(|length| *length *= 1000.0)),
            "are its lengths in metres",
        ),
        (log(&rows[..30], &[]), "never in free flight"),
        (late, "tail_command runs from 100.00 to 103.00 s"),
    ];
    for (log, cause) in cases {
        let error = fit(&[log], &BIRD, &Options::default()).unwrap_err();
        let message = error.to_string();
        assert!(
            matches!(error, FitError::NoFlight(_)) && message.contains(cause),
            "{cause}: {message}"
        );
    }
}

#[test]
fn a_command_in_degrees_is_refused() {
    let mut rows = fly(&BIRD, 0, 3.0, 1.0);
    rows.iter_mut().for_each(|row| row[6] = row[6].to_degrees());
    let error = fit(&[log(&rows, &Channel::ALL)], &BIRD, &Options::default()).unwrap_err();
    assert!(matches!(error, FitError::Command { channel: Channel::Tail, .. }), "{error}");
}

#[test]
fn a_reversed_command_is_pointed_out() {
    for (column, name) in [(6, "tail_command"), (8, "roll_command")] {
        let mut rows = fly(&BIRD, 0, 8.0, 1.0);
        rows.iter_mut().for_each(|row| row[column] *= -1.0);
        let notes = fit_bird(&[log(&rows, &Channel::ALL)]).notes;
        assert!(notes.len() == 1 && notes[0].starts_with(&format!("{name} seems")), "{notes:?}");
    }
}
