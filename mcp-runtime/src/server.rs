//! Starts a server.

use std::borrow::Cow;
use std::io::Write as _;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory as _, FromArgMatches as _};
use tokio::sync::Semaphore;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::approval::{CommandApprover, DynApprover};
use crate::asking::Rounds;
use crate::audit::AuditLog;
use crate::code_first::{CodeTool, Declared};
use crate::contract::ServerDef;
use crate::discovery::Front;
use crate::erased::{Binding, Bindings};
use crate::pipeline::{Core, Extras};
use crate::registry::Registry;
use crate::shelf::Shelf;
use crate::state::{BuildState, FromEnv, LazyState};
use crate::{Approver, BoxError, Discovery, Notifier, Options, StartError, stdio};

/// A manifest's server with its handlers, ready to run. The generated `server` function makes one.
#[must_use]
pub struct Server<S> {
    /// A `ServerDef` in JSON.
    definition: Cow<'static, str>,
    declared: Vec<Declared<S>>,
    instructions: Option<String>,
    bindings: Vec<Binding<S>>,
    state: LazyState<S>,
    options: Option<Options>,
    notifier: Notifier,
    extras: Extras,
    approver: Option<Arc<dyn DynApprover>>,
}

/// Joins the generated definition, the state's builder and the handlers.
pub fn server<S, C: FromEnv>(
    definition: &'static str,
    state: impl BuildState<C, S>,
    bindings: Vec<Binding<S>>,
) -> Server<S> {
    Server {
        definition: definition.into(),
        declared: Vec::new(),
        instructions: None,
        bindings,
        state: LazyState::new(state),
        options: None,
        notifier: Notifier::new(),
        extras: Extras::default(),
        approver: None,
    }
}

impl Server<()> {
    /// A server with no manifest and no state. Add its tools with [`Self::with_tool`].
    pub fn new(name: &str, version: &str) -> Self {
        Self::stateful(name, version, || async { Ok::<_, BoxError>(()) })
    }
}

