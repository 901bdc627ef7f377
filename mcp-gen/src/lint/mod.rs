//! Checks names and descriptions as a model and its host would meet them.

pub mod hosts;
mod rule;
mod rules;
mod run;

pub use rule::{Edit, Finding, Group, Input, Level, Rule, Settings};
pub use rules::RULES;
pub use run::check;
