//! What a handler can know and do besides reading its arguments.

use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::service::RequestContext;
use tokio::sync::mpsc;

/// The shared state, and the request that is being served.
pub struct Context<S> {
    state: Arc<S>,
    call: Arc<Call>,
}

/// The part of a [`Context`] that does not depend on the state's type.
pub(crate) struct Call {
    pub(crate) request: RequestContext<RoleServer>,
    /// `None` if the client did not ask for progress.
    pub(crate) progress: Option<mpsc::Sender<Progress>>,
}

pub(crate) struct Progress {
    pub(crate) done: f64,
    pub(crate) total: Option<f64>,
    pub(crate) message: String,
}

impl<S> Context<S> {
    pub(crate) fn new(state: Arc<S>, call: Arc<Call>) -> Self {
        Self { state, call }
    }

    /// The state that all calls share.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// Tells the client how far the work is, if it asked to be told. Never waits.
    ///
    /// `done` must grow from one report to the next; a report where it does not is left out, as
    /// are those that a slow client has no room for. `message` may be empty.
    pub fn progress(&self, done: f64, total: Option<f64>, message: impl Into<String>) {
        if let Some(reports) = &self.call.progress {
            _ = reports.try_send(Progress {
                done,
                total,
                message: message.into(),
            });
        }
    }

    /// Whether the call was cancelled, timed out or is over.
    ///
    /// An async handler is then dropped at its next `.await`. A plain function cannot be stopped
    /// from outside, so a long one should check this as it goes.
    pub fn is_cancelled(&self) -> bool {
        self.call.request.ct.is_cancelled()
    }

    /// Waits until [`Self::is_cancelled`]. For tasks that a handler spawns.
    pub async fn cancelled(&self) {
        self.call.request.ct.cancelled().await;
    }

    /// The request as rmcp sees it, with its `_meta` and the peer.
    pub fn request(&self) -> &RequestContext<RoleServer> {
        &self.call.request
    }
}

impl<S> Clone for Context<S> {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            call: self.call.clone(),
        }
    }
}

impl<S> std::fmt::Debug for Context<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Context")
            .field("request", &self.call.request.id)
            .finish_non_exhaustive()
    }
}
