//! Flights as arrays.

use ndarray::{Array2, Array3};

use crate::{Normaliser, Trajectory};

impl Normaliser {
    /// One row of six [scaled distances](Self::encode) for each state, and then the goal itself, a
    /// row of zeros.
    pub fn sequence(&self, flight: Trajectory<'_>) -> Array2<f32> {
        let states = flight.states().iter().copied().chain([flight.goal()]);
        states.map(|state| self.encode(state, flight.goal())).collect::<Vec<_>>().into()
    }

    /// The [`sequence`](Self::sequence) of each flight, at its own length.
    pub fn ragged<'a>(
        &self,
        flights: impl IntoIterator<Item = Trajectory<'a>>,
    ) -> Vec<Array2<f32>> {
        flights.into_iter().map(|flight| self.sequence(flight)).collect()
    }

    /// The [`sequence`](Self::sequence) of each flight, padded with zeros or truncated at its end
    /// to `length` rows.
    pub fn padded<'a>(
        &self,
        flights: impl ExactSizeIterator<Item = Trajectory<'a>>,
        length: usize,
    ) -> PaddedBatch {
        let mut values = Array3::zeros((flights.len(), length, 6));
        let lengths = flights.zip(values.outer_iter_mut()).map(|(flight, mut rows)| {
            let sequence = self.sequence(flight);
            rows.iter_mut().zip(&sequence).for_each(|(cell, &value)| *cell = value);
            sequence.nrows().min(length)
        });
        PaddedBatch { lengths: lengths.collect(), values }
    }
}

/// Sequences of one length; see [`Normaliser::padded`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PaddedBatch {
    /// Indexed by flight, step and component.
    pub values: Array3<f32>,
    /// How many steps of each flight are not padding, and so count in a loss.
    pub lengths: Vec<usize>,
}
