//! The files that users write give the right values, or a message with the line and the cause.

use std::path::Path;

use orni_data::{FileError, Table};
use orni_dynamics::{FlightModel, Maneuver, State, Vehicle};
use orni_planner::{
    Goal, Plan, Problem, ProblemTable, Site, load_scenario, load_vehicle, vehicle_toml,
    write_setpoints,
};

const SCENARIO: &str = "[start]
x = 0
z = 20.0
u = 6.0
w = 0.0
pitch = 0.1
pitch_rate = 0.0
[goal]
x = 45.0
z = 12.0
pitch = [0.35, 0.7]
[site]
wind = [-1.5, 0.0]
obstacles = [
  [[20, 0], [21, 0], [21, 14]],
]
";

/// The result of reading `bytes` as a file, with an error's text after the file's name.
fn read<T>(
    bytes: impl AsRef<[u8]>,
    load: impl Fn(&Path) -> Result<T, FileError>,
) -> Result<T, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    let name = file.path().display().to_string();
    load(file.path()).map_err(|error| error.to_string().strip_prefix(&name).unwrap().to_owned())
}

fn scenario(bytes: impl AsRef<[u8]>) -> Result<Problem, String> {
    read(bytes, |path| load_scenario(path, &Vehicle::default()))
}

#[test]
fn a_scenario_reads_the_same_however_it_is_saved() {
    let site = Site::new(vec![], vec![vec![[20.0, 0.0], [21.0, 0.0], [21.0, 14.0]]], 0.0).unwrap();
    let start = State { pitch: 0.1, ..State::level(6.0).at(0.0, 20.0) };
    let expected = Problem::new(start, Goal::at(45.0, 12.0).with_pitch(0.35, 0.7))
        .with_site(site.with_wind([-1.5, 0.0]));
    let windows = format!("\u{feff}{}", SCENARIO.replace('\n', "\u{a0}\r\n\r\n"));
    let latin = [b"# 30\xb0 of pitch\n", SCENARIO.as_bytes()].concat();
    let utf_16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [SCENARIO.as_bytes(), windows.as_bytes(), &latin, &utf_16] {
        assert_eq!(scenario(bytes), Ok(expected.clone()));
    }
}

#[test]
fn a_faulty_scenario_names_its_line_and_cause() {
    let faults = [
        ("obstacles", "obstacle", ", line 14: unknown field `obstacle`"),
        ("[site]", "[Site]", ", line 12: unknown field `Site`"),
        (
            "pitch = 0.1",
            "pitch = 20",
            ", line 6: start pitch is 20, but must be from -1.0472 to 1.0472 rad",
        ),
        ("[0.35, 0.7]", "[20, 40]", ", line 11: least goal pitch is 20"),
        ("[-1.5, 0.0]", "[-1,5, 0,0]", ", line 13: expected a pair of numbers"),
        ("[21, 14]", "[21, 14,5]", ", line 15: expected a pair of numbers"),
        ("[-1.5, 0.0]", "[nan, 0.0]", ", line 13: wind is NaN"),
        ("u = 6.0", "u = 6,5", ", line 4: "),
        ("u = 6.0", "u = '6'", ", line 4: invalid type"),
        ("w = 0.0\n", "", ", line 1: missing field `w`"),
        (", [21, 14]", "", ", line 12: obstacle 1 has 2 corners"),
        ("x = 45.0\nz = 12.0", "x = 20.7\nz = 1.0", ", line 8: the goal is inside"),
        ("[21, 14]", &"{x = 1}, ".repeat(50_000), ": the file has over 50000 keys"),
        (SCENARIO, "", ": missing field `start`"),
    ];
    for (good, bad, expected) in faults {
        let message = scenario(SCENARIO.replace(good, bad)).unwrap_err();
        assert!(message.starts_with(expected), "{bad}: {message}");
    }
    assert_eq!(
        scenario(vec![b' '; 5 << 20]).unwrap_err(),
        ": the file is larger than the limit of 4 MiB"
    );
}

#[test]
fn a_vehicle_round_trips_with_every_key_explained() {
    let mut vehicle = Vehicle::default();
    (vehicle.mass, vehicle.tail.drag) = (0.1 + 0.2, 1e-17);
    let text = vehicle_toml(&vehicle);
    assert_eq!(read(&text, |path| load_vehicle(path)), Ok(vehicle));
    assert!(text.lines().all(|line| !line.contains('=') || line.contains(" # ")), "{text}");

    let line = text.lines().position(|line| line.starts_with("span = 0.46")).unwrap() + 1;
    let message = read(text.replace("span = 0.46", "span = 460"), |path| load_vehicle(path));
    let expected = format!(", line {line}: tail.span is 460, but must be from 0.001 to 20 m");
    assert_eq!(message, Err(expected));
}

#[test]
fn a_problem_table_gives_lines_and_stops_at_a_bad_row() {
    let text = "Trials\r\nGoal X;Goal Z;X;Z;U;W;Pitch;Pitch rate;Reference energy\r\n\
                60;-20,5;0;0;4,257;0;0;0;37,1\r\n\r\n50;-9;0;0;5;0;0;0;\r\n50;-9;0;0;5;0;20;0;1\r\n\
                50;-9;0;0;5;0;0;0;1";
    let table = ProblemTable::new("p.csv", text.as_bytes(), &Vehicle::default()).unwrap();
    let rows: Vec<_> =
        table.with_tolerance(1.0).map(|row| row.map_err(|e| e.to_string())).collect();
    let [Ok(first), Ok(second), Err(degrees)] = &rows[..] else { panic!("{rows:?}") };
    let goal = Goal::at(60.0, -20.5).with_tolerance(1.0);
    assert_eq!(first.problem, Problem::new(State::level(4.257), goal));
    assert_eq!((first.line, first.reference_energy), (3, Some(37.1)));
    assert_eq!((second.line, second.reference_energy), (5, None));
    assert_eq!(degrees, "p.csv, line 6: start pitch is 20, but must be from -1.0472 to 1.0472 rad");
}

#[test]
fn setpoints_are_written_to_the_end_of_the_plan() {
    let model = FlightModel::new(Vehicle::default()).unwrap();
    let mut plan = Plan::from(vec![Maneuver::glide(-0.04, 0.5), Maneuver::flap(-0.02, 4.0, 0.25)]);
    orni_planner::verify(&model, &Problem::new(State::level(6.0), Goal::at(5.0, 0.0)), &mut plan);
    let mut csv = Vec::new();
    write_setpoints(&mut csv, plan.setpoints(&model, 0.1)).unwrap();
    let columns = ["time", "x", "tail", "frequency"];
    let mut table = Table::new("s.csv", std::io::Cursor::new(csv), &columns, &[]).unwrap();
    let mut rows = Vec::new();
    while table.next_row().unwrap() {
        rows.push([0, 1, 2, 3].map(|column| table.number(column).unwrap()));
    }
    assert_eq!(
        (rows.len(), rows[0], rows[8][0], rows[8][3]),
        (9, [0.0, 0.0, -0.04, 0.0], 0.75, 4.0)
    );
    assert!((rows[8][1] - plan.end.x).abs() < 1e-3);
}
