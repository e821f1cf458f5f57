//! What comes of flying a plan in closed loop, as text.

use std::io::{self, Write};

use orni::Fault;
use orni::dynamics::Violation;
use orni::planner::Odds;

use super::report::hundredths;
use crate::output::{Out, counted, table};

pub fn print(out: &mut Out, odds: &Odds) -> io::Result<()> {
    let Odds { miss, energy, .. } = odds;
    writeln!(out, "\nIn closed loop, over {}:", counted(odds.runs, "simulated flight"))?;
    if !odds.spread.is_empty() {
        let header =
            ["time (s)", "x (m)", "y (m)", "z (m)", "half pass within (m)", "95% within (m)"];
        let rows = odds.spread.iter().map(|at| {
            let [x, y, z] = at.position;
            [at.time, x, y, z, at.median, at.p95].map(hundredths)
        });
        writeln!(out)?;
        table(out, header, rows)?;
    }
    let ([low, high], percent) = (odds.success_interval, |rate| format!("{:.1}%", 100.0 * rate));
    let (success, low, high) = (percent(odds.success_rate), percent(low), percent(high));
    writeln!(out, "\nodds      {success} succeed; from {low} to {high} with 95% confidence")?;
    let [crash, limit, clear] =
        [odds.crash_rate, odds.limit_rate, odds.clearance_rate].map(percent);
    writeln!(out, "risks     {crash} crash, {limit} pass a limit, {clear} keep the clearance")?;
    writeln!(out, "misses    {:.3} m at the median, 95% within {:.3} m", miss.median, miss.p95)?;
    writeln!(out, "energies  {:.1} J on average, 95% within {:.1} J", energy.mean, energy.p95)?;
    causes(out, &odds.faults, &odds.limits)
}

/// Why runs of the closed loop failed, and which limits they passed.
pub fn causes(
    out: &mut Out,
    faults: &[(Fault, usize)],
    limits: &[(Violation, usize)],
) -> io::Result<()> {
    for &(fault, runs) in faults {
        let cause = match fault {
            Fault::Impact => "the flight hits the ground or an obstacle".into(),
            Fault::Limit(_) => "the vehicle tumbles".into(),
            fault => fault.to_string(),
        };
        writeln!(out, "In {} of the closed loop, {cause}.", counted(runs, "run"))?;
    }
    for &(limit, runs) in limits {
        writeln!(out, "In {}, which need not have failed, {limit}.", counted(runs, "run"))?;
    }
    Ok(())
}
