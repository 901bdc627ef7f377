//! A search over an API's manual, as an MCP server.

#[rustfmt::skip]
pub mod generated;

mod completions;
mod resources;
mod state;
mod tools;

use mcp_runtime::Server;

pub use state::State;

/// The server, ready to run or to test.
pub fn server() -> Server<State> {
    generated::server(State::new)
}
