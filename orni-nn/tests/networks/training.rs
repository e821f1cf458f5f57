//! The training loop and its faults.

use std::ops::ControlFlow;

use approx::assert_relative_eq;
use ndarray::{Array2, Array3};
use orni_nn::Activation::{Linear, Sigmoid, Softmax};
use orni_nn::{
    BinaryCrossEntropy, CrossEntropy, Decay, Error, Examples, History, Layer, Loss,
    MeanSquaredError, Network, Optimiser, Stop, Trainer,
};

/// Ragged sine waves, with the next value times `gain` as the target. One input is always zero,
/// and the padding is NaN.
fn waves(padded_to: usize, gain: f32) -> Examples {
    let lengths: Vec<usize> = (0..40).map(|index| 1 + index % 10).collect();
    let wave = |index: usize, step: usize, lead: f32| {
        if step < lengths[index] {
            (index as f32 + 0.5 * step as f32 + lead).sin()
        } else {
            f32::NAN
        }
    };
    let inputs = Array3::from_shape_fn((40, padded_to, 2), |(i, t, j)| j as f32 * wave(i, t, 0.0));
    let targets = Array3::from_shape_fn((40, padded_to, 1), |(i, t, _)| gain * wave(i, t, 0.5));
    Examples::from_padded(inputs.view(), targets.view(), &lengths).unwrap()
}

fn network() -> Network {
    Network::random(2, &[Layer::lstm(8), Layer::dense(1, Linear)], 3).unwrap()
}

fn fit(trainer: Trainer, validation: Option<&Examples>) -> Result<(Network, History), Error> {
    let (mut network, loss) = (network(), MeanSquaredError::default());
    let history = trainer
        .fit(&mut network, &loss, &waves(10, 1.0), validation, |_| ControlFlow::Continue(()))?;
    Ok((network, history))
}

fn loss_of(network: &Network, examples: &Examples) -> f64 {
    network.loss(&MeanSquaredError::default(), examples).unwrap()
}

fn distance_moved(trained: &Network) -> f32 {
    let (before, after) = (network().parameters(), trained.parameters());
    before.iter().zip(after).map(|(before, after)| (after - before).powi(2)).sum::<f32>().sqrt()
}

#[test]
fn padding_changes_neither_loss_nor_gradient() {
    let [short, long] = [10, 100].map(|steps| {
        let examples = waves(steps, 1.0);
        (
            loss_of(&network(), &examples),
            network().gradient(&MeanSquaredError::default(), &examples),
        )
    });
    assert_eq!(short, long);
}

#[test]
fn every_optimiser_learns_despite_a_constant_column() {
    let conjugate = Optimiser::conjugate_gradient(3);
    for optimiser in
        [Optimiser::sgd(0.3), Optimiser::rmsprop(0.01), Optimiser::adam(0.01), conjugate]
    {
        let (_, history) = fit(Trainer::new(optimiser).batch_size(16), None).unwrap();
        assert!(history.best.training_loss < 0.07, "{optimiser:?}: {:?}", history.best);
        assert_eq!((history.epochs.len(), history.stop), (100, Stop::Finished));
    }
}

