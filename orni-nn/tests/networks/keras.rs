//! Agreement with values computed by Keras 3.16 in double precision.

use std::ops::ControlFlow;
use std::path::Path;

use approx::assert_abs_diff_eq;
use ndarray::{Array3, Axis};
use orni_nn::{
    BinaryCrossEntropy, CrossEntropy, Examples, KlDivergence, Layer, Loss, MeanSquaredError,
    Network, Optimiser, Runner, Trainer,
};
use serde_json::Value;

fn read(path: &str) -> Value {
    let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap();
    serde_json::from_str(&text).unwrap()
}

/// Every number in `value`, with a layer's weights in Keras's order.
fn numbers(value: &Value) -> Vec<f32> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::Object(_) => ["kernel", "recurrent_kernel", "bias"]
            .iter()
            .flat_map(|&key| numbers(&value[key]))
            .collect(),
        other => other.as_f64().map(|number| number as f32).into_iter().collect(),
    }
}

fn network(file: &Value) -> Network {
    let layers = file["layers"].as_array().unwrap().iter().map(|layer| {
        let units = layer["units"].as_u64().unwrap() as usize;
        match layer["type"].as_str().unwrap() {
            "lstm" => Layer::lstm(units),
            _ => Layer::dense(units, serde_json::from_value(layer["activation"].clone()).unwrap()),
        }
    });
    let inputs = file["weights"][0]["kernel"].as_array().unwrap().len();
    Network::from_parameters(inputs, &layers.collect::<Vec<_>>(), numbers(&file["weights"]))
        .unwrap()
}

fn sequences(value: &Value, width: usize) -> Array3<f32> {
    let (values, count) = (numbers(value), value.as_array().unwrap().len());
    Array3::from_shape_vec((count, values.len() / count / width, width), values).unwrap()
}

fn optimiser(name: &str, settings: &Value) -> Optimiser {
    let get = |key: &str| settings[key].as_f64().unwrap_or_default() as f32;
    let (rate, epsilon) = (get("learning_rate"), get("epsilon"));
    match name {
        "sgd" => Optimiser::sgd(rate),
        "rmsprop" => Optimiser::RmsProp { rate, rho: get("rho"), epsilon },
        _ => Optimiser::Adam { rate, beta_1: get("beta_1"), beta_2: get("beta_2"), epsilon },
    }
}

fn check(name: &str, loss: &dyn Loss) {
    let file = read(&format!("tests/golden/{name}.json"));
    let network = network(&file);
    let inputs = sequences(&file["inputs"], network.inputs());
    let [targets, outputs] =
        ["targets", "outputs"].map(|key| sequences(&file[key], network.outputs()));
    let lengths: Vec<usize> = serde_json::from_value(file["lengths"].clone())
        .unwrap_or_else(|_| vec![inputs.dim().1; inputs.dim().0]);
    for (index, &length) in lengths.iter().enumerate() {
        let [inputs, outputs] = [&inputs, &outputs]
            .map(|array| array.index_axis(Axis(0), index).split_at(Axis(0), length).0);
        let error = network.predict(inputs).unwrap() - outputs;
        assert!(error.iter().all(|error| error.abs() < 1e-6), "{error}");
    }

    let examples = Examples::from_padded(inputs.view(), targets.view(), &lengths).unwrap();
    assert_abs_diff_eq!(
        network.loss(loss, &examples).unwrap(),
        file["loss"].as_f64().unwrap(),
        epsilon = 1e-6
    );
    let gradient = network.gradient(loss, &examples).unwrap();
    assert_abs_diff_eq!(gradient[..], numbers(&file["gradients"])[..], epsilon = 1e-6);

    for name in ["sgd", "rmsprop", "adam"] {
        let (expected, mut network) = (&file["optimizers"][name], network.clone());
        let history = Trainer::new(optimiser(name, expected))
            .epochs(3)
            .fit(&mut network, loss, &examples, Some(&examples), |_| ControlFlow::Continue(()))
            .unwrap();
        let losses: Vec<_> = history.epochs.iter().map(|epoch| epoch.loss() as f32).collect();
        assert_abs_diff_eq!(losses[..], numbers(&expected["loss_after_step"])[..], epsilon = 2e-6);
        let weights = numbers(&expected["weights_after_3_steps"]);
        assert_abs_diff_eq!(network.parameters()[..], weights[..], epsilon = 1e-5);
    }
}

#[test]
fn masked_squared_error() {
    check("decoder_mse_masked", &MeanSquaredError::default());
}

#[test]
fn weighted_squared_error() {
    let weights = numbers(&read("tests/golden/decoder_mse_weighted.json")["component_weights"]);
    check("decoder_mse_weighted", &MeanSquaredError::weighted(weights));
}

#[test]
fn cross_entropy() {
    check("classifier_cross_entropy", &CrossEntropy);
}

#[test]
fn kl_divergence() {
    check("classifier_kl", &KlDivergence);
}

#[test]
fn stacked_lstm() {
    check("stacked_lstm_mse", &MeanSquaredError::default());
}

#[test]
fn autoencoder() {
    check("autoencoder_bce", &BinaryCrossEntropy);
}

#[test]
#[ignore = "needs ../shared: the author's weights have no licence"]
fn the_thesis_decoder_rolls_out_as_in_keras() {
    let file = read("../../shared/golden/thesis_decoder.json");
    let mut runner = Runner::new(network(&file));
    let threshold = numbers(&file["stop_threshold"])[0];
    let max_steps = file["max_steps"].as_u64().unwrap() as usize;
    for rollout in file["rollouts"].as_array().unwrap() {
        let expected = numbers(&rollout["normalized"]);
        let mut path = expected[..6].to_vec();
        let visit = |output: &[f32]| {
            path.extend(output);
            if output[0] <= threshold { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        runner.rollout(&expected[..6], max_steps, visit).unwrap();
        assert_abs_diff_eq!(path[..], expected[..], epsilon = 1e-4);
    }
}