impl<S: Send + Sync + 'static> Server<S> {
    /// A server with no manifest, whose state an async function builds before the first message.
    pub fn stateful<E, Building>(
        name: &str,
        version: &str,
        state: impl Fn() -> Building + Send + Sync + 'static,
    ) -> Self
    where
        Building: Future<Output = Result<S, E>> + Send + 'static,
        E: Into<BoxError>,
    {
        let definition = serde_json::json!({"server": {"name": name, "version": version}});
        Self {
            definition: definition.to_string().into(),
            ..server("", move |()| state(), Vec::new())
        }
    }

    /// Adds a code-first tool, by its function's name: `with_tool::<convert>()`.
    pub fn with_tool<T: CodeTool<S>>(mut self) -> Self {
        self.declared.push(T::declare());
        self
    }

    /// Tells models how to use the server, in place of a manifest's `instructions`.
    pub fn with_instructions(mut self, instructions: impl Into<String>) -> Self {
        self.instructions = Some(instructions.into());
        self
    }

    /// Uses these options, and leaves the command line alone.
    pub fn with_options(mut self, options: Options) -> Self {
        self.options = Some(options);
        self
    }

    /// Uses this state, and does not build one from the environment.
    pub fn with_state(mut self, state: S) -> Self {
        self.state.set(state);
        self
    }

    /// Tells this server's clients of changes, from outside any handler.
    pub fn notifier(&self) -> &Notifier {
        &self.notifier
    }

    /// Declares that its lists change, through [`Notifier::set_offered`]. Clients are then told, and do not cache them.
    pub fn with_changing_lists(mut self) -> Self {
        self.extras.changing_lists = true;
        self
    }

    /// Declares the `logging` capability, so that [`Context::log`](crate::Context::log) reaches the client.
    pub fn with_client_logging(mut self) -> Self {
        self.extras.client_logging = true;
        self
    }

    /// Has this decide on approvals, in place of the client's user.
    pub fn with_approver(mut self, approver: impl Approver) -> Self {
        self.approver = Some(Arc::new(approver));
        self
    }

    /// Does all that `main` needs: reads the flags, logs to standard error, and serves until the
    /// client leaves. A failure is printed.
    pub fn run(self) -> ExitCode {
        install_logging();
        // With few cores, spare workers keep calls moving past an async handler that blocks.
        let workers = std::thread::available_parallelism()
            .map_or(0, usize::from)
            .max(4);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(workers)
            .enable_all()
            .build();
        let outcome = runtime
            .map_err(|error| StartError(format!("the async runtime cannot start: {error}")))
            .and_then(|runtime| {
                let outcome = runtime.block_on(self.serve());
                // A handler that is still blocking has had its grace period.
                runtime.shutdown_background();
                outcome
            });
        match outcome {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                _ = writeln!(std::io::stderr(), "error: {error}");
                ExitCode::FAILURE
            }
        }
    }

    /// Like [`Self::run`], on your own tokio runtime and with your own logging.
    ///
    /// # Errors
    ///
    /// If the state cannot be built, or the transport cannot be opened.
    pub async fn serve(self) -> Result<(), StartError> {
        let core = self.into_core(options_from_command_line)?;
        if core.options.print_tools {
            return print_tools(&core);
        }
        #[cfg(feature = "http")]
        if let Some(address) = core.options.http.address {
            return crate::http::serve(core, address).await;
        }
        // Before the state is built, since that may print too.
        let (input, output) = stdio::take_descriptors().map_err(|error| {
            StartError(format!(
                "standard input and output cannot be taken over: {error}"
            ))
        })?;
        core.state.get().await?;
        stdio::serve(core, input, output).await
    }

    /// The route `/mcp` with its checks, to merge into an [`axum::Router`] of your own.
    ///
    /// The command line is left alone: options come from [`Self::with_options`], or else from
    /// their environment variables.
    ///
    /// # Errors
    ///
    /// If an option is invalid, or the state cannot be built.
    #[cfg(feature = "http")]
    pub async fn into_router(self) -> Result<axum::Router, StartError> {
        self.into_router_until(std::future::pending()).await
    }

    /// Like [`Self::into_router`], and closes notification streams once `stopping` completes.
    /// They have no end of their own, so a graceful shutdown would wait for them for ever.
    ///
    /// # Errors
    ///
    /// If an option is invalid, or the state cannot be built.
    #[cfg(feature = "http")]
    pub async fn into_router_until(
        mut self,
        stopping: impl Future<Output = ()> + Send + 'static,
    ) -> Result<axum::Router, StartError> {
        let options = match self.options.take() {
            Some(options) => options,
            None => <Options as clap::Parser>::try_parse_from([""]).map_err(|error| {
                StartError(format!("an MCP_SERVER_* variable is invalid: {error}"))
            })?,
        };
        let shutdown = crate::http::Shutdown::default();
        let router = crate::http::router(self.into_core(|_| options)?, None, &shutdown).await?;
        tokio::spawn(async move {
            stopping.await;
            shutdown.draining.cancel();
        });
        Ok(router)
    }

    pub(crate) fn into_core(
        self,
        options: impl FnOnce(&ServerDef) -> Options,
    ) -> Result<Arc<Core<S>>, StartError> {
        let mut definition: ServerDef =
            serde_json::from_str(&self.definition).map_err(|error| {
                StartError(format!(
                    "src/generated/server.json is damaged ({error}): run `mcp-gen build`"
                ))
            })?;
        let options = self.options.unwrap_or_else(|| options(&definition));
        let approver = match (self.approver, &options.approver_command) {
            (Some(_), Some(_)) => return Err(StartError(
                "this server has an approver of its own, so it does not take --approver-command"
                    .into(),
            )),
            (None, Some(command)) => Some(Arc::new(CommandApprover::new(command)) as _),
            (own, None) => own,
        };
        let rounds = Rounds::new(&definition.server.name, &options)?;
        definition.server.instructions = self.instructions.or(definition.server.instructions);
        let mut bindings = self.bindings;
        for declared in self.declared {
            definition
                .tools
                .push(declared.served().map_err(StartError)?);
            bindings.push(declared.binding);
        }
        let mut bindings = Bindings::new(bindings);
        let tools = Registry::new(
            definition.tools,
            &mut bindings,
            &options,
            self.notifier.clone(),
        )?;
        let searches = options.discovery == Discovery::Search && tools.has_any();
        Ok(Arc::new(Core {
            info: definition.server,
            front: searches.then(|| Front::new(&tools, definition.synonyms)),
            tools,
            shelf: Shelf::new(definition.resources, definition.prompts, &mut bindings)?,
            notifier: self.notifier,
            extras: self.extras,
            state: self.state,
            approver,
            rounds,
            audit: options
                .audit_log
                .clone()
                .filter(|_| !options.print_tools)
                .map(AuditLog::new)
                .transpose()?,
            in_flight: Semaphore::new(options.max_in_flight),
            options,
        }))
    }
}

fn options_from_command_line(definition: &ServerDef) -> Options {
    let server = &definition.server;
    let about = server
        .description
        .clone()
        .unwrap_or_else(|| format!("The {} MCP server", server.name));
    let command = Options::command()
        .name(server.name.clone())
        .version(server.version.clone())
        .about(about);
    Options::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}

fn print_tools<S>(core: &Core<S>) -> Result<(), StartError> {
    let tools = core.list(core.tools.entries());
    match writeln!(
        std::io::stdout(),
        "{:#}",
        serde_json::json!({ "tools": tools })
    ) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(StartError(format!("the tools cannot be printed: {error}")))
        }
        _ => Ok(()),
    }
}

/// Logs to standard error as `RUST_LOG` says, unless the program has a subscriber already.
fn install_logging() {
    let chosen = std::env::var("RUST_LOG")
        .ok()
        .filter(|text| !text.is_empty())
        .and_then(|text| text.parse::<Targets>().ok());
    let mut filter = chosen.unwrap_or_else(|| Targets::new().with_default(LevelFilter::INFO));
    // rmcp logs whole requests, sensitive arguments included, so it must be asked for by name.
    if !filter.iter().any(|(target, _)| target.starts_with("rmcp")) {
        filter = filter.with_target("rmcp", LevelFilter::ERROR);
    }
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr);
    _ = tracing_subscriber::registry()
        .with(filter)
        .with(lines)
        .try_init();
}
