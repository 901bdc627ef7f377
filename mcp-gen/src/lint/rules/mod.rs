//! The rules, one to a file.

use super::Rule;

mod duplicate_name;
pub(super) mod incomplete_source;
mod missing_enum;
mod missing_use_when;
mod mixed_naming;
mod overlapping_tools;
mod prose;
mod schema_mismatch;
mod too_many_lookups;
mod unknown_tool_reference;
pub(super) mod unused_allow;
mod vague_description;
mod vague_name;
mod vague_parameter;

/// Every rule, in the order of the manual.
pub static RULES: &[&Rule] = &[
    &overlapping_tools::RULE,
    &vague_name::RULE,
    &vague_description::RULE,
    &vague_parameter::RULE,
    &missing_use_when::RULE,
    &too_many_lookups::RULE,
    &unknown_tool_reference::RULE,
    &schema_mismatch::RULE,
    &missing_enum::RULE,
    &mixed_naming::RULE,
    &duplicate_name::RULE,
    &incomplete_source::RULE,
    &unused_allow::RULE,
];
