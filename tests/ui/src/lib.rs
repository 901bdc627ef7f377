//! The correct program that each case in `tests/cases` gets wrong in one way.

#[rustfmt::skip]
pub mod generated;

use mcp_runtime::{BoxError, Context, Server, mcp_tool};

/// Shared by all calls.
pub struct State;

/// Builds the state, from the `Config` of any copy of the generated code.
pub async fn state<C>(_: C) -> Result<State, BoxError> {
    Ok(State)
}

/// The server.
pub fn server() -> Server<State> {
    generated::server(state)
}

#[mcp_tool]
async fn find_books(_ctx: &Context<State>, _limit: Option<u32>, query: String) -> Vec<String> {
    vec![query]
}
