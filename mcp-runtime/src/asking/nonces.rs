//! The record of open questions, which makes a sealed state work only once.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::{SystemTime, UNIX_EPOCH};

use crate::{BoxError, lock};

/// Past this, the oldest open question is forgotten, and its answer will be refused.
const MOST_OPEN: usize = 20_000;

#[derive(Default)]
pub(super) struct Nonces(Mutex<BTreeSet<String>>);

impl Nonces {
    /// Records a new nonce. They sort by age.
    pub(super) async fn issue(&self) -> Result<String, BoxError> {
        let time = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_millis();
        let nonce = format!(
            "{time:012x}{:016x}",
            getrandom::u64().map_err(|error| error.to_string())?
        );
        let mut open = lock(&self.0);
        if open.len() >= MOST_OPEN {
            open.pop_first();
        }
        open.insert(nonce.clone());
        Ok(nonce)
    }

    /// Removes a nonce. Of any number of callers, one gets `true`.
    pub(super) async fn take(&self, nonce: &str) -> Result<bool, BoxError> {
        Ok(lock(&self.0).remove(nonce))
    }
}
