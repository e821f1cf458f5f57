//! The figures, as SVG text.

use std::error::Error;
use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::arm::{Reach, Torques, drive, hand, sample_time};
use crate::report::Row;
use crate::study::NETWORKS;

type Drawn<T = ()> = Result<T, Box<dyn Error>>;
type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Curve = Vec<(f64, f64)>;

const COLOURS: [RGBColor; 2] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0)];
const FONT: &str = "sans-serif";

/// A panel for each network, with a bar for each loss and setting.
pub fn errors(rows: &[[Row; 2]]) -> Drawn<String> {
    figure(
        "Held-out RMSE × 1000: MSE (blue) and cross-entropy (orange)",
        NETWORKS.len(),
        |panels| {
            for (panel, rows) in panels.iter().zip(rows.chunks(rows.len() / NETWORKS.len())) {
                let top = rows
                    .iter()
                    .flatten()
                    .map(|row| 1.1e3 * (row.rmse + row.ci95))
                    .fold(0.0, f64::max);
                let mut chart = axes(panel, rows[0][0].network)
                    .build_cartesian_2d(-0.5..rows.len() as f64 - 0.5, 0.0..top)?;
                let label = |at: &f64| {
                    let [row, _] = &rows[at.round() as usize];
                    format!("{}, {}", row.batch, row.line_searches)
                };
                chart
                    .configure_mesh()
                    .disable_mesh()
                    .x_labels(rows.len())
                    .x_label_formatter(&label)
                    .x_desc("batch, line searches")
                    .draw()?;
                for (place, pair) in (0..).zip(rows) {
                    for ((row, colour), shift) in pair.iter().zip(COLOURS).zip([-0.18, 0.18]) {
                        let (x, y, margin) =
                            (f64::from(place) + shift, 1e3 * row.rmse, 1e3 * row.ci95);
                        chart.draw_series([Rectangle::new(
                            [(x - 0.17, 0.0), (x + 0.17, y)],
                            colour.filled(),
                        )])?;
                        chart.draw_series([PathElement::new(
                            [(x, y - margin), (x, y + margin)],
                            BLACK,
                        )])?;
                    }
                }
            }
            Ok(())
        },
    )
}

/// The torques and hand paths of some reaches, exact and predicted.
pub fn reaches(predictions: &[(Reach, Torques)]) -> Drawn<String> {
    let both = |curve: &dyn Fn(&Reach, &Torques) -> Curve| -> Vec<[Curve; 2]> {
        predictions
            .iter()
            .map(|(reach, torques)| [curve(reach, &reach.torques()), curve(reach, torques)])
            .collect()
    };
    figure("Held-out reaches: exact (blue) and predicted (orange)", 3, |panels| {
        for (joint, title) in
            ["shoulder torque (N·m)", "elbow torque (N·m)"].into_iter().enumerate()
        {
            let curves = both(&|_, torques| {
                (0..)
                    .zip(torques)
                    .map(|(sample, torque)| (sample_time(sample), torque[joint]))
                    .collect()
            });
            lines(&panels[joint], title, "time (s)", &curves)?;
        }
        let paths = both(&|reach, torques| {
            drive(reach.start, torques)
                .map(|[shoulder, elbow, ..]| hand([shoulder, elbow]).into())
                .into()
        });
        lines(&panels[2], "path of the hand: y (m)", "x (m)", &paths)
    })
}

fn figure(title: &str, panels: usize, draw: impl FnOnce(&[Area]) -> Drawn) -> Drawn<String> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (1100, 380)).into_drawing_area();
        area.fill(&WHITE)?;
        draw(&area.titled(title, (FONT, 22))?.split_evenly((1, panels)))?;
        area.present()?;
    }
    Ok(svg)
}

fn axes<'a, 'b>(panel: &'a Area<'b>, title: &str) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(panel);
    builder.caption(title, (FONT, 18)).margin(12).x_label_area_size(38).y_label_area_size(36);
    builder
}

fn lines(panel: &Area, title: &str, x_name: &str, curves: &[[Curve; 2]]) -> Drawn {
    let span = |coordinate: fn(&(f64, f64)) -> f64| -> Range<f64> {
        let values = || curves.iter().flatten().flatten().map(coordinate);
        values().fold(f64::MAX, f64::min)..values().fold(f64::MIN, f64::max)
    };
    let mut chart =
        axes(panel, title).build_cartesian_2d(span(|point| point.0), span(|point| point.1))?;
    chart.configure_mesh().disable_mesh().x_labels(6).x_desc(x_name).draw()?;
    for pair in curves {
        for ((curve, colour), width) in pair.iter().zip(COLOURS).zip([4, 2]) {
            chart
                .draw_series(LineSeries::new(curve.iter().copied(), colour.stroke_width(width)))?;
        }
    }
    Ok(())
}
