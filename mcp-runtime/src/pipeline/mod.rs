//! The stages of a call, in their one order, whatever the transport:
//! access, limits, coerce, validate, approve, run, shape the result.

mod arguments;
mod run;
mod shape;

use rmcp::model::{CallToolRequestParams, CallToolResponse, CallToolResult};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};
use tokio::sync::Semaphore;

use crate::contract::ServerInfo;
use crate::registry::Registry;
use crate::state::LazyState;
use crate::{Options, ToolError};

/// All that the calls of one server share.
pub(crate) struct Core<S> {
    pub(crate) info: ServerInfo,
    pub(crate) tools: Registry<S>,
    pub(crate) state: LazyState<S>,
    pub(crate) options: Options,
    in_flight: Semaphore,
}

/// Why a call ended without a result.
enum Stop {
    /// The model can read it and try something else.
    Tool(ToolError),
    /// The request itself is at fault, or the server is.
    Protocol(ErrorData),
}

impl From<ToolError> for Stop {
    fn from(error: ToolError) -> Self {
        Self::Tool(error)
    }
}

impl From<ErrorData> for Stop {
    fn from(error: ErrorData) -> Self {
        Self::Protocol(error)
    }
}

impl<S> Core<S> {
    pub(crate) fn new(
        info: ServerInfo,
        tools: Registry<S>,
        state: LazyState<S>,
        options: Options,
    ) -> Self {
        Self {
            info,
            tools,
            state,
            in_flight: Semaphore::new(options.max_in_flight),
            options,
        }
    }
}

impl<S: Send + Sync + 'static> Core<S> {
    pub(crate) async fn call(
        &self,
        params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        match self.stages(params, request).await {
            Ok(result) => Ok(result.into()),
            Err(Stop::Tool(error)) => {
                Ok(shape::failure(&error, self.options.max_result_bytes).into())
            }
            Err(Stop::Protocol(error)) => Err(error),
        }
    }

    async fn stages(
        &self,
        params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResult, Stop> {
        let tool = self.tools.find(&params.name)?;
        let _place = self.in_flight.try_acquire().map_err(|_| {
            let most = self.options.max_in_flight;
            ToolError::new(format!("The server is busy with {most} calls, its limit, so nothing was run. Try again shortly."))
        })?;
        let schemas = tool.schemas()?;
        let arguments = arguments::coerce(
            tool,
            &schemas.input,
            params.arguments,
            &self.options.ignore_arguments,
        );
        let prepared = arguments::validate(tool, &schemas.input, &arguments)?;
        if tool.def.approval.level.is_guarded() {
            return Err(ToolError::new(
                "This tool needs approval, which this server cannot ask for, so nothing was run.",
            )
            .into());
        }
        let state = self.state.get().await.map_err(ToolError::from)?;
        let timeout = tool
            .def
            .timeout
            .map(|timeout| timeout.0)
            .or(self.options.tool_timeout);
        let output = run::run(&tool.def, prepared, state, request, timeout).await?;
        Ok(shape::success(
            &tool.def,
            schemas.output.as_ref(),
            output,
            self.options.max_result_bytes,
        )?)
    }
}
