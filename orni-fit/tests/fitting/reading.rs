//! Every format gives the same poses in orni's axes, or a message that names the cause.

use std::f64::consts::FRAC_PI_2;
use std::fs;

use approx::assert_abs_diff_eq;
use orni_fit::{Channel, Log, LogError, Mapping};
use proptest::prelude::*;

/// Reads `log` through `mapping`, with a command log beside it. An error loses its folder.
fn read_with(log: impl AsRef<[u8]>, mapping: &str, commands: &str) -> Result<Log, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("a.log"), log).unwrap();
    fs::write(path("a-radio.csv"), commands).unwrap();
    fs::write(path("map.toml"), mapping).unwrap();
    let log =
        Mapping::load(path("map.toml")).and_then(|mapping| Log::read(path("a.log"), &mapping));
    log.map_err(|error| error.to_string()[path("").as_os_str().len()..].to_owned())
}

fn read(log: impl AsRef<[u8]>, mapping: &str) -> Result<Log, String> {
    read_with(log, mapping, "")
}

/// At (1, 2, 3) m, heading along y with the nose 30° up and the right wing 60° down.
#[track_caller]
fn assert_is_the_pose(log: &Log) {
    let [pose] = log.poses() else { panic!("{log:?}") };
    assert_abs_diff_eq!(pose.time, 0.5, epsilon = 1e-9);
    assert_abs_diff_eq!(pose.position[..], [1.0, 2.0, 3.0], epsilon = 1e-6);
    assert_abs_diff_eq!(
        pose.attitude[..],
        [FRAC_PI_2 / 1.5, FRAC_PI_2 / 3.0, FRAC_PI_2],
        epsilon = 1e-5
    );
}

fn motive(rotation: &str, rows: &str) -> String {
    let axes: &[&str] = if rotation == "XYZ" { &["X", "Y", "Z"] } else { &["X", "Y", "Z", "W"] };
    let repeat = |cell: &str, count| format!(",{cell}").repeat(count);
    let count = axes.len() + 3;
    format!(
        "Format Version,1.24,Take Notes,,Rotation Type,{rotation},Length Units,Millimeters\r\n\r\n\
         ,Type{}\r\n,Name{}\r\n,ID{}\r\n,{}{}\r\nFrame,Time (Seconds),{},X,Y,Z\r\n{rows}",
        repeat("Rigid Body", count),
        repeat("Bird", count),
        repeat("7", count),
        repeat("Rotation", axes.len()),
        repeat("Position", 3),
        axes.join(","),
    )
}

/// The pose, with attitudes 10 ms to each side of it, a battery and a servo.
fn ulog() -> Vec<u8> {
    ulog_with(&[], 0)
}

/// The same with more `formats`, and so many `subscriptions` to the one named `f0`.
fn ulog_with(formats: &[String], subscriptions: u16) -> Vec<u8> {
    let mut file = b"ULog\x01\x12\x35\x01\0\0\0\0\0\0\0\0".to_vec();
    let mut record = |kind: u8, parts: &[&[u8]]| {
        let body = parts.concat();
        file.extend([&(body.len() as u16).to_le_bytes()[..], &[kind], &body].concat());
    };
    record(b'B', &[&[0; 40]]);
    let topics = [
        ("vehicle_local_position", "float x;float y;float z;bool xy_valid;bool z_valid;"),
        ("vehicle_attitude", "float[4] q;"),
        ("battery_status", "float voltage_v;float current_a;"),
        ("actuator_outputs", "float[2] output;"),
    ];
    for (name, fields) in topics {
        record(b'F', &[format!("{name}:uint64_t timestamp;{fields}").as_bytes()]);
    }
    formats.iter().for_each(|format| record(b'F', &[format.as_bytes()]));
    for (id, (name, _)) in (0..).zip(topics) {
        record(b'A', &[&[u8::from(id == 3), id, 0], name.as_bytes()]);
    }
    (4..4 + subscriptions).for_each(|id| record(b'A', &[&[0], &id.to_le_bytes(), b"f0"]));
    let mut data = |id: u8, micros: u64, values: &[f32], flags: &[u8]| {
        let values: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        record(b'D', &[&[id, 0], &micros.to_le_bytes(), &values, flags]);
    };
    let turn = [QUATERNION_NED.map(|part| part as f32), QUATERNION_NED.map(|part| -part as f32)];
    data(1, 490_000, &turn[0], &[]);
    data(0, 495_000, &[9.0, 9.0, 9.0], &[0, 1]);
    data(0, 500_000, &[1.0, -2.0, -3.0], &[1, 1]);
    data(1, 510_000, &turn[1], &[]);
    data(2, 500_000, &[8.0, 2.5], &[]);
    data(3, 500_000, &[0.0, 1750.0], &[]);
    file
}

