//! The look that all plots share: the page, its panels and their keys.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::types::RangedCoordf64;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Point, thin};
use crate::failure::Result;

/// Plotters rounds to whole units, which makes curves jagged; so a pixel is this many units.
const UNITS: f64 = 8.0;
pub const WIDTH: f64 = 960.0;
const TITLE_HEIGHT: f64 = 40.0;
/// The room around a panel's plot (px).
const LEFT: f64 = 58.0;
const RIGHT: f64 = 18.0;
const ABOVE: f64 = 26.0;
const BELOW: f64 = 42.0;

// These stay apart for colour-blind readers (Okabe and Ito).
pub const BLUE: RGBColor = RGBColor(0, 114, 178);
pub const ORANGE: RGBColor = RGBColor(213, 94, 0);
pub const GREEN: RGBColor = RGBColor(0, 158, 115);
pub const INK: RGBColor = RGBColor(40, 44, 52);
pub const GREY: RGBColor = RGBColor(140, 146, 156);
const GRID: RGBColor = RGBColor(232, 234, 238);

pub type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

pub fn px(pixels: f64) -> i32 {
    (pixels * UNITS) as i32
}

pub fn stroke(colour: impl Color, pixels: f64) -> ShapeStyle {
    colour.stroke_width(px(pixels) as u32)
}

fn font(pixels: f64) -> TextStyle<'static> {
    // Plotters divides a font's size by 1.24.
    ("sans-serif", pixels * UNITS * 1.24).into_font().color(&INK)
}

/// An SVG document with a title over `height` pixels that `draw` fills.
pub fn page(title: &str, height: f64, draw: impl FnOnce(&Area) -> Result<()>) -> Result<String> {
    let (mut drawing, height) = (String::new(), height + TITLE_HEIGHT);
    let size = (px(WIDTH) as u32, px(height) as u32);
    {
        let page = SVGBackend::with_string(&mut drawing, size).into_drawing_area();
        page.fill(&WHITE)?;
        page.draw_text(title, &font(17.0), (px(LEFT), px(14.0)))?;
        draw(&page.split_vertically(px(TITLE_HEIGHT)).1)?;
        page.present()?;
    }
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" height=\"{height}\" \
         viewBox=\"0 0 {} {}\" stroke-linejoin=\"round\">\n{drawing}</svg>\n",
        size.0, size.1
    ))
}

/// A line of small text under the title.
pub fn caption(area: &Area, text: &str) -> Result<()> {
    Ok(area.draw_text(text, &font(12.0), (px(LEFT), 0))?)
}

/// The range of the finite `values`, at least `least` long, and then widened by a `margin` share.
pub fn span(values: impl IntoIterator<Item = f64>, least: f64, margin: f64) -> Range<f64> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let (low, high) =
        finite.map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    let pad = 0.5 * (least - (high - low)).max(0.0) + margin * (high - low).max(least);
    low - pad..high + pad
}

/// The width and height of the plot in a panel that fills `area` (px).
pub fn plot_size(area: &Area) -> Point {
    let (width, height) = area.dim_in_pixel();
    (f64::from(width) / UNITS - LEFT - RIGHT, f64::from(height) / UNITS - ABOVE - BELOW)
}

/// A tick's value without the noise of floating point.
pub fn plain(value: &f64) -> String {
    ((value * 1e6).round() / 1e6 + 0.0).to_string()
}

/// A tick on a logarithmic axis: ten to its power, to two figures.
pub fn power(exponent: &f64) -> String {
    let text = format!("{:.1e}", 10_f64.powf(*exponent));
    text.parse().ok().filter(|_| exponent.abs() < 4.5).map_or(text, |value| plain(&value))
}

/// One pair of axes.
pub struct Panel<'a, 'b> {
    area: &'a Area<'b>,
    chart: ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>,
    /// What one pixel spans.
    pub pixel: Point,
    /// Where the key has got to, from the right (px).
    key_edge: f64,
}

