//! Results go to standard output, and diagnostics to standard error.

use std::fmt::Display;
use std::io::{self, Write as _};
use std::path::Path;

use mcp_gen::catalog::Catalog;
use mcp_gen::diagnostic::Diagnostic;
use mcp_gen::manifest;
use mcp_gen::source::Sources;

use super::{Failure, Outcome};

/// The terminal, and the files that diagnostics point into.
#[derive(Debug, Default)]
pub struct Console {
    pub sources: Sources,
}

impl Console {
    /// Prints a line of the result. A reader that has gone, as `head` does, is no failure.
    pub fn print(&self, text: impl Display) -> Outcome {
        // Formatted first: standard output would make a system call for each line.
        let text = format!("{text}\n");
        self.written(io::stdout().lock().write_all(text.as_bytes()))
    }

    /// As [`Self::print`], for text with colours, which only a terminal gets.
    pub fn print_styled(&self, text: &str) -> Outcome {
        self.written(writeln!(anstream::stdout().lock(), "{text}"))
    }

    /// Prints a line for a person, while a program reads the result.
    pub fn note(&self, text: &str) {
        let _ = writeln!(io::stderr(), "{text}");
    }

    fn written(&self, result: io::Result<()>) -> Outcome {
        match result {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(self.fail(
                &Diagnostic::error(format!("cannot write to standard output: {error}")),
            )),
            _ => Ok(()),
        }
    }

    /// Prints diagnostics, and fails if any is an error.
    pub fn report(&self, diagnostics: &[Diagnostic]) -> Outcome {
        diagnostics
            .iter()
            .for_each(|diagnostic| self.show(diagnostic));
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Failure::Unusable);
        }
        Ok(())
    }

    /// Prints the error that stops a command.
    pub fn fail(&self, error: &Diagnostic) -> Failure {
        self.show(error);
        Failure::Unusable
    }

    /// Prints the errors that stop a command.
    pub fn fail_all(&self, errors: &[Diagnostic]) -> Failure {
        errors.iter().for_each(|error| self.show(error));
        Failure::Unusable
    }

    /// Loads a manifest and prints its problems.
    pub fn load_manifest(&mut self, path: &Path) -> Outcome<Catalog> {
        let (catalog, diagnostics) = manifest::load(path, &mut self.sources);
        self.report(&diagnostics).map(|()| catalog)
    }

    fn show(&self, diagnostic: &Diagnostic) {
        let text = diagnostic.render(&self.sources);
        // If standard error is closed too, the exit status is all that is left to say it.
        let _ = writeln!(anstream::stderr(), "{}\n", text.trim_end());
    }
}

/// `1 tool`, `2 tools`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The start of a command that must run in `folder`: `cd FOLDER && `, or nothing if we are there.
pub fn cd_to(folder: &Path) -> String {
    match &*folder.to_string_lossy() {
        "" | "." => String::new(),
        _ => format!("cd {} && ", shell_word(folder)),
    }
}

/// A path as one argument of a command.
pub fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let plain = |c: char| c.is_alphanumeric() || "_-./:".contains(c) || std::path::is_separator(c);
    let lead = if text.starts_with('-') { "./" } else { "" };
    match &*text {
        text if text.chars().all(plain) => format!("{lead}{text}"),
        text => format!("'{lead}{}'", text.replace('\'', r"'\''")),
    }
}
