//! Checks names and descriptions as a model and its host would meet them.

pub mod hosts;
mod rule;
mod rules;

pub use rule::{Edit, Finding, Group, Input, Level, Rule, Settings};
pub use rules::RULES;
