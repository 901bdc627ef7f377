//! Writes files so that an interrupted run leaves the old content or the new, never a part.

use std::fs;
use std::io::{self, Write as _};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::diagnostic::Diagnostic;

/// How the name of a file begins while it is being written.
pub(crate) const DRAFT_PREFIX: &str = ".mcp-gen-draft-";

/// Creates or replaces a file, and any folders above it. A link and the file's permissions are kept.
///
/// # Errors
///
/// If the file cannot be written. It is then as it was.
pub fn write_atomic(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let old = fs::metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device such as /dev/stdout must not be replaced by a file.
        return fs::write(&path, content);
    }
    let mode = old.as_ref().map(fs::Metadata::permissions);
    let draft = Draft::write(&path, content.as_ref(), mode)?;
    if old.is_some() {
        draft.file.as_file().sync_data()?;
    }
    draft.file.persist(&path)?;
    Ok(())
}

/// Creates a file, and any folders above it.
///
/// # Errors
///
/// If the file cannot be written, or with [`io::ErrorKind::AlreadyExists`] if it is there already.
pub fn create_atomic(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    let draft = Draft::write(path, content.as_ref(), None)?;
    draft.file.persist_noclobber(path)?;
    Ok(())
}

/// As [`write_atomic`], for a command that stops if it fails.
///
/// # Errors
///
/// If the file cannot be written. It is then as it was.
pub fn save(path: &Path, content: impl AsRef<[u8]>) -> Result<(), Diagnostic> {
    write_atomic(path, content).map_err(|error| failure("write", path, &error))
}

/// Whether `path` exists and is one of `others`, by whatever name or link.
pub fn is_among<'a>(path: &Path, others: impl IntoIterator<Item = &'a Path>) -> bool {
    let Ok(real) = fs::canonicalize(path) else {
        return false;
    };
    let is_same = |other| fs::canonicalize(other).is_ok_and(|other| other == real);
    others.into_iter().any(is_same)
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}

/// Whether the file holds `text`, whatever its line ends and byte-order mark.
pub fn holds(path: &Path, text: &str) -> bool {
    let found = fs::read(path).and_then(|bytes| {
        crate::source::decode(&bytes)
            .or_else(|_| String::from_utf8(bytes).map_err(io::Error::other))
    });
    found.is_ok_and(|found| found.lines().eq(text.lines()))
}

/// The error for a file that could not be read, written or removed.
pub fn failure(verb: &str, path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot {verb} `{}`: {error}", path.display()))
}

/// A file's next content, beside it.
struct Draft {
    file: NamedTempFile,
    /// The folder, locked until the draft is gone.
    _lock: Option<fs::File>,
}

impl Draft {
    /// Whoever holds a folder's lock uses one fixed name, and so removes what a killed run left there.
    /// Where the lock is taken or there are no locks, the name is random.
    fn write(path: &Path, content: &[u8], mode: Option<fs::Permissions>) -> io::Result<Self> {
        let folder = path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let fixed = format!("{DRAFT_PREFIX}0");
        let lock = fs::File::open(folder).ok();
        let lock =
            lock.filter(|lock| lock.try_lock().is_ok() && remove(&folder.join(&fixed)).is_ok());
        let mut name = tempfile::Builder::new();
        match lock {
            Some(_) => name.prefix(&fixed).rand_bytes(0),
            None => name.prefix(DRAFT_PREFIX),
        };
        // Opened here, because tempfile's own files can be read only by their owner.
        let mut file = name.make_in(folder, |path| fs::File::create_new(path))?;
        if let Some(mode) = mode {
            // Before the content, which may be secret.
            file.as_file().set_permissions(mode)?;
        }
        file.write_all(content)?;
        Ok(Self { file, _lock: lock })
    }
}
