//! `orni fit`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use orni::data::{FileError, read_text};
use orni::dynamics::AveragedVehicle;
use orni::fit::{Fit, Log, Mapping, Options, Parameter, Status, fit};
use orni::planner::{AnyVehicle, load_airframe, vehicle_toml};

use crate::failure::{Exit, Result, note};
use crate::output::{Out, check_outputs, counted, json_line, table, write_text};
use crate::{options, plot};

/// Fit a stroke-averaged vehicle to flight logs
#[derive(Args)]
#[command(after_help = "\
Examples:
  orni fit flight-*.csv --vehicle guess.toml --output fitted.toml --plot fit.svg
  orni fit take-*.csv --map lab.toml --vehicle bird --free mass --output fitted.toml

A log CSV has the columns time, x, y, z, roll, pitch and heading, and may have tail_command,
frequency_command, roll_command and power.")]
pub struct Arguments {
    /// Log CSV files, OptiTrack Motive exports or PX4 ULog files
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// The first guess: an averaged vehicle's file, or bird or sparrow
    #[arg(long, value_name = "FILE")]
    vehicle: PathBuf,
    /// A file (TOML) that maps the logs' axes, channels and scales, or names their command logs
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Also fit these parameters, such as mass or wing.area
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    free: Vec<Parameter>,
    /// Keep these parameters at the guess
    #[arg(long, value_name = "KEY,...", value_delimiter = ',')]
    fix: Vec<Parameter>,
    /// Where to write the guess with the fitted values in it
    #[arg(short, long, value_name = "FILE", alias = "out", help_heading = "Output")]
    output: PathBuf,
    /// Draw predicted flights over logged ones, as SVG
    #[arg(long, value_name = "FILE", value_parser = options::svg, help_heading = "Output")]
    plot: Option<PathBuf>,
    /// Print the report as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
}

impl Arguments {
    pub fn run(self, out: &mut Out) -> Result<Exit> {
        let mapping = self.map.as_ref().map_or(Ok(Mapping::default()), Mapping::load)?;
        let commands: Vec<_> =
            self.logs.iter().filter_map(|log| mapping.command_log(log)).collect();
        let inputs = self.logs.iter().chain(&commands).chain(&self.map).chain([&self.vehicle]);
        check_outputs(
            &[Some(&self.output), self.plot.as_ref()],
            &inputs.map(Some).collect::<Vec<_>>(),
        )?;
        let (guess, text) = self.guess()?;

        let read = |path| Log::read(path, &mapping);
        let logs = self.logs.iter().map(read).collect::<Result<Vec<_>, _>>()?;
        let mut options = Options::default();
        (options.free, options.fixed) = (self.free, self.fix);
        let fit = fit(&logs, &guess, &options)?;

        write_text(&self.output, &fit.edit_toml(&text)?)?;
        if let Some(path) = &self.plot {
            write_text(path, &plot::fit(&fit)?)?;
        }
        fit.notes.iter().for_each(note);
        if !fit.converged {
            note("the estimates did not settle, so the model may not suit these logs");
        }
        if self.json {
            json_line(out, &fit)?
        } else {
            report(out, &fit)?
        }
        Ok(Exit::Success)
    }

    /// The guess, and the text of its file.
    fn guess(&self) -> Result<(AveragedVehicle, String)> {
        let path = &self.vehicle;
        if let Some(vehicle) = path.to_str().and_then(AveragedVehicle::built_in) {
            return Ok((vehicle, vehicle_toml(&vehicle)));
        }
        let AnyVehicle::Averaged(vehicle) = load_airframe(path)? else {
            let cause = "only an averaged vehicle can be fitted; start from bird or sparrow";
            return Err(FileError::new(path, cause.to_owned()).into());
        };
        // Loading it has already checked its size.
        Ok((vehicle, read_text(path, u64::MAX)?))
    }
}

fn report(out: &mut Out, fit: &Fit) -> io::Result<()> {
    let rows = fit.estimates.iter().filter_map(|estimate| {
        let Status::Fitted { uncertainty } = estimate.status else { return None };
        // Two digits of the uncertainty, and the values to the same place.
        let decimals = (1.0 - uncertainty.log10().floor()).clamp(0.0, 12.0) as usize;
        let [guess, value, uncertainty] = [estimate.guess, estimate.value, uncertainty]
            .map(|number| format!("{number:.decimals$}"));
        let name = match estimate.parameter.unit() {
            "" => estimate.parameter.to_string(),
            unit => format!("{} ({unit})", estimate.parameter),
        };
        Some([name, guess, value, uncertainty])
    });
    table(out, ["parameter", "guess", "fitted", "± 1σ"], rows)?;
    writeln!(out)?;

    let lists = [
        (Status::Undetermined, "undetermined", "left at the guess"),
        (Status::Bounded, "bounded", "at the edge of what is valid"),
    ];
    for (status, label, effect) in lists {
        let those = fit.estimates.iter().filter(|estimate| estimate.status == status);
        let keys: Vec<_> = those.map(|estimate| estimate.parameter.key()).collect();
        if !keys.is_empty() {
            writeln!(out, "{label:<12}  {}; {effect}", keys.join(", "))?;
        }
    }
    let time: f64 = fit.flights.iter().map(|flight| flight.end - flight.start).sum();
    writeln!(out, "fitted to     {time:.1} s in {}", counted(fit.flights.len(), "flight"))?;
    let (position, angle) = (fit.scatter.position * 1e3, fit.scatter.angle.to_degrees());
    writeln!(
        out,
        "scatter       {position:.1} mm, {angle:.2}° and gusts of {:.2} m/s",
        fit.scatter.gust
    )?;
    let Some(errors) = fit.held_out else {
        return writeln!(out, "held out      nothing, as there is too little flight");
    };
    let held = counted(fit.flights.iter().filter(|flight| flight.held_out).count(), "flight");
    writeln!(
        out,
        "held out      {held}: {:.3} m off after {:.1} s at the median, and {:.3} m at worst; the guess is {:.3} m off",
        errors.median_gap, errors.horizon, errors.max_gap, errors.guess_median_gap
    )
}
