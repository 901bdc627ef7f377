//! A module for each completion. `mcp-gen build` adds a line here for each new stub.

mod manual_page_slug;
