//! The rules, one to a file.

use super::Rule;

mod overlapping_tools;

/// Every rule, in the order of the manual.
pub static RULES: &[&Rule] = &[&overlapping_tools::RULE];
