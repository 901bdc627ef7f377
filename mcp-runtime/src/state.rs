//! Builds the shared state from the environment.

use std::env::{self, VarError};
use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::sync::OnceCell;

use crate::error::{BoxError, StartError, with_causes};

/// An async function from the generated `Config` to `Result<State, E>`, such as `State::new`.
#[diagnostic::on_unimplemented(
    message = "the server cannot build its state with this",
    label = "expected an `async fn(Config) -> Result<State, E>`, where `E` is any error"
)]
pub trait BuildState<C, S>: Send + Sync + 'static {
    /// Calls the function.
    fn build(&self, config: C) -> BoxFuture<'static, Result<S, BoxError>>;
}

impl<C, S, E, F, Building> BuildState<C, S> for F
where
    F: Fn(C) -> Building + Send + Sync + 'static,
    Building: Future<Output = Result<S, E>> + Send + 'static,
    E: Into<BoxError>,
{
    fn build(&self, config: C) -> BoxFuture<'static, Result<S, BoxError>> {
        let building = self(config);
        Box::pin(async { building.await.map_err(Into::into) })
    }
}

/// The generated `Config`.
pub trait FromEnv {
    /// Reads each variable of `server.env`.
    fn from_env(env: &mut Env) -> Self;
}

impl FromEnv for () {
    fn from_env(_: &mut Env) {}
}

/// Reads variables, and remembers every problem so that they are reported together.
#[derive(Default)]
pub struct Env {
    problems: Vec<String>,
}

impl Env {
    /// A variable that must be set.
    pub fn required(&mut self, name: &str, description: &str) -> String {
        let known = self.problems.len();
        let value = self.optional(name);
        if value.is_none() && self.problems.len() == known {
            self.problems.push(
                format!("{name} is not set. {description}")
                    .trim_end()
                    .to_owned(),
            );
        }
        value.unwrap_or_default()
    }

    /// A variable that may be unset. Hosts pass an unfilled one as empty, so that is unset too.
    pub fn optional(&mut self, name: &str) -> Option<String> {
        let value = env::var(name);
        if let Err(VarError::NotUnicode(_)) = value {
            self.problems.push(format!("{name} is not UTF-8 text."));
        }
        value.ok().filter(|value| !value.is_empty())
    }
}

type Build<S> =
    dyn Fn() -> Result<BoxFuture<'static, Result<S, BoxError>>, StartError> + Send + Sync;

/// The state, built when it is first asked for.
pub(crate) struct LazyState<S> {
    build: Box<Build<S>>,
    built: OnceCell<Arc<S>>,
}

impl<S> LazyState<S> {
    pub(crate) fn new<C: FromEnv>(builder: impl BuildState<C, S>) -> Self {
        let build = move || {
            let mut env = Env::default();
            let config = C::from_env(&mut env);
            if env.problems.is_empty() {
                return Ok(builder.build(config));
            }
            Err(StartError(format!(
                "the server needs these environment variables:\n  {}",
                env.problems.join("\n  ")
            )))
        };
        Self {
            build: Box::new(build),
            built: OnceCell::new(),
        }
    }

    pub(crate) fn set(&mut self, state: S) {
        self.built = OnceCell::from(Arc::new(state));
    }

    pub(crate) async fn get(&self) -> Result<Arc<S>, StartError> {
        let build = || async {
            let state = (self.build)()?.await;
            state.map(Arc::new).map_err(|error| {
                StartError(format!(
                    "the server's state cannot be built: {}",
                    with_causes(&*error)
                ))
            })
        };
        self.built.get_or_try_init(build).await.cloned()
    }
}
