//! Runs the rules.

use super::{Finding, Input, RULES, Settings};
use crate::catalog::Catalog;
use crate::source::Sources;
use crate::text::Lexicon;

/// What the rules find in these catalogs, each with its rule's name as its code.
pub fn check(catalogs: &[Catalog], sources: &Sources, settings: &Settings) -> Vec<Finding> {
    let lexicon = &Lexicon::new(&settings.synonyms);
    let input = Input {
        catalogs,
        sources,
        settings,
        lexicon,
    };
    let mut findings = Vec::new();
    for rule in RULES {
        for mut finding in (rule.check)(&input) {
            finding.diagnostic.code = Some(rule.name);
            findings.push(finding);
        }
    }
    findings
}
