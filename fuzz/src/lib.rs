//! What the fuzz targets check, and how they change an input.

pub mod checks;
mod mutate;

// For the runtime's files that `checks::framing` mounts.
use mcp_gen::contract;
pub use mutate::mutate;
