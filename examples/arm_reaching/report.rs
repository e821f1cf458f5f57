//! The results over all folds, as rows and as a table.

use std::io::{self, Write};

use orni_metrics::Summary;
use serde::Serialize;

use crate::study::{LOSSES, NETWORKS, Outcome, Setting};

/// One network's held-out error with one loss and setting.
#[derive(Serialize)]
pub struct Row {
    pub network: &'static str,
    pub loss: &'static str,
    pub batch: usize,
    pub line_searches: usize,
    /// The mean over the folds.
    pub rmse: f64,
    /// Half the width of the mean's 95% confidence interval.
    pub ci95: f64,
    /// The folds in which this loss gave the lower error.
    pub folds_won: usize,
    /// For the predictor, how far the hand lands from its target, in m.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hand_miss: Option<Summary>,
}

/// A pair of rows, one for each loss, for each network and setting.
pub fn summarise(results: &[(Setting, Vec<[Outcome; 2]>)]) -> Vec<[Row; 2]> {
    let mut rows = Vec::new();
    for (index, network) in NETWORKS.into_iter().enumerate() {
        for &(Setting { batch, line_searches }, ref folds) in results {
            rows.push([0, 1].map(|loss| {
                let errors = |loss: usize| folds.iter().map(move |pair| pair[loss].rmse[index]);
                let summary = Summary::of(errors(loss)).expect("there are folds");
                let predictions = folds.iter().flat_map(|pair| &pair[loss].predictions);
                let misses = predictions.map(|(reach, torques)| reach.miss(torques));
                Row {
                    network,
                    loss: LOSSES[loss],
                    batch,
                    line_searches,
                    rmse: summary.mean,
                    ci95: summary.ci95.expect("there are at least two folds"),
                    folds_won: errors(loss)
                        .zip(errors(1 - loss))
                        .filter(|(own, other)| own < other)
                        .count(),
                    hand_miss: if network == "predictor" { Summary::of(misses) } else { None },
                }
            }));
        }
    }
    rows
}

pub fn write_table(out: &mut impl Write, rows: &[[Row; 2]], folds: usize) -> io::Result<()> {
    let heading = format!("network    batch  line searches {:>15} {:>15}", "MSE", "cross-entropy");
    let label =
        |row: &Row| format!("{:<10} {:>5} {:>14}", row.network, row.batch, row.line_searches);
    writeln!(
        out,
        "Held-out RMSE × 1000, with its 95% confidence interval\n{heading}  which wins in"
    )?;
    for pair in rows {
        let [mse, entropy] =
            pair.each_ref().map(|row| format!("{:.2} ± {:.2}", 1e3 * row.rmse, 1e3 * row.ci95));
        writeln!(
            out,
            "{} {mse:>15} {entropy:>15}  {} of {folds} folds",
            label(&pair[0]),
            pair[1].folds_won
        )?;
    }
    writeln!(
        out,
        "\nThe hand's miss in mm with the predicted torques: median (95th percentile)\n{heading}"
    )?;
    for pair in rows {
        if let [Some(mse), Some(entropy)] = pair.each_ref().map(|row| row.hand_miss) {
            let [mse, entropy] = [mse, entropy]
                .map(|miss| format!("{:.1} ({:.1})", 1e3 * miss.median, 1e3 * miss.p95));
            writeln!(out, "{} {mse:>15} {entropy:>15}", label(&pair[0]))?;
        }
    }
    Ok(())
}
