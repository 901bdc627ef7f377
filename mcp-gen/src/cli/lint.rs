//! `mcp-gen lint`.

use std::path::PathBuf;

use mcp_gen::lint::{self, Settings};
use mcp_gen::load::{self, Source};
use serde_json::json;

use super::{Console, Failure, Outcome};

/// Check tools' names and descriptions
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Manifests or tools/list JSON files (`-` is standard input)
    #[arg(value_name = "SOURCE", default_value = "mcp.yaml")]
    sources: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_parser = ["human", "json"], default_value = "human")]
    format: String,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

impl Args {
    pub(super) fn run(self, console: &mut Console) -> Outcome {
        let mut catalogs = Vec::new();
        for path in &self.sources {
            let (catalog, problems) =
                load::load(&Source::from_argument(path), &mut console.sources);
            console.report(&problems)?;
            catalogs.push(catalog);
        }
        let findings = lint::check(&catalogs, &console.sources, &Settings::default());
        let mut rows = Vec::new();
        for finding in &findings {
            let found = &finding.diagnostic;
            if self.format == "human" {
                console.print(anstream::adapter::strip_str(
                    &found.render(&console.sources),
                ))?;
            }
            let span = found.labels.first().map(|label| label.span);
            let at = span.map(|span| console.sources[span.file].position(span.start));
            rows.push(json!({
                "rule": found.code,
                "severity": if found.is_error() { "error" } else { "warning" },
                "message": found.message,
                "help": found.help,
                "tools": finding.tools,
                "file": span.map(|span| console.sources[span.file].path.to_string_lossy()),
                "line": at.map(|at| at.0),
                "column": at.map(|at| at.1),
            }));
        }
        if self.format == "json" {
            console.print(format_args!("{:#}", json!({"findings": rows})))?;
        }
        match findings
            .iter()
            .any(|it| self.deny_warnings || it.diagnostic.is_error())
        {
            true => Err(Failure::Check),
            false => Ok(()),
        }
    }
}
