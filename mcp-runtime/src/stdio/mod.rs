//! The stdio transport: a JSON-RPC message on each line.
//!
//! Reading and writing each have a thread, so that neither waits for a busy async worker.

mod descriptors;
pub(crate) mod frame;
mod lines;
mod outbox;

use std::io::{self, BufReader, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer, ServiceExt as _};
use tokio::sync::mpsc;

pub(crate) use descriptors::take_descriptors;
use frame::Frame;
use lines::{Line, Lines};
use outbox::Outbox;

use crate::StartError;
use crate::pipeline::Core;
use crate::protocol::Protocol;

/// Requests that may be unanswered on top of the calls in flight. They all end without more input.
const SPARE_REQUESTS: usize = 64;
const QUEUED_MESSAGES: usize = 64;
const LAST_WRITE: Duration = Duration::from_secs(2);

/// Serves one client until its input ends, and for rmcp's grace period of five seconds after.
pub(crate) async fn serve<S: Send + Sync + 'static>(
    core: Arc<Core<S>>,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> Result<(), StartError> {
    let outbox = Arc::new(Outbox::new(core.options.max_in_flight + SPARE_REQUESTS));
    let (sender, incoming) = mpsc::channel(QUEUED_MESSAGES);
    let lines = Lines::new(
        BufReader::with_capacity(64 << 10, input),
        core.options.max_message_bytes,
    );
    let (written, all_written) = tokio::sync::oneshot::channel::<()>();

    let reader_outbox = outbox.clone();
    spawn("mcp-read", move || read(lines, &reader_outbox, &sender))?;
    let writer_outbox = outbox.clone();
    spawn("mcp-write", move || {
        writer_outbox.write_until_closed(output);
        drop(written);
    })?;

    let outcome = match Protocol::new(core)
        .serve(Link {
            incoming,
            outbox: outbox.clone(),
        })
        .await
    {
        Ok(running) => running
            .waiting()
            .await
            .map(drop)
            .map_err(|error| error.to_string()),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.to_string()),
    };
    outbox.close();
    _ = tokio::time::timeout(LAST_WRITE, all_written).await;
    outcome.map_err(StartError)
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<(), StartError> {
    let thread = std::thread::Builder::new()
        .name(name.to_owned())
        .spawn(work);
    thread
        .map(drop)
        .map_err(|error| StartError(format!("a thread cannot start: {error}")))
}

fn read(
    mut lines: Lines<impl io::BufRead>,
    outbox: &Outbox,
    incoming: &mpsc::Sender<ClientJsonRpcMessage>,
) {
    let limit = lines.limit();
    while outbox.wait_for_room() {
        let frame = match lines.next() {
            Ok(Some(Line::Whole(line))) => frame::parse(line),
            Ok(Some(Line::TooLong { head, tail })) => frame::too_long(head, tail, limit),
            Ok(None) => return,
            Err(error) => return tracing::error!(%error, "standard input cannot be read"),
        };
        match frame {
            Frame::Nothing => {}
            Frame::Refused(id, error) => outbox.refuse(id, error),
            Frame::Message(message) => {
                if admit(&message, outbox) && incoming.blocking_send(*message).is_err() {
                    return;
                }
            }
        }
    }
}

/// Keeps the record of unanswered requests, and holds back what would upset rmcp.
fn admit(message: &ClientJsonRpcMessage, outbox: &Outbox) -> bool {
    match message {
        JsonRpcMessage::Request(request) => {
            let is_new = outbox.expect_reply(&request.id);
            if !is_new {
                let error = ErrorData::invalid_request(
                    "This id belongs to a request that is still in progress.",
                    None,
                );
                outbox.refuse(Some(request.id.clone()), error);
            }
            is_new
        }
        JsonRpcMessage::Notification(notification) => {
            if let ClientNotification::CancelledNotification(cancelled) = &notification.notification
                && let Some(id) = &cancelled.params.request_id
            {
                outbox.expect_no_reply(id);
            }
            true
        }
        // rmcp ends the session on an answer that comes before `initialize`.
        JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) => outbox.has_asked(),
    }
}

struct Link {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    outbox: Arc<Outbox>,
}

impl Transport<RoleServer> for Link {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let sent = self.outbox.send(&message);
        // Replies are bounded by the reader. Notifications are not, so their senders wait.
        let outbox =
            matches!(message, JsonRpcMessage::Notification(_)).then(|| self.outbox.clone());
        async move {
            if let Some(outbox) = outbox {
                outbox.drained().await;
            }
            sent
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        self.outbox.close();
        Ok(())
    }
}
