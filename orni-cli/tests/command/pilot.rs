use std::fs::File;

use serde_json::Value;

use crate::support::{Folder, Ran, SCENARIO, number};

const START: &str = r#"{"time":0,"now":0,"state":{"x":0,"y":0,"z":20,"u":6,"w":0,"pitch":0,"pitch_rate":0,"roll":0,"heading":0},"ground_velocity":[5.5,0,0]}"#;

fn answers(options: &str, input: impl AsRef<[u8]>) -> Vec<Value> {
    let folder = Folder::new().with("s.toml", SCENARIO).with("in", input);
    let mut command = folder.command(&format!("pilot s.toml {options}"));
    let ran = Ran::from(command.stdin(File::open(folder.path("in")).unwrap()).output().unwrap());
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn either_kind_of_vehicle_gets_the_same_answer_every_time() {
    for options in ["", "--vehicle bird"] {
        let first = answers(options, START);
        assert_eq!((first.len(), &first[0]["guidance"]), (1, &"on_target".into()), "{options}");
        assert_eq!(first, answers(options, format!("{START}\r\n")));
    }
}

#[test]
fn a_bad_line_gets_a_safe_command_and_its_cause_and_the_flight_goes_on() {
    let (wild, long) = (START.replace(r#""u":6"#, r#""u":6e9"#), "x".repeat(100_000));
    let lines =
        [START.as_bytes(), b"{}", b"\xff", wild.as_bytes(), long.as_bytes(), START.as_bytes()];
    let answers = answers("", lines.join(&b'\n'));
    let causes = ["missing field `time`", "expected value", "measured u", "expected value"];
    for (answer, cause) in answers[1..].iter().zip(causes) {
        assert_eq!(answer["guidance"], "last_good_plan");
        assert!(answer["error"].as_str().unwrap().contains(cause), "{answer}");
        assert!((-0.105..=0.0).contains(&number(&answer["tail"])));
    }
    assert!(answers[5]["guidance"] == "on_target" && answers[5]["error"].is_null());
}

#[test]
fn a_reviewed_plan_is_flown_only_if_it_reaches_the_scenarios_goal() {
    let folder = Folder::new().with("s.toml", SCENARIO);
    let plan = folder.run("plan s.toml --json", 0).stdout;
    let folder =
        folder.with("plan.json", plan).with("moved.toml", SCENARIO.replace("x = 45.0", "x = 47.0"));
    let reviewed = answers(&format!("--plan {}", folder.path("plan.json").display()), START);
    assert_eq!(reviewed[0]["guidance"], "on_target");
    assert_ne!(reviewed, answers("", START));
    folder.refuse("pilot moved.toml --plan plan.json", "with this scenario and vehicle");
    folder.refuse("pilot s.toml --plan s.toml", "not a plan");
}
