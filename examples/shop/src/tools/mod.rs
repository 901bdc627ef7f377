mod cancel_order;
mod check_inventory;
mod place_order;
mod search_products;
