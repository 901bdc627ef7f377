//! A module for each tool. `mcp-gen build` adds a line here for each new stub.

mod read_page;
mod search_docs;
