//! The speed of the networks: `cargo bench --bench networks`.

use std::hint::black_box;
use std::ops::ControlFlow;

use criterion::{Criterion, criterion_group, criterion_main};
use ndarray::Array3;
use orni_nn::{Activation, Examples, Layer, MeanSquaredError, Network, Optimiser, Runner, Trainer};

const WIDTH: usize = 6;
const STEPS: usize = 10;

/// The thesis's decoder, at any width.
fn decoder(units: usize) -> Network {
    let layers = [Layer::lstm(units), Layer::dense(WIDTH, Activation::Linear)];
    Network::random(WIDTH, &layers, 1).unwrap()
}

fn rollouts(criterion: &mut Criterion) {
    let firsts: Vec<f32> = (0..1024 * WIDTH).map(|index| (index as f32).sin()).collect();
    let mut outputs = vec![0.0; firsts.len() * STEPS];
    for units in [11, 32, 64, 128] {
        let mut runner = Runner::new(decoder(units));
        let visit = |output: &[f32]| {
            black_box(output);
            ControlFlow::Continue(())
        };
        criterion.bench_function(&format!("rollout/{units} units"), |bencher| {
            bencher.iter(|| runner.rollout(black_box(&firsts[..WIDTH]), STEPS, visit).unwrap());
        });
        criterion.bench_function(&format!("1024 rollouts/{units} units"), |bencher| {
            bencher.iter(|| runner.network().rollout_batch(&firsts, STEPS, &mut outputs).unwrap());
        });
    }
}

fn epochs(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("epoch");
    group.sample_size(10);
    for (units, count, steps, batch) in [(11, 192, 10, 1), (11, 192, 10, 32), (64, 20_000, 12, 64)]
    {
        let [inputs, targets] = [0, 1].map(|lead| {
            Array3::from_shape_fn((count, steps, WIDTH), |(i, t, j)| {
                (i as f32 + 0.1 * ((t + lead) * j) as f32).sin()
            })
        });
        let examples =
            Examples::from_padded(inputs.view(), targets.view(), &vec![steps; count]).unwrap();
        let trainer = Trainer::new(Optimiser::rmsprop(1e-3)).batch_size(batch).epochs(1);
        let (network, loss) = (decoder(units), MeanSquaredError::default());
        group.bench_function(
            format!("{units} units, {count} × {steps} steps, batch {batch}"),
            |bencher| {
                let go_on = |_: &_| ControlFlow::Continue(());
                bencher.iter(|| {
                    trainer.fit(&mut network.clone(), &loss, &examples, None, go_on).unwrap()
                });
            },
        );
    }
}

criterion_group!(benches, rollouts, epochs);
criterion_main!(benches);
