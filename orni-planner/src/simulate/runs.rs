//! The figures of many simulated flights.

use orni_dynamics::Violation;
use orni_metrics::Summary;
use serde::{Deserialize, Serialize};

use super::run::Run;
use crate::Fault;

/// Simulated flights of one kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Runs {
    /// The share that [succeeded](Run::succeeded).
    pub success_rate: f64,
    /// The share that stayed [safe](Run::safe).
    pub safe_rate: f64,
    /// The share that [crashed](Run::crashed).
    #[serde(default)]
    pub crash_rate: f64,
    /// The share that [passed a limit](Run::limit), whatever came of that.
    #[serde(default)]
    pub limit_rate: f64,
    /// The share that [kept the clearance](Run::kept_clearance).
    pub clearance_rate: f64,
    /// Their misses (m).
    pub miss: Summary,
    /// Their energies (J).
    pub energy: Summary,
    /// Each flight.
    pub runs: Vec<Run>,
}

impl Runs {
    /// Why runs failed, and how many for each reason, the commonest first.
    pub fn faults(&self) -> Vec<(Fault, usize)> {
        count(self.runs.iter().filter_map(|run| run.fault))
    }

    /// The limits that runs passed first, and how many passed each, the commonest first.
    pub fn limits(&self) -> Vec<(Violation, usize)> {
        count(self.runs.iter().filter_map(|run| run.limit))
    }

    pub(super) fn of(runs: Vec<Run>) -> Option<Self> {
        let rate =
            |holds: fn(&&Run) -> bool| runs.iter().filter(holds).count() as f64 / runs.len() as f64;
        Some(Self {
            success_rate: rate(|run| run.succeeded),
            safe_rate: rate(|run| run.safe),
            crash_rate: rate(|run| run.crashed),
            limit_rate: rate(|run| run.limit.is_some()),
            clearance_rate: rate(|run| run.kept_clearance),
            miss: Summary::of(runs.iter().map(|run| run.miss))?,
            energy: Summary::of(runs.iter().map(|run| run.energy))?,
            runs,
        })
    }
}

fn count<T: PartialEq>(causes: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts: Vec<(T, usize)> = Vec::new();
    for cause in causes {
        match counts.iter_mut().find(|(counted, _)| *counted == cause) {
            Some((_, count)) => *count += 1,
            None => counts.push((cause, 1)),
        }
    }
    counts.sort_by_key(|&(_, count)| core::cmp::Reverse(count));
    counts
}