/// The pose's attitude as w, x, y and z, from SciPy's `Rotation.from_euler("ZYX", [-90, 30, 60])`.
const QUATERNION_NED: [f64; 4] = [0.5, 0.5, -0.183_012_702, -0.683_012_702];

#[test]
fn every_format_gives_the_same_pose() {
    let forms = [
        (
            "time,x,y,z,roll,pitch,heading\n0.4,,,,,,\n0.45,NaN,0,0,0,0,0\n0.5,1,2,3,1.047198,0.523599,1.570796\n",
            "",
        ),
        (
            "Time (ms);x [mm];y [mm];z [mm];roll (deg);pitch (deg);heading (deg)\n500;1000;2000;3000;60;30;90\n",
            "",
        ),
        ("time,x,y,z,qw,qx,qy,qz\n0.4,0,0,0,0,0,0,0\n0.5,1,2,3,0.5,0.5,0.183013,0.683013\n", ""),
        ("time,x,y,z,qw,qx,qy,qz\n0.5,1,-2,-3,0.5,0.5,-0.183013,-0.683013\n", "axes.up = '-z'"),
        (
            "t,N,E,D,roll,pitch,yaw_deg\n10.5,1,-2,-3,1.047198,0.523599,-90\n",
            "[channels]\ntime = { from = 't', offset = -10 }\nx.from = 'N'\ny = { from = 'E', scale = -1 }\n\
             z = { from = 'D', scale = -1 }\nheading = { from = 'yaw', scale = -1 }",
        ),
        (
            &motive(
                "Quaternion",
                "0,0.4,0,0,0,1,0,0,0\n1,0.5,0.5,0.683013,-0.183013,0.5,1000,3000,-2000\n",
            ),
            "",
        ),
        (
            &motive(
                "XYZ",
                "1,0.5,120.0000,30.0000,-90.0000,1000,3000,-2000\n2,0.6,120.0000,30.0000,-90.0000,1000,3000,-2000\n3,0.7,,,,,,\n",
            ),
            "body = 'Bird'",
        ),
    ];
    for (text, mapping) in forms {
        assert_is_the_pose(&read(text, mapping).unwrap());
    }
    assert_is_the_pose(&read(ulog(), "").unwrap());
}

#[test]
fn a_body_may_have_its_nose_along_any_axis() {
    let level = motive("Quaternion", "0,0,0,0,0,1,1000,0,0\n");
    let log = read(level, "[axes]\nnose = '-z'").unwrap();
    assert_abs_diff_eq!(log.poses()[0].attitude[..], [0.0, 0.0, FRAC_PI_2]);
}

#[test]
fn a_command_log_is_scaled_and_joined_by_time() {
    let mapping = "[channels]\ntail_command = { from = 'Servo', scale = 0.001, offset = -1.5 }\n\
                   power = { from = 'volts', times = 'amps' }\n\
                   [commands]\nfile = '{}-radio.csv'\ntime = { from = 't', offset = -2 }";
    let commands = "t (ms),servo,volts,amps\n2000,1500,8,2\n2250,1750,,\n";
    let log = read_with(motive("XYZ", "0,0,0,0,0,1,1,1\n"), mapping, commands).unwrap();
    assert_eq!(log.channel(Channel::Tail), [[0.0, 0.0], [0.25, 0.25]]);
    assert_eq!(log.channel(Channel::Power), [[0.0, 16.0]]);
    assert!(log.channel(Channel::Frequency).is_empty());
}

