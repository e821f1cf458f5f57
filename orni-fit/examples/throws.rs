//! Predicts each throw of a glider from a fit to the others, beside a ballistic fit.
//!
//! ```text
//! cargo run --release -p orni-fit --example throws -- THROW.csv...
//! ```
//!
//! A glider has no roll loop, so the model cannot foresee its roll. It is flown twice: with the
//! logged roll, which the ballistic fit does not get, and with the roll held as it is 20 ms in.

use std::array::from_fn;
use std::error::Error;

use orni_dynamics::{AveragedVehicle, runge_kutta};
use orni_fit::{Channel, Fit, Log, Mapping, Options, Prediction, fit};
use orni_optim::least_squares::{self, NormalEquations, Residuals, minimise};

/// Longer than any throw (s), so that each is predicted whole.
const HORIZON: f64 = 10.0;

fn main() -> Result<(), Box<dyn Error>> {
    let mut table: toml::Table = include_str!("glider.toml").parse()?;
    table.remove("model");
    let guess: AveragedVehicle = table.try_into()?;
    let mut options = Options::default();
    options.free.push("mass".parse()?);

    let paths = std::env::args_os().skip(1);
    let mut logs =
        paths.map(|path| Log::read(path, &Mapping::default())).collect::<Result<Vec<_>, _>>()?;
    let everything = fit(&logs, &guess, &options)?;
    everything.notes.iter().for_each(|note| eprintln!("note: {note}"));
    logs.retain(|log| everything.predict(log, HORIZON).is_ok());

    println!("Distance from the log at the end of each held-out throw (m)");
    println!("time (s)  path (m)  logged roll  held roll  ballistic  log");
    for (index, log) in logs.iter().enumerate() {
        let mut others = logs.clone();
        others.remove(index);
        let fitted = fit(&others, &guess, &options)?;
        let throws = others.iter().filter_map(|log| fitted.predict(log, HORIZON).ok());
        let mut drag = [0.0];
        let mut ballistic =
            Ballistic { throws: throws.flatten().collect(), gravity: guess.gravity };
        minimise(&mut ballistic, &mut drag, &least_squares::Options::default());

        for throw in fitted.predict(log, HORIZON)? {
            let path: f64 = throw
                .logged
                .windows(2)
                .map(|pair| distance(pair[0].position, pair[1].position))
                .sum();
            let ends = ballistic.fly(&throw, drag[0]).pop().zip(throw.logged.last());
            let thrown = ends.map_or(f64::NAN, |(end, logged)| distance(end, logged.position));
            let (time, given, held) =
                (throw.duration(), throw.gap(), held_roll_gap(&fitted, log, &throw)?);
            println!(
                "{time:8.2}  {path:8.2}  {given:11.3}  {held:9.3}  {thrown:9.3}  {}",
                log.name()
            );
        }
    }
    Ok(())
}

/// Predicts `throw` again, under a roll command that stops following the log at its start.
fn held_roll_gap(fitted: &Fit, log: &Log, throw: &Prediction) -> Result<f64, Box<dyn Error>> {
    // Each command leads the roll that it asks for by the lag.
    let (start, lag) = (throw.logged[0].time, fitted.vehicle().actuators.roll_lag);
    let known = log.poses().iter().filter(|pose| pose.time <= start + lag);
    let (time, roll): (Vec<_>, Vec<_>) =
        known.map(|pose| (pose.time - lag, pose.attitude[0])).unzip();
    let again = fitted.predict(&log.clone().with_channel(Channel::Roll, &time, &roll)?, HORIZON)?;
    Ok(again.iter().find(|again| again.logged[0].time == start).map_or(f64::NAN, Prediction::gap))
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1]).hypot(a[2] - b[2])
}

/// A point mass under gravity and quadratic drag, whose one unknown is the drag (1/m).
struct Ballistic {
    throws: Vec<Prediction>,
    gravity: f64,
}

impl Ballistic {
    /// Its position at each later pose of `throw`, from the same start as the model has.
    fn fly(&self, throw: &Prediction, drag: f64) -> Vec<[f64; 3]> {
        let (first, second) = (throw.predicted[0], throw.predicted[1]);
        let velocity =
            |i: usize| (second.position[i] - first.position[i]) / (second.time - first.time);
        let mut state: [f64; 6] =
            from_fn(|i| if i < 3 { first.position[i] } else { velocity(i - 3) });
        let rates = |&[.., u, v, w]: &[f64; 6], _| {
            let braking = drag * u.hypot(v).hypot(w);
            [u, v, w, -braking * u, -braking * v, -braking * w - self.gravity]
        };
        let steps = throw.logged.windows(2).map(|pair| pair[1].time - pair[0].time);
        steps
            .map(|step| {
                (state, _) = runge_kutta(state, None, step, 0, |_| [0.0; 6], rates);
                from_fn(|i| state[i])
            })
            .collect()
    }
}

impl Residuals for Ballistic {
    fn linearise(&mut self, x: &[f64], equations: &mut NormalEquations) {
        const DIFFERENCE: f64 = 1e-6;
        for throw in &self.throws {
            let paths = self.fly(throw, x[0]).into_iter().zip(self.fly(throw, x[0] + DIFFERENCE));
            for ((here, moved), logged) in paths.zip(&throw.logged[1..]) {
                for i in 0..3 {
                    equations
                        .add(here[i] - logged.position[i], &[(moved[i] - here[i]) / DIFFERENCE]);
                }
            }
        }
    }
}
