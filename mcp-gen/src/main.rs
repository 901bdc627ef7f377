//! The `mcp-gen` command.

mod cli;

fn main() -> std::process::ExitCode {
    cli::run()
}
