//! Training, saving and loading a proposer.

use std::ops::ControlFlow;

use crate::support::Draw;
use orni_dynamics::{FlightModel, State, Vehicle};
use orni_planner::{
    Budget, Goal, HybridPlanner, HybridSettings, Plan, Planner, Problem, Proposer,
    ProposerTraining, Route,
};

#[test]
fn a_trained_proposer_gives_another_vehicle_the_fast_path() {
    let [vehicle, _] = crate::support::other_vehicles();
    let training = ProposerTraining::new(vehicle).problems(500).epochs(60);
    let trained = training.fit(|_| ControlFlow::Continue(())).unwrap();
    let folder = tempfile::tempdir().unwrap();
    trained.save(folder.path().join("heavy.orni")).unwrap();
    let loaded = Proposer::load(folder.path().join("heavy.orni")).unwrap();
    assert_eq!(loaded.to_bytes(), trained.to_bytes());

    let (model, planner) =
        (FlightModel::new(vehicle).unwrap(), HybridPlanner::new(vehicle).unwrap());
    let (mut planner, mut draw) = (planner.with_proposer(loaded), Draw::new(&model, 1));
    let plans = (0..20).map(|_| planner.plan(&draw.reachable(0.0).0).unwrap());
    assert!(plans.filter(|plan| plan.is_reached() && plan.route == Route::Network).count() >= 15);
}

#[test]
fn training_repeats_on_any_number_of_threads_and_can_be_stopped() {
    let training = ProposerTraining::new(Vehicle::default()).problems(100).epochs(6).seed(3);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let stop_in_second_round = |epoch: Option<orni_nn::Epoch>| match epoch {
            Some(epoch) if epoch.number == 3 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        pool.install(|| {
            training.fit(|progress| stop_in_second_round(progress.epoch)).unwrap().to_bytes()
        })
    });
    assert_eq!(one, three);
    assert!(training.fit(|_| ControlFlow::Break(())).is_err());
}

#[test]
fn damaged_files_are_refused() {
    let bytes = Proposer::embedded().to_bytes();
    for at in (0..bytes.len()).step_by(97).chain(0..300) {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(
            Proposer::from_bytes(&flipped).is_err() && Proposer::from_bytes(&bytes[..at]).is_err()
        );
    }
}

#[test]
fn a_version_1_file_opens_and_still_proposes_well() {
    let proposer = Proposer::from_bytes(include_bytes!("../formats/proposer-v1.orni")).unwrap();
    let mut planner = HybridPlanner::from_proposer(proposer, HybridSettings::default()).unwrap();
    let (problem, mut plan) =
        (Problem::new(State::level(4.3), Goal::at(60.0, -20.0)), Plan::default());
    // Too little work to mend a poor proposal.
    planner.plan_into(&problem, Budget::work(1_000), &mut plan).unwrap();
    assert!(plan.is_reached() && plan.route == Route::Network && plan.energy < 29.7, "{plan:?}");
}
