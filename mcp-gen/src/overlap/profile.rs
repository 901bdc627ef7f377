//! What a tool's name and description say that it does, and to what.

use std::collections::BTreeMap;

use super::inputs::Inputs;
use crate::contract::ToolDef;
use crate::text::{self, Action, Class, Concept, Lexicon, Word};

/// Routing text comes first, and what follows this many sentences is a manual.
const MOST_SENTENCES: usize = 8;
const MOST_WORDS: usize = 80;

/// The part that a word plays in a description, from the strongest claim to none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// What the first sentence's verb acts on: "Get the *changelog*".
    Object,
    /// What the first sentence adds to that: "..., including *sizes*".
    Extra,
    /// What a later sentence says that the tool gives.
    Later,
    /// How the thing is chosen: "by *email*".
    Key,
    /// Where it is: "in a *repository*".
    Scope,
    /// Any other mention.
    Aside,
    /// What the tool does not do.
    Denied,
}

/// A word of a description, in its strongest role.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mention<'a> {
    pub(super) word: Word<'a>,
    pub(super) role: Role,
    pub(super) in_lead: bool,
}

/// What a tool does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Known(Action),
    /// A verb that the lexicon lacks, which fits only itself.
    Other(Concept),
}

pub(super) struct Profile<'a> {
    pub(super) def: &'a ToolDef,
    /// Empty if neither the name nor the description has a verb.
    pub(super) verbs: Vec<Verb>,
    /// The word that the first verb came from.
    pub(super) verb_word: Option<Word<'a>>,
    /// The name's words that say what the tool is about.
    pub(super) topic: Vec<Word<'a>>,
    /// Those of them that follow `with`: something added to the result.
    pub(super) additions: Vec<Concept>,
    pub(super) mentions: BTreeMap<Concept, Mention<'a>>,
    /// The words of what it says about when to use it.
    pub(super) occasion: Option<Vec<Concept>>,
    /// It says that it handles several things at once.
    pub(super) is_batch: bool,
    pub(super) inputs: Inputs,
}

impl<'a> Profile<'a> {
    pub(super) fn new(def: &'a ToolDef, lexicon: &Lexicon) -> Self {
        let mut name = lexicon.name_words(&def.name);
        name.truncate(MOST_WORDS);
        let all = text::sentences(&def.description);
        let prose: Vec<&str> = all
            .into_iter()
            .filter(|sentence| !is_label(sentence))
            .take_while(|sentence| !opens_reference(sentence))
            .take(MOST_SENTENCES)
            .collect();
        let read = |sentence: &'a str| {
            let mut words = lexicon.words(sentence);
            words.truncate(MOST_WORDS);
            words
        };
        let lead = prose.first().copied().map(read).unwrap_or_default();
        let lead_verb = lead_verb(&lead, &name);
        let name_verbs = name_verbs(&name, lead_verb.map(|at| lead[at]));

        let verb_words: Vec<Word> = match name_verbs.is_empty() {
            true => lead_verb.map(|at| lead[at]).into_iter().collect(),
            false => name_verbs.iter().map(|at| name[*at]).collect(),
        };
        let is_topic = |(at, word): &(usize, &Word)| word.is_content() && !name_verbs.contains(at);
        let with = name
            .iter()
            .position(|word| word.text.eq_ignore_ascii_case("with"));
        let object = lead
            .iter()
            .skip(lead_verb.unwrap_or(0))
            .take_while(|word| word.sense.class != Class::Scope)
            .take(4);
        let mut profile = Self {
            def,
            verbs: verb_words
                .iter()
                .map(|word| {
                    word.sense
                        .action
                        .map_or(Verb::Other(word.sense.concept), Verb::Known)
                })
                .collect(),
            verb_word: verb_words.first().copied(),
            topic: name
                .iter()
                .enumerate()
                .filter(is_topic)
                .map(|(_, word)| *word)
                .collect(),
            additions: name
                .iter()
                .skip(with.unwrap_or(name.len()))
                .map(|word| word.sense.concept)
                .collect(),
            mentions: BTreeMap::new(),
            occasion: None,
            is_batch: name
                .iter()
                .chain(object)
                .any(|word| word.sense.class == Class::Many),
            inputs: Inputs::new(&def.input_schema, lexicon),
        };
        let telling = verb_words.iter().filter(|word| is_telling(word, lexicon));
        profile
            .topic
            .extend(telling.filter(|_| !name_verbs.is_empty()));

