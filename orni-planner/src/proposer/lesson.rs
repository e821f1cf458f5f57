//! What a model must give for its proposer to be trained.

use orni_nn::{Layer, Runner};
use rand_chacha::ChaCha8Rng;

use crate::ornithopter::Ornithopter;

/// One sequence to learn, step after step.
#[derive(Default)]
pub struct Lesson {
    pub(crate) inputs: Vec<f32>,
    /// Each step's wanted outputs, and then their weights.
    pub(crate) targets: Vec<f32>,
}

impl Lesson {
    pub(crate) fn push(&mut self, inputs: &[f32], wanted: &[f32], weights: &[f32]) {
        self.inputs.extend(inputs);
        self.targets.extend(wanted.iter().chain(weights));
    }
}

/// What one of the network's outputs is.
#[derive(Clone, Copy)]
pub enum Output {
    /// The logit of the tail's share of its range.
    Tail,
    /// The logit of any other share, or of a chance.
    Share,
    /// A number with no bounds.
    Free,
}

/// The network, and the default amount of training.
pub struct Curriculum {
    pub(crate) layers: &'static [Layer],
    pub(crate) outputs: &'static [Output],
    pub(crate) problems: usize,
    pub(crate) epochs: usize,
}

/// Draws a problem and solves it, with the help of the network so far if there is one. It gives no
/// lessons if the problem cannot be solved.
pub type Teacher<'a> = Box<dyn Fn(Option<&mut Runner>, &mut ChaCha8Rng) -> Vec<Lesson> + Sync + 'a>;

/// How a built-in model's proposer is taught. It is not exported.
pub trait Teaching {
    const CURRICULUM: Curriculum;

    fn teacher(&self) -> Teacher<'_>;
}

/// An [`Ornithopter`] whose proposer can be trained, as both can.
pub trait Trainable: Ornithopter + Teaching {}

impl<M: Ornithopter + Teaching> Trainable for M {}
