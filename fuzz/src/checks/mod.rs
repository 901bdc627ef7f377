//! The body of each target: a function that panics if the product mishandles these bytes.
//!
//! `mcp-gen/tests/fuzz/` mounts this folder, so `cargo test` runs them on the seeds.

pub mod coercion;
pub mod framing;
pub mod import;
pub mod manifest;
