use orni::{FlightModel, Plan, State, Vehicle};

use crate::support::{Folder, SCENARIO, number};

#[test]
fn the_first_command_reaches_its_goal_with_the_network() {
    let folder = Folder::new();
    let text = folder.run("plan --to 60,-20", 0);
    assert!(text.stdout.contains("reached") && text.stdout.contains("by network"));
    assert_eq!(text.stderr, "");

    let plan: Plan =
        serde_json::from_value(folder.run("plan --to 60,-20 --json", 0).json()).unwrap();
    let model = FlightModel::new(Vehicle::default()).unwrap();
    let fly = |state, maneuver: &_| model.fly(state, *maneuver).unwrap();
    assert!(plan.maneuvers.iter().fold(State::level(4.257), fly).distance_to(60.0, -20.0) < 0.05);
}

#[test]
fn negative_coordinates_parse() {
    let plan = Folder::new().run("plan --from -100,-5,6,0,-0.1,0 --to -50,-20 --json", 0).json();
    assert_eq!(number(&plan["start"]["pitch"]), -0.1);
    assert!((number(&plan["end"]["x"]) + 50.0).abs() < 0.05);
}

#[test]
fn a_goal_not_reached_exits_with_1_and_writes_no_setpoints() {
    let folder = Folder::new();
    let ran = folder.run("plan --to -10,0 --json --setpoints s.csv --plot p.svg", 1);
    assert_eq!(ran.json()["status"], "not_found");
    assert!(!folder.path("s.csv").exists() && ran.stderr.contains("s.csv is not written"));
    folder.expect_plot("p.svg", &["not found"]);

    let late = folder.run("plan --to 60,-20 --budget-ms 0 --json", 1).json();
    assert_eq!(late["status"], "out_of_budget");
    assert!(number(&late["miss"]) > 1.0);
}

#[test]
fn coarse_planners_need_a_tolerance_or_refinement() {
    let folder = Folder::new();
    for planner in ["ospa --bands 64", "action"] {
        let plan = |more, status| {
            folder.run(&format!("plan --to 70,-25 --planner {planner} {more}"), status)
        };
        assert!(plan("--tolerance 0.001", 1).stdout.contains("--refine"));
        assert_eq!(plan("--tolerance 2 --json", 0).json()["status"], "reached");
        assert!(number(&plan("--refine --json", 0).json()["miss"]) < 0.05);
    }
}

#[test]
fn a_prediction_has_states_and_becomes_a_plan_when_refined() {
    let folder = Folder::new();
    for planner in ["decoder", "integrator"] {
        let command = format!("plan --to 60,-20 --planner {planner} --json");
        let prediction = folder.run(&format!("{command} --plot p.svg"), 0).json();
        assert_eq!(prediction["status"], "predicted");
        assert!(prediction.get("maneuvers").is_none() && prediction.get("energy").is_none());
        let states: Vec<[f64; 6]> = serde_json::from_value(prediction["states"].clone()).unwrap();
        assert_eq!(states[0], State::level(4.257).to_array());
        assert!((states[states.len() - 1][0] - 60.0).abs() < 1e-9);
        folder.expect_plot("p.svg", &["predicted", "OSPA"]);

        folder.refuse(&format!("{command} --setpoints s.csv"), "--refine");
        assert_eq!(folder.run(&format!("{command} --refine"), 0).json()["status"], "reached");
    }
}

#[test]
fn a_scenario_gives_a_plot_and_setpoints_that_end_on_the_goal() {
    let folder = Folder::new().with("site.toml", SCENARIO);
    folder.run("plan site.toml --plot p.svg --setpoints s.csv --period 0.5", 0);
    folder.expect_plot("p.svg", &["<polygon", "wind", "pitch rate", "tail"]);
    let setpoints = folder.read("s.csv");
    let parse = |line: &str| line.split(',').map(|cell| cell.parse().unwrap()).collect();
    let rows: Vec<Vec<f64>> = setpoints.lines().skip(1).map(parse).collect();
    let last = &rows[rows.len() - 1];
    assert!(rows[1][0] == 0.5 && (last[1] - 45.0).hypot(last[2] - 10.0) < 0.05);
}

#[test]
fn plots_of_a_long_flight_and_a_crowded_site_stay_small() {
    let post = |n| {
        let (x, z) = (f64::from(n % 100) * 0.45, 2.5 + f64::from(n / 100) * 0.2);
        format!("[[{x}, {z}], [{}, {z}], [{x}, {}]], ", x + 0.2, z + 0.1)
    };
    let posts: String = (0..1000).map(post).collect();
    let crowded = SCENARIO.replace("obstacles = [", &format!("obstacles = [{posts}"));
    let folder = Folder::new().with("crowded.toml", crowded);
    folder.run("plan crowded.toml --plot crowded.svg", 0);
    folder.expect_plot("crowded.svg", &[]);
    folder.run("plan --to 3000,-50 --plot long.svg", 0);
    folder.expect_plot("long.svg", &["stretched"]);
}

#[test]
fn another_vehicle_is_planned_by_search_and_never_predicted_by_the_wrong_model() {
    let mut heavy = Vehicle::default();
    heavy.mass *= 1.4;
    let folder = Folder::new().with("heavy.toml", orni::planner::vehicle_toml(&heavy));
    folder.run("vehicle -o usual.toml", 0);
    assert_eq!(folder.run("vehicle", 0).stdout, folder.read("usual.toml"));
    let route = |file| {
        folder.run(&format!("plan --to 60,-20 --json --vehicle {file}"), 0).json()["route"].take()
    };
    assert_eq!([route("usual.toml"), route("heavy.toml")], ["network", "search"]);
    folder.refuse("plan --to 60,-20 --vehicle heavy.toml --planner decoder", "another vehicle");
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::new().with("typo.toml", SCENARIO.replace("obstacles", "obstacels"));
    for (arguments, cause) in [
        ("plan", "required"),
        ("plan --to 60", "expected 2 numbers"),
        ("plan --to 60,nan", "not a number"),
        ("plan --to 1e9,0", "goal x"),
        ("plan --to 60,-20 --from 0,0,5,0,20,0", "start pitch is 20"),
        ("plan --to 60,-20 --tolerance -1", "tolerance"),
        ("plan --to 60,-20 --budget-ms -1", "milliseconds"),
        ("plan --to 60,-20 --threads 0", "above 0"),
        ("plan --to 60,-20 --plot flight.png", "SVG"),
        ("plan problems.csv", "--problems problems.csv"),
        ("plan --to 60,-20 --bands 20", "--planner ospa"),
        ("plan --to 60,-20 --planner ospa --bands 99999999", "bands"),
        ("plan --to 60,-20 --model typo.toml", "typo.toml"),
        ("plan missing.toml", "missing.toml"),
        ("plan typo.toml", "typo.toml, line 17"),
    ] {
        folder.refuse(arguments, cause);
    }
}

#[test]
fn completions_know_the_options() {
    assert!(Folder::new().run("completions bash", 0).stdout.contains("--budget-ms"));
}

#[test]
fn a_plan_that_falls_short_says_whether_it_is_safe() {
    let wall = SCENARIO.replace("20.0, 12.0", "20.0, 900.0").replace("21.0, 12.0", "21.0, 900.0");
    let folder = Folder::new().with("wall.toml", wall.replace("x = 0.0", "x = 19.0"));
    assert!(folder.run("plan wall.toml", 1).stdout.contains("no: it ends in an impact at"));
    assert!(folder.run("plan --to 10,50", 1).stdout.contains("safe      yes"));
}
