//! Answers rmcp's calls from the server's definition.

use std::sync::Arc;

use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, DiscoverResult, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Caller;
use crate::pipeline::Core;

/// How long a client may keep a list. Lists change only when the server is deployed again.
const LIST_TTL_MS: u64 = 5 * 60 * 1000;

pub(crate) struct Protocol<S>(pub(crate) Arc<Core<S>>);

impl<S: Send + Sync + 'static> ServerHandler for Protocol<S> {
    fn get_info(&self) -> ServerConfig {
        let info = &self.0.info;
        let mut implementation = Implementation::new(&info.name, &info.version);
        implementation.title.clone_from(&info.title);
        implementation.description.clone_from(&info.description);
        implementation.icons = (!info.icons.is_empty())
            .then(|| to_model(info.icons.clone()).ok())
            .flatten();
        let mut capabilities = ServerCapabilities::default();
        capabilities.tools = self.0.tools.entries().next().map(|_| Default::default());
        let mut config = ServerConfig::new(capabilities).with_server_info(implementation);
        config.instructions.clone_from(&info.instructions);
        config
    }

    async fn discover(&self, _: RequestContext<RoleServer>) -> Result<DiscoverResult, ErrorData> {
        let result = DiscoverResult::from_server_info(
            self.supported_protocol_versions().into_owned(),
            self.get_info(),
        );
        Ok(result
            .with_ttl_ms(LIST_TTL_MS)
            .with_cache_scope(CacheScope::Public))
    }

    async fn list_tools(
        &self,
        page: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        refuse_cursor(page)?;
        let caller = Caller::of(&request);
        let tools = self
            .0
            .tools
            .visible_to(&caller)
            .map(|entry| to_model(entry.def.served()))
            .collect::<Result<_, _>>()?;
        Ok(ListToolsResult::with_all_items(tools)
            .with_ttl_ms(LIST_TTL_MS)
            .with_cache_scope(CacheScope::Public))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        to_model(self.0.tools.get(name)?.def.served()).ok()
    }

    async fn call_tool(
        &self,
        params: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        self.0.call(params, request).await
    }
}

/// Lists come whole, since several hosts read only the first page. So no cursor is ours.
fn refuse_cursor(page: Option<PaginatedRequestParams>) -> Result<(), ErrorData> {
    match page
        .and_then(|page| page.cursor)
        .filter(|cursor| !cursor.is_empty())
    {
        Some(_) => Err(ErrorData::invalid_params(
            "Unknown cursor: ask for the list without one.",
            None,
        )),
        None => Ok(()),
    }
}

fn to_model<T: DeserializeOwned>(served: impl Into<Value>) -> Result<T, ErrorData> {
    T::deserialize(served.into())
        .map_err(|error| ErrorData::internal_error(error.to_string(), None))
}
