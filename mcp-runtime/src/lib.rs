//! What a generated server links.

#[doc(hidden)]
pub mod contract;
