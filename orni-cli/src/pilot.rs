//! `orni pilot`.

use std::io::{self, BufRead, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use orni::data::{FileError, read_text};
use orni::planner::{Flyer, Ornithopter, load_scenario, verify};
use orni::{
    Fault, Guidance, HybridPlanner, Measurement, Plan, Planner, Problem, ReplanSettings, Replanner,
};
use serde::{Deserialize, Serialize};

use crate::failure::{Exit, Failure, Result, note};
use crate::options::{AnyPlanner, VehicleOption};
use crate::output::{Out, json_line};

/// A hundred times a usual line.
const MAX_LINE: u64 = 32 << 10;
/// Several times the longest plan.
const MAX_PLAN: u64 = 1 << 20;
/// A line that cannot be read is taken to have come this long after the last, at most (s).
const MAX_PERIOD: f64 = 0.2;

/// Close the loop through a pipe: read measurements and write commands, as lines of JSON
#[derive(Args)]
#[command(after_help = r#"Each line in gets one line out:
  {"time":1.2,"now":1.24,"state":{"x":5.1,"z":1.6,"u":4.1,"w":0.9,"pitch":0.13,"pitch_rate":0.02},"ground_velocity":[4.2,0,-0.4]}
  {"tail":-0.12,"frequency":3.7,"roll":0.0,"guidance":"on_target"}

`time` is when the state was measured, and `now` is when the command takes effect. A vehicle that
turns also needs y, roll and heading. A bad line gets a safe command, with the cause in `error`."#)]
pub struct Arguments {
    /// A scenario file (TOML)
    scenario: PathBuf,
    #[command(flatten)]
    vehicle: VehicleOption,
    /// A proposer from `orni train`; it brings its own vehicle
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Fly this plan from `orni plan --json`, if it reaches the scenario's goal [default: plan as `orni plan` does for the loop]
    #[arg(long, value_name = "FILE.json")]
    plan: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    time: f64,
    now: Option<f64>,
    state: Sensed,
    ground_velocity: Option<[f64; 3]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sensed {
    x: f64,
    #[serde(default)]
    y: f64,
    z: f64,
    u: f64,
    w: f64,
    pitch: f64,
    pitch_rate: f64,
    #[serde(default)]
    roll: f64,
    #[serde(default)]
    heading: f64,
}

#[derive(Serialize)]
struct Answer {
    tail: f64,
    frequency: f64,
    roll: f64,
    guidance: Guidance,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<Fault>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

impl Arguments {
    pub fn run(self, out: &mut Out) -> Result<Exit> {
        match self.vehicle.planner(self.model.as_ref())? {
            AnyPlanner::Published(planner) => self.fly(planner, out),
            AnyPlanner::Averaged(planner) => self.fly(planner, out),
        }
    }

    fn fly<M: Ornithopter + Flyer>(
        &self,
        planner: HybridPlanner<M>,
        out: &mut Out,
    ) -> Result<Exit> {
        let problem = load_scenario(&self.scenario, planner.model().vehicle())?;
        let reviewed = self.plan.as_ref().map(|path| load_plan(path, &planner, &problem));
        let mut pilot = Replanner::for_problem(planner, &problem, ReplanSettings::default())?;
        if let Some(plan) = reviewed {
            pilot.follow(&plan?);
        } else if !pilot.prepare(problem.start)?.is_reached() {
            note("the loop has no plan that reaches the goal, even without disturbances");
        }
        Self::answer(pilot, problem.start, io::stdin().lock(), out)
    }

    /// Answers each line of `input` with one of its own.
    pub fn answer<M: Ornithopter + Flyer>(
        mut pilot: Replanner<M>,
        start: M::State,
        mut input: impl BufRead,
        out: &mut impl Write,
    ) -> Result<Exit> {
        let mut text = Vec::new();
        // The clock at the last line, that at the last good one, and the time between good ones.
        let (mut clock, mut heard, mut period) = (f64::NAN, f64::NAN, 0.0);
        while read_line(&mut input, &mut text)
            .map_err(|error| Failure::new(format_args!("standard input: {error}")))?
        {
            let line = serde_json::from_slice::<Line>(&text);
            if let Ok(line) = &line {
                clock = line.now.unwrap_or(line.time);
                period = (clock - heard).min(MAX_PERIOD).min(period + 0.02).max(0.0);
                heard = clock;
                pilot.observe(line.time, clock, line.measurement::<M>(start));
                pilot.replan();
            } else {
                clock += period;
                pilot.observe(f64::NAN, clock, start);
            }
            let orni::Command { tail, frequency, roll, guidance, .. } = pilot.command(clock);
            let unread = line.err().map(|error| error.to_string());
            let error = unread.or(pilot.last_error().map(|error| error.to_string()));
            let fault = pilot.last_fault().filter(|_| guidance != Guidance::OnTarget);
            json_line(out, &Answer { tail, frequency, roll, guidance, fault, error })?;
            out.flush()?;
        }
        Ok(Exit::Success)
    }
}

/// Reads a plan, and verifies it again, since the scenario or the vehicle may have changed.
fn load_plan<M: Ornithopter>(
    path: &Path,
    planner: &HybridPlanner<M>,
    problem: &Problem<M::State>,
) -> Result<Plan<M>> {
    let refuse = |cause: String| Failure::from(FileError::new(path, cause));
    let mut plan: Plan<M> = serde_json::from_str(&read_text(path, MAX_PLAN)?)
        .map_err(|error| refuse(format!("not a plan for this kind of vehicle: {error}")))?;
    let most = planner.settings().max_maneuvers;
    if plan.maneuvers.len() > most {
        return Err(refuse(format!("the plan has over {most} maneuvers")));
    }
    verify(planner.model(), problem, &mut plan);
    match plan.fault {
        Some(fault) => Err(refuse(format!("with this scenario and vehicle, {fault}"))),
        None => Ok(plan),
    }
}

impl Line {
    /// The actuators, which are not measured, are guessed to be as at the `start`.
    fn measurement<M: Flyer>(&self, start: M::State) -> Measurement<M::State> {
        let Sensed { x, y, z, u, w, pitch, pitch_rate, roll, heading } = self.state;
        let state = M::with_sensed(start, [x, y, z, u, w, pitch, pitch_rate, roll, heading]);
        self.ground_velocity
            .map_or(Measurement::from(state), |velocity| Measurement::in_space(state, velocity))
    }
}

/// Reads up to [`MAX_LINE`] bytes of a line and skips the rest. Returns whether there was one.
fn read_line(input: &mut impl BufRead, text: &mut Vec<u8>) -> io::Result<bool> {
    text.clear();
    let length = input.take(MAX_LINE).read_until(b'\n', text)?;
    if length as u64 == MAX_LINE && !text.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok(length > 0)
}
