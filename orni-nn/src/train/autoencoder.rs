//! Sigmoid autoencoders, with the greedy pre-training of Hinton and Salakhutdinov (2006).

use core::ops::ControlFlow;

use ndarray::{Array2, ArrayView2};

use crate::{Activation, Epoch, Error, Examples, History, Layer, Loss, Network, Trainer};

/// An encoder and a decoder of sigmoid layers, which reproduce rows of values from 0 to 1 through a
/// narrow code.
///
/// ```
/// use std::ops::ControlFlow;
///
/// use ndarray::Array2;
/// use orni_nn::{Autoencoder, BinaryCrossEntropy, Optimiser, Trainer};
///
/// // Points along a curve in eight dimensions.
/// let data = Array2::from_shape_fn((40, 8), |(i, j)| 0.5 + 0.4 * ((i * j) as f32 / 150.0).sin());
/// let trainer = Trainer::new(Optimiser::conjugate_gradient(10)).batch_size(40).epochs(50);
/// let go_on = |_: &_| ControlFlow::Continue(());
/// let levels = Autoencoder::pretrain(data.view(), &[6, 2], &trainer, &BinaryCrossEntropy, go_on)?;
/// let mut deep = Autoencoder::stack(&levels)?;
/// deep.fit(data.view(), &trainer, &BinaryCrossEntropy, go_on)?;
///
/// assert_eq!(deep.encoder().predict(data.view())?.dim(), (40, 2));
/// assert!((deep.reconstruct(data.view())? - &data).abs().mean() < Some(0.01));
/// # Ok::<(), orni_nn::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Autoencoder {
    encoder: Network,
    decoder: Network,
}

impl Autoencoder {
    /// Trains one shallow autoencoder for each of `widths`: the first on the rows of `data`, and
    /// each later one on the codes of the one before. The trainer's seed also sets the initial
    /// weights. A break from `on_epoch` ends only the level that is training.
    ///
    /// # Errors
    ///
    /// As for [`Network::random`] and [`fit`](Self::fit).
    pub fn pretrain(
        data: ArrayView2<f32>,
        widths: &[usize],
        trainer: &Trainer,
        loss: &dyn Loss,
        mut on_epoch: impl FnMut(&Epoch) -> ControlFlow<()>,
    ) -> Result<Vec<Self>, Error> {
        let mut data = data.to_owned();
        let mut levels = Vec::new();
        for (index, &width) in (0..).zip(widths) {
            let layers =
                [width, data.ncols()].map(|units| Layer::dense(units, Activation::Sigmoid));
            let network = Network::random(data.ncols(), &layers, trainer.seed.wrapping_add(index))?;
            let (encoder, decoder) = network.split_at(1)?;
            let mut level = Self { encoder, decoder };
            level.fit(data.view(), trainer, loss, &mut on_epoch)?;
            data = level.encoder.predict(data.view())?;
            levels.push(level);
        }
        Ok(levels)
    }

    /// One deep autoencoder, with each of `levels` nested inside the one before.
    ///
    /// # Errors
    ///
    /// If there are none, or one's code is not as wide as the next one's input.
    pub fn stack(levels: &[Self]) -> Result<Self, Error> {
        let (outer, inner) =
            levels.split_first().ok_or(Error::Setting("there is nothing to stack"))?;
        inner.iter().try_fold(outer.clone(), |outer, inner| {
            Ok(Self {
                encoder: outer.encoder.then(&inner.encoder)?,
                decoder: inner.decoder.then(&outer.decoder)?,
            })
        })
    }

    /// Trains all the layers together to reproduce the rows of `data`. This fine-tunes a stack.
    ///
    /// # Errors
    ///
    /// If a value is not from 0 to 1, and as for [`Trainer::fit`].
    pub fn fit(
        &mut self,
        data: ArrayView2<f32>,
        trainer: &Trainer,
        loss: &dyn Loss,
        on_epoch: impl FnMut(&Epoch) -> ControlFlow<()>,
    ) -> Result<History, Error> {
        let in_range = data.iter().all(|value| (0.0..=1.0).contains(value));
        Error::require(in_range, "an autoencoder's data must be scaled to lie from 0 to 1")?;
        let mut whole = self.encoder.then(&self.decoder)?;
        let history =
            trainer.fit(&mut whole, loss, &Examples::from_rows(data, data)?, None, on_epoch)?;
        (self.encoder, self.decoder) = whole.split_at(self.encoder.stages.len())?;
        Ok(history)
    }

    /// The rows of `data`, encoded and decoded again.
    ///
    /// # Errors
    ///
    /// If they have the wrong width.
    pub fn reconstruct(&self, data: ArrayView2<f32>) -> Result<Array2<f32>, Error> {
        self.decoder.predict(self.encoder.predict(data)?.view())
    }

    /// The layers from the input to the code.
    pub fn encoder(&self) -> &Network {
        &self.encoder
    }

    /// The layers from the code to the output.
    pub fn decoder(&self) -> &Network {
        &self.decoder
    }
}
