use mcp_runtime::{Context, IndexMap, mcp_completion};

use crate::state::State;

#[mcp_completion]
async fn manual_page_slug(
    ctx: &Context<State>,
    value: String,
    _arguments: IndexMap<String, String>,
) -> Vec<String> {
    let slugs = ctx.state().slugs().filter(|slug| slug.starts_with(&value));
    slugs.map(str::to_owned).collect()
}
