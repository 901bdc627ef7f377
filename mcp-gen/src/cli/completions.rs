//! `mcp-gen completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Console, Outcome};

/// Print a script that completes mcp-gen's commands and flags in a shell
#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The shell
    shell: Shell,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Outcome {
        // Not straight to standard output, where `generate` panics if the pipe is closed.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "mcp-gen", &mut script);
        console.print(String::from_utf8_lossy(&script).trim_end())
    }
}
