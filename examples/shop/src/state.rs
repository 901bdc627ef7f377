//! What the handlers share.

use mcp_runtime::BoxError;
use tokio::sync::Mutex;

use crate::generated::Config;
use crate::generated::types::{Order, Product};

/// The catalog and the orders.
pub struct State {
    pub(crate) products: Vec<Product>,
    pub(crate) orders: Mutex<Vec<Order>>,
}

impl State {
    /// Reads the catalog.
    pub async fn new(_config: Config) -> Result<Self, BoxError> {
        let rows = csv::Reader::from_reader(&include_bytes!("../data/products.csv")[..]);
        Ok(Self {
            products: rows.into_deserialize().collect::<Result<_, _>>()?,
            orders: Mutex::default(),
        })
    }

    pub(crate) fn product(&self, id: u32) -> Option<&Product> {
        self.products.iter().find(|product| product.id == id)
    }
}
