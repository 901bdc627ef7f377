//! A catalog in the forms that others read: a host's settings, a provider's tools, a reference page.

mod entry;
pub mod host;
mod launch;
pub mod markdown;
mod merge;
pub(crate) mod outline;
mod permissions;
pub mod provider;
mod schema;
mod strict;

pub use launch::Launch;

use crate::diagnostic::brief;

/// `text` with `_` for each character that not every host takes in a name.
pub fn plain_name(text: &str) -> String {
    let plain = |c: char| {
        if c.is_ascii_alphanumeric() || c == '-' {
            c
        } else {
            '_'
        }
    };
    text.chars().map(plain).collect()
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
