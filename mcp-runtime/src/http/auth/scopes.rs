//! The scopes that a server has, and that a request needs.

use std::collections::BTreeSet;

use rmcp::model::ClientRequest;

use crate::Caller;
use crate::pipeline::Core;

pub(super) fn supported<S>(core: &Core<S>) -> Vec<String> {
    let tools = core.tools.entries().flat_map(|tool| &tool.def.scopes);
    let sorted: BTreeSet<_> = tools.cloned().collect();
    sorted.into_iter().collect()
}

/// From the message that will be served, since headers may say something else or nothing.
pub(super) fn needed<S>(core: &Core<S>, request: &ClientRequest) -> Vec<String> {
    let scopes = match request {
        ClientRequest::CallToolRequest(call) => core
            .tools
            .get(&call.params.name)
            .map(|tool| &tool.def.scopes),
        _ => None,
    };
    scopes.cloned().unwrap_or_default()
}

/// Adds the scopes that those of the caller imply, at any remove.
pub(super) fn widen(caller: &mut Caller, implied: &[(String, String)]) {
    let Some(held) = &mut caller.scopes else {
        return;
    };
    while let Some((_, narrow)) = implied
        .iter()
        .find(|(broad, narrow)| held.contains(broad) && !held.contains(narrow))
    {
        held.push(narrow.clone());
    }
}
