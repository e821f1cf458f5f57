//! The `orni` command and its plots, for front ends such as the Python package. To plan from Rust,
//! use the `orni` crate.

mod data;
mod evaluate;
mod failure;
mod fit;
mod options;
mod output;
mod pilot;
mod plan;
pub mod plot;
mod progress;
mod simulate;
mod train;
mod vehicle;

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
pub use failure::Failure;
use failure::{Exit, Result};
pub use options::{Threads, published_only, set};
pub use vehicle::draw as draw_vehicle;

/// Plans minimum-energy flights for an ornithopter.
#[derive(Parser)]
#[command(
    name = "orni",
    version,
    after_help = "\
Units are SI and radians; x points forward, y left and z up.

Start with:
  orni plan --to 60,-20
  orni plan --vehicle bird --to 20,15,2

Exit status: 0 on success, 1 if a goal is not reached, 2 on bad input or a failed write."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// The most threads to work on [default: one for each core]
    #[arg(long, global = true, value_name = "N", display_order = 100, value_parser = options::non_zero)]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    Plan(Box<plan::Arguments>),
    Simulate(simulate::Arguments),
    Pilot(pilot::Arguments),
    Fit(fit::Arguments),
    Generate(data::Generate),
    Import(data::Import),
    Train(train::Arguments),
    Evaluate(evaluate::Arguments),
    Vehicle(vehicle::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(orni completions bash)")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

/// Runs the command and returns its exit status. The first of `arguments` is the program's name.
///
/// Call it once, as all that the process does: it takes over Ctrl-C and rayon's global threads, and
/// it exits by itself after `--help` or a mistake in the arguments.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    progress::handle_interrupts();
    run(Arguments::parse_from(arguments)).unwrap_or_else(Failure::report) as u8
}

fn run(Arguments { command, threads }: Arguments) -> Result<Exit> {
    let threads = Threads(threads);
    let mut out = output::stdout();
    let exit = match command {
        Command::Plan(arguments) => arguments.run(threads, &mut out),
        Command::Simulate(arguments) => arguments.run(threads, &mut out),
        Command::Pilot(arguments) => arguments.run(&mut out),
        Command::Fit(arguments) => arguments.run(&mut out),
        Command::Generate(arguments) => arguments.run(threads, &mut out),
        Command::Import(arguments) => arguments.run(&mut out),
        Command::Train(arguments) => arguments.run(threads, &mut out),
        Command::Evaluate(arguments) => arguments.run(threads, &mut out),
        Command::Vehicle(arguments) => arguments.run(&mut out),
        Command::Completions { shell } => {
            // The generator panics if a write fails, so it writes to memory.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "orni", &mut script);
            out.write_all(&script)?;
            Ok(Exit::Success)
        }
    };
    let flushed = out.flush();
    exit.and_then(|exit| Ok(flushed.map(|()| exit)?))
}

#[test]
fn the_arguments_are_consistent() {
    Arguments::command().debug_assert();
}
