//! Training and testing the four networks on one fold.

use std::ops::ControlFlow;

use ndarray::Array2;
use orni_data::Split;
use orni_nn::{
    Activation, Autoencoder, BinaryCrossEntropy, Epoch, Error, Examples, Layer, Loss,
    MeanSquaredError, Network, Optimiser, Trainer,
};

use crate::arm::{Reach, Torques};
use crate::data::{Scale, end_states};

/// The names of the networks, in the order of [`Outcome::rmse`].
pub const NETWORKS: [&str; 4] = ["first", "second", "deep", "predictor"];
/// The names of the losses, in the order of [`Outcome`]s in a pair.
pub const LOSSES: [&str; 2] = ["mse", "cross_entropy"];
/// The widths of the two codes.
const WIDTHS: [usize; 2] = [50, 4];
/// The predictor needs only a rough fit to the codes before it is fine-tuned.
const CODER_EPOCHS: usize = 50;

/// How conjugate gradient is run.
#[derive(Clone, Copy)]
pub struct Setting {
    pub batch: usize,
    pub line_searches: usize,
}

/// The results on a fold's held-out reaches.
pub struct Outcome {
    /// The second autoencoder's is on the first one's codes, and the others' on scaled torques.
    pub rmse: [f64; 4],
    /// Each reach with its predicted torques.
    pub predictions: Vec<(Reach, Torques)>,
}

/// Runs a fold with each of [`LOSSES`], from the same initial weights and in the same order.
pub fn compare(
    reaches: &[Reach],
    split: &Split,
    setting: Setting,
    epochs: usize,
    seed: u64,
) -> Result<[Outcome; 2], Error> {
    let [training, held_out] = [&split.training, &split.held_out]
        .map(|indices| indices.iter().map(|&index| reaches[index]).collect::<Vec<_>>());
    let trainer = Trainer::new(Optimiser::conjugate_gradient(setting.line_searches))
        .batch_size(setting.batch)
        .epochs(epochs)
        .seed(seed);
    let run = |loss: &dyn Loss| run(&training, &held_out, &trainer, loss, seed);
    Ok([run(&MeanSquaredError::default())?, run(&BinaryCrossEntropy)?])
}

fn run(
    training: &[Reach],
    held_out: &[Reach],
    trainer: &Trainer,
    loss: &dyn Loss,
    seed: u64,
) -> Result<Outcome, Error> {
    let go_on = |_: &Epoch| ControlFlow::Continue(());
    let scale = Scale::fit(training);
    let torques = scale.rows(training);
    let levels = Autoencoder::pretrain(torques.view(), &WIDTHS, trainer, loss, go_on)?;
    let mut deep = Autoencoder::stack(&levels)?;
    deep.fit(torques.view(), trainer, loss, go_on)?;

    // A network from the end states learns the codes, takes the encoder's place, and is fine-tuned.
    let states = end_states(training);
    let fit = |network: &mut Network, targets: &Array2<f32>, trainer: &Trainer| {
        trainer.fit(
            network,
            loss,
            &Examples::from_rows(states.view(), targets.view())?,
            None,
            go_on,
        )
    };
    let layers = WIDTHS.map(|units| Layer::dense(units, Activation::Sigmoid));
    let mut coder = Network::random(states.ncols(), &layers, seed)?;
    fit(&mut coder, &deep.encoder().predict(torques.view())?, &trainer.epochs(CODER_EPOCHS))?;
    let mut predictor = coder.then(deep.decoder())?;
    fit(&mut predictor, &torques, trainer)?;

    let torques = scale.rows(held_out);
    let codes = levels[0].encoder().predict(torques.view())?;
    let predicted = predictor.predict(end_states(held_out).view())?;
    let rmse = [
        (&levels[0].reconstruct(torques.view())?, &torques),
        (&levels[1].reconstruct(codes.view())?, &codes),
        (&deep.reconstruct(torques.view())?, &torques),
        (&predicted, &torques),
    ]
    .map(|(found, exact)| orni_metrics::rmse(found.iter().copied().zip(exact.iter().copied())));
    let predictions =
        held_out.iter().zip(predicted.rows()).map(|(&reach, row)| (reach, scale.torques(row)));
    Ok(Outcome { rmse, predictions: predictions.collect() })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::random_reaches;

    #[test]
    fn every_network_learns_with_either_loss() {
        let (reaches, split) = (random_reaches(150, 1), Split::random(150, 0.2, 1).unwrap());
        let setting = Setting { batch: 60, line_searches: 10 };
        for outcome in compare(&reaches, &split, setting, 40, 1).unwrap() {
            assert!(outcome.rmse.iter().all(|&rmse| rmse < 0.03), "{:?}", outcome.rmse);
            let (mut driven, mut limp) = (0.0, 0.0);
            for (reach, torques) in &outcome.predictions {
                driven += reach.miss(torques);
                limp += reach.miss(&torques.map(|_| [0.0; 2]));
            }
            assert!(driven < limp / 4.0, "{driven} against {limp}");
        }
    }
}
