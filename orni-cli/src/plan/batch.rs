//! `orni plan --problems`.

use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::Path;

use indicatif::ProgressBar;
use orni::data::FileError;
use orni::planner::{Ornithopter, ProblemTable};
use orni::solver::{Solver, Tally};

use super::report;
use crate::failure::{Exit, Failure, Result};
use crate::options::Threads;
use crate::output::{Out, json_line};
use crate::progress;

pub struct Batch<'a, M: Ornithopter> {
    pub path: &'a Path,
    pub vehicle: M::Vehicle,
    pub tolerance: f64,
    pub json: bool,
}

impl<M: Ornithopter> Batch<'_, M> {
    /// A file is checked to its end before any planning, so a bad row leaves no partial output. A
    /// pipe can be read only once: each plan is printed as it is made, up to the bad row.
    pub fn run(&self, solver: &Solver<M>, threads: Threads, out: &mut Out) -> Result<Exit> {
        let total = (!self.is_standard_input() && self.path.is_file()).then(|| self.count());
        let total = total.transpose()?;
        let watched = io::stdout().is_terminal();
        // Rows that scroll by are progress enough, and would tear the bar.
        let bar = match total {
            Some(total) if !watched => progress::bar("planning", total),
            _ => ProgressBar::hidden(),
        };
        let most = total.map_or(NonZeroUsize::MAX, |n| n.try_into().unwrap_or(NonZeroUsize::MIN));
        let rows = self.open()?.map(|row| {
            let row = row?;
            Ok((row.problem, (row.line, row.reference_energy)))
        });

        let mut tally = Tally::default();
        solver.solve_all(threads.count().min(most), rows, |solution, (line, reference)| {
            if self.json {
                json_line(out, &solution)?;
            } else {
                report::row(out, line, &solution, tally.problems == 0)?;
            }
            if watched || total.is_none() {
                out.flush()?;
            }
            tally.add(&solution, reference);
            bar.inc(1);
            Ok::<_, Failure>(())
        })?;
        if tally.problems == 0 {
            return Err(FileError::new(self.name(), "the table has no rows".to_owned()).into());
        }
        if !self.json {
            writeln!(out)?;
            report::tally(out, &tally)?;
        }
        Ok(Exit::reached(tally.reached + tally.predicted == tally.problems))
    }

    fn is_standard_input(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    fn name(&self) -> &Path {
        if self.is_standard_input() { Path::new("standard input") } else { self.path }
    }

    fn open(&self) -> Result<ProblemTable<M>, FileError> {
        let table = if self.is_standard_input() {
            ProblemTable::new(self.name(), io::stdin(), &self.vehicle)
        } else {
            ProblemTable::open(self.path, &self.vehicle)
        };
        Ok(table?.with_tolerance(self.tolerance))
    }

    fn count(&self) -> Result<usize, FileError> {
        self.open()?.try_fold(0, |count, row| row.map(|_| count + 1))
    }
}
