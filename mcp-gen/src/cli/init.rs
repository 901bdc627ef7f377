//! `mcp-gen init`.

use std::path::PathBuf;

use super::console::cd_to;
use super::{Console, Outcome};

/// Start a server: a folder with a manifest to edit
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder, which also names the server (`.` for this one)
    name: PathBuf,
}

impl Args {
    pub(super) fn run(self, console: &Console) -> Outcome {
        let manifest = mcp_gen::project::init(&self.name).map_err(|error| console.fail(&error))?;
        console.print(format_args!(
            "Created {}\n\nNext: describe your tools in it, then run\n  {}mcp-gen build",
            manifest.display(),
            cd_to(&self.name),
        ))
    }
}
