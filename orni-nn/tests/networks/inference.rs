//! Building, storing and running networks.

use std::ops::ControlFlow;

use approx::assert_abs_diff_eq;
use ndarray::Array2;
use orni_nn::Activation::{Linear, Softmax, Tanh};
use orni_nn::{Error, Layer, Network, Runner};

fn decoder(units: usize) -> Network {
    Network::random(6, &[Layer::lstm(units), Layer::dense(6, Linear)], 1).unwrap()
}

fn path(runner: &mut Runner, first: &[f32], steps: usize) -> Vec<f32> {
    let mut path = Vec::new();
    let keep = |output: &[f32]| {
        path.extend(output);
        ControlFlow::Continue(())
    };
    runner.rollout(first, steps, keep).unwrap();
    path
}

#[test]
fn the_thesis_networks_have_its_sizes() {
    assert_eq!(decoder(11).parameter_count(), 864);
    let classifier = Network::random(6, &[Layer::lstm(11), Layer::dense(35, Softmax)], 1).unwrap();
    assert_eq!(classifier.parameter_count(), 1212);
}

#[test]
fn rollouts_agree_step_by_step_alone_and_in_a_batch() {
    let stacks: [&[Layer]; 4] = [
        &[Layer::lstm(6)],
        &[Layer::dense(6, Tanh)],
        &[Layer::lstm(64), Layer::dense(6, Linear)],
        &[Layer::dense(20, Tanh), Layer::lstm(33), Layer::lstm(5), Layer::dense(6, Softmax)],
    ];
    let firsts: Vec<f32> = (0..57 * 6).map(|index| (index as f32).sin()).collect();
    for layers in stacks {
        let mut runner = Runner::new(Network::random(6, layers, 2).unwrap());
        let mut batch = vec![0.0; firsts.len() * 7];
        runner.network().rollout_batch(&firsts, 7, &mut batch).unwrap();
        for (first, batched) in firsts.chunks(6).zip(batch.chunks(7 * 6)) {
            let alone = path(&mut runner, first, 7);
            assert_abs_diff_eq!(alone[..], batched, epsilon = 1e-5);
            runner.reset();
            let mut value = first.to_vec();
            for expected in alone.chunks(6) {
                value = runner.step(&value).to_vec();
                assert_eq!(value, expected);
            }
        }
    }
}

#[test]
fn a_nan_does_not_outlive_a_reset() {
    let mut runner = Runner::new(decoder(11));
    let before = path(&mut runner.clone(), &[0.5; 6], 5);
    runner.step(&[f32::NAN; 6]);
    assert_eq!(std::thread::spawn(move || path(&mut runner, &[0.5; 6], 5)).join().unwrap(), before);
}

#[test]
fn running_allocates_nothing() {
    let mut runner = Runner::new(decoder(20));
    let counted = allocation_counter::measure(|| {
        runner.step(&[0.5; 6]);
        runner.rollout(&[0.5; 6], 10, |_| ControlFlow::Continue(())).unwrap();
    });
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_runner_holds_no_second_copy_of_the_weights() {
    let layers =
        [Layer::dense(32, Tanh), Layer::lstm(32), Layer::dense(48, Tanh), Layer::dense(16, Linear)];
    let mut parameters = Network::random(12, &layers, 1).unwrap().parameters();
    // Room to align to a cache line, which bare-metal targets do not do.
    parameters.reserve_exact(16);
    let size = size_of_val(&parameters[..]) as u64;
    let counted = allocation_counter::measure(|| {
        Runner::new(Network::from_parameters(12, &layers, parameters).unwrap());
    });
    assert!(counted.bytes_total < size / 8, "{} beside {size}", counted.bytes_total);
}

#[test]
fn serde_keeps_a_network_and_checks_it() {
    let text = r#"{"inputs":1,"layers":[{"dense":{"units":1,"activation":"tanh"}}],"parameters":[2.0,0.5]}"#;
    let network: Network = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::to_string(&network).unwrap(), text);
    let error = serde_json::from_str::<Network>(&text.replace(",0.5", "")).unwrap_err();
    assert!(error.to_string().contains("the number of parameters must be 2, not 1"), "{error}");
}

#[test]
fn splitting_and_joining_undo_each_other() {
    let network = decoder(11);
    let (lower, upper) = network.split_at(1).unwrap();
    assert_eq!(lower.then(&upper).unwrap(), network);
    assert!(
        lower.then(&lower).is_err() && network.split_at(0).is_err() && network.split_at(2).is_err()
    );
}

#[test]
fn bad_sizes_and_values_are_refused() {
    let one = Layer::dense(1, Linear);
    let stacks: [(usize, &[Layer]); 7] = [
        (1, &[]),
        (0, &[one]),
        (usize::MAX, &[one]),
        (1, &[Layer::lstm(0)]),
        (1, &[Layer::lstm(usize::MAX)]),
        (1, &[Layer::lstm(Network::MAX_WIDTH)]),
        (1, &[one; Network::MAX_LAYERS + 1]),
    ];
    for (inputs, layers) in stacks {
        assert!(matches!(Network::random(inputs, layers, 0), Err(Error::Size { .. })));
        assert!(matches!(
            Network::from_parameters(inputs, layers, vec![]),
            Err(Error::Size { .. })
        ));
    }
    assert!(matches!(
        Network::from_parameters(1, &[one], vec![0.0, f32::NAN]),
        Err(Error::NotFinite(_))
    ));

    let network = decoder(3);
    assert!(network.predict(Array2::zeros((2, 5)).view()).is_err());
    assert!(network.rollout_batch(&[0.0; 7], 1, &mut [0.0; 7]).is_err());
    assert!(network.rollout_batch(&[0.0; 6], 2, &mut [0.0; 6]).is_err());
    let (narrowing, _) = network.split_at(1).unwrap();
    assert!(Runner::new(narrowing).rollout(&[0.0; 6], 1, |_| ControlFlow::Continue(())).is_err());
}
