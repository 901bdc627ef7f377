use mcp_runtime::{Context, ToolError, mcp_tool};

use crate::generated::types::{Order, OrderStatus};
use crate::state::State;

/// A large order has been approved by the time that this runs.
#[mcp_tool]
async fn place_order(
    ctx: &Context<State>,
    product_id: u32,
    quantity: u32,
) -> Result<Order, ToolError> {
    let product = ctx.state().product(product_id).ok_or_else(|| {
        format!("There is no product {product_id}. Find one with search_products.")
    })?;
    if !product.available {
        return Err(format!("{} is out of stock. Nothing was ordered.", product.title).into());
    }
    let cents = (product.price * 100.0).round() * f64::from(quantity);
    let mut orders = ctx.state().orders.lock().await;
    let order = Order {
        order_id: u32::try_from(orders.len() + 1)?,
        product_id,
        quantity,
        total: cents / 100.0,
        status: OrderStatus::Placed,
    };
    orders.push(order.clone());
    Ok(order)
}
