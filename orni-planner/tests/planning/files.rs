//! The files that users write give the right values, or a message with the line and the cause.

use std::path::Path;

use orni_data::{FileError, Table};
use orni_dynamics::{
    AveragedManeuver, AveragedModel, AveragedState, AveragedVehicle, FlightModel, Maneuver, State,
    Vehicle,
};
use orni_planner::{
    AnyVehicle, Goal, Ornithopter, Plan, Problem, ProblemTable, Site, load_airframe, load_scenario,
    load_vehicle, vehicle_toml, write_setpoints,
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
fn version_1_files_open() {
    let vehicle = load_vehicle("tests/formats/vehicle-v1.toml").unwrap();
    assert_eq!(vehicle, Vehicle::default());
    let problem = load_scenario("tests/formats/scenario-v1.toml", &vehicle).unwrap();
    assert!(!problem.site.is_empty() && problem.goal.x > problem.start.x);
    let bird = load_airframe("tests/formats/averaged-vehicle-v1.toml").unwrap();
    assert_eq!(bird, AnyVehicle::Averaged(AveragedVehicle::bird()));
}

#[test]
fn an_averaged_vehicle_round_trips_with_its_model_first() {
    for vehicle in [AveragedVehicle::bird(), AveragedVehicle::sparrow()] {
        let text = vehicle_toml(&vehicle);
        assert_eq!(read(&text, |path| load_airframe(path)), Ok(AnyVehicle::Averaged(vehicle)));
        let mut keys = text.lines().filter(|line| line.contains('='));
        assert!(keys.clone().all(|line| line.contains(" # ")), "{text}");
        assert!(keys.next().unwrap().starts_with("model = \"averaged\""));
        let unnamed = read(text.replace("model =", "#"), |path| load_airframe(path)).unwrap_err();
        assert!(unnamed.contains("needs model = \"averaged\""), "{unnamed}");
    }
}

/// The problems of a table that has `more` columns than the usual, and these `cells` in them.
fn problems<M: Ornithopter>(
    vehicle: M::Vehicle,
    more: &str,
    cells: &[&str],
) -> Result<Vec<Problem<M::State>>, String> {
    let rows = cells.iter().map(|cells| format!("0,0,5,0,0,0,20,-3,{cells}\n"));
    let text =
        format!("x,z,u,w,pitch,pitch_rate,goal_x,goal_z,{more}\n{}", String::from_iter(rows));
    let table = ProblemTable::new("p.csv", std::io::Cursor::new(text), &vehicle).unwrap();
    let rows = table.with_tolerance(0.5);
    rows.map(|row| row.map(|row| row.problem).map_err(|error| error.to_string())).collect()
}

#[test]
fn every_optional_column_of_a_table_is_read() {
    let columns = "y,roll,heading,tail,frequency,goal_y,tolerance,min_speed,max_speed,max_energy,\
                   min_pitch,max_pitch,wind_x,wind_y,wind_z";
    let rows = ["1,0.2,0.3,-0.1,4,6,0.01,2,3,900,0.35,0.7,-1,0.5,0.25", ",,,,,,,,,,,,,,"];
    let level = AveragedState::level(5.0);
    let start =
        AveragedState { y: 1.0, roll: 0.2, heading: 0.3, tail: -0.1, frequency: 4.0, ..level };
    let goal = Goal::at(20.0, -3.0).with_tolerance(0.5);
    let perch = goal.with_y(6.0).with_tolerance(0.01).with_min_speed(2.0).with_max_speed(3.0);
    let full = Problem::new(start, perch.with_max_energy(900.0).with_pitch(0.35, 0.7))
        .with_site(Site::default().with_wind_vector([-1.0, 0.5, 0.25]));
    let read = problems::<AveragedModel>(AveragedVehicle::bird(), columns, &rows);
    assert_eq!(read, Ok(vec![full, Problem::new(level, goal)]));
}

#[test]
fn a_column_that_the_model_cannot_honour_must_be_zero() {
    for column in ["y", "roll", "heading", "tail", "frequency", "goal_y", "wind_y"] {
        let message =
            problems::<FlightModel>(Vehicle::default(), column, &["0", "0.1"]).unwrap_err();
        let cause = format!("{column} needs an averaged vehicle");
        assert!(message.starts_with("p.csv, line 3: ") && message.contains(&cause), "{message}");
    }
    let read =
        problems::<FlightModel>(Vehicle::default(), "wind_x,min_pitch (deg)", &["-3,0"]).unwrap();
    assert_eq!(read[0].site.wind(), [-3.0, 0.0]);
    assert_eq!(read[0].goal.pitch, Some([0.0, std::f64::consts::FRAC_PI_2]));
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

/// The `columns` of a plan's setpoints, as they read back.
fn setpoints<M: Ornithopter, const N: usize>(
    model: &M,
    plan: &Plan<M>,
    period: f64,
    columns: [&'static str; N],
) -> Vec<[f64; N]> {
    let mut csv = Vec::new();
    write_setpoints(&mut csv, plan.setpoints(model, period)).unwrap();
    let mut table = Table::new("s.csv", std::io::Cursor::new(csv), &columns, &[]).unwrap();
    let mut rows = Vec::new();
    while table.next_row().unwrap() {
        rows.push(std::array::from_fn(|column| table.number(column).unwrap()));
    }
    rows
}

#[test]
fn setpoints_are_written_to_the_end_of_the_plan() {
    let model = FlightModel::new(Vehicle::default()).unwrap();
    let mut plan = Plan::from(vec![Maneuver::glide(-0.04, 0.5), Maneuver::flap(-0.02, 4.0, 0.25)]);
    let problem = Problem::new(State::level(6.0), Goal::at(5.0, 0.0))
        .with_site(Site::default().with_wind([-1.0, 0.0]));
    orni_planner::verify(&model, &problem, &mut plan);
    let columns = ["time", "x", "tail", "frequency", "attack", "ground_x", "energy"];
    let rows = setpoints(&model, &plan, 0.1, columns);
    assert_eq!((rows.len(), rows[0]), (9, [0.0, 0.0, -0.04, 0.0, 0.0, 5.0, 0.0]));
    let [time, x, _, frequency, attack, _, energy] = rows[8];
    assert_eq!((time, frequency, energy), (0.75, 4.0, 0.5 * 5.0 + 0.25 * 165.0));
    assert!((x - plan.end.x).abs() < 1e-3 && (attack - plan.end.w.atan2(plan.end.u)).abs() < 1e-3);
}

#[test]
fn a_period_that_divides_the_plan_gives_its_end_once() {
    let model = FlightModel::new(Vehicle::default()).unwrap();
    for hundredths in 1..60 {
        let glides = [0.3, 0.01 * f64::from(hundredths)].map(|time| Maneuver::glide(-0.04, time));
        let mut plan = Plan::from(glides.to_vec());
        plan.start = State::level(6.0);
        let times = setpoints(&model, &plan, plan.duration() / 7.0, ["time"]);
        assert!(times.len() == 8 && (times[7][0] - plan.duration()).abs() < 1e-6, "{times:?}");
    }
}

#[test]
fn averaged_setpoints_keep_commands_apart_from_actuators() {
    let model = AveragedModel::new(AveragedVehicle::bird()).unwrap();
    let mut plan = Plan::from(vec![AveragedManeuver::new(-0.08, 4.0, 1.0).with_roll(-0.3)]);
    plan.start = AveragedState::level(5.0);
    let commands = setpoints(&model, &plan, 0.25, ["tail", "frequency", "roll_command"]);
    assert_eq!(commands, [[-0.08, 4.0, -0.3]; 5]);
    let columns = ["tail_state", "frequency_state", "roll", "y", "heading", "ground_y"];
    let rows = setpoints(&model, &plan, 0.25, columns);
    // The second row is one roll lag in.
    assert!(rows[0] == [0.0; 6] && (rows[1][2] + 0.3 * (1.0 - (-1_f64).exp())).abs() < 1e-5);
    assert!((rows[4][1] - 4.0).abs() < 0.01 && rows[4][3..].iter().all(|&left| left > 0.1));
}
