//! A generated server that the runtime's tests run against.

#[rustfmt::skip]
pub mod generated;
mod completions;
mod policies;
mod prompts;
mod resources;
pub mod state;
mod tools;

use mcp_runtime::Server;

use crate::state::State;

/// The server.
pub fn server() -> Server<State> {
    generated::server(State::new)
}
