//! Data sets and models. What loads must also run.
#![no_main]

use orni::data::Dataset;
use orni::data::container::HEADER_BYTES;
use orni::dynamics::{AveragedState, AveragedVehicle, Model, State, Vehicle};
use orni::planner::{
    ActionPlanner, AveragedProposer, Budget, Goal, HybridPlanner, LearnedModel, Plan, Planner,
    Predictor, Problem, Proposer,
};

/// Gives each record a true length and checksum, so that mutations reach the code behind them.
fn reseal(mut rest: &mut [u8]) {
    while let Some((header, body)) = rest.split_first_chunk_mut::<HEADER_BYTES>() {
        let stated = u32::from_le_bytes([header[8], header[9], header[10], header[11]]);
        let (content, next) = body.split_at_mut(body.len().min(stated as usize));
        header[8..12].copy_from_slice(&(content.len() as u32).to_le_bytes());
        let checksum = crc32fast::hash(&[&header[..12], content].concat());
        header[12..].copy_from_slice(&checksum.to_le_bytes());
        rest = next;
    }
}

fn plan<M: Model>(mut planner: impl Planner<M>, problem: &Problem<M::State>) {
    let mut plan = Plan::default();
    let planned = planner.plan_into(problem, Budget::work(500), &mut plan);
    assert!(planned.is_ok() && plan.miss.is_finite());
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    reseal(&mut bytes);
    let problem = Problem::new(State::level(5.0), Goal::at(15.0, -4.0));
    if let Ok(dataset) = Dataset::read_from(&bytes[..]) {
        assert!(dataset.iter().all(|flight| flight.miss().is_finite()));
    }
    if let Ok(model) = LearnedModel::from_bytes(&bytes) {
        if let Ok(planner) = ActionPlanner::with_model(model.clone(), Vehicle::default()) {
            plan(planner, &problem);
        }
        if let Ok(Ok(prediction)) = Predictor::new(model).map(|mut p| p.predict(&problem)) {
            assert!(prediction.miss.is_finite());
        }
    }
    if let Ok(proposer) = Proposer::from_bytes(&bytes) {
        plan(HybridPlanner::new(Vehicle::default()).unwrap().with_proposer(proposer), &problem);
    }
    if let Ok(proposer) = AveragedProposer::from_bytes(&bytes) {
        let planner = HybridPlanner::new(AveragedVehicle::bird()).unwrap().with_proposer(proposer);
        plan(planner, &Problem::new(AveragedState::level(5.0), problem.goal));
    }
});
