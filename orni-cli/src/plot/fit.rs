//! A fit: its predictions, laid over the logged flights.

use std::path::Path;

use orni::fit::{Fit, FlightSpan, Pose};

use super::Point;
use super::figure::{Area, BLUE, GREY, ORANGE, Panel, page, plain, plot_size, span, stroke};
use crate::failure::Result;

/// More flights would make a page too long to take in.
const MAX_FLIGHTS: usize = 4;
const ROW_HEIGHT: f64 = 250.0;
/// As much of a log's name as fits above a panel (characters).
const NAME_LENGTH: usize = 22;

/// A few flights with their predictions, the held-out ones first.
pub fn fit(fit: &Fit) -> Result<String> {
    let mut flights: Vec<_> =
        fit.flights.iter().filter(|flight| !flight.predictions.is_empty()).collect();
    flights.sort_by_key(|flight| !flight.held_out);
    flights.truncate(MAX_FLIGHTS);
    let title = fit.held_out.map_or("Predicted and logged flights".into(), |errors| {
        format!(
            "Held-out flights are predicted to {:.3} m after {:.1} s, at the median",
            errors.median_gap, errors.horizon
        )
    });
    page(&title, ROW_HEIGHT * flights.len() as f64, |area| {
        for (flight, cells) in
            flights.iter().zip(area.split_evenly((flights.len().max(1), 3)).chunks(3))
        {
            let names = ["x (m)", &format!("y (m): {}", short_name(&flight.log))];
            draw(&cells[0], flight, names, true, |pose| (pose.position[0], pose.position[1]))?;
            draw(&cells[1], flight, ["time (s)", "z (m)"], false, |pose| {
                (pose.time, pose.position[2])
            })?
            .key(&[("logged", GREY)])?;
            let label =
                if flight.held_out { ("predicted, held out", ORANGE) } else { ("predicted", BLUE) };
            draw(&cells[2], flight, ["time (s)", "pitch (°)"], false, |pose| {
                (pose.time, pose.attitude[1].to_degrees())
            })?
            .key(&[label])?;
        }
        Ok(())
    })
}

/// The end of a file's name, without the control characters that XML forbids.
fn short_name(log: &str) -> String {
    let name = Path::new(log).file_name().unwrap_or_default().to_string_lossy();
    let letters: Vec<_> = name.chars().filter(|letter| !letter.is_control()).collect();
    letters[letters.len().saturating_sub(NAME_LENGTH)..].iter().collect()
}

/// One view of a flight. A dot marks the start of each prediction.
fn draw<'a, 'b>(
    area: &'a Area<'b>,
    flight: &FlightSpan,
    names: [&str; 2],
    to_scale: bool,
    place: fn(&Pose) -> Point,
) -> Result<Panel<'a, 'b>> {
    let logged = || flight.predictions.iter().flat_map(|prediction| &prediction.logged).map(place);
    let ranges = |[x, y]: [f64; 2], margin| {
        [
            span(logged().map(|point| point.0), x, margin),
            span(logged().map(|point| point.1), y, margin),
        ]
    };
    let mut least = [0.2; 2];
    if to_scale {
        let ([x, y], (width, height)) = (ranges(least, 0.0), plot_size(area));
        let pixel = ((x.end - x.start) / width).max((y.end - y.start) / height);
        least = [pixel * width, pixel * height];
    }
    let [x, y] = ranges(least, 0.08);
    let mut panel = Panel::new(area, names, [x.clone(), y.clone()], [plain; 2])?;
    panel.line(&logged().collect::<Vec<_>>(), stroke(GREY, 2.6))?;
    let style = stroke(if flight.held_out { ORANGE } else { BLUE }, 1.3);
    for prediction in &flight.predictions {
        let points = prediction.predicted.iter().map(place);
        let shown: Vec<_> =
            points.take_while(|point| x.contains(&point.0) && y.contains(&point.1)).collect();
        if let Some(&start) = shown.first() {
            panel.line(&shown, style)?;
            panel.dot(start, 2.5, style.filled())?;
        }
    }
    Ok(panel)
}
