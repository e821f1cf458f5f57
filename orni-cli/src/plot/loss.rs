//! Loss curves.

use orni::nn::Epoch;
use plotters::style::Color;

use super::figure::{BLUE, GREEN, ORANGE, Panel, page, plain, power, span, stroke};
use crate::failure::Result;

/// The losses of each epoch on a logarithmic axis, with the epoch that was kept.
pub fn losses(epochs: &[Epoch], kept: Option<Epoch>) -> Result<String> {
    let point = |number: usize, loss: f64| (number as f64, loss.max(1e-12).log10());
    let curve = |loss: fn(&Epoch) -> Option<f64>| -> Vec<_> {
        epochs.iter().filter_map(|epoch| Some(point(epoch.number, loss(epoch)?))).collect()
    };
    let (training, validation) = (curve(|e| Some(e.training_loss)), curve(|e| e.validation_loss));
    let title = kept.map_or("Training".into(), |kept| {
        format!("Training: the best loss is {:.3e}, at epoch {}", kept.loss(), kept.number)
    });
    page(&title, 420.0, |area| {
        let losses = span(training.iter().chain(&validation).map(|point| point.1), 0.5, 0.05);
        let ranges = [0.0..(1.02 * epochs.len() as f64).max(10.0), losses];
        let mut panel =
            Panel::new(area, ["epoch", "loss, on a logarithmic scale"], ranges, [plain, power])?;
        panel.line(&training, stroke(BLUE, 1.8))?;
        panel.line(&validation, stroke(ORANGE, 1.8))?;
        if let Some(kept) = kept {
            panel.dot(point(kept.number, kept.loss()), 4.5, GREEN.filled())?;
            panel.key(&[("kept", GREEN)])?;
        }
        panel.key(&[("training", BLUE), ("validation", ORANGE)])
    })
}
