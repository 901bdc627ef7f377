//! What waits to be written, and the back-pressure that keeps it bounded.
//!
//! The reader stops while too much is unwritten or too many requests are unanswered, so a client
//! that never reads cannot make the server grow.

use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::{Condvar, Mutex, PoisonError};

use rmcp::ErrorData;
use rmcp::model::{JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use tokio::sync::Notify;

use crate::lock;

const MOST_UNWRITTEN: usize = 1 << 20;

pub(super) struct Outbox {
    queue: Mutex<Queue>,
    most_unanswered: usize,
    wake_writer: Condvar,
    wake_reader: Condvar,
    wake_senders: Notify,
}

#[derive(Default)]
struct Queue {
    bytes: Vec<u8>,
    unanswered: HashSet<RequestId>,
    has_asked: bool,
    closed: bool,
    // Waking a thread costs a system call, so it is done only when one is asleep.
    writer_sleeps: bool,
    reader_sleeps: bool,
}

impl Outbox {
    pub(super) fn new(most_unanswered: usize) -> Self {
        Self {
            queue: Mutex::default(),
            most_unanswered,
            wake_writer: Condvar::new(),
            wake_reader: Condvar::new(),
            wake_senders: Notify::new(),
        }
    }

    /// Records a request. False if its id is taken.
    pub(super) fn expect_reply(&self, id: &RequestId) -> bool {
        lock(&self.queue).unanswered.insert(id.clone())
    }

    pub(super) fn expect_no_reply(&self, id: &RequestId) {
        lock(&self.queue).unanswered.remove(id);
    }

    /// Whether the server has ever sent a request of its own.
    pub(super) fn has_asked(&self) -> bool {
        lock(&self.queue).has_asked
    }

    /// Answers a message that never reached rmcp.
    pub(super) fn refuse(&self, id: Option<RequestId>, error: ErrorData) {
        _ = self.push(&ServerJsonRpcMessage::error(error, id), |_| {});
    }

    pub(super) fn send(&self, message: &ServerJsonRpcMessage) -> io::Result<()> {
        self.push(message, |queue| match message {
            JsonRpcMessage::Response(response) => _ = queue.unanswered.remove(&response.id),
            JsonRpcMessage::Error(error) => {
                _ = error.id.as_ref().map(|id| queue.unanswered.remove(id))
            }
            JsonRpcMessage::Request(_) => queue.has_asked = true,
            JsonRpcMessage::Notification(_) => {}
        })
    }

    fn push(
        &self,
        message: &impl serde::Serialize,
        record: impl FnOnce(&mut Queue),
    ) -> io::Result<()> {
        let line = serde_json::to_vec(message)?;
        let mut queue = lock(&self.queue);
        if queue.closed {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        record(&mut queue);
        queue.bytes.extend_from_slice(&line);
        queue.bytes.push(b'\n');
        if std::mem::take(&mut queue.writer_sleeps) {
            drop(queue);
            self.wake_writer.notify_one();
        }
        Ok(())
    }

    /// Blocks until another message may be read. False once the output is closed.
    pub(super) fn wait_for_room(&self) -> bool {
        let mut queue = lock(&self.queue);
        while !queue.closed
            && (queue.bytes.len() > MOST_UNWRITTEN
                || queue.unanswered.len() >= self.most_unanswered)
        {
            queue.reader_sleeps = true;
            queue = self
                .wake_reader
                .wait(queue)
                .unwrap_or_else(PoisonError::into_inner);
        }
        !queue.closed
    }

    /// Waits until little enough is unwritten.
    pub(super) async fn drained(&self) {
        let is_full = || {
            let queue = lock(&self.queue);
            !queue.closed && queue.bytes.len() > MOST_UNWRITTEN
        };
        loop {
            let woken = self.wake_senders.notified();
            if !is_full() {
                return;
            }
            woken.await;
        }
    }

    /// Writes all that has gathered in one go, again and again.
    pub(super) fn write_until_closed(&self, mut output: impl Write) {
        let mut batch = Vec::new();
        loop {
            let mut queue = lock(&self.queue);
            while queue.bytes.is_empty() && !queue.closed {
                queue.writer_sleeps = true;
                queue = self
                    .wake_writer
                    .wait(queue)
                    .unwrap_or_else(PoisonError::into_inner);
            }
            std::mem::swap(&mut batch, &mut queue.bytes);
            if std::mem::take(&mut queue.reader_sleeps) {
                self.wake_reader.notify_one();
            }
            drop(queue);
            if batch.len() > MOST_UNWRITTEN {
                self.wake_senders.notify_waiters();
            }
            if batch.is_empty()
                || output
                    .write_all(&batch)
                    .and_then(|()| output.flush())
                    .is_err()
            {
                return self.close();
            }
            batch.clear();
            batch.shrink_to(MOST_UNWRITTEN);
        }
    }

    /// Takes no more messages. What is queued is still written.
    pub(super) fn close(&self) {
        lock(&self.queue).closed = true;
        self.wake_writer.notify_one();
        self.wake_reader.notify_one();
        self.wake_senders.notify_waiters();
    }
}
