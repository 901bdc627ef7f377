//! A catalog in the forms that others read: a host's settings, a provider's tools, a reference page.

mod entry;
pub mod host;
mod launch;
pub mod markdown;
mod merge;
mod permissions;
pub mod provider;
mod schema;
mod setup;
mod strict;

use std::fs;
use std::path::Path;

use launch::Launch;
pub use launch::check_url;
pub use setup::Setup;

use crate::catalog::Catalog;
use crate::diagnostic::{Diagnostic, brief};
use crate::files;
use crate::source::Sources;
use crate::wording::plain_name;

/// What hosts and providers call a server with this title.
pub fn server_name(title: &str) -> String {
    match plain_name(title).trim_matches('_') {
        "" => "server".to_owned(),
        name => name.to_owned(),
    }
}

/// Checks that an export may be written at `path`. `is_page` says that it is the reference page.
///
/// # Errors
///
/// If the catalog was read from that file, or it is a page that somebody wrote.
pub fn check_replaceable(
    path: &Path,
    is_page: bool,
    catalog: &Catalog,
    sources: &Sources,
) -> Result<(), Diagnostic> {
    let is_handwritten = is_page
        && path.is_file()
        && fs::read_to_string(path)
            .is_ok_and(|old| !old.trim().is_empty() && !old.contains(markdown::HEADER));
    if !is_handwritten && !files::is_among(path, catalog.inputs(sources)) {
        return Ok(());
    }
    let shown = path.display();
    let message = format!("`{shown}` is not an earlier export, so it was left alone");
    Err(Diagnostic::error(message).help("give `--out` another path, or remove the file"))
}

/// The first few names, for a notice.
fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const SHOWN: usize = 8;
    let mut names = names.into_iter();
    let shown: Vec<_> = names
        .by_ref()
        .take(SHOWN)
        .map(|name| format!("`{}`", brief(name)))
        .collect();
    match names.count() {
        _ if shown.is_empty() => None,
        0 => Some(shown.join(", ")),
        more => Some(format!("{} and {more} more", shown.join(", "))),
    }
}
