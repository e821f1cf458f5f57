//! What a plan achieves, and how it was found.

use std::io::{self, Write};

use orni::dynamics::Segment;
use orni::math::Vector;
use orni::planner::{Attempt, Ornithopter, Peaks};
use orni::{AveragedState, Fault, Goal, Plan};

use crate::output::{Out, table};

pub fn plan<M: Ornithopter>(
    out: &mut Out,
    plan: &Plan<M>,
    goal: &Goal,
    model: &M,
) -> io::Result<()> {
    let Plan { status, miss, energy, .. } = plan;
    writeln!(out, "status    {status}")?;
    if let Some(fault) = plan.fault {
        writeln!(out, "cause     {fault}")?;
        writeln!(out, "{}", outlook(plan, goal, model))?;
    }
    writeln!(out, "miss      {miss:.3} m")?;
    writeln!(out, "energy    {energy:.1} J over {:.2} s", plan.duration())?;
    let end: AveragedState = plan.end.into();
    let (speed, pitch) = (plan.arrival_speed(model), end.pitch.to_degrees());
    let label = if plan.arrives() { "arrival" } else { "ends at" };
    write!(out, "{label}   {speed:.2} m/s, pitched {pitch:.1}°")?;
    if end.heading != 0.0 {
        write!(out, ", heading {:.1}°", end.heading.to_degrees())?;
    }
    writeln!(out)
}

/// What would come of flying a plan that falls short.
fn outlook<M: Ornithopter>(plan: &Plan<M>, goal: &Goal, model: &M) -> String {
    match (plan.fault, goal.max_energy, plan.way_on) {
        (Some(Fault::Energy), Some(most), _) => {
            // Rounded up, so that the figure is itself enough.
            let needed = (plan.energy * 10.0).ceil() / 10.0;
            format!("needs     {needed:.1} J, which is {:.1} J more than max_energy", needed - most)
        }
        (Some(Fault::Impact), ..) => {
            format!("safe      no: it ends in an impact at {:.2} m/s", plan.arrival_speed(model))
        }
        (.., Some(way_on)) if plan.is_safe() => {
            let control = way_on.control();
            let (tail, frequency) = (control.at(0).to_degrees(), control.at(1));
            let roll =
                control.values().nth(2).map(|roll| format!(", roll {:.1}°", roll.to_degrees()));
            format!(
                "safe      yes, and for {:.1} s more with tail {tail:.1}°{} and {frequency:.2} Hz",
                way_on.duration(),
                roll.unwrap_or_default()
            )
        }
        _ if plan.is_clear() => {
            "safe      only to its end: no way on from there was verified".into()
        }
        _ => "safe      no: it is not verified to keep the limits and the clearance".into(),
    }
}

pub fn peaks(out: &mut Out, peaks: &Peaks) -> io::Result<()> {
    let Peaks { airspeed, load, binding, .. } = peaks;
    let attack = peaks.attack.to_degrees();
    writeln!(out, "peaks     airspeed {airspeed:.2} m/s, attack {attack:.1}°, load {load:.2} g")?;
    let binding = if binding.is_empty() { "no limit".into() } else { binding.join(", ") };
    writeln!(out, "binding   {binding}")
}

/// Each guess with what it cost, in the steps that `Budget::work` counts.
pub fn attempts(out: &mut impl Write, attempts: &[Attempt]) -> io::Result<()> {
    if attempts.is_empty() {
        return writeln!(out, "No attempt is on record.\n");
    }
    let header =
        ["attempt", "work", "iterations", "solver stopped", "energy (J)", "miss (m)", "result"];
    let rows = attempts.iter().map(|attempt| {
        [
            attempt.source.name.into(),
            attempt.work.to_string(),
            attempt.solver.iterations.to_string(),
            attempt.solver.stop.to_string(),
            format!("{:.1}", attempt.energy),
            format!("{:.3}", attempt.miss),
            attempt.fault.map_or("reached".into(), fault_name),
        ]
    });
    table(out, header, rows)?;
    writeln!(out)
}

/// The name that JSON gives it, since its sentence would not fit a table.
fn fault_name(fault: Fault) -> String {
    let json = serde_json::to_string(&fault).unwrap_or_default();
    json.replace(['{', '}', '"'], "").replace(['_', ':'], " ")
}
