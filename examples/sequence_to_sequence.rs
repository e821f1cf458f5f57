//! Sequence to sequence: fed the states of a flight, the network predicts each next one.

use orni::planner::{Architecture, LearnedModel, Predictor};
use orni::{Goal, OspaPlanner, Planner, Problem, State, Vehicle};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let problem = Problem::new(State::level(4.257), Goal::at(60.0, -20.0).with_tolerance(1.0));
    let model = LearnedModel::embedded(Architecture::Seq2seq);

    // OSPA's flight stands in for the sensors.
    let mut ospa = OspaPlanner::new(Vehicle::default())?;
    let plan = ospa.plan(&problem)?;
    let samples = plan.setpoints(ospa.model(), model.time_step());
    let measured: Vec<State> = samples.skip(1).map(|sample| sample.state).collect();

    let prediction = Predictor::new(model)?.follow(&problem, &measured)?;
    for (predicted, actual) in prediction.states[1..].iter().zip(&measured) {
        let error = predicted.distance_to(actual.x, actual.z);
        println!("at ({:5.1}, {:5.1}) m, {error:.2} m from the prediction", actual.x, actual.z);
    }
    Ok(())
}