        profile.note(&lead, lead_verb, true, lexicon);
        for sentence in prose.iter().skip(1).copied().chain(def.use_when.as_deref()) {
            let words = read(sentence);
            let is_occasion =
                Some(sentence) == def.use_when.as_deref() || text::says_when(sentence);
            if is_occasion {
                let concepts = words
                    .iter()
                    .filter(|word| word.is_content() || word.sense.class == Class::Negation);
                profile
                    .occasion
                    .get_or_insert_default()
                    .extend(concepts.map(|word| word.sense.concept));
            }
            profile.note(&words, None, false, lexicon);
        }
        profile
    }

    /// Records each word of a sentence in the role that the small words around it give it.
    fn note(&mut self, words: &[Word<'a>], verb: Option<usize>, in_lead: bool, lexicon: &Lexicon) {
        let (object, extra) = if in_lead {
            (Role::Object, Role::Extra)
        } else {
            (Role::Later, Role::Later)
        };
        let mut role = object;
        // In "details of an order", the order is still the object.
        let mut has_object = false;
        for (at, word) in words.iter().enumerate() {
            if Some(at) == verb {
                (role, has_object) = (object, false);
                if !is_telling(word, lexicon) {
                    continue;
                }
            }
            role = match word.sense.class {
                _ if role == Role::Denied => role,
                Class::Negation => Role::Denied,
                Class::Claim => extra,
                Class::Clause => Role::Aside,
                Class::Key if role != Role::Aside => Role::Key,
                Class::Scope if role != Role::Aside && (has_object || at == 0) => Role::Scope,
                _ => role,
            };
            if word.is_content()
                && (Some(at) == verb || !word.sense.is_mostly_verb || is_telling(word, lexicon))
            {
                has_object |= Some(at) != verb;
                let mention = Mention {
                    word: *word,
                    role,
                    in_lead,
                };
                let known = self.mentions.entry(word.sense.concept).or_insert(mention);
                known.role = known.role.min(role);
            }
        }
    }

    pub(super) fn names(&self, concept: Concept) -> bool {
        self.topic.iter().any(|word| word.sense.concept == concept)
    }

    pub(super) fn role(&self, concept: Concept) -> Option<Role> {
        self.mentions.get(&concept).map(|mention| mention.role)
    }

    /// Whether it speaks of this at all, other than to deny it.
    pub(super) fn knows(&self, concept: Concept) -> bool {
        self.names(concept) || self.role(concept).is_some_and(|role| role != Role::Denied)
    }

    pub(super) fn knows_in_lead(&self, concept: Concept) -> bool {
        self.mentions
            .get(&concept)
            .is_some_and(|mention| mention.in_lead)
    }

    /// The words of the first sentence.
    pub(super) fn lead(&self) -> impl Iterator<Item = &Mention<'a>> {
        self.mentions.values().filter(|mention| mention.in_lead)
    }

    pub(super) fn does(&self, action: &str) -> bool {
        self.verbs
            .iter()
            .any(|verb| matches!(verb, Verb::Known(known) if known.0 == action))
    }
}

/// A heading or a tag before the description proper: `## Search`, `Notion |`.
fn is_label(sentence: &str) -> bool {
    sentence.starts_with('#')
}

/// The start of a docstring's reference part.
fn opens_reference(sentence: &str) -> bool {
    const HEADINGS: &[&str] = &[
        "args",
        "arguments",
        "parameters",
        "params",
        "example",
        "examples",
        "raises",
        "errors",
        "error responses",
        "参数",
        "示例",
    ];
    let heading = sentence
        .split([':', '：'])
        .next()
        .unwrap_or_default()
        .trim_matches(|c: char| !c.is_alphanumeric());
    HEADINGS
        .iter()
        .any(|known| heading.eq_ignore_ascii_case(known))
}

/// Where the first sentence's verb is.
fn lead_verb(lead: &[Word], name: &[Word]) -> Option<usize> {
    let mut content = lead
        .iter()
        .enumerate()
        .filter(|(_, word)| word.is_content());
    // Chinese puts "by ..." and "in ..." before the verb.
    if lead
        .iter()
        .any(|word| word.text.starts_with(text::is_chinese))
    {
        return content
            .find(|(_, word)| word.sense.action.is_some())
            .map(|(at, _)| at);
    }
    let opening: Vec<_> = content.take(3).collect();
    let (first_at, first) = opening.first()?;
    let is_plain_verb = |word: &Word| {
        word.sense.is_mostly_verb && !word.text.ends_with("ed") && !word.text.ends_with("ion")
    };
    let repeats_name =
        *first_at == 0 && name.iter().any(|word| word.sense.stem == first.sense.stem);
    let has_article = lead
        .get(first_at + 1)
        .is_some_and(|next| ["a", "an", "the"].contains(&next.text));
    if first.sense.action.is_some() || has_article {
        return Some(*first_at);
    }
    let later = opening
        .iter()
        .find(|(_, word)| is_plain_verb(word))
        .map(|(at, _)| *at);
    later.or(repeats_name.then_some(0))
}

/// Where the name's verbs are: `create_or_update_file` has two, and `get_search_results` one.
fn name_verbs(name: &[Word], lead_verb: Option<Word>) -> Vec<usize> {
    let agrees = |word: &Word| {
        lead_verb.is_some_and(|verb| {
            verb.sense.stem == word.sense.stem
                || (verb.sense.action.is_some() && verb.sense.action == word.sense.action)
        })
    };
    // A stemmer cannot tell `connections` from `connect`.
    let is_verb_form = |word: &&Word| {
        !word.is_plural()
            && !["ed", "ing", "ion", "ance", "ment"]
                .iter()
                .any(|end| word.text.len() > end.len() + 2 && word.text.ends_with(end))
    };
    let find = |test: &dyn Fn(&Word) -> bool| {
        name.iter()
            .position(|word| is_verb_form(&word) && test(word))
    };
    let first = match (find(&|word| word.sense.is_mostly_verb), find(&agrees)) {
        (Some(sure), Some(agreed)) => Some(sure.min(agreed)),
        (None, None)
            if lead_verb.is_none_or(|verb| !verb.sense.is_mostly_verb) || name.len() > 1 =>
        {
            find(&|word| word.sense.action.is_some()).filter(|at| {
                *at == 0
                    && name.len() > 1
                    && !lead_verb.is_some_and(|verb| verb.sense.action.is_some_and(Action::is_read))
            })
        }
        (sure, agreed) => sure.or(agreed),
    };
    let joined = |at: &usize| {
        (name.get(at + 1)?.sense.class == Class::And && name.get(at + 2)?.sense.action.is_some())
            .then_some(at + 2)
    };
    std::iter::successors(first, joined).collect()
}

/// Whether a verb says what comes back, as a noun would: "summarize", "recommend".
fn is_telling(word: &Word, lexicon: &Lexicon) -> bool {
    word.sense.action == Some(Action("analyze"))
        && ["summary", "recommendation"]
            .iter()
            .any(|noun| lexicon.sense(noun).concept == word.sense.concept)
}
