//! The ODE integrator learns the state's rate of change. This trains a small one from nothing.

use std::ops::ControlFlow::Continue;

use orni::planner::{Architecture, Generator, Predictor, Training};
use orni::{Goal, Problem, State, Vehicle};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let flights = Generator::new(Vehicle::default()).generate(1000, |_| Continue(()))?;
    let training = Training::new(Architecture::Integrator).units(16);
    let (model, history) = training.fit(&flights, |_| Continue(()))?;
    println!("validation loss {:.3} in epoch {}", history.best.loss(), history.best.number);

    let problem = Problem::new(State::level(4.257), Goal::at(60.0, -20.0));
    let prediction = Predictor::new(model)?.predict(&problem)?;
    for state in &prediction.states {
        println!("({:5.1}, {:5.1}) m at {:4.1} m/s", state.x, state.z, state.airspeed());
    }
    println!(
        "predicted: {:.2} m from the goal after {:.1} s",
        prediction.miss, prediction.duration
    );
    Ok(())
}
