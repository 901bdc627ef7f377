//! Calls a server from a test, in the same process.
//!
//! Messages take the same way as a host's: through the stdio transport and every stage of a call.

mod connection;
mod outcome;

use serde_json::{Value, json};
use tokio::sync::Mutex;

pub use connection::Connection;
pub use outcome::Outcome;

use crate::Server;

/// A client of the newest protocol revision, which makes one request at a time.
///
/// The state is built from the environment when a handler first needs it. To supply your own,
/// use [`Server::with_state`].
pub struct TestClient {
    connection: Mutex<(Connection, u64)>,
}

impl TestClient {
    /// Starts the server on the current tokio runtime.
    pub fn new<S: Send + Sync + 'static>(server: Server<S>) -> Self {
        Self {
            connection: Mutex::new((Connection::new(server), 0)),
        }
    }

    /// The tools, as a client is shown them.
    pub async fn tools(&self) -> Vec<Value> {
        let listed = self.request("tools/list", json!({})).await;
        listed.result()["tools"]
            .as_array()
            .cloned()
            .unwrap_or_default()
    }

    /// Calls a tool.
    pub async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
            .await
    }

    /// Makes any request.
    ///
    /// # Panics
    ///
    /// If the server stops before it answers.
    pub async fn request(&self, method: &str, mut params: Value) -> Outcome {
        let (connection, id) = &mut *self.connection.lock().await;
        *id += 1;
        let meta = &mut params["_meta"];
        meta["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
        meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
        meta["progressToken"] = json!(id);
        connection.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));

        let mut progress = Vec::new();
        loop {
            let mut message = connection
                .receive()
                .await
                .expect("the server stopped before it answered");
            if message["params"]["progressToken"] == *id {
                progress.push(message["params"].take());
            } else if message["id"] == *id {
                return Outcome {
                    reply: message,
                    progress,
                };
            }
        }
    }
}
