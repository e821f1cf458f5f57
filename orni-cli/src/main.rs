//! The `orni` command.

mod data;
mod evaluate;
mod failure;
mod fit;
mod options;
mod output;
mod pilot;
mod plan;
mod plot;
mod progress;
mod simulate;
mod train;
mod vehicle;

use std::io::Write;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use failure::{Exit, Result};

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

fn main() -> ExitCode {
    progress::handle_interrupts();
    run(Arguments::parse()).unwrap_or_else(|failure| failure.report()).into()
}

fn run(Arguments { command, threads }: Arguments) -> Result<Exit> {
    let threads = options::Threads(threads);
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
