//! What a tool must be given, and whether a request that suits another tool would supply it.

use serde_json::Value;

use crate::contract::Object;
use crate::text::{Concept, Lexicon};

const MOST_PARAMETERS: usize = 64;

/// Names of a parameter that holds the request itself.
const QUERIES: &[&str] = &[
    "query",
    "q",
    "keyword",
    "keywords",
    "search",
    "term",
    "terms",
    "filter",
    "question",
    "prompt",
    "input",
    "pattern",
    "jql",
    "cql",
    "关键词",
];
/// Names of a parameter that picks one thing, and says nothing about what kind of thing.
const HANDLES: &[&str] = &[
    "id",
    "ids",
    "identifier",
    "name",
    "names",
    "key",
    "keys",
    "number",
    "uuid",
    "slug",
    "path",
    "ref",
];
/// Names of a parameter that holds the text to write or to look for.
const TEXTS: &[&str] = &["text", "content", "body", "message", "value", "data"];
/// Names of a parameter that chooses among the jobs of a generic tool.
const SELECTORS: &[&str] = &[
    "kind",
    "type",
    "method",
    "operation",
    "action",
    "resource",
    "entity",
    "mode",
    "version",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Query,
    Handle,
    Text,
    Selector,
    Other,
}

pub(super) struct Input {
    pub(super) kind: Kind,
    /// What its name says beyond its kind: `customer` of `customer_id`.
    pub(super) about: Vec<Concept>,
    described: Vec<Concept>,
    /// The members of its enum.
    choices: Vec<Concept>,
    pub(super) required: bool,
    pub(super) is_list: bool,
}

pub(super) struct Inputs(Vec<Input>);

impl Inputs {
    pub(super) fn new(schema: &Object, lexicon: &Lexicon) -> Self {
        let required = schema
            .get("required")
            .and_then(Value::as_array)
            .map(Vec::as_slice)
            .unwrap_or_default();
        let properties = schema
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flatten();
        let inputs = properties.take(MOST_PARAMETERS).map(|(name, schema)| {
            let words = lexicon.name_words(name);
            let kind_of = |text: &str| {
                let kinds = [
                    (QUERIES, Kind::Query),
                    (HANDLES, Kind::Handle),
                    (TEXTS, Kind::Text),
                    (SELECTORS, Kind::Selector),
                ];
                kinds
                    .into_iter()
                    .find(|(names, _)| names.iter().any(|known| known.eq_ignore_ascii_case(text)))
                    .map(|(_, kind)| kind)
            };
            let is_query = words
                .iter()
                .any(|word| kind_of(word.text) == Some(Kind::Query));
            let kind = if is_query {
                Kind::Query
            } else {
                words
                    .last()
                    .and_then(|word| kind_of(word.text))
                    .unwrap_or(Kind::Other)
            };
            let is_required = required.iter().take(MOST_PARAMETERS).any(|one| one == name);
            let description = schema
                .get("description")
                .and_then(Value::as_str)
                .unwrap_or_default();
            let opening = crate::text::first_sentence(description);
            let members = schema
                .get("enum")
                .and_then(Value::as_array)
                .into_iter()
                .flatten()
                .take(MOST_PARAMETERS)
                .filter_map(Value::as_str);
            Input {
                kind,
                about: words
                    .iter()
                    .filter(|word| word.is_content() && kind_of(word.text).is_none())
                    .map(|word| word.sense.concept)
                    .collect(),
                described: lexicon
                    .words(if is_required { opening } else { "" })
                    .iter()
                    .filter(|word| word.is_content())
                    .map(|word| word.sense.concept)
                    .collect(),
                choices: members
                    .flat_map(|member| lexicon.name_words(member))
                    .map(|word| word.sense.concept)
                    .collect(),
                required: is_required,
                is_list: schema.get("type").is_some_and(|kind| kind == "array"),
            }
        });
        Self(inputs.collect())
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Input> {
        self.0.iter()
    }

    pub(super) fn required(&self) -> impl Iterator<Item = &Input> {
        self.0.iter().filter(|input| input.required)
    }

    /// The required inputs that `other` has no counterpart of.
    pub(super) fn beyond<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a Input> {
        self.required()
            .filter(|input| !other.0.iter().any(|theirs| input.stands_for(theirs)))
    }

    /// Whether it has to be told which of these things is meant.
    pub(super) fn points_at(&self, concept: Concept) -> bool {
        self.required().any(|input| input.about.contains(&concept))
    }

    /// Whether this is one of the values of a parameter.
    pub(super) fn offers(&self, concept: Concept) -> bool {
        self.0.iter().any(|input| input.choices.contains(&concept))
    }
}

impl Input {
    pub(super) fn stands_for(&self, other: &Self) -> bool {
        let same_subject = !self.about.is_empty() && self.about == other.about;
        let both_required = self.required && other.required;
        let by_kind = match (self.kind, other.kind) {
            (Kind::Query, Kind::Query) => true,
            (Kind::Query, Kind::Text) | (Kind::Text, Kind::Query) => both_required,
            (Kind::Text, Kind::Text) | (Kind::Handle, Kind::Handle) => {
                (self.about.is_empty() || other.about.is_empty())
                    && (both_required || self.about == other.about)
            }
            (Kind::Selector, Kind::Selector) => self.about == other.about,
            _ => false,
        };
        let shared = self
            .described
            .iter()
            .filter(|concept| other.described.contains(concept))
            .count();
        let by_description =
            shared > 0 && shared == self.described.len().max(other.described.len());
        same_subject || by_kind || by_description
    }
}
