//! Runs a handler: forwards its progress, and ends it on cancellation, timeout or panic.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt as _;
use rmcp::RoleServer;
use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::service::RequestContext;
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use crate::binding::{Output, Prepared};
use crate::context::{Call, Progress};
use crate::contract::{Effect, Timeout, ToolDef};
use crate::{Context, ToolError};

const QUEUED_REPORTS: usize = 256;

pub(super) async fn run<S: Send + Sync + 'static>(
    tool: &ToolDef,
    prepared: Box<dyn Prepared<S>>,
    state: Arc<S>,
    request: RequestContext<RoleServer>,
    timeout: Option<Duration>,
) -> Result<Output, ToolError> {
    let (progress, mut reporter) = request.meta.get_progress_token().map(Reporter::new).unzip();
    let call = Arc::new(Call { request, progress });
    let context = Context::new(state, call.clone());
    let request = &call.request;

    let handler = AssertUnwindSafe(async { prepared.run(context).await })
        .catch_unwind()
        .map(Result::ok);
    let on_own_task = timeout.is_some() || reporter.is_some();
    let working = async {
        if !on_own_task {
            return handler.await;
        }
        // Apart from this task, the clock and the reports go on even if the handler blocks.
        let mut task = AbortOnDropHandle::new(tokio::spawn(handler));
        match &mut reporter {
            Some(reporter) => reporter.forward_until(&mut task, request).await,
            None => task.await,
        }
        .ok()
        .flatten()
    };
    let expiry = async {
        let time = timeout?;
        tokio::time::sleep(time).await;
        Some(Timeout(time))
    };

    let ending = tokio::select! {
        biased;
        () = request.ct.cancelled() => "was cancelled".to_owned(),
        outcome = working => match outcome {
            Some(outcome) => return outcome,
            None => {
                tracing::error!(tool = tool.name, "the handler panicked");
                "failed with an internal error".to_owned()
            }
        },
        Some(limit) = expiry => {
            request.ct.cancel();
            tracing::warn!(tool = tool.name, %limit, "the handler timed out");
            format!("timed out after {limit}")
        }
    };
    let caution = match tool.effect {
        Some(Effect::Read) => "",
        _ => {
            " Its changes may have been made, in whole or in part: check before you call it again."
        }
    };
    Err(ToolError::new(format!("{} {ending}.{caution}", tool.name)))
}

struct Reporter {
    token: ProgressToken,
    reports: mpsc::Receiver<Progress>,
    last: f64,
}

impl Reporter {
    fn new(token: ProgressToken) -> (mpsc::Sender<Progress>, Self) {
        let (sender, reports) = mpsc::channel(QUEUED_REPORTS);
        (
            sender,
            Self {
                token,
                reports,
                last: f64::NEG_INFINITY,
            },
        )
    }

    /// Sends each report, the last of them before the result.
    async fn forward_until<F: Future + Unpin>(
        &mut self,
        mut work: F,
        request: &RequestContext<RoleServer>,
    ) -> F::Output {
        let outcome = loop {
            tokio::select! {
                biased;
                outcome = &mut work => break outcome,
                Some(report) = self.reports.recv() => self.send(report, request).await,
            }
        };
        self.reports.close();
        while let Ok(report) = self.reports.try_recv() {
            self.send(report, request).await;
        }
        outcome
    }

    async fn send(&mut self, report: Progress, request: &RequestContext<RoleServer>) {
        if report.done.is_finite() && report.done > self.last {
            self.last = report.done;
            let mut param = ProgressNotificationParam::new(self.token.clone(), report.done);
            param.total = report.total.filter(|total| total.is_finite());
            param.message = Some(report.message).filter(|message| !message.is_empty());
            _ = request.peer.notify_progress(param).await;
        }
    }
}
