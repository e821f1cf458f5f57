use std::fs;

use orni::Vehicle;
use orni::planner::{Architecture, vehicle_toml};

use crate::support::{Folder, number};

#[test]
fn generated_flights_train_each_architecture_into_a_model_that_plans() {
    let folder = Folder::new();
    folder.run("generate -n 40 --seed 3 -o a.csv --threads 1", 0);
    folder.run("generate -n 40 --seed 3 -o b.csv --threads 3", 0);
    assert_eq!(folder.read("a.csv"), folder.read("b.csv"));

    for architecture in Architecture::ALL {
        let train = format!("train {architecture} --data a.csv --units 11 --epochs 30 -o m.orni");
        assert!(folder.run(&format!("{train} --plot loss.svg"), 0).stdout.contains("40 flights"));
        folder.expect_plot("loss.svg", &["validation"]);
        let evaluation = folder.run("evaluate m.orni --data a.csv --json", 0).json();
        assert_eq!(evaluation["precision"]["count"], 40);
        let answer = folder.run("plan --to 60,-20 --model m.orni --tolerance 100 --json", 0).json();
        let expected = if architecture == Architecture::Action { "reached" } else { "predicted" };
        assert_eq!(answer["status"], expected);
        folder.refuse("plan --to 60,-20 --model m.orni --planner ospa", "another planner");
    }
}

#[test]
fn the_built_in_models_are_evaluated_on_new_flights() {
    let folder = Folder::new();
    assert!(folder.run("evaluate decoder -n 20", 0).stdout.contains("trajectory error"));
    let proposer = folder.run("evaluate proposer -n 20 --json", 0).json();
    assert!(number(&proposer["by_network"]) >= 15.0 && number(&proposer["energy_ratio"]) < 1.0);
}

#[test]
fn a_proposer_brings_its_vehicle_and_is_not_used_for_another() {
    let mut heavy = Vehicle::default();
    heavy.mass *= 1.4;
    let folder = Folder::new()
        .with("heavy.toml", vehicle_toml(&heavy))
        .with("usual.toml", vehicle_toml(&Vehicle::default()));
    folder
        .run("train proposer --vehicle heavy.toml -n 100 --epochs 3 -o p.orni --plot loss.svg", 0);
    folder.expect_plot("loss.svg", &["training"]);

    let plan = |options| folder.run(&format!("plan --to 60,-20 --json {options}"), 0);
    assert_eq!(plan("--model p.orni").plans(), plan("--model p.orni --vehicle heavy.toml").plans());
    let foreign = plan("--model p.orni --vehicle usual.toml");
    assert!(foreign.stderr.contains("another vehicle"));
    assert_eq!(foreign.plans(), plan("").plans());
    folder.refuse("train proposer --units 8 -o p.orni", "--units");
}

#[test]
fn a_diverging_loss_leaves_the_old_model() {
    let folder = Folder::new().with("m.orni", "old");
    folder.refuse("train decoder -n 20 --epochs 5 --learning-rate 1e30 -o m.orni", "diverge");
    assert_eq!(folder.read("m.orni"), "old");
}

#[test]
#[ignore = "needs the published files in ../shared"]
fn the_public_flights_import_and_the_damaged_file_is_refused() {
    let public = |name| fs::read(format!("../../shared/data/ospa/OSPA_{name}_data.csv")).unwrap();
    let folder = Folder::new().with("t.csv", public("training")).with("p.csv", public("perching"));
    let ran = folder.run("import t.csv -o t.orni", 0);
    assert!(ran.stdout.contains("240 flights") && ran.stdout.contains("37.1 J"), "{}", ran.stdout);
    folder.refuse("import p.csv -o p.orni", "p.csv, line");
}
