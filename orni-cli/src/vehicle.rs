//! `orni vehicle`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use orni::dynamics::SteadyGlide;
use orni::dynamics::averaged::Trim;
use orni::planner::{AnyVehicle, vehicle_toml};
use orni::{AveragedModel, FlightModel};

use crate::failure::{Exit, Result};
use crate::options::{self, VehicleOption};
use crate::output::{Out, check_outputs, write_text};
use crate::plot;

/// The published model's glides are tried at this many angles of attack.
const ATTACKS: u32 = 400;
const NO_GLIDE: &str = "glide       none is steady within the limits";

/// Print a vehicle's file, and report how it flies on standard error
#[derive(Args)]
#[command(after_help = "\
Examples:
  orni vehicle bird > mine.toml
  orni vehicle mine.toml --plot envelope.svg")]
pub struct Arguments {
    /// bird, sparrow or a vehicle file [default: the published model's reference vehicle]
    #[arg(value_name = "NAME|FILE", conflicts_with = "vehicle")]
    name: Option<PathBuf>,
    #[command(flatten)]
    vehicle: VehicleOption,
    /// Write it to this file
    #[arg(short, long, value_name = "FILE", alias = "out")]
    output: Option<PathBuf>,
    /// Draw its steady flight at each airspeed
    #[arg(long, value_name = "FILE.svg", value_parser = options::svg)]
    plot: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self, out: &mut Out) -> Result<Exit> {
        let option = VehicleOption { path: self.name.or(self.vehicle.path) };
        // The output may replace the input: it is the same vehicle.
        check_outputs(&[self.output.as_ref()], &[])?;
        check_outputs(&[self.plot.as_ref()], &[option.path.as_ref(), self.output.as_ref()])?;
        let vehicle = option.any(None)?;
        let report = match vehicle {
            AnyVehicle::Published(vehicle) => {
                published(&steady_glides(&FlightModel::new(vehicle)?))
            }
            AnyVehicle::Averaged(vehicle) => averaged(&AveragedModel::new(vehicle)?),
        };
        if let Some(path) = &self.plot {
            write_text(path, &draw(vehicle)?)?;
        }
        let text = vehicle_toml(&vehicle);
        match self.output {
            Some(path) => write_text(&path, &text)?,
            None => out.write_all(text.as_bytes()).and_then(|()| out.flush())?,
        }
        // After the file, so that it stays on the screen. Nobody need be listening.
        let _ = writeln!(io::stderr(), "\n{}", report.join("\n"));
        Ok(Exit::Success)
    }
}

/// A vehicle's steady flight at each airspeed, as SVG.
pub fn draw(vehicle: AnyVehicle) -> Result<String> {
    match vehicle {
        AnyVehicle::Published(vehicle) => plot::glides(&steady_glides(&FlightModel::new(vehicle)?)),
        AnyVehicle::Averaged(vehicle) => plot::envelope(&AveragedModel::new(vehicle)?),
    }
}

fn averaged(model: &AveragedModel) -> Vec<String> {
    let performance = model.performance();
    let margin = 100.0 * performance.static_margin;
    let verdict = if margin > 0.0 { "stable" } else { "UNSTABLE" };
    let mut lines = vec![format!(
        "stability   {verdict} in pitch, with a static margin of {margin:.0}% of the chord"
    )];
    match performance.stall.zip(performance.best_glide) {
        Some((stall, best)) => {
            lines.push(format!("stall       {:.2} m/s, the slowest steady glide", stall.speed));
            lines.push(best_glide(best.path_angle, best.speed));
        }
        None => lines.push(NO_GLIDE.into()),
    }
    lines.push(match performance.cruise {
        Some(Trim { speed, frequency, power, .. }) => format!(
            "cruise      {speed:.2} m/s at {frequency:.2} Hz, on {power:.1} W or {:.2} J/m",
            power / speed
        ),
        None => "cruise      it cannot fly level within its limits".into(),
    });
    lines.push(match performance.best_climb {
        Some(trim @ Trim { speed, power, .. }) => {
            format!(
                "climb       {:.2} m/s, flying at {speed:.2} m/s on {power:.1} W",
                trim.climb_rate()
            )
        }
        None => "climb       it cannot climb steadily within its limits".into(),
    });
    lines
}

/// The glides that the tail can hold, from the fastest to the wing's stall.
fn steady_glides(model: &FlightModel) -> Vec<SteadyGlide> {
    let (stall, limits) = (model.vehicle().wing.stall_angle, model.vehicle().limits);
    let attacks = (1..ATTACKS).map(|step| stall * f64::from(step) / f64::from(ATTACKS));
    let is_allowed = |glide: &SteadyGlide| {
        (limits.min_tail..=limits.max_tail).contains(&glide.tail)
            && (glide.path_angle + glide.attack).abs() <= limits.max_pitch
    };
    attacks.filter_map(|attack| model.steady_glide(attack)).filter(is_allowed).collect()
}

fn published(glides: &[SteadyGlide]) -> Vec<String> {
    let flattest = glides.iter().max_by(|a, b| a.path_angle.total_cmp(&b.path_angle));
    let mut lines = match (glides, flattest) {
        ([fastest, .., slowest], Some(best)) => vec![
            if slowest.tail < fastest.tail {
                "stability   stable in pitch: a slower glide needs more nose-up tail".into()
            } else {
                "stability   UNSTABLE in pitch: a slower glide needs less nose-up tail".into()
            },
            format!("stall       {:.2} m/s, the slowest steady glide", slowest.speed),
            best_glide(best.path_angle, best.speed),
        ],
        _ => vec![NO_GLIDE.into()],
    };
    lines.push("cruise      only an averaged vehicle has a steady cruise and climb".into());
    lines
}

fn best_glide(path_angle: f64, speed: f64) -> String {
    let (ratio, sink) = (-1.0 / path_angle.tan(), -speed * path_angle.sin());
    format!("best glide  1 in {ratio:.1} at {speed:.2} m/s, sinking at {sink:.2} m/s")
}
