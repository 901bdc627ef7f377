//! The traits that tie a team's function to a manifest's tool, and let the compiler compare them.

use std::marker::PhantomData;

use futures::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::Semaphore;

use crate::contract::schema::{Problem, Step};
use crate::{Content, Context, Reply, ToolError};

/// A tool of the manifest. `mcp-gen build` implements this for a marker type.
pub trait Tool: 'static {
    /// The name on the wire.
    const NAME: &'static str;
    /// Each parameter's Rust name and type.
    const PARAMETERS: &'static [(&'static str, &'static str)];
    /// The parameters as one struct.
    type Args: DeserializeOwned + Send + Sync + 'static;
    /// The result.
    type Output: Send + 'static;
    /// How the result is served.
    type Kind: Kind<Self::Output>;
}

/// A handler at work.
pub type Running<T> = BoxFuture<'static, Result<Reply<T>, ToolError>>;

/// A tool's function. `#[mcp_tool]` implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no handler",
    label = "the manifest declares it, but no marked function with this server's state has its name",
    note = "run `mcp-gen build` to get a stub, or check that the handler's file has a `mod` line"
)]
pub trait Handler<S>: Tool {
    /// The function. A constant, so that the check of its parameters runs only if they have the
    /// right names and types, and one mistake gives one error.
    const CALL: fn(Context<S>, Self::Args) -> Running<Self::Output>;
}

/// `check_manifest!` implements this unless the manifest has changed.
#[diagnostic::on_unimplemented(
    message = "the manifest has changed since the code was generated: run `mcp-gen build`",
    label = "this server is out of date"
)]
pub trait UpToDate<S> {}

/// Finds the state's type in a handler's first parameter.
#[diagnostic::on_unimplemented(
    message = "`ctx` must be a `&Context<State>`, not `{Self}`",
    label = "expected `&Context<State>`"
)]
pub trait ContextOf {
    /// The state.
    type State;
}

impl<S> ContextOf for &Context<S> {
    type State = S;
}

