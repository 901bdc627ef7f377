//! The runtime's behaviour, seen through the lab server.

mod arguments;
mod framing;
mod process;
mod results;
mod running;
mod support;
