//! Handlers with their types erased, so that one pipeline serves them all.

use std::collections::HashMap;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use futures::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::binding::{Consulting, Handler, Policy, Tool};
use crate::contract::schema::{Problem, Step};
use crate::{Content, Context, Decision, Message, Reply, StartError, ToolError};

/// A handler's result, with its type erased.
#[derive(Default)]
pub struct Output {
    /// A resource's bytes, in base64.
    pub(crate) blob: Option<String>,
    pub(crate) structured: Option<Value>,
    pub(crate) content: Vec<Content>,
}

pub trait Kind<T> {
    fn erase(reply: Reply<T>) -> Result<Output, ToolError>;
}

/// A tool with no `returns`.
pub enum Text {}

/// A tool with `returns: content`.
pub enum Blocks {}

/// A tool that returns a type.
pub enum Typed {}

/// A resource with `binary: true`.
pub enum Bytes {}

/// A prompt.
pub enum Messages {}

impl Kind<Vec<u8>> for Bytes {
    fn erase(Reply { value, content }: Reply<Vec<u8>>) -> Result<Output, ToolError> {
        Ok(Output {
            blob: Some(STANDARD.encode(value)),
            content,
            structured: None,
        })
    }
}

impl Kind<Vec<Message>> for Messages {
    fn erase(Reply { value, content }: Reply<Vec<Message>>) -> Result<Output, ToolError> {
        let messages = value
            .into_iter()
            .chain(content.into_iter().map(Message::user));
        Typed::erase(Reply::new(
            messages.map(|message| message.0).collect::<Vec<_>>(),
        ))
    }
}

impl Kind<String> for Text {
    fn erase(Reply { value, content }: Reply<String>) -> Result<Output, ToolError> {
        Blocks::erase(Reply {
            value: vec![Content::text(value)],
            content,
        })
    }
}

impl Kind<Vec<Content>> for Blocks {
    fn erase(Reply { mut value, content }: Reply<Vec<Content>>) -> Result<Output, ToolError> {
        value.extend(content);
        Ok(Output {
            content: value,
            ..Output::default()
        })
    }
}

impl<T: Serialize> Kind<T> for Typed {
    fn erase(Reply { value, content }: Reply<T>) -> Result<Output, ToolError> {
        match serde_json::to_value(value) {
            Ok(value) => Ok(Output {
                structured: Some(value),
                content,
                blob: None,
            }),
            Err(error) => Err(ToolError::new(format!(
                "The tool did run, but its result cannot be written as JSON: {error}"
            ))),
        }
    }
}

/// A tool's handler, with its types erased.
pub struct Binding<S> {
    kind: &'static str,
    name: &'static str,
    prepare: Prepare<S>,
}

impl<S> Binding<S> {
    /// Says that it is a `resource`'s, a `prompt`'s or a `completion`'s, and not a tool's.
    #[must_use]
    pub fn of(self, kind: &'static str) -> Self {
        Self { kind, ..self }
    }
}

/// The handlers that no definition has claimed yet.
pub(crate) struct Bindings<S>(HashMap<String, Prepare<S>>);

impl<S> Bindings<S> {
    pub(crate) fn new(bindings: Vec<Binding<S>>) -> Self {
        Self(
            bindings
                .into_iter()
                .map(|binding| {
                    (
                        format!("{} `{}`", binding.kind, binding.name),
                        binding.prepare,
                    )
                })
                .collect(),
        )
    }

    pub(crate) fn take(&mut self, kind: &str, name: &str) -> Result<Prepare<S>, StartError> {
        let key = format!("{kind} `{name}`");
        self.0.remove(&key).ok_or_else(|| {
            StartError(format!(
                "the generated code has no {key}: run `mcp-gen build`"
            ))
        })
    }
}

pub(crate) type Prepare<S> = fn(&Value) -> Result<Box<dyn Prepared<S>>, Problem>;

pub(crate) type Consulted<S> =
    BoxFuture<'static, Result<(Box<dyn Prepared<S>>, Decision), ToolError>>;

/// A handler with its typed arguments, not yet started.
pub(crate) trait Prepared<S>: Send + Sync {
    /// Shows the tool's policy the very arguments that the handler will get.
    fn consult(self: Box<Self>, context: Context<S>) -> Consulted<S>;

    fn run(self: Box<Self>, context: Context<S>) -> BoxFuture<'static, Result<Output, ToolError>>;
}

type PolicyFn<S, A> = fn(Context<S>, A) -> Consulting<A>;

struct Arguments<S, T: Tool> {
    values: T::Args,
    policy: Option<PolicyFn<S, T::Args>>,
}

impl<S: Send + Sync + 'static, T: Handler<S>> Prepared<S> for Arguments<S, T> {
    fn consult(self: Box<Self>, context: Context<S>) -> Consulted<S> {
        Box::pin(async move {
            let policy = self
                .policy
                .ok_or("the generated code has no policy for this tool")?;
            let (values, decision) = policy(context, self.values).await?;
            Ok((
                Box::new(Self {
                    values,
                    policy: None,
                }) as Box<dyn Prepared<S>>,
                decision,
            ))
        })
    }

    fn run(self: Box<Self>, context: Context<S>) -> BoxFuture<'static, Result<Output, ToolError>> {
        let running = T::CALL(context, self.values);
        Box::pin(async { T::Kind::erase(running.await?) })
    }
}

/// Erases a tool's types.
pub fn bind<S: Send + Sync + 'static, T: Handler<S>>() -> Binding<S> {
    Binding {
        kind: "tool",
        name: T::NAME,
        prepare: |value| {
            Ok(Box::new(Arguments::<S, T> {
                values: decode(value)?,
                policy: None,
            }))
        },
    }
}

/// Erases the types of a tool that has a policy.
pub fn bind_with_policy<S: Send + Sync + 'static, T: Handler<S> + Policy<S>>() -> Binding<S> {
    Binding {
        kind: "tool",
        name: T::NAME,
        prepare: |value| {
            Ok(Box::new(Arguments::<S, T> {
                values: decode(value)?,
                policy: Some(<T as Policy<S>>::CALL),
            }))
        },
    }
}

fn decode<T: DeserializeOwned>(value: &Value) -> Result<T, Problem> {
    use serde_path_to_error::Segment;
    serde_path_to_error::deserialize(value).map_err(|error| {
        let steps = error.path().iter().filter_map(|segment| match segment {
            Segment::Seq { index } => Some(Step::Index(*index)),
            Segment::Map { key } => Some(Step::Key(key.clone())),
            Segment::Enum { .. } | Segment::Unknown => None,
        });
        Problem {
            path: steps.collect(),
            message: error.inner().to_string(),
        }
    })
}
