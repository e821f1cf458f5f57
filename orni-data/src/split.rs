//! Seeded splits of indices. Split flights, never their rows: a flight's rows are nearly copies.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

/// The indices `0..count`, shuffled and divided in two. Neither side is empty.
///
/// ```
/// use orni_data::Split;
///
/// let folds: Vec<Split> = Split::repeated_k_fold(100, 10, 5, 7)?.collect();
/// assert_eq!(folds.len(), 50);
/// assert_eq!((folds[0].training.len(), folds[0].held_out.len()), (90, 10));
/// # Ok::<(), orni_data::SplitError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Split {
    /// The items to train on.
    pub training: Vec<usize>,
    /// The items to test on.
    pub held_out: Vec<usize>,
}

/// Why items cannot be split.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SplitError {
    /// The share to hold out is not between 0 and 1.
    #[error("the share to hold out is {0}, but must be between 0 and 1")]
    Share(f64),
    /// There are fewer than two parts, or more parts than items.
    #[error("{count} items cannot be split into {parts} parts: that takes from 2 to one per item")]
    Parts {
        /// The number of items.
        count: usize,
        /// The number of parts.
        parts: usize,
    },
}

impl Split {
    /// Holds out a `share` of `count` items, such as 0.2, and at least one.
    pub fn random(count: usize, share: f64, seed: u64) -> Result<Self, SplitError> {
        if !(share > 0.0 && share < 1.0) {
            return Err(SplitError::Share(share));
        }
        check_parts(count, 2)?;
        let mut training = shuffled(count, seed, 0);
        let size = ((count as f64 * share).round() as usize).clamp(1, count - 1);
        Ok(Self { held_out: training.split_off(count - size), training })
    }

    /// `folds` splits, in which each of `count` items is held out exactly once.
    pub fn k_fold(
        count: usize,
        folds: usize,
        seed: u64,
    ) -> Result<impl Iterator<Item = Self>, SplitError> {
        Self::repeated_k_fold(count, folds, 1, seed)
    }

    /// [`k_fold`](Self::k_fold) `repeats` times over, each time with another shuffle.
    pub fn repeated_k_fold(
        count: usize,
        folds: usize,
        repeats: usize,
        seed: u64,
    ) -> Result<impl Iterator<Item = Self>, SplitError> {
        check_parts(count, folds)?;
        let boundary = move |fold: usize| fold * (count / folds) + fold.min(count % folds);
        Ok((0..repeats).flat_map(move |repeat| {
            let order = shuffled(count, seed, repeat as u64);
            (0..folds).map(move |fold| {
                let mut training = order.clone();
                let held_out = training.drain(boundary(fold)..boundary(fold + 1)).collect();
                Self { training, held_out }
            })
        }))
    }
}

fn check_parts(count: usize, parts: usize) -> Result<(), SplitError> {
    (2..=count).contains(&parts).then_some(()).ok_or(SplitError::Parts { count, parts })
}

fn shuffled(count: usize, seed: u64, stream: u64) -> Vec<usize> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(stream);
    let mut order: Vec<usize> = (0..count).collect();
    order.shuffle(&mut random);
    order
}
