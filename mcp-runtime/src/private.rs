//! What generated code and macro expansions use. It changes with the generator, and is no promise.

// Public only here, since parts of it serve the CLI alone and would otherwise count as dead.
#[path = "contract/mod.rs"]
pub mod contract;

pub use mcp_derive::check_manifest;

pub use crate::__require_raw_schema as require_raw_schema;
pub use crate::binding::{
    Consulting, ContextOf, Handler, Policy, Running, Tool, UpToDate, blocking, check_parameters,
    decision, parameter, reply,
};
pub use crate::code_first::{Declared, Erased, Fallible, Infallible, Probe, input_schema};
pub use crate::decode::{
    Branches, Decoded, arguments, from_json, from_value, member, optional, required, rest, variant,
};
pub use crate::erased::{Blocks, Bytes, Messages, Output, Text, Typed, bind, bind_with_policy};
pub use crate::server::server;
pub use crate::state::{Env, FromEnv};
