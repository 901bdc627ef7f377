use mcp_runtime::{Context, mcp_tool};

use crate::generated::tools::check_inventory;
use crate::state::State;

/// An unknown id is an answer, not an error.
#[mcp_tool]
async fn check_inventory(ctx: &Context<State>, product_id: u32) -> check_inventory::Output {
    let product = ctx.state().product(product_id).cloned();
    check_inventory::Output {
        found: product.is_some(),
        product,
    }
}
