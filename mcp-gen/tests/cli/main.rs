//! The `mcp-gen` binary, run as a user runs it.

mod build;
mod call;
mod cargo;
mod code;
mod init;
mod rebuild;
mod sandbox;
