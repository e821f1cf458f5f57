use orni::AveragedVehicle;
use orni::planner::vehicle_toml;

use crate::support::Folder;

#[test]
fn the_example_files_are_the_built_in_vehicles() {
    let files = [
        ("bird", include_str!("../../../vehicles/bird.toml")),
        ("sparrow", include_str!("../../../vehicles/sparrow.toml")),
    ];
    for (name, text) in files {
        let folder = Folder::new().with("v.toml", text);
        for vehicle in [name, "v.toml", "--vehicle v.toml"] {
            assert_eq!(folder.run(&format!("vehicle {vehicle}"), 0).stdout, text);
        }
    }
}

#[test]
fn the_report_and_the_envelope_tell_how_it_flies() {
    let folder = Folder::new();
    let report = folder.run("vehicle bird --plot e.svg", 0).stderr;
    for fact in ["stable in pitch", "stall       4.", "1 in 8.", "8.1", "climb       1."] {
        assert!(report.contains(fact), "{report}");
    }
    folder.expect_plot("e.svg", &["rate of climb", "J/m"]);
    assert!(folder.run("vehicle --plot e.svg", 0).stderr.contains("best glide  1 in 11."));
    folder.expect_plot("e.svg", &["glide"]);
}

#[test]
fn a_vehicle_that_cannot_fly_is_told_so() {
    let (mut tail_heavy, mut weak) = (AveragedVehicle::bird(), AveragedVehicle::bird());
    (tail_heavy.wing.forward_arm, weak.limits.max_frequency) = (0.2, 1.0);
    let folder =
        Folder::new().with("t.toml", vehicle_toml(&tail_heavy)).with("w.toml", vehicle_toml(&weak));
    assert!(folder.run("vehicle t.toml", 0).stderr.contains("UNSTABLE"));
    assert!(folder.run("vehicle w.toml --plot e.svg", 0).stderr.contains("cannot fly level"));
    folder.refuse("vehicle w.toml -o e.svg --plot e.svg", "another name");
}
