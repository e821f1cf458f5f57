//! The `orni` command.

fn main() -> std::process::ExitCode {
    orni_cli::main(std::env::args_os()).into()
}
