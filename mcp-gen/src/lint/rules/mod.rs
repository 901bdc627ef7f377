//! The rules, one to a file.

use super::Rule;

pub(super) mod incomplete_source;
mod overlapping_tools;
pub(super) mod unused_allow;

/// Every rule, in the order of the manual.
pub static RULES: &[&Rule] = &[
    &overlapping_tools::RULE,
    &incomplete_source::RULE,
    &unused_allow::RULE,
];
