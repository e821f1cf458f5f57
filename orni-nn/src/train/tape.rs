//! The forward pass over whole sequences, and backpropagation through time.
//!
//! Sequences come longest first and are packed step by step: a row for each one's first position,
//! then for each second position, and so on. The sequences still running at a step are thus a
//! prefix of those at the step before, and masking needs no mask.

use core::ops::Range;

use orni_math::dispatch;

use crate::buffer::Buffer;
use crate::kernels::{
    LstmBackward, Product, Rows, activate, activation_backward, add_weight_gradient, lstm_forward,
};
use crate::layout::{Matrix, PANEL, Stage, padded};
use crate::{Layer, Network};

/// One layer's record of a pass, with a row for each position.
struct Record {
    stage: Stage,
    outputs: Buffer,
    /// The gradient at the outputs. A dense layer turns it into the gradient at its sums.
    deltas: Buffer,
    // Only an LSTM uses the rest.
    gates: Buffer,
    cells: Buffer,
    scratch: Buffer,
    /// The transposed kernel, which carries the gradient down. The first layer needs none.
    down: Transpose,
    /// The transposed recurrent kernel, which carries it back in time.
    back: Transpose,
}

/// Records a pass of a network, to take its gradient from.
pub(super) struct Tape {
    records: Vec<Record>,
    inputs: Vec<f32>,
    /// The rows of each step.
    steps: Vec<Range<usize>>,
    /// The position in the data of each row.
    positions: Vec<usize>,
}

impl Tape {
    pub fn new(network: &Network) -> Self {
        let records = network.stages.iter().enumerate().map(|(index, &stage)| Record {
            stage,
            outputs: Buffer::default(),
            deltas: Buffer::default(),
            gates: Buffer::default(),
            cells: Buffer::default(),
            scratch: Buffer::default(),
            down: Transpose::of(stage.matrix, 0..if index == 0 { 0 } else { stage.inputs }),
            back: Transpose::of(stage.matrix, stage.inputs..stage.matrix.rows - 1),
        });
        Self { records: records.collect(), inputs: vec![], steps: vec![], positions: vec![] }
    }

    /// Packs `sequences` of positions, which must come longest first.
    pub fn load<'a>(&mut self, sequences: &[Range<usize>], input: impl Fn(usize) -> &'a [f32]) {
        self.steps.clear();
        self.positions.clear();
        self.inputs.clear();
        for step in 0..sequences.first().map_or(0, Range::len) {
            let first = self.positions.len();
            let running = sequences.iter().take_while(|sequence| step < sequence.len());
            self.positions.extend(running.map(|sequence| sequence.start + step));
            self.steps.push(first..self.positions.len());
        }
        for &position in &self.positions {
            self.inputs.extend_from_slice(input(position));
        }
        for record in &mut self.records {
            record.reserve(self.positions.len());
        }
    }

    /// Runs the loaded sequences, leaving out the activation of the last layer.
    pub fn forward(&mut self, weights: &[f32]) {
        let (count, last) = (self.positions.len(), self.records.len() - 1);
        let mut input = Rows::unpadded(&self.inputs, self.records[0].stage.inputs);
        for (index, record) in self.records.iter_mut().enumerate() {
            let stage = record.stage;
            if let Layer::Dense { units, activation } = stage.layer {
                let sums = &mut record.outputs[..count * stage.stride()];
                Product::new(weights, stage.matrix, [input, Rows::NONE], count).write(sums);
                if index != last {
                    activate(activation, sums, units);
                }
            } else {
                record.forward_in_time(weights, input, &self.steps);
            }
            input = Rows::output_of(&stage, &record.outputs);
        }
    }

    /// Each row's position, its last layer's sums, and zeros to write the gradient at them over.
    pub fn top_rows(&mut self) -> impl Iterator<Item = (usize, &[f32], &mut [f32])> {
        let last = self.records.len() - 1;
        let Record { stage, outputs, deltas, .. } = &mut self.records[last];
        let (units, stride) = (stage.layer.units(), stage.stride());
        deltas[..self.positions.len() * stride].fill(0.0);
        let rows = outputs.chunks_exact(stride).zip(deltas.chunks_exact_mut(stride));
        rows.zip(&self.positions).map(move |((sums, deltas), &position)| {
            (position, &sums[..units], &mut deltas[..units])
        })
    }

    /// Must be called between a change of the weights and the next [`backward`](Self::backward).
    pub fn transpose(&mut self, weights: &[f32]) {
        for record in &mut self.records {
            record.down.update(weights);
            record.back.update(weights);
        }
    }

    /// Adds the gradient of the pass to `gradient`, starting from the one in the top rows.
    pub fn backward(&mut self, gradient: &mut [f32]) {
        let (count, last) = (self.positions.len(), self.records.len() - 1);
        for index in (0..=last).rev() {
            let (lower, upper) = self.records.split_at_mut(index);
            let record = &mut upper[0];
            let Stage { layer, matrix, inputs, .. } = record.stage;
            let len = count * matrix.columns;
            let deltas = if let Layer::Dense { units, activation } = layer {
                if index != last {
                    activation_backward(
                        activation,
                        &record.outputs[..len],
                        &mut record.deltas[..len],
                        units,
                    );
                }
                &record.deltas[..len]
            } else {
                record.backward_in_time(&self.steps, gradient);
                &record.gates[..len]
            };
            let input = match lower.last() {
                Some(below) => Rows::output_of(&below.stage, &below.outputs),
                None => Rows::unpadded(&self.inputs, inputs),
            };
            add_weight_gradient(gradient, matrix, 0, Some(input), deltas);
            add_weight_gradient(gradient, matrix, matrix.rows - 1, None, deltas);
            if let Some(below) = lower.last_mut() {
                record.down.times(&record.stage, deltas, count).write(&mut below.deltas);
            }
        }
    }
}