#[diagnostic::on_unimplemented(
    message = "the manifest makes this parameter `{Declared}`, not `{Self}`",
    label = "expected `{Declared}`",
    note = "change the type here, or change the manifest and run `mcp-gen build`"
)]
pub trait Parameter<Declared> {
    fn take(value: Declared) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T> Parameter<T> for T {
    fn take(value: T) -> T {
        value
    }
}

/// With one implementation only, the compiler would infer the types and give its plain mismatch error.
pub enum Decoy {}

#[diagnostic::do_not_recommend]
impl<T> Parameter<(Decoy, T)> for T {
    fn take((decoy, _): (Decoy, T)) -> T {
        match decoy {}
    }
}

/// Passes a value to a parameter of exactly its type.
pub fn parameter<Written: Parameter<Declared>, Declared>(value: Declared) -> Written {
    Written::take(value)
}

/// Fails the build if a handler leaves out a parameter.
pub const fn check_parameters(declared: &[(&str, &str)], taken: &[&str]) {
    let mut message = ConstText {
        bytes: [0; 1024],
        length: 0,
    };
    message.push("this handler leaves out");
    let mut missing = 0;
    let mut next = 0;
    while next < declared.len() {
        let (name, rust_type) = declared[next];
        if !contains(taken, name) {
            message.push(if missing == 0 { " `" } else { ", `" });
            message.push(name);
            message.push(": ");
            message.push(rust_type);
            message.push("`");
            missing += 1;
        }
        next += 1;
    }
    message.push(", which the manifest declares");
    if let (1.., Ok(text)) = (
        missing,
        str::from_utf8(message.bytes.split_at(message.length).0),
    ) {
        panic!("{}", text);
    }
}

const fn contains(names: &[&str], name: &str) -> bool {
    let mut next = 0;
    while next < names.len() {
        // Generated names are in lower case, and `==` is not yet allowed in a constant.
        if names[next].eq_ignore_ascii_case(name) {
            return true;
        }
        next += 1;
    }
    false
}

struct ConstText {
    bytes: [u8; 1024],
    length: usize,
}

impl ConstText {
    const fn push(&mut self, text: &str) {
        if let Some((room, _)) = self
            .bytes
            .split_at_mut(self.length)
            .1
            .split_at_mut_checked(text.len())
        {
            room.copy_from_slice(text.as_bytes());
            self.length += text.len();
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "the manifest makes this tool return `{Declared}`, not `{Self}`",
    label = "expected `Result<{Declared}, ToolError>` or `{Declared}`",
    note = "change the type here, or change `returns` in the manifest and run `mcp-gen build`"
)]
pub trait Returns<Declared> {
    fn into_reply(self) -> Result<Reply<Declared>, ToolError>;
}

macro_rules! returns {
    ($(impl<$($generic:ident)?> $written:ty as $declared:ty = $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generic)?> Returns<$declared> for $written {
            fn into_reply(self) -> Result<Reply<$declared>, ToolError> {
                Ok($convert(self))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<E: Into<ToolError>, $($generic)?> Returns<$declared> for Result<$written, E> {
            fn into_reply(self) -> Result<Reply<$declared>, ToolError> {
                self.map($convert).map_err(Into::into)
            }
        }
    )*};
}

returns! {
    impl<T> T as T = Reply::new;
    impl<T> Reply<T> as T = std::convert::identity;
    impl<> &'static str as String = |text: &str| Reply::new(text.to_owned());
    impl<> Content as Vec<Content> = |content| Reply::new(vec![content]);
}

/// Accepts what a handler returned, if it is the manifest's result type in one of its forms.
pub fn reply<Declared, Written: Returns<Declared>>(
    value: Written,
) -> Result<Reply<Declared>, ToolError> {
    value.into_reply()
}

/// Runs a plain function where it cannot hold up other calls.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    // The permit travels with the thread, which a cancelled call does not stop.
    static THREADS: Semaphore = Semaphore::const_new(64);
    let permit = THREADS.acquire().await;
    let thread = tokio::task::spawn_blocking(move || {
        let _permit = permit;
        work()
    });
    match thread.await.map_err(tokio::task::JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => std::panic::resume_unwind(panic),
        // The runtime is shutting down, and drops this task next.
        Err(Err(_)) => std::future::pending().await,
    }
}

/// A handler's result, with its type erased.
pub struct Output {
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
            structured: None,
            content: value,
        })
    }
}

impl<T: Serialize> Kind<T> for Typed {
    fn erase(Reply { value, content }: Reply<T>) -> Result<Output, ToolError> {
        match serde_json::to_value(value) {
            Ok(value) => Ok(Output {
                structured: Some(value),
                content,
            }),
            Err(error) => Err(ToolError::new(format!(
                "The tool did run, but its result cannot be written as JSON: {error}"
            ))),
        }
    }
}

/// A tool's handler, with its types erased.
pub struct Binding<S> {
    pub(crate) name: &'static str,
    pub(crate) prepare: Prepare<S>,
}

pub(crate) type Prepare<S> = fn(&Value) -> Result<Box<dyn Prepared<S>>, Problem>;

/// A handler with its typed arguments, not yet started.
pub(crate) trait Prepared<S>: Send + Sync {
    fn run(self: Box<Self>, context: Context<S>) -> BoxFuture<'static, Result<Output, ToolError>>;
}

struct Arguments<T: Tool>(T::Args, PhantomData<fn(T)>);

impl<S, T: Handler<S>> Prepared<S> for Arguments<T> {
    fn run(self: Box<Self>, context: Context<S>) -> BoxFuture<'static, Result<Output, ToolError>> {
        let running = T::CALL(context, self.0);
        Box::pin(async { T::Kind::erase(running.await?) })
    }
}

/// Erases a tool's types.
pub fn bind<S, T: Handler<S>>() -> Binding<S> {
    Binding {
        name: T::NAME,
        prepare: |value| Ok(Box::new(Arguments::<T>(decode(value)?, PhantomData))),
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
