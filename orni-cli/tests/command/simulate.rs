use crate::support::{Folder, SCENARIO, number};

#[test]
fn the_closed_loop_misses_by_less_and_the_seed_fixes_the_result() {
    let folder = Folder::new().with("s.toml", SCENARIO);
    let simulate = |more| folder.run(&format!("simulate s.toml --runs 12 --json {more}"), 0).json();
    let report = simulate("--threads 1 --plot fan.svg");
    let (open, closed) = (&report["open_loop"], &report["closed_loop"]);
    assert!(number(&closed["miss_median"]) < number(&open["miss_median"]));
    assert!(number(&closed["miss_median"]) <= number(&closed["miss_p95"]));
    assert_eq!(report, simulate("--threads 3"));
    assert_ne!(*open, simulate("--seed 1")["open_loop"]);
    folder.expect_plot("fan.svg", &["open loop", "closed loop"]);
}

#[test]
fn with_nothing_to_disturb_it_the_open_loop_arrives() {
    let calm =
        "simulate s.toml --runs 2 --json --gust 0 --tail-lag 0 --mass-error 0 --drag-error 0";
    let report = Folder::new().with("s.toml", SCENARIO).run(calm, 0).json();
    assert!(number(&report["open_loop"]["miss_max"]) < 0.05);
}

#[test]
fn any_miss_exits_with_0_but_bad_settings_do_not() {
    let folder = Folder::new().with("s.toml", SCENARIO.replace("x = 45.0", "x = -5.0"));
    let ran = folder.run("simulate s.toml --runs 2 --plot fan.svg", 0);
    assert!(ran.stdout.contains("0.0%") && ran.stderr.contains("not reached"));
    folder.refuse("simulate s.toml --gust -1", "gust");
    folder.refuse("simulate s.toml --runs 0", "runs");
}

#[test]
fn the_bird_is_flown_in_the_scenarios_disturbances_unless_options_replace_them() {
    let calm = "[disturbances]\ngust = 0.0\nmass_error = 0.0\ndrag_error = 0.0\nlatency = 0.04\n";
    let folder = Folder::new().with("s.toml", format!("{SCENARIO}{calm}"));
    let simulate =
        |more| folder.run(&format!("simulate s.toml --vehicle bird -n 3 --json {more}"), 0);
    assert!(number(&simulate("").json()["open_loop"]["miss_max"]) < 0.05);
    let report = simulate("--gust 0.3 --ripple 1 --export runs.jsonl --plot fan.svg").json();
    assert!(report["open_loop"]["faults"][0]["fault"].is_string());
    assert!(number(&report["closed_loop"]["miss_median"]) < 0.05);
    assert_eq!(folder.read("runs.jsonl").matches("\"path\"").count(), 3);
}

#[test]
fn a_scenario_with_disturbances_is_planned_with_the_odds_that_simulation_finds() {
    for (gust, odds) in [(0.05, 0.8..=1.0), (2.0, 0.0..=0.4)] {
        let scenario = format!("{SCENARIO}[disturbances]\ngust = {gust:?}\n");
        let folder = Folder::new().with("s.toml", scenario);
        let stated =
            folder.run("plan s.toml -n 6 --json --tolerance 0.02", 0).json()["odds"].clone();
        let flown = folder.run("simulate s.toml -n 6 --json --tolerance 0.02", 0).json();
        assert_eq!(stated["success_rate"], flown["closed_loop"]["success_rate"]);
        assert!(odds.contains(&number(&stated["success_rate"])), "{stated}");
        assert!(number(&stated["spread"][3]["p95"]) > 0.1 * gust, "{stated}");
        assert!(folder.run("plan s.toml -n 1", 0).stdout.contains("95% confidence"));
        assert!(folder.run("plan s.toml --undisturbed --json", 0).json()["odds"].is_null());
    }
}