impl Record {
    fn reserve(&mut self, rows: usize) {
        let len = rows * self.stage.stride();
        if len > self.outputs.len() {
            let len = len.max(self.outputs.len() * 3 / 2);
            (self.outputs, self.deltas) = (Buffer::zeros(len), Buffer::zeros(len));
            if self.stage.is_recurrent() {
                self.gates = Buffer::zeros(4 * len);
                (self.cells, self.scratch) = (Buffer::zeros(len), Buffer::zeros(len));
            }
        }
    }

    fn forward_in_time(&mut self, weights: &[f32], input: Rows, steps: &[Range<usize>]) {
        let (stage, stride) = (&self.stage, self.stage.stride());
        let mut previous = None;
        for rows in steps {
            let (start, len) = (rows.start * stride, rows.len() * stride);
            let mut recurrent = Rows::NONE;
            if let Some(previous) = previous {
                recurrent = Rows::output_of(stage, &self.outputs[previous..]);
                self.cells.copy_within(previous..previous + len, start);
            }
            let gates = &mut self.gates[4 * start..4 * (start + len)];
            Product::new(weights, stage.matrix, [input.skip(rows.start), recurrent], rows.len())
                .write(gates);
            let (cells, outputs) = (&mut self.cells[start..], &mut self.outputs[start..]);
            lstm_forward(gates, cells, outputs, stride, previous.is_some());
            previous = Some(start);
        }
    }

    /// Turns the gates into the gradient at their sums, and adds the recurrent kernel's gradient.
    fn backward_in_time(&mut self, steps: &[Range<usize>], gradient: &mut [f32]) {
        let (stage, stride) = (&self.stage, self.stage.stride());
        // The scratch holds the cell deltas in the first step's rows, and in each later row the
        // output that came before it.
        let first_len = steps[0].len() * stride;
        self.scratch[..first_len].fill(0.0);
        for (step, rows) in steps.iter().enumerate().rev() {
            let (start, len) = (rows.start * stride, rows.len() * stride);
            let previous = step.checked_sub(1).map(|step| steps[step].start * stride);
            let gates = &mut self.gates[4 * start..4 * (start + len)];
            dispatch(LstmBackward {
                gates,
                cells: &self.cells[start..],
                previous_cells: previous.map(|previous| &self.cells[previous..]),
                output_deltas: &self.deltas[start..],
                cell_deltas: &mut self.scratch,
                stride,
            });
            if let Some(previous) = previous {
                self.back
                    .times(stage, gates, rows.len())
                    .onto_output()
                    .write(&mut self.deltas[previous..]);
                self.scratch[start..start + len]
                    .copy_from_slice(&self.outputs[previous..previous + len]);
            }
        }
        let earlier_outputs = Rows::output_of(stage, &self.scratch[first_len..]);
        let deltas = &self.gates[4 * first_len..4 * stride * steps[steps.len() - 1].end];
        add_weight_gradient(gradient, stage.matrix, stage.inputs, Some(earlier_outputs), deltas);
    }
}

/// Some rows of a layer's matrix, transposed, with a bias of zero.
struct Transpose {
    source: Matrix,
    source_rows: Range<usize>,
    matrix: Matrix,
    values: Buffer,
}

impl Transpose {
    fn of(source: Matrix, source_rows: Range<usize>) -> Self {
        let matrix =
            Matrix { start: 0, rows: source.columns + 1, columns: padded(source_rows.len()) };
        Self { source, source_rows, matrix, values: Buffer::zeros(matrix.end()) }
    }

    fn update(&mut self, weights: &[f32]) {
        for from in (0..self.source.panel_count()).map(|index| self.source.panel(index)) {
            let rows = weights[from.values].chunks_exact(from.columns);
            for (column, row) in
                rows.skip(self.source_rows.start).take(self.source_rows.len()).enumerate()
            {
                let to = self.matrix.panel(column / PANEL);
                let lines = self.values[to.values][from.first_column * to.columns..]
                    .chunks_exact_mut(to.columns);
                lines.zip(row).for_each(|(line, &weight)| line[column % PANEL] = weight);
            }
        }
    }

    /// `count` rows of the gradient at the sums of `stage`, times this.
    fn times<'a>(&'a self, stage: &Stage, deltas: &'a [f32], count: usize) -> Product<'a> {
        let stride = stage.matrix.columns;
        let width = stride - (stage.stride() - stage.layer.units());
        Product::new(
            &self.values,
            self.matrix,
            [Rows { values: deltas, stride, width }, Rows::NONE],
            count,
        )
    }
}
