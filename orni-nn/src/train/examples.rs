//! Training data.

use core::ops::Range;

use ndarray::{ArrayView2, ArrayView3, Axis};

use crate::Error;

/// Sequences of inputs with a target at every position. They may differ in length.
///
/// No padding is stored, so none costs time or counts in the loss.
#[derive(Clone, Debug, PartialEq)]
pub struct Examples {
    input_width: usize,
    target_width: usize,
    inputs: Vec<f32>,
    targets: Vec<f32>,
    /// The positions of each sequence. None is empty.
    sequences: Vec<Range<usize>>,
}

impl Examples {
    /// An empty set, to [`push`](Self::push) sequences onto.
    pub fn new(input_width: usize, target_width: usize) -> Self {
        Self { input_width, target_width, inputs: vec![], targets: vec![], sequences: vec![] }
    }

    /// Independent examples, one in each row, as for a network of dense layers.
    ///
    /// # Errors
    ///
    /// If the numbers of rows differ, or a value is not finite.
    pub fn from_rows(inputs: ArrayView2<f32>, targets: ArrayView2<f32>) -> Result<Self, Error> {
        let mut examples = Self::new(inputs.ncols(), targets.ncols());
        examples.push(inputs, targets)?;
        examples.sequences = (0..inputs.nrows()).map(|row| row..row + 1).collect();
        Ok(examples)
    }

    /// Arrays of `[sequence][time][component]`, masked after each sequence's length.
    ///
    /// # Errors
    ///
    /// If the shapes disagree, a length is past the time axis, or an unmasked value is not finite.
    pub fn from_padded(
        inputs: ArrayView3<f32>,
        targets: ArrayView3<f32>,
        lengths: &[usize],
    ) -> Result<Self, Error> {
        let (count, steps, input_width) = inputs.dim();
        Error::check_shape("the number of target sequences", count, targets.dim().0)?;
        Error::check_shape("the number of target steps", steps, targets.dim().1)?;
        Error::check_shape("the number of lengths", count, lengths.len())?;
        let mut examples = Self::new(input_width, targets.dim().2);
        for (index, &length) in lengths.iter().enumerate().filter(|(_, length)| **length > 0) {
            Error::check_size("the length of a sequence", length, steps)?;
            let [inputs, targets] = [inputs.view(), targets.view()]
                .map(|array| array.index_axis_move(Axis(0), index).split_at(Axis(0), length).0);
            examples.push(inputs, targets)?;
        }
        Ok(examples)
    }

    /// Adds one sequence, as arrays of `[time][component]`. An empty one is skipped.
    ///
    /// # Errors
    ///
    /// If a width is wrong, the lengths differ, or a value is not finite. Nothing is added then.
    pub fn push(&mut self, inputs: ArrayView2<f32>, targets: ArrayView2<f32>) -> Result<(), Error> {
        Error::check_shape("the width of the inputs", self.input_width, inputs.ncols())?;
        Error::check_shape("the width of the targets", self.target_width, targets.ncols())?;
        Error::check_shape("the number of targets", inputs.nrows(), targets.nrows())?;
        Error::check_finite("the inputs", inputs)?;
        Error::check_finite("the targets", targets)?;
        if inputs.nrows() > 0 {
            self.sequences.push(self.positions()..self.positions() + inputs.nrows());
            self.inputs.extend(inputs);
            self.targets.extend(targets);
        }
        Ok(())
    }

    /// The number of sequences.
    pub fn len(&self) -> usize {
        self.sequences.len()
    }

    /// Whether there are no sequences.
    pub fn is_empty(&self) -> bool {
        self.sequences.is_empty()
    }

    /// The total length of the sequences.
    pub fn positions(&self) -> usize {
        self.sequences.last().map_or(0, |last| last.end)
    }

    pub(super) fn sequences(&self) -> &[Range<usize>] {
        &self.sequences
    }

    pub(super) fn widths(&self) -> (usize, usize) {
        (self.input_width, self.target_width)
    }

    pub(super) fn input(&self, position: usize) -> &[f32] {
        &self.inputs[position * self.input_width..][..self.input_width]
    }

    pub(super) fn target(&self, position: usize) -> &[f32] {
        &self.targets[position * self.target_width..][..self.target_width]
    }
}
