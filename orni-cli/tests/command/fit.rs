use std::fmt::Write;

use orni::dynamics::{
    AveragedManeuver, AveragedModel, AveragedState, AveragedVehicle, Flight, Violation,
};
use orni::planner::{AnyVehicle, load_airframe};

use crate::support::{Folder, number};

/// Eight seconds of the bird under changing commands, with `header` above them.
fn log(header: &str) -> String {
    let bird = AveragedModel::new(AveragedVehicle::bird()).unwrap();
    let (mut flight, mut text) =
        (Flight::new(&bird, AveragedState::level(5.0)), format!("{header}\n"));
    for tick in 0..400 {
        let (tail, roll) = ([-0.03, -0.12, -0.07][tick / 15 % 3], [0.3, -0.2][tick / 70 % 2]);
        let frequency = [0.0, 4.5, 3.2][tick / 50 % 3];
        let now = flight.state();
        let (time, power) = (flight.time(), bird.vehicle().power.at(now.frequency));
        let row = [
            time,
            now.x,
            now.y,
            now.z,
            now.roll,
            now.pitch,
            now.heading,
            tail,
            frequency,
            roll,
            power,
        ];
        writeln!(text, "{}", row.map(|value| format!("{value:.4}")).join(",")).unwrap();
        let maneuver = AveragedManeuver::new(tail, frequency, 0.02).with_roll(roll);
        flight.fly(maneuver, |_| Ok::<_, Violation>(())).unwrap();
    }
    text
}

const HEADER: &str =
    "time,x,y,z,roll,pitch,heading,tail_command,frequency_command,roll_command,power";

/// A folder with a log, a log of no flight, and a guess whose thrust is wrong.
fn folder() -> Folder {
    let folder = Folder::new().with("a<b>.csv", log(HEADER)).with("empty.csv", HEADER);
    let bird = orni::planner::vehicle_toml(&AveragedVehicle::bird());
    folder.with(
        "guess.toml",
        format!("# Mine\n{}", bird.replace("thrust = 0.15", "thrust = 0.2 # rough")),
    )
}

#[test]
fn a_fit_corrects_the_guess_and_keeps_its_comments() {
    let folder = folder();
    let ran = folder
        .run("fit a<b>.csv empty.csv --vehicle guess.toml -o fitted.toml --plot fit.svg --json", 0);
    assert_eq!(ran.stderr, "note: empty.csv holds no flight: the vehicle is never tracked\n");
    let report = ran.json();
    let estimates = report["estimates"].as_array().unwrap();
    let thrust =
        estimates.iter().find(|estimate| estimate["parameter"] == "flapping.thrust").unwrap();
    assert!(
        (number(&thrust["value"]) - 0.15).abs() < 0.003 && number(&thrust["uncertainty"]) > 0.0
    );
    let held_out = &report["held_out"];
    assert!(
        number(&held_out["median_gap"]) < 0.1 * number(&held_out["guess_median_gap"]),
        "{held_out}"
    );

    let comments = |name| {
        folder
            .read(name)
            .lines()
            .map(|line| line.split_once('#').map(|parts| parts.1.to_owned()))
            .collect::<Vec<_>>()
    };
    assert_eq!(comments("fitted.toml"), comments("guess.toml"));
    assert!(folder.read("fitted.toml").contains(&format!("thrust = {}", thrust["value"])));
    folder.expect_plot("fit.svg", &["held out", "a&lt;b&gt;.csv"]);
    assert!(matches!(load_airframe(folder.path("fitted.toml")), Ok(AnyVehicle::Averaged(_))));
}

#[test]
fn a_mapped_log_and_a_built_in_guess_give_a_table() {
    let folder = Folder::new()
        .with("a.csv", log(&HEADER.replace("tail_command", "servo")))
        .with("map.toml", "channels.tail_command.from = 'servo'");
    let ran = folder.run("fit a.csv --map map.toml --vehicle bird --free mass --fix wing.lift_slope,downwash -o f.toml", 0);
    let has = |start| ran.stdout.lines().any(|line| line.starts_with(start));
    assert!(
        has("mass (kg)") && has("undetermined") && has("held out") && !has("downwash"),
        "{}",
        ran.stdout
    );
    assert_eq!(ran.stderr, "");
}

#[test]
fn faults_name_their_cause_and_write_nothing() {
    let folder = folder();
    folder.run("vehicle -o published.toml", 0);
    folder.refuse("fit empty.csv --vehicle bird -o f.toml", "empty.csv holds no flight");
    folder.refuse("fit a<b>.csv --vehicle published.toml -o f.toml", "averaged");
    folder.refuse("fit a<b>.csv --vehicle bird --free span -o f.toml", "wing.span");
    folder.refuse("fit a<b>.csv --vehicle guess.toml -o guess.toml", "another name");
    folder.refuse("fit guess.toml --vehicle bird -o f.toml", "no header names the columns time");
    assert_eq!(folder.file_count(), 4);
}
