//! The decoder predicts a whole path from the start alone, and refinement makes it flyable.

use orni::planner::{Architecture, LearnedModel, Predictor};
use orni::{Budget, Goal, Plan, Problem, Refiner, State, Vehicle};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let problem = Problem::new(State::level(4.257), Goal::at(60.0, -20.0));
    let mut decoder = Predictor::new(LearnedModel::embedded(Architecture::Decoder))?;
    let prediction = decoder.predict(&problem)?;
    for state in &prediction.states {
        println!("({:5.1}, {:5.1}) m at {:4.1} m/s", state.x, state.z, state.airspeed());
    }
    println!("predicted: {:.2} m from the goal", prediction.miss);

    let (mut refiner, mut plan) = (Refiner::new(Vehicle::default())?, Plan::default());
    refiner.follow(&problem, &prediction.states, Budget::default(), &mut plan)?;
    println!("{}: {:.3} m from the goal, on {:.1} J", plan.status, plan.miss, plan.energy);
    Ok(())
}
