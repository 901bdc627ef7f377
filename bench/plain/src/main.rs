//! The echo server on rmcp's own macros and transports. It checks no length and keeps no limits.

use std::error::Error;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::{ServerHandler, ServiceExt as _, schemars, tool, tool_handler, tool_router};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Arguments {
    text: String,
}

#[derive(Clone)]
struct Echo {
    tools: ToolRouter<Self>,
}

#[tool_router]
impl Echo {
    #[tool(description = "Repeat a text exactly as it was given.")]
    async fn echo(&self, Parameters(arguments): Parameters<Arguments>) -> String {
        arguments.text
    }
}

// The router is built once: the macro's default would build it for each call.
#[tool_handler(router = self.tools)]
impl ServerHandler for Echo {}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let echo = Echo {
        tools: Echo::tool_router(),
    };
    #[cfg(feature = "http")]
    if let Some(address) = std::env::args().nth(2) {
        return serve_http(echo, &address).await;
    }
    echo.serve(rmcp::transport::stdio())
        .await?
        .waiting()
        .await?;
    Ok(())
}

#[cfg(feature = "http")]
async fn serve_http(echo: Echo, address: &str) -> Result<(), Box<dyn Error>> {
    use axum::serve::ListenerExt as _;
    use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
    use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

    // JSON replies are rmcp's faster setting.
    let config = StreamableHttpServerConfig::default().with_json_response(true);
    let service = StreamableHttpService::new(
        move || Ok(echo.clone()),
        LocalSessionManager::default().into(),
        config,
    );
    let listener = tokio::net::TcpListener::bind(address).await?;
    eprintln!("listening on http://{}/mcp", listener.local_addr()?);
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    Ok(axum::serve(listener, axum::Router::new().route_service("/mcp", service)).await?)
}
