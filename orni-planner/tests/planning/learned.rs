//! The thesis's architectures: data, training, model files and the embedded models.

use std::ops::ControlFlow::{Break, Continue};
use std::sync::LazyLock;

use orni_data::Dataset;
use orni_dynamics::{Maneuver, State, Vehicle};
use orni_planner::{
    ActionPlanner, Architecture, Budget, Generator, Goal, LearnedModel, LearningError, Plan,
    Planner, Predictor, Problem, Site, Status, Training, evaluate,
};
use proptest::prelude::*;

/// Mid-range flights from a seed that no embedded model saw.
static FLIGHTS: LazyLock<Dataset> = LazyLock::new(|| {
    let generator = Generator::new(Vehicle::default()).distances(30.0, 100.0).seed(1234);
    generator.generate(200, |_| Continue(())).unwrap()
});

fn to(x: f64, z: f64) -> Problem {
    Problem::new(State::level(4.257), Goal::at(x, z).with_tolerance(2.0))
}

fn heavy() -> Vehicle {
    let mut vehicle = Vehicle::default();
    vehicle.mass *= 1.4;
    (vehicle.limits.min_tail, vehicle.limits.max_tail) = (-0.35, 0.35);
    vehicle
}

fn small(architecture: Architecture) -> Training {
    Training::new(architecture).units(11).epochs(10)
}

#[test]
fn generation_follows_the_seed_and_not_the_threads() {
    let generate = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Generator::new(heavy()).seed(seed).generate(24, |_| Continue(())).unwrap())
    };
    assert_eq!(generate(1, 5), generate(3, 5));
    assert_ne!(generate(1, 5), generate(1, 6));
    let too_many = Generator::new(heavy()).generate(usize::MAX, |_| Continue(()));
    assert!(matches!(too_many, Err(LearningError::Dataset(_))));
}

#[test]
fn each_architecture_learns_at_the_thesis_size_and_survives_its_file() {
    let folder = tempfile::tempdir().unwrap();
    for (architecture, size) in Architecture::ALL.into_iter().zip([1212, 864, 864, 864]) {
        let (model, history) = small(architecture).fit(&FLIGHTS, |_| Continue(())).unwrap();
        assert_eq!(model.network().parameter_count(), size);
        assert!(history.best.loss() < 0.8 * history.epochs[0].loss(), "{architecture}");
        let path = folder.path().join(architecture.name());
        model.save(&path).unwrap();
        assert_eq!(LearnedModel::load(&path).unwrap(), model);
    }
}

#[test]
fn an_interrupted_run_keeps_its_model_and_a_diverging_one_has_none() {
    let (_, history) = small(Architecture::Decoder).fit(&FLIGHTS, |_| Break(())).unwrap();
    assert_eq!(history.epochs.len(), 1);
    let wild = small(Architecture::Decoder).learning_rate(1e9).fit(&FLIGHTS, |_| Continue(()));
    assert!(matches!(wild, Err(LearningError::Network(orni_nn::Error::Diverged { .. }))));
    let empty = Dataset::new(Vehicle::default());
    assert!(small(Architecture::Action).fit(&empty, |_| Continue(())).is_err());
    let decoder = LearnedModel::embedded(Architecture::Decoder);
    assert!(evaluate(&decoder, &empty, |_| Continue(())).is_err());
}

#[test]
fn a_constant_column_trains_with_finite_weights() {
    let mut steady = Dataset::new(Vehicle::default());
    for flight in FLIGHTS.iter() {
        let states: Vec<_> =
            flight.states().iter().map(|&s| State { pitch_rate: 0.0, ..s }).collect();
        steady.push(flight.goal(), &states, flight.maneuvers()).unwrap();
    }
    for architecture in Architecture::ALL {
        let (model, history) = small(architecture).fit(&steady, |_| Continue(())).unwrap();
        assert!(model.network().parameters().iter().all(|weight| weight.is_finite()));
        assert!(history.best.loss() < history.epochs[0].loss());
    }
}

#[test]
fn flights_without_one_time_step_are_refused() {
    let mut ragged = Dataset::new(Vehicle::default());
    let maneuvers = [0.3, 2.0, 0.9].map(|duration| Maneuver::glide(0.0, duration));
    ragged.push(State::default(), &[State::level(5.0); 4], &maneuvers).unwrap();
    let refused = small(Architecture::Decoder).fit(&ragged, |_| Continue(())).unwrap_err();
    assert!(refused.to_string().contains("one time step"));
}

#[test]
fn the_embedded_models_end_near_fresh_goals() {
    for (architecture, limit) in Architecture::ALL.into_iter().zip([1.5, 1.0, 0.6, 0.6]) {
        let model = LearnedModel::embedded(architecture);
        let figures = evaluate(&model, &FLIGHTS, |_| Continue(())).unwrap();
        assert!(figures.precision.mean < limit, "{architecture}: {figures:?}");
        assert!(figures.trajectory_error.mean < 2.44, "{architecture}: {figures:?}");
    }
}

