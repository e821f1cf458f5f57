//! A simulation: the fan of paths, and the spread of the misses.

use orni::Problem;
use orni::planner::{Flyer, Runs, Simulation};
use plotters::style::Color;

use super::Point;
use super::figure::{Area, BLUE, GREEN, ORANGE, Panel, page, plain, power, px, span, stroke};
use super::scene::scene;
use crate::failure::Result;

/// More paths of a kind would only hide one another.
const MAX_PATHS: usize = 100;

/// The paths of both loops, over the spread of their misses and energies.
pub fn fan<M: Flyer>(problem: &Problem<M::State>, simulation: &Simulation<M>) -> Result<String> {
    let Simulation { open_loop, closed_loop, .. } = simulation;
    let (open, closed) = (open_loop.miss.median, closed_loop.miss.median);
    let title = format!(
        "Median miss over {} runs: {open:.3} m in open loop, {closed:.3} m in closed loop",
        open_loop.miss.count
    );
    let fans = [(paths(open_loop), ORANGE), (paths(closed_loop), BLUE)];
    page(&title, 640.0, |area| {
        let (above, below) = area.split_vertically(px(400.0));
        let extent = fans.iter().flat_map(|(paths, _)| paths.iter().flatten().copied());
        scene::<M>(&above, problem, extent, |panel| {
            for (paths, colour) in &fans {
                let style = stroke(colour.mix((4.0 / paths.len() as f64).clamp(0.25, 1.0)), 1.0);
                paths.iter().try_for_each(|path| panel.line(path, style))?;
            }
            panel.key(&[("open loop", ORANGE), ("closed loop", BLUE)])
        })?;
        let cells = below.split_evenly((1, 2));
        let tolerance = problem.goal.tolerance;
        misses(&cells[0], [open_loop, closed_loop], tolerance)?;
        energies(&cells[1], [open_loop, closed_loop])
    })
}

fn paths(runs: &Runs) -> Vec<Vec<Point>> {
    let paths = runs.runs.iter().take(MAX_PATHS);
    paths.map(|run| run.path.iter().copied().map(Point::from).collect()).collect()
}

fn misses(area: &Area, loops: [&Runs; 2], tolerance: f64) -> Result<()> {
    let place = |miss: f64| miss.max(1e-3).log10();
    let curves = loops.map(|runs| cumulative(runs.runs.iter().map(|run| place(run.miss))));
    let range =
        span(curves.iter().flatten().map(|point| point.0).chain([place(tolerance)]), 1.0, 0.03);
    let names = ["miss (m), on a logarithmic scale", "runs within it (%)"];
    let mut panel = Panel::new(area, names, [range, 0.0..102.0], [power, plain])?;
    panel.line(&[(place(tolerance), 0.0), (place(tolerance), 102.0)], stroke(GREEN, 1.4))?;
    panel.key(&[("tolerance", GREEN)])?;
    draw_pair(&mut panel, &curves)
}

fn energies(area: &Area, loops: [&Runs; 2]) -> Result<()> {
    let curves = loops.map(|runs| cumulative(runs.runs.iter().map(|run| run.energy)));
    let range = span(curves.iter().flatten().map(|point| point.0), 1.0, 0.03);
    let names = ["energy (J)", "runs within it (%)"];
    draw_pair(&mut Panel::new(area, names, [range, 0.0..102.0], [plain; 2])?, &curves)
}

fn draw_pair(panel: &mut Panel, [open, closed]: &[Vec<Point>; 2]) -> Result<()> {
    panel.line(open, stroke(ORANGE, 1.8))?;
    panel.line(closed, stroke(BLUE, 1.8))
}

/// The staircase of the percentage of `values` that are at most each one.
fn cumulative(values: impl Iterator<Item = f64>) -> Vec<Point> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    let percent = |rank: usize| 100.0 * rank as f64 / values.len() as f64;
    let step = |(rank, &value)| [(value, percent(rank)), (value, percent(rank + 1))];
    values.iter().enumerate().flat_map(step).collect()
}
