//! An outdoor clothing shop, as an MCP server.

#[rustfmt::skip]
pub mod generated;
pub mod state;
mod tools;

use mcp_runtime::Server;

use crate::state::State;

/// The server, ready to run or to test.
pub fn server() -> Server<State> {
    generated::server(State::new)
}