#[test]
fn predicted_paths_look_like_flights() {
    for architecture in [Architecture::Decoder, Architecture::Integrator] {
        let mut predictor = Predictor::new(LearnedModel::embedded(architecture)).unwrap();
        for goal in FLIGHTS.iter().filter(|f| f.start().pitch == 0.0).map(|f| f.goal()) {
            let prediction = predictor.predict(&to(goal.x, goal.z)).unwrap();
            assert_eq!(prediction.states.last().unwrap().x, goal.x);
            for (index, step) in prediction.states.windows(2).enumerate() {
                let time = (prediction.duration - index as f64).min(prediction.time_step);
                let length = step[0].distance_to(step[1].x, step[1].z);
                let expected = time * (step[0].airspeed() + step[1].airspeed()) / 2.0;
                assert!(length < 25.0 && (0.6..1.5).contains(&(length / expected)), "{step:?}");
            }
        }
    }
}

#[test]
fn a_prediction_moves_with_its_problem() {
    let mut decoder = Predictor::new(LearnedModel::embedded(Architecture::Decoder)).unwrap();
    let here = decoder.predict(&to(60.0, -20.0)).unwrap();
    let far = Problem::new(State::level(4.257).at(5e5, 3e3), Goal::at(5e5 + 60.0, 2980.0));
    assert!((decoder.predict(&far).unwrap().miss - here.miss).abs() < 1e-3);
    assert_eq!(decoder.predict(&to(-5.0, 0.0)).unwrap().states, [State::level(4.257)]);
}

#[test]
fn the_action_planner_claims_nothing_false() {
    let mut planner = ActionPlanner::new(Vehicle::default()).unwrap();
    let fresh = planner.plan(&to(50.0, -10.0)).unwrap();
    let wall = vec![[20.37, -99.0], [20.38, -99.0], [20.38, 99.0], [20.37, 99.0]];
    let walled = to(50.0, -10.0).with_site(Site::new(vec![], vec![wall], 0.0).unwrap());
    for hopeless in [walled, to(-20.0, 0.0), to(10.0, 50.0)] {
        assert_eq!(planner.plan(&hopeless).unwrap().status, Status::NotFound);
    }
    let mut plan = Plan::default();
    planner.plan_into(&to(100.0, -20.0), Budget::work(50), &mut plan).unwrap();
    assert_eq!(plan.status, Status::OutOfBudget);
    assert!(planner.plan(&to(0.0, 0.0)).unwrap().maneuvers.is_empty());
    assert_eq!(planner.plan(&to(50.0, -10.0)).unwrap(), fresh);
    let decoder = LearnedModel::embedded(Architecture::Decoder);
    assert!(ActionPlanner::with_model(decoder, Vehicle::default()).is_err());
}

#[test]
fn a_model_for_another_vehicle_is_judged_by_the_real_one() {
    let mut planner = ActionPlanner::new(heavy()).unwrap();
    for goal in FLIGHTS.iter().take(40).map(|flight| flight.goal()) {
        let plan = planner.plan(&to(goal.x, goal.z)).unwrap();
        let fly = |state, &maneuver| planner.model().fly(state, maneuver);
        let end = plan.maneuvers.iter().try_fold(plan.start, fly);
        assert!(!plan.is_reached() || end.unwrap().distance_to(goal.x, goal.z) <= 2.0);
    }
}

#[test]
fn files_of_the_first_release_open() {
    for architecture in Architecture::ALL {
        let model = LearnedModel::load(format!("tests/formats/{architecture}-v1.orni")).unwrap();
        assert_eq!((model.architecture(), model.time_step()), (architecture, 1.0));
        assert_eq!(model.vehicle(), &Vehicle::default());
        assert_eq!(model.network().layers()[0], orni_nn::Layer::lstm(11));
        let figures = evaluate(&model, &FLIGHTS, |_| Continue(())).unwrap();
        assert!(figures.trajectory_error.median < 3.0, "{architecture}: {figures:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_model_files_are_refused(at: prop::sample::Index, early: bool, bit in 0..8u8) {
        let mut bytes = include_bytes!("../formats/action-v1.orni").to_vec();
        let at = at.index(if early { 32 } else { bytes.len() });
        prop_assert!(LearnedModel::from_bytes(&bytes[..at]).is_err());
        bytes[at] ^= 1 << bit;
        prop_assert!(LearnedModel::from_bytes(&bytes).is_err());
    }

    #[test]
    fn any_goal_gives_a_finite_path(x in -50.0..2000.0f64, z in -500.0..500.0f64, speed in 0.1..40.0f64) {
        let problem = Problem::new(State::level(speed), Goal::at(x, z));
        let model = LearnedModel::embedded(Architecture::Integrator);
        let prediction = Predictor::new(model).unwrap().predict(&problem).unwrap();
        prop_assert!(prediction.miss.is_finite() && prediction.duration.is_finite());
    }
}