impl<'a, 'b> Panel<'a, 'b> {
    /// Axes with their `names`; `ticks` word their values.
    pub fn new(
        area: &'a Area<'b>,
        names: [&str; 2],
        [x, y]: [Range<f64>; 2],
        ticks: [fn(&f64) -> String; 2],
    ) -> Result<Self> {
        let (width, height) = plot_size(area);
        let pixel = ((x.end - x.start) / width, (y.end - y.start) / height);
        let mut chart = ChartBuilder::on(area)
            .margin_top(px(ABOVE))
            .margin_right(px(RIGHT))
            .x_label_area_size(px(BELOW))
            .y_label_area_size(px(LEFT))
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(stroke(GRID, 1.0))
            .axis_style(stroke(GREY, 1.0))
            .set_all_tick_mark_size(px(3.0))
            .x_labels((width / 70.0) as usize + 3)
            .y_labels((height / 40.0) as usize + 3)
            .x_label_formatter(&ticks[0])
            .y_label_formatter(&ticks[1])
            .label_style(font(11.0))
            .draw()?;
        let centred = font(12.0).pos(Pos::new(HPos::Center, VPos::Top));
        area.draw_text(names[0], &centred, (px(LEFT + width / 2.0), px(ABOVE + height + 22.0)))?;
        area.draw_text(names[1], &font(12.0), (px(LEFT), px(9.0)))?;
        Ok(Self { area, chart, pixel, key_edge: LEFT + width })
    }

    pub fn line(&mut self, points: &[Point], style: ShapeStyle) -> Result<()> {
        let line = PathElement::new(thin::line(points, self.pixel), style);
        Ok(self.chart.plotting_area().draw(&line)?)
    }

    pub fn dashes(&mut self, ends: [Point; 2], style: ShapeStyle) -> Result<()> {
        let line = DashedPathElement::new(ends, px(6.0), px(5.0), style);
        Ok(self.chart.plotting_area().draw(&line)?)
    }

    /// Text above and to the right of a point.
    pub fn label(&mut self, at: Point, text: &str) -> Result<()> {
        let text =
            EmptyElement::at(at) + Text::new(text.to_owned(), (px(6.0), px(-16.0)), font(12.0));
        Ok(self.chart.plotting_area().draw(&text)?)
    }

    /// A polygon with no outline, if it is large enough to see.
    pub fn fill(&mut self, corners: &[Point], colour: RGBColor) -> Result<()> {
        let corners = thin::line(corners, self.pixel);
        if corners.len() > 2 {
            self.chart.plotting_area().draw(&Polygon::new(corners, colour))?;
        }
        Ok(())
    }

    pub fn dot(&mut self, at: Point, radius: f64, style: ShapeStyle) -> Result<()> {
        Ok(self.chart.plotting_area().draw(&Circle::new(at, px(radius), style))?)
    }

    /// A polygon with an outline, which keeps the thinnest wall in sight.
    pub fn solid(&mut self, corners: &[Point], fill: Option<RGBColor>) -> Result<()> {
        let mut outline = thin::line(&[corners, &corners[..1]].concat(), self.pixel);
        if outline.len() <= 2 {
            // Less than a pixel, it would have no length.
            outline.push((corners[0].0 + self.pixel.0, corners[0].1));
        } else if let Some(fill) = fill {
            self.chart.plotting_area().draw(&Polygon::new(outline.clone(), fill))?;
        }
        Ok(self
            .chart
            .plotting_area()
            .draw(&PathElement::new(outline, stroke(INK.mix(0.7), 1.2)))?)
    }

    /// Adds names for colours above the plot's right corner, where they hide nothing.
    pub fn key(&mut self, entries: &[(&str, RGBColor)]) -> Result<()> {
        for (name, colour) in entries.iter().rev() {
            // The viewer chooses the font, so widths are estimates.
            self.key_edge -= 7.0 * name.chars().count() as f64 + 16.0;
            let left = self.key_edge;
            let swatch = [(px(left), px(9.0)), (px(left + 10.0), px(19.0))];
            self.area.draw(&Rectangle::new(swatch, colour.filled()))?;
            self.area.draw_text(name, &font(12.0), (px(left + 15.0), px(9.0)))?;
            self.key_edge -= 14.0;
        }
        Ok(())
    }
}
