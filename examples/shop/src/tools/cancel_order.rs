use mcp_runtime::{Context, ToolError, mcp_tool};

use crate::generated::types::{Order, OrderStatus};
use crate::state::State;

/// Runs only after a yes.
#[mcp_tool]
async fn cancel_order(ctx: &Context<State>, order_id: u32) -> Result<Order, ToolError> {
    let mut orders = ctx.state().orders.lock().await;
    let order = orders
        .iter_mut()
        .find(|order| order.order_id == order_id)
        .ok_or_else(|| format!("There is no order {order_id}. Ask the shopper for its number."))?;
    order.status = OrderStatus::Cancelled;
    Ok(order.clone())
}
