//! Sorts a tool's text into what it claims, what it denies, and what it sends to another tool.

use std::collections::HashMap;

use serde_json::Value;

use super::super::text::{names_tool, sentences};
use super::super::{Object, ToolDef};
use super::Place;

/// Hosts cut descriptions well before this many bytes.
const LONGEST_TEXT: usize = 8192;
const MOST_PARAMETERS: usize = 64;
const MOST_CHOICES: usize = 32;

/// The texts that count for or against one tool.
#[derive(Default)]
pub(super) struct Passages<'a> {
    pub(super) claimed: Vec<(Place, &'a str)>,
    pub(super) denied: Vec<&'a str>,
}

/// The passages of each tool, in the tools' order.
pub(super) fn sort<'a>(tools: &[&'a ToolDef]) -> Vec<Passages<'a>> {
    let positions: HashMap<&str, usize> = (tools.iter().enumerate())
        .map(|(at, tool)| (tool.name.as_str(), at))
        .collect();
    let mut all: Vec<Passages> = tools.iter().map(|_| Passages::default()).collect();
    for (at, tool) in tools.iter().enumerate() {
        let own = &mut all[at];
        own.claimed.push((Place::Name, &tool.name));
        own.claimed
            .extend(tool.title.as_deref().map(|title| (Place::Title, title)));
        let mut referrals: Vec<(Option<usize>, &str)> = (tool.use_instead.iter())
            .map(|(name, case)| (positions.get(name.as_str()).copied(), clip(case)))
            .collect();
        let described = (sentences(clip(&tool.description)).into_iter())
            .enumerate()
            .map(|(nth, text)| match nth {
                0 => (Place::Opening, text),
                _ => (Place::Description, text),
            });
        let occasions = (tool.use_when.iter())
            .flat_map(|case| sentences(clip(case)))
            .map(|text| (Place::UseWhen, text));
        for (place, sentence) in described.chain(occasions) {
            for clause in clauses(sentence) {
                let sibling = (mentions(clause))
                    .filter_map(|(start, name)| Some((start, name, *positions.get(name)?)))
                    .find(|(_, name, other)| *other != at && names_tool(clause, name));
                match sibling {
                    Some((start, _, other)) if refers(clause, start) => {
                        referrals.push((Some(other), clause));
                    }
                    _ => {
                        let (claimed, denied) = clause.split_at(denial(clause));
                        // A sibling's name is not one of this tool's words.
                        match sibling.filter(|(start, name, _)| start + name.len() <= claimed.len())
                        {
                            Some((start, name, _)) => own.claimed.extend([
                                (place, &claimed[..start]),
                                (place, &claimed[start + name.len()..]),
                            ]),
                            None => own.claimed.push((place, claimed)),
                        }
                        own.denied.push(denied);
                    }
                }
            }
        }
        parameters(&tool.input_schema, &mut own.claimed);
        own.denied.extend(referrals.iter().map(|(_, case)| *case));
        for (sibling, case) in referrals {
            if let Some(sibling) = sibling {
                all[sibling].claimed.push((Place::Referral, case));
            }
        }
    }
    all
}

/// For each tool, the prose that says what it is for: its own, less what it denies or sends
/// elsewhere, and what other tools send to it.
pub fn own_sentences<'a>(tools: &[&'a ToolDef]) -> Vec<Vec<(Place, &'a str)>> {
    let telling = |passages: Passages<'a>| {
        let mut claimed = passages.claimed;
        claimed.retain(|(_, text)| text.contains(char::is_alphanumeric));
        claimed
    };
    sort(tools).into_iter().map(telling).collect()
}

fn clip(text: &str) -> &str {
    let end = (0..=LONGEST_TEXT.min(text.len()))
        .rfind(|end| text.is_char_boundary(*end))
        .unwrap_or(0);
    &text[..end]
}

fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    (sentence.split(['；', '—']))
        .flat_map(|part| part.split("; "))
        .flat_map(|part| part.split(" - "))
}

/// Each run of characters that could be a tool's name, with where it starts.
pub(super) fn mentions(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"_-.".contains(letter))
        .map(|run| run.trim_matches(['.', '-']))
        .filter(|run| !run.is_empty())
        .map(|run| (run.as_ptr().addr() - text.as_ptr().addr(), run))
}

/// Whether a clause sends a case to the tool whose name begins at `start`, and does not just name a step.
fn refers(clause: &str, start: usize) -> bool {
    const POINTERS: &[&str] = &["use", "call", "prefer", "see", "try"];
    const STEPS: &[&str] = &["first", "before", "after", "then", "with", "this"];
    let among = |list: &[&str], word: &str| list.iter().any(|one| one.eq_ignore_ascii_case(word));
    let before = &clause[..start];
    let mut lead = (before.rsplit(|letter: char| !letter.is_alphanumeric()))
        .filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("the"));
    let points = lead
        .next()
        .is_some_and(|word| among(POINTERS, word) || word.ends_with('用'));
    let words = || mentions(clause).map(|(_, word)| word);
    points
        && (words().any(|word| word.eq_ignore_ascii_case("instead"))
            || !(words().any(|word| among(STEPS, word)) || clause.contains(['先', '后'])))
}

/// Where a clause begins to say what the tool is not for, or its end.
fn denial(clause: &str) -> usize {
    const ENGLISH: &[&str] = &[
        "not for",
        "do not ",
        "don't ",
        "does not ",
        "doesn't ",
        "never ",
        "cannot ",
        "can't ",
        "will not ",
        "should not ",
        "instead of ",
        "rather than ",
        ", not ",
        "(not ",
        "not to be ",
        "not intended",
        "not suitable",
        "avoid using",
    ];
    const CHINESE: &[&str] = &[
        "不要",
        "不适用",
        "不用于",
        "不能",
        "不支持",
        "请勿",
        "而非",
        "而不是",
    ];
    let lower = clause.to_ascii_lowercase();
    // "When you do not know the id" is a case for the tool.
    let is_condition = |at: usize| {
        mentions(&lower[..at])
            .any(|(_, word)| ["when", "if", "that", "which", "who", "you"].contains(&word))
    };
    (ENGLISH.iter().chain(CHINESE))
        .filter_map(|cue| lower.find(cue))
        .filter(|at| !is_condition(*at))
        .min()
        .unwrap_or(clause.len())
}

fn parameters<'a>(schema: &'a Object, claimed: &mut Vec<(Place, &'a str)>) {
    let properties = schema.get("properties").and_then(Value::as_object);
    for (name, schema) in properties.into_iter().flatten().take(MOST_PARAMETERS) {
        let described = (schema["description"].as_str())
            .and_then(|text| sentences(clip(text)).first().copied());
        let choices = [&schema["enum"], &schema["items"]["enum"]]
            .into_iter()
            .filter_map(Value::as_array)
            .flatten()
            .filter_map(Value::as_str)
            .take(MOST_CHOICES);
        let texts = [name.as_str()].into_iter().chain(described).chain(choices);
        claimed.extend(texts.map(|text| (Place::Parameter, clip(text))));
    }
}
