//! The audit log: a JSON line for each decision and each outcome.

use std::fs::{File, OpenOptions};
use std::io::{self, Write as _};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use serde::Serialize;
use serde_json::Value;

use crate::{StartError, lock};

/// The format's version. Within one, keys are only added.
const FORMAT: u32 = 1;

pub(crate) struct AuditLog {
    path: PathBuf,
    /// Whether the last write failed, and may have left half a line.
    torn: Mutex<bool>,
}

/// What each line about one call repeats.
#[derive(Serialize)]
pub(crate) struct Subject {
    /// Joins a decision to its outcome.
    pub(crate) call: String,
    pub(crate) caller: String,
    pub(crate) tool: String,
    /// Masked. Absent until they are valid, since a misspelt secret could not be masked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) arguments: Option<Value>,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(crate) enum Event<'a> {
    Decision {
        decision: Verdict,
        decided_by: &'a str,
        reason: &'a str,
    },
    Outcome {
        outcome: &'a str,
        duration_ms: u128,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    /// It needed no yes from the server.
    Allowed,
    Approved,
    /// The question has gone to the client, which will call again.
    Asked,
    /// Anything but a yes from whoever was asked.
    Declined,
    /// A policy said no.
    Denied,
    /// The server said no by itself.
    Refused,
}

impl AuditLog {
    pub(crate) fn new(path: PathBuf) -> Result<Arc<Self>, StartError> {
        let log = Self {
            path,
            torn: Mutex::new(false),
        };
        match log.open() {
            Ok(_) => Ok(Arc::new(log)),
            Err(error) => Err(StartError(format!(
                "the audit log {} cannot be opened: {error}",
                log.path.display()
            ))),
        }
    }

    /// For each line anew, so that a rotated or deleted file is never written to unseen.
    fn open(&self) -> io::Result<File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.append(true).create(true).open(&self.path)
    }

    /// Appends a line, and if `durable` waits until it is on the disk.
    pub(crate) async fn write(
        self: &Arc<Self>,
        subject: &Subject,
        event: Event<'_>,
        durable: bool,
    ) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line<'a> {
            format: u32,
            time: String,
            #[serde(flatten)]
            subject: &'a Subject,
            #[serde(flatten)]
            event: Event<'a>,
        }
        let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let line = serde_json::to_string(&Line {
            format: FORMAT,
            time,
            subject,
            event,
        })?;
        let log = self.clone();
        let written = tokio::task::spawn_blocking(move || log.append(&line, durable)).await?;
        written.inspect_err(|error| tracing::error!(%error, path = %self.path.display(), "the audit log cannot be written"))
    }

    fn append(&self, line: &str, durable: bool) -> io::Result<()> {
        let mut file = self.open()?;
        {
            let mut torn = lock(&self.torn);
            let written =
                file.write_all(format!("{}{line}\n", if *torn { "\n" } else { "" }).as_bytes());
            *torn = written.is_err();
            written?;
        }
        // A pipe or a terminal has nothing to sync.
        if durable && file.metadata()?.is_file() {
            file.sync_data()
        } else {
            Ok(())
        }
    }
}
