use orni::{
    AveragedModel, AveragedState, AveragedVehicle, Budget, Goal, HybridPlanner, Plan, Planner,
    Problem,
};

use crate::support::{Folder, number};

const HALL: &str = include_str!("../../../scenarios/bird/hall.toml");

const TABLE: &str = "\
x,z,u,w,pitch,pitch_rate,frequency,goal_x,goal_y,goal_z,tolerance,wind_y
0,0,5,0.5,0.1,0,3.5,20,,1,,
0,0,5,0.5,0.1,0,3.5,15,10,0,0.01,1
";

#[test]
fn built_in_vehicles_start_in_cruise_and_turn() {
    let folder = Folder::new();
    for vehicle in ["bird", "sparrow"] {
        let command = format!("plan --vehicle {vehicle} --to 15,10,1");
        let plan: Plan<AveragedModel> =
            serde_json::from_value(folder.run(&format!("{command} --json"), 0).json()).unwrap();
        assert!(plan.start.frequency > 3.0 && (plan.end.y - 10.0).abs() < 0.05);
        assert!(folder.run(&format!("{command} --plot p.svg"), 0).stdout.contains("roll (°)"));
        folder.expect_plot("p.svg", &["from above", "roll", "heading"]);
    }
    let from = "--from 0,0,5,0.5,0.1,0,heading=-0.5,frequency=3";
    let plan = folder.run(&format!("plan --vehicle bird {from} --to 20,0 --json"), 0).json();
    assert_eq!([&plan["start"]["heading"], &plan["start"]["frequency"]].map(number), [-0.5, 3.0]);
}

#[test]
fn the_perch_in_the_hall_shows_what_binds_and_what_was_tried() {
    // The cheapest flight would dip below this.
    let still = HALL.split("[disturbances]").next().unwrap();
    let folder =
        Folder::new().with("hall.toml", still.replace("clearance = 0.75", "clearance = 1.5"));
    folder.refuse("plan hall.toml", "start.tail needs an averaged vehicle");
    let ran = folder.run("plan hall.toml --vehicle bird --verbose --plot p.svg --json", 0);
    assert!(ran.stderr.contains("solver stopped") && ran.stderr.contains("reached"));
    let peaks = &ran.json()["peaks"];
    assert!(peaks["binding"].as_array().unwrap().contains(&"clearance".into()), "{peaks}");
    assert!((4.0..12.0).contains(&number(&peaks["airspeed"])));
    assert!((0.1..0.8).contains(&number(&peaks["attack"])));
    assert!((1.0..2.5).contains(&number(&peaks["load"])));
    folder.expect_plot("p.svg", &["Binding: ", "clearance", "load"]);
    assert!(!folder.read("p.svg").contains("from above"));
}

#[test]
fn a_battery_that_is_too_small_is_told_what_would_do() {
    let limited = |energy| HALL.replace("[goal]", &format!("[goal]\nmax_energy = {energy}"));
    let folder = Folder::new().with("hall.toml", limited("20"));
    let text = folder.run("plan hall.toml --vehicle bird -n 1", 1).stdout;
    let needed = text.split("needs     ").nth(1).unwrap().split(' ').next().unwrap();
    folder.with("hall.toml", limited(needed)).run("plan hall.toml --vehicle bird -n 1", 0);
}

#[test]
fn a_table_is_planned_and_evaluated() {
    let folder = Folder::new().with("p.csv", TABLE);
    let plans =
        folder.run("plan --vehicle bird --problems p.csv --tolerance 0.5 --json", 0).plans();
    assert!(number(&plans[1]["miss"]) < 0.01 && number(&plans[1]["crosswind"]) == 1.0);
    let tallies = folder.run("evaluate proposer --vehicle bird --problems p.csv --json", 0).json();
    assert_eq!([&tallies["proposer"]["reached"], &tallies["search"]["by_network"]], [2, 0]);
    folder.refuse("plan --problems p.csv", "line 2: start.frequency needs an averaged vehicle");
}

#[test]
fn a_trained_proposer_brings_its_vehicle_and_serves_no_other() {
    let folder = Folder::new();
    folder.run("train proposer --vehicle sparrow -n 100 --epochs 3 -o m.orni", 0);
    let ran = folder.run("plan --model m.orni --to 15,0 --json", 0);
    assert!(ran.stderr.is_empty() && number(&ran.json()["start"]["frequency"]) > 10.0);
    assert!(
        folder.run("plan --model m.orni --vehicle bird --to 15,0", 0).stderr.contains("not used")
    );
    folder.run("vehicle -o published.toml", 0);
    folder.refuse("plan --model m.orni --vehicle published.toml --to 15,0", "another flight model");
    folder.refuse("evaluate m.orni", "--problems");
}

#[test]
fn each_model_refuses_what_only_the_other_does() {
    let folder = Folder::new();
    for arguments in [
        "plan --to 60,-20 --planner ospa",
        "plan --to 60,-20 --planner decoder",
        "generate -o d.orni",
        "import d.csv -o d.orni",
        "train action -o m.orni",
        "evaluate decoder",
    ] {
        folder.refuse(&format!("{arguments} --vehicle bird"), "for the published model");
    }
    folder.refuse("plan --to 60,5,-20", "needs an averaged vehicle");
    folder.refuse("plan --to 60,-20 --from 0,0,5,0,0,0,roll=0.1", "needs an averaged vehicle");
    folder.refuse("plan --to 60,-20 --from 0,0,5,0,0,0,yaw=1 --vehicle bird", "`yaw` is none of");
}

/// The command warms its planner on this glide, with a deadline that falls anywhere.
#[test]
fn a_budget_may_run_out_at_any_step() {
    let mut planner = HybridPlanner::new(AveragedVehicle::bird()).unwrap().without_proposer();
    let problem = Problem::new(AveragedState::level(4.3), Goal::at(50.0, -15.0));
    let mut plan = Plan::default();
    for work in (0..8000).step_by(53) {
        planner.plan_into(&problem, Budget::work(work), &mut plan).unwrap();
        assert!(plan.miss.is_finite());
    }
}
