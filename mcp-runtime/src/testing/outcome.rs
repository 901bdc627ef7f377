//! A server's reply, for a test to look at.

use serde::de::DeserializeOwned;
use serde_json::Value;

/// The reply to one request.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub(super) reply: Value,
    pub(super) progress: Vec<Value>,
    pub(super) questions: Vec<String>,
}

impl Outcome {
    /// Whether it is a tool error or a protocol error.
    pub fn is_error(&self) -> bool {
        self.error_code().is_some() || self.result()["isError"] == true
    }

    /// The code of a protocol error.
    pub fn error_code(&self) -> Option<i64> {
        self.reply["error"]["code"].as_i64()
    }

    /// The text that the model would read, or a protocol error's message.
    pub fn text(&self) -> String {
        let blocks = self.result()["content"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|block| &block["text"]);
        let texts: Vec<&str> = blocks
            .chain([&self.reply["error"]["message"]])
            .filter_map(Value::as_str)
            .collect();
        texts.join("\n")
    }

    /// A typed result, as the handler returned it.
    ///
    /// # Panics
    ///
    /// If the call failed, or its result is not a `T`.
    #[track_caller]
    pub fn structured<T: DeserializeOwned>(&self) -> T {
        assert!(
            self.result().get("structuredContent").is_some(),
            "the call has no typed result: {}",
            self.text()
        );
        // The first block is the plain JSON, without the wrapper that a list needs.
        let json = self.result()["content"][0]["text"]
            .as_str()
            .unwrap_or_default();
        serde_json::from_str(json)
            .unwrap_or_else(|error| panic!("the result {json} has another type: {error}"))
    }

    /// The whole `result`, or null after a protocol error.
    pub fn result(&self) -> &Value {
        &self.reply["result"]
    }

    /// The text of each question that the user was asked.
    pub fn questions(&self) -> &[String] {
        &self.questions
    }

    /// The `params` of each progress notification that came before the reply.
    pub fn progress(&self) -> &[Value] {
        &self.progress
    }
}
