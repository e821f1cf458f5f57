//! Seeded initial weights.

use ndarray::{Array2, Axis};
use ndarray_rand::RandomExt;
use ndarray_rand::rand::SeedableRng;
use ndarray_rand::rand_distr::{StandardNormal, Uniform};
use rand_chacha_09::ChaCha8Rng;

use crate::network::stack;
use crate::{Error, Layer, Network};

impl Network {
    /// A network to train, initialised as in Keras: Glorot-uniform kernels, orthogonal recurrent
    /// kernels, and zero biases but for ones at the forget gates.
    ///
    /// # Errors
    ///
    /// If a size is zero or past its limit.
    pub fn random(inputs: usize, layers: &[Layer], seed: u64) -> Result<Self, Error> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut parameters = Vec::new();
        for stage in stack(inputs, layers)? {
            match stage.layer {
                Layer::Dense { units, .. } => {
                    parameters.extend(glorot(stage.inputs, units, &mut rng));
                    parameters.extend(vec![0.0; units]);
                }
                Layer::Lstm { units } => {
                    parameters.extend(glorot(stage.inputs, 4 * units, &mut rng));
                    parameters.extend(orthonormal_rows(units, 4 * units, &mut rng));
                    parameters.extend((0..4 * units).map(|column| f32::from(column / units == 1)));
                }
            }
        }
        Self::from_parameters(inputs, layers, parameters)
    }
}

fn glorot(rows: usize, columns: usize, rng: &mut ChaCha8Rng) -> Array2<f32> {
    let limit = (6.0 / (rows + columns) as f32).sqrt();
    let uniform = Uniform::new(-limit, limit).expect("the limit is positive and finite");
    Array2::random_using((rows, columns), uniform, rng)
}

/// Gram–Schmidt, which is accurate enough on a Gaussian matrix so much wider than it is tall.
fn orthonormal_rows(rows: usize, columns: usize, rng: &mut ChaCha8Rng) -> Array2<f32> {
    let mut matrix: Array2<f32> = Array2::random_using((rows, columns), StandardNormal, rng);
    for index in 0..rows {
        let (done, mut rest) = matrix.view_mut().split_at(Axis(0), index);
        let mut row = rest.row_mut(0);
        for other in done.rows() {
            let overlap = row.dot(&other);
            row.scaled_add(-overlap, &other);
        }
        row /= row.dot(&row).sqrt();
    }
    matrix
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recurrent_kernels_are_orthonormal() {
        let matrix = orthonormal_rows(11, 44, &mut ChaCha8Rng::seed_from_u64(1));
        let error = matrix.dot(&matrix.t()) - Array2::<f32>::eye(11);
        assert!(error.iter().all(|error| error.abs() < 1e-5));
    }
}
