//! orni's side of `benches/peers/run`. It answers each line of JSON on its input with one line.

use std::error::Error;
use std::hint::black_box;
use std::ops::ControlFlow;
use std::time::Instant;

use ndarray::Array3;
use orni_nn::{Examples, MeanSquaredError, Network, Optimiser, Runner, Trainer};
use serde::Deserialize;

/// Does the work once, and writes any results to the slice.
type Work = Box<dyn FnMut(&mut [f32]) -> Result<(), orni_nn::Error>>;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    /// Makes this the current work. The answer is the outputs.
    Rollouts { network: Network, firsts: Vec<f32>, steps: usize },
    /// Makes this the current work. The answer is the gradient over all the examples.
    Epoch {
        network: Network,
        shape: [usize; 3],
        inputs: Vec<f32>,
        targets: Vec<f32>,
        batch: usize,
        rate: f32,
    },
    /// The answer is the seconds that the current work takes, as the mean of this many runs.
    Time(u32),
}

fn rollouts(network: Network, firsts: Vec<f32>, steps: usize) -> Work {
    if firsts.len() > network.inputs() {
        return Box::new(move |outputs| network.rollout_batch(&firsts, steps, outputs));
    }
    let mut runner = Runner::new(network);
    Box::new(move |mut outputs| {
        let keep = |output: &[f32]| {
            outputs
                .split_off_mut(..output.len())
                .expect("room for every step")
                .copy_from_slice(output);
            ControlFlow::Continue(())
        };
        runner.rollout(&firsts, steps, keep).map(drop)
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut work: Work = Box::new(|_| Ok(()));
    let mut results = Vec::new();
    for line in std::io::stdin().lines() {
        match serde_json::from_str(&line?)? {
            Request::Rollouts { network, firsts, steps } => {
                results = vec![0.0; firsts.len() * steps];
                work = rollouts(network, firsts, steps);
                work(&mut results)?;
                println!("{}", serde_json::to_string(&results)?);
            }
            Request::Epoch { mut network, shape, inputs, targets, batch, rate } => {
                let [inputs, targets] =
                    [inputs, targets].map(|values| Array3::from_shape_vec(shape, values));
                let examples = Examples::from_padded(
                    inputs?.view(),
                    targets?.view(),
                    &vec![shape[1]; shape[0]],
                )?;
                let loss = MeanSquaredError::default();
                println!("{}", serde_json::to_string(&network.gradient(&loss, &examples)?)?);
                let trainer = Trainer::new(Optimiser::rmsprop(rate)).batch_size(batch).epochs(1);
                let go_on = |_: &_| ControlFlow::Continue(());
                work = Box::new(move |_| {
                    trainer.fit(&mut network, &loss, &examples, None, go_on).map(drop)
                });
            }
            Request::Time(runs) => {
                let began = Instant::now();
                for _ in 0..runs {
                    work(black_box(&mut results))?;
                }
                println!("{}", began.elapsed().as_secs_f64() / f64::from(runs));
            }
        }
    }
    Ok(())
}
