//! Real recordings, which may not be copied into the project.

use approx::assert_abs_diff_eq;
use orni_dynamics::AveragedVehicle;
use orni_fit::{Channel, Log, Mapping, Options, fit};

fn read(name: &str) -> Log {
    let path = format!("{}/../../shared/data/{name}", env!("CARGO_MANIFEST_DIR"));
    Log::read(path, &Mapping::default()).unwrap()
}

fn glider() -> AveragedVehicle {
    let mut table: toml::Table = include_str!("../../examples/glider.toml").parse().unwrap();
    table.remove("model");
    table.try_into().unwrap()
}

fn refusal(log: Log) -> String {
    fit(&[log], &glider(), &Options::default()).unwrap_err().to_string()
}

#[test]
#[ignore = "needs the Motive exports in ../shared"]
fn each_motive_export_gives_its_throw_or_its_cause() {
    // When the glider leaves the hand, or comes into view, and when it is last seen (s).
    let throws = [
        ("V3_take_3", 1.77, 2.98),
        ("V3_take_4", 2.25, 3.25),
        ("V3_take_5", 1.55, 2.99),
        ("V3_take_6", 1.4, 2.84),
        ("V4_throw_003", 0.72, 1.57),
    ];
    for (name, released, lost) in throws {
        let fit =
            fit(&[read(&format!("motive/{name}.csv"))], &glider(), &Options::default()).unwrap();
        let (first, last) = (&fit.flights[0], &fit.flights[fit.flights.len() - 1]);
        assert!(
            (first.start - released).abs() < 0.1 && last.end <= lost,
            "{name}: {} to {}",
            first.start,
            last.end
        );
    }
    assert!(refusal(read("motive/V3_take_1.csv")).contains("tumbl"));
    assert!(refusal(read("motive/V3_take_2.csv")).ends_with("is never tracked"));
    assert!(refusal(read("motive/V4_roll45pitch45.csv")).contains("below its min_airspeed"));
}

#[test]
#[ignore = "needs the ULog in ../shared"]
fn a_px4_log_of_a_vehicle_at_rest_holds_no_flight() {
    let log = read("ulog/sample_log_small.ulg");
    // As pyulog reads it, less two samples with no current.
    assert_eq!(log.channel(Channel::Power).len(), 19);
    assert_abs_diff_eq!(
        log.channel(Channel::Power)[0][1],
        23.348_753 * 0.036_703_78,
        epsilon = 1e-6
    );
    let message = refusal(log);
    assert!(message.contains("xy_valid is false"), "{message}");
}