#[test]
fn a_ulog_gives_its_channels_and_survives_being_cut_short() {
    let mapping =
        "channels.tail_command = { from = 'actuator_outputs:1.output[1]', scale = 0.001 }";
    let log = read(ulog(), mapping).unwrap();
    assert_eq!((log.channel(Channel::Tail), log.warnings()), (&[[0.5, 1.75]][..], &[][..]));
    assert_eq!(log.channel(Channel::Power), [[0.5, 20.0]]);

    let cut = read(&ulog()[..ulog().len() - 5], "").unwrap();
    assert_is_the_pose(&cut);
    assert!(cut.warnings()[0].contains("cut short"));
    assert!(read(&ulog()[..100], "").unwrap_err().contains("cut short"));
    let misspelt = read(ulog(), &mapping.replace("[1]", "[2]")).unwrap_err();
    assert_eq!(misspelt, "a.log: the topic actuator_outputs has no field output[2]");
}

#[test]
fn a_ulog_may_nest_its_formats_but_not_without_bound() {
    let chain = |length: usize, array: &str, last: &str| -> Vec<String> {
        let links = (0..length).map(|i| format!("f{i}:f{}{array} inner;", i + 1));
        links.chain([format!("f{length}:{last}")]).collect()
    };
    assert_is_the_pose(&read(ulog_with(&chain(4, "[4]", "float[3] v;"), 20), "").unwrap());
    for (formats, subscriptions, cause) in [
        (chain(0, "", "f0 itself;"), 0, "holds itself"),
        (chain(3, "", "f0 first;"), 0, "holds itself"),
        (chain(50_000, "", "float v;"), 0, "nested over 16 deep"),
        (chain(5, "[30000]", ""), 0, "over 32 MB"),
        (chain(0, "", &format!("bool[30000] {};", "v".repeat(60_000))), 0, "over 32 MB"),
        (chain(0, "", "bool[30000] v;"), 60_000, "over 32 MB"),
    ] {
        let message = read(ulog_with(&formats, subscriptions), "").unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn faults_name_their_cause() {
    let csv = "time,x,y,z,roll,pitch,heading\n0,0,0,0,0,0,0\n";
    let faults = [
        ("time,x,y,z,roll,pitch,yaw\n", "", "a.log, line 1: the header lacks heading"),
        (&format!("{csv}-1,1,0,0,0,0,0\n"), "", "a.log, line 3: time goes back from 0 to -1 s"),
        (&format!("{csv},1,0,0,0,0,0\n"), "", "a.log, line 3: time is empty"),
        (&format!("{csv}1,lost,0,0,0,0,0\n"), "", "a.log, line 3: x is \"lost\""),
        (csv, "channels.power.from = 'watts'", "a.log, line 1: there is no column \"watts\""),
        (csv, "\n[channels]\ntail = {}", "map.toml, line 3: unknown field `tail`"),
        (
            csv,
            "channels.x = 'east'",
            "map.toml, line 1: invalid type: string \"east\", expected a table such",
        ),
        (csv, "channels.x.scale = nan", "map.toml: the scale and offset of x must be finite"),
        (csv, "axes.up = 'w'", "map.toml, line 1: the axis is \"w\""),
        (csv, "axes.up = 'y'", "a.log, line 1: [axes] needs qw"),
        (csv, "commands.file = '{}-radio.csv'", "a-radio.csv: no header names the columns time"),
        (
            &motive("XYZ", ""),
            "body = 'Wand'",
            "a.log: the mapping's body must be one of [\"Bird\"]",
        ),
        (
            &motive("XYZ", ""),
            "axes.nose = 'y'",
            "a.log: the body's nose and top lie along one axis",
        ),
        (
            &motive("XYZ", ""),
            "channels.x.scale = 2",
            "a.log: x cannot be mapped in a Motive export",
        ),
        (&motive("ZYX", ""), "", "a.log: the Rotation Type is \"ZYX\""),
    ];
    for (text, mapping, expected) in faults {
        let message = read(text, mapping).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
    let ragged = Log::from_columns("", &[0.0], [&[]; 3], [&[0.0]; 3]);
    assert_eq!(ragged, Err(LogError::Length { expected: 1, found: 0 }));
}

proptest! {
    #[test]
    fn a_damaged_ulog_gives_finite_poses_or_an_error(changes: [(prop::sample::Index, u8); 3]) {
        let mut bytes = ulog();
        for (place, byte) in changes {
            *place.get_mut(&mut bytes) = byte;
        }
        for pose in read(bytes, "").iter().flat_map(Log::poses) {
            prop_assert!(pose.position.iter().chain(&pose.attitude).all(|value| value.is_finite()));
        }
    }
}