#[test]
fn the_seed_alone_decides_the_result() {
    let run =
        |seed| fit(Trainer::new(Optimiser::adam(0.01)).batch_size(7).epochs(3).seed(seed), None);
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn clipping_and_decay_set_the_length_of_a_step() {
    let clipped = Trainer::new(Optimiser::sgd(1.0)).batch_size(40).clip(1e-3).epochs(3);
    for (decay, steps) in [
        (Decay::None, 3.0),
        (Decay::Exponential { floor: 0.25 }, 1.0 + 0.5 + 0.25),
        (Decay::Cosine { floor: 0.2 }, 1.0 + 0.6 + 0.2),
    ] {
        let (trained, _) = fit(clipped.decay(decay), None).unwrap();
        assert_relative_eq!(distance_moved(&trained), steps * 1e-3, max_relative = 1e-2);
    }
}

#[test]
fn early_stopping_keeps_the_best_weights() {
    // Training overshoots these targets on the way to its own.
    let validation = waves(10, 0.4);
    let (network, history) =
        fit(Trainer::new(Optimiser::adam(0.01)).patience(4), Some(&validation)).unwrap();
    assert_eq!(
        (history.stop, history.epochs.len()),
        (Stop::NoImprovement, history.best.number + 4)
    );
    assert!(history.best.number > 1);
    assert_eq!(history.best.validation_loss, Some(loss_of(&network, &validation)));
}

#[test]
fn an_interrupted_run_keeps_its_best_weights_and_can_go_on() {
    let (mut network, examples, loss) = (network(), waves(10, 1.0), MeanSquaredError::default());
    let trainer = Trainer::new(Optimiser::adam(0.01));
    let mut five_epochs = || {
        let history = trainer.fit(&mut network, &loss, &examples, Some(&examples), |epoch| {
            if epoch.number == 5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let history = history.unwrap();
        assert_eq!((history.stop, history.epochs.len()), (Stop::Interrupted, 5));
        assert_eq!(history.best.loss(), loss_of(&network, &examples));
        history.best.loss()
    };
    assert!(five_epochs() > five_epochs());
}

#[test]
fn a_diverging_loss_is_an_error() {
    // Adam's steps are bounded, so its loss is huge but finite.
    for optimiser in [Optimiser::sgd(100.0), Optimiser::adam(1e6)] {
        assert!(matches!(fit(Trainer::new(optimiser), None), Err(Error::Diverged { .. })));
    }
}

#[test]
fn cross_entropies_stay_exact_when_the_output_saturates() {
    let mut gradient = [0.0; 2];
    assert_relative_eq!(
        CrossEntropy.evaluate(Softmax, &[500.0, -500.0], &[0.0, 1.0], &mut gradient),
        1000.0
    );
    assert_eq!(gradient, [1.0, -1.0]);
    assert_relative_eq!(
        BinaryCrossEntropy.evaluate(Sigmoid, &[500.0, -500.0], &[0.0, 1.0], &mut gradient),
        500.0
    );
    assert_eq!(gradient, [0.5, -0.5]);
}

#[test]
fn squared_error_differentiates_through_a_sigmoid() {
    let at = |sum: f32, gradient: &mut [f32]| {
        MeanSquaredError::default().evaluate(Sigmoid, &[sum], &[0.2], gradient)
    };
    let gradient = &mut [0.0];
    let slope = (at(0.71, gradient) - at(0.69, gradient)) / 0.02;
    at(0.7, gradient);
    assert_relative_eq!(gradient[0], slope, max_relative = 1e-3);
}

#[test]
fn bad_settings_and_examples_are_refused() {
    let good = Trainer::new(Optimiser::adam(0.01));
    for trainer in [
        good.batch_size(0),
        good.epochs(0),
        good.patience(0),
        good.clip(f32::NAN),
        good.decay(Decay::Cosine { floor: 2.0 }),
        Trainer::new(Optimiser::sgd(-1.0)),
        Trainer::new(Optimiser::conjugate_gradient(0)),
    ] {
        assert!(matches!(fit(trainer, None), Err(Error::Setting(_))), "{trainer:?}");
    }
    let rows = |width: usize, value: f32| Array2::from_elem((3, width), value);
    let wide = Examples::from_rows(rows(2, 0.0).view(), rows(2, 0.0).view()).unwrap();
    assert!(matches!(fit(good, Some(&wide)), Err(Error::Shape { .. })));
    assert!(fit(good, Some(&Examples::new(2, 1))).is_err());
    assert!(Examples::from_rows(rows(2, f32::NAN).view(), rows(1, 0.0).view()).is_err());
    assert!(matches!(network().loss(&CrossEntropy, &waves(10, 1.0)), Err(Error::Setting(_))));
}

#[test]
fn a_cross_entropy_refuses_targets_that_are_not_probabilities() {
    let network = Network::random(2, &[Layer::dense(1, Sigmoid)], 1).unwrap();
    assert!(network.loss(&BinaryCrossEntropy, &waves(10, 0.0)).is_ok());
    assert!(matches!(network.loss(&BinaryCrossEntropy, &waves(10, 1.0)), Err(Error::Setting(_))));
}
