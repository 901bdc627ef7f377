//! The real binary under a long mix of calls, and with a client that does not read.
//!
//! `tests/soak.sh` runs these at full size. They read the server's memory from `/proc`.
#![cfg(target_os = "linux")]

mod client;
mod mix;
mod process;
#[allow(dead_code, reason = "only its messages are used")]
#[path = "../runtime/support.rs"]
mod support;
mod unread;
