use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const HEADER: &str = "x,z,u,w,pitch,pitch_rate,goal_x,goal_z\n";

pub const SCENARIO: &str = "\
[start]
x = 0.0
z = 20.0
u = 6.0
w = 0.0
pitch = 0.0
pitch_rate = 0.0

[goal]
x = 45.0
z = 10.0

[site]
wind = [-0.5, 0.0]
clearance = 0.2
ground = [[0.0, 0.0], [60.0, 2.0]]
obstacles = [[[20.0, 0.0], [21.0, 0.0], [21.0, 12.0], [20.0, 12.0]]]
";

/// A table of glides that can all be reached.
pub fn problems(rows: usize) -> String {
    let row = |n| format!("0,0,4.3,0,0,0,{},-{}\n", 50 + n % 23, 18 + n % 7);
    HEADER.to_owned() + &(0..rows).map(row).collect::<String>()
}

/// An empty folder to run the command in.
pub struct Folder(TempDir);

pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_orni"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command
    }

    /// Runs the command, which must exit with `status`.
    #[track_caller]
    pub fn run(&self, arguments: &str, status: i32) -> Ran {
        let ran = Ran::from(self.command(arguments).output().unwrap());
        assert_eq!(ran.status, Some(status), "orni {arguments}\n{}{}", ran.stdout, ran.stderr);
        ran
    }

    /// Runs the command, which must print nothing but an error that has `cause` in it.
    #[track_caller]
    pub fn refuse(&self, arguments: &str, cause: &str) {
        let Ran { stdout, stderr, .. } = self.run(arguments, 2);
        assert!(stdout.is_empty() && stderr.contains(cause), "orni {arguments}\n{stdout}{stderr}");
    }

    /// Checks that a plot is whole, of a reasonable size, and has each of `labels`.
    #[track_caller]
    pub fn expect_plot(&self, name: &str, labels: &[&str]) {
        let svg = self.read(name);
        assert!(svg.starts_with("<svg") && svg.ends_with("</svg>\n") && svg.contains("<polyline"));
        assert!(svg.len() < 500_000 && !svg.contains("NaN"), "{name} has {} bytes", svg.len());
        for label in labels {
            assert!(svg.contains(label), "{name} lacks {label}");
        }
    }
}

impl From<Output> for Ran {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: status.code(), stdout, stderr }
    }
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// The JSON Lines, without their times.
    pub fn plans(&self) -> Vec<Value> {
        let timeless = |line| {
            let mut plan: Value = serde_json::from_str(line).unwrap();
            assert!(number(&plan["planning_time"].take()) > 0.0);
            plan
        };
        self.stdout.lines().map(timeless).collect()
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
