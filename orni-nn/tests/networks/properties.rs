//! Any stack of layers agrees with a plain double-precision network, in value and in gradient.

use ndarray::{Array1, Array2, ArrayView2, Axis, concatenate};
use ndarray_rand::RandomExt;
use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand_distr::Uniform;
use orni_nn::{Activation, Examples, Layer, Loss, Network};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand_chacha_09::ChaCha8Rng;

/// The outputs for one sequence, straight from the definitions.
fn reference(layers: &[Layer], mut parameters: &[f64], inputs: &Array2<f32>) -> Array2<f64> {
    let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
    let mut values = inputs.mapv(f64::from);
    for &layer in layers {
        let units = layer.units();
        let (memory, gates) = if layer == Layer::lstm(units) { (units, 4) } else { (0, 1) };
        let shape = (values.ncols() + memory + 1, gates * units);
        let own = parameters.split_off(..shape.0 * shape.1).unwrap();
        let matrix = ArrayView2::from_shape(shape, own).unwrap();
        let (mut state, mut cell) = (Array1::zeros(memory), vec![0.0; memory]);
        let mut outputs = Array2::zeros((0, units));
        for input in values.rows() {
            let sums = concatenate![Axis(0), input, state, [1.0]].dot(&matrix);
            let output = match layer {
                Layer::Dense { activation: Activation::Linear, .. } => sums,
                Layer::Dense { activation: Activation::Tanh, .. } => sums.mapv(f64::tanh),
                Layer::Dense { activation: Activation::Sigmoid, .. } => sums.mapv(sigmoid),
                Layer::Dense { activation: Activation::Relu, .. } => sums.mapv(|x| x.max(0.0)),
                Layer::Dense { .. } => sums.exp() / sums.exp().sum(),
                _ => {
                    for unit in 0..units {
                        let [i, f, g, o] = [0, 1, 2, 3].map(|gate| sums[gate * units + unit]);
                        cell[unit] = sigmoid(f) * cell[unit] + sigmoid(i) * g.tanh();
                        state[unit] = sigmoid(o) * cell[unit].tanh();
                    }
                    state.clone()
                }
            };
            outputs.push_row(output.view()).unwrap();
        }
        values = outputs;
    }
    values
}

/// A user's own loss, whose target is narrower than the output: half the squared error of the total.
struct Total;

impl Loss for Total {
    fn evaluate(&self, _: Activation, sums: &[f32], target: &[f32], gradient: &mut [f32]) -> f32 {
        let error = sums.iter().sum::<f32>() - target[0];
        gradient.fill(error);
        error * error / 2.0
    }
}

fn layer() -> impl Strategy<Value = Layer> {
    use Activation::*;
    let units = || prop_oneof![3 => 1..20usize, 1 => 20..90usize];
    let activation = prop::sample::select(vec![Linear, Tanh, Sigmoid, Relu, Softmax]);
    prop_oneof![
        units().prop_map(Layer::lstm),
        (units(), activation).prop_map(|(units, activation)| Layer::dense(units, activation)),
    ]
}

fn noise(rows: usize, columns: usize, rng: &mut ChaCha8Rng) -> Array2<f32> {
    Array2::random_using((rows, columns), Uniform::new(-1.0, 1.0).unwrap(), rng)
}

/// Every bias is distinct and not zero, so that no mix-up of gates can hide.
fn network(inputs: usize, layers: &[Layer], rng: &mut ChaCha8Rng) -> (Network, Vec<f64>) {
    let count = Network::random(inputs, layers, 0).unwrap().parameter_count();
    let parameters: Vec<f32> = noise(1, count, rng).iter().map(|value| 0.3 * value).collect();
    let network = Network::from_parameters(inputs, layers, parameters.clone()).unwrap();
    assert_eq!(network.parameters(), parameters);
    (network, parameters.into_iter().map(f64::from).collect())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn twenty_steps_match_the_definitions(width in 1..20usize, layers in prop::collection::vec(layer(), 1..4), seed: u64) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (network, parameters) = network(width, &layers, rng);
        let inputs = noise(20, width, rng);
        let error = network.predict(inputs.view()).unwrap().mapv(f64::from) - reference(&layers, &parameters, &inputs);
        prop_assert!(error.iter().all(|error| error.abs() < 1e-5), "{error}");
    }

    #[test]
    fn gradients_match_finite_differences(
        width in 1..20usize,
        mut layers in prop::collection::vec(layer(), 1..4),
        lengths in prop::collection::vec(1..24usize, 1..24),
        seed: u64,
    ) {
        // `Total` takes the last layer as linear.
        if let Some(Layer::Dense { activation, .. }) = layers.last_mut() {
            *activation = Activation::Linear;
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let (network, parameters) = network(width, &layers, rng);
        let data: Vec<_> = lengths.iter().map(|&length| (noise(length, width, rng), noise(length, 1, rng))).collect();
        let mut examples = Examples::new(width, 1);
        for (inputs, targets) in &data {
            examples.push(inputs.view(), targets.view()).unwrap();
        }
        let gradient = network.gradient(&Total, &examples).unwrap();

        // The slope along a random direction checks every component at once.
        let direction = noise(1, gradient.len(), rng).mapv(f64::from);
        let loss_at = |step: f64| {
            let moved: Vec<_> = parameters.iter().zip(&direction).map(|(p, d)| p + step * d).collect();
            let errors = data.iter().flat_map(|(inputs, targets)| {
                reference(&layers, &moved, inputs).sum_axis(Axis(1)) - targets.column(0).mapv(f64::from)
            });
            errors.map(|error| error * error / 2.0).sum::<f64>() / examples.positions() as f64
        };
        let (ahead, behind) = (loss_at(1e-8), loss_at(-1e-8));
        let slope: f64 = gradient.iter().zip(&direction).map(|(&g, d)| f64::from(g) * d).sum();
        let norm = f64::from(gradient.iter().map(|g| g * g).sum::<f32>().sqrt());
        prop_assert!((slope - (ahead - behind) / 2e-8).abs() < 1e-4 * norm + 1e-6);
        prop_assert!((network.loss(&Total, &examples).unwrap() / ahead - 1.0).abs() < 1e-4);
    }
}
