//! What a tool's name and description say that it does, and to what.

use std::collections::BTreeMap;

use super::inputs::Inputs;
use crate::contract::ToolDef;
use crate::text::verbs::{self, Verb};
use crate::text::{self, Class, Concept, Lexicon, Word};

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
    /// It only describes the next word, as `resource` does in "resource usage".
    pub(super) is_modifier: bool,
}

pub(super) struct Profile<'a> {
    pub(super) def: &'a ToolDef,
    /// Empty if neither the name nor the description has a verb.
    pub(super) verbs: Vec<Verb>,
    /// The first of them as it is spelt.
    pub(super) verb_stem: Option<Concept>,

    /// Every word of the name.
    pub(super) name: Vec<Word<'a>>,
    /// Those that say what the tool is about.
    pub(super) topic: Vec<Word<'a>>,
    /// Every word of the first sentence.
    pub(super) opening: Vec<Word<'a>>,
    pub(super) mentions: BTreeMap<Concept, Mention<'a>>,
    /// Those of the first sentence, in the same order.
    lead: Vec<Mention<'a>>,
    /// The words of what it says about when to use it.
    pub(super) occasion: Option<Vec<Concept>>,
    /// The words of what the first sentence says that it is for.
    pub(super) purpose: Vec<Concept>,
    /// It says that it is deprecated.
    pub(super) is_retired: bool,
    pub(super) inputs: Inputs,
}

impl<'a> Profile<'a> {
    pub(super) fn new(def: &'a ToolDef, lexicon: &Lexicon) -> Self {
        let clip = |mut words: Vec<Word<'a>>| {
            words.truncate(MOST_WORDS);
            words
        };
        let prose = text::sentences(&def.description)
            .into_iter()
            .filter(|sentence| !sentence.starts_with('#'));
        let mut prose = prose
            .take_while(|sentence| !opens_reference(sentence))
            .take(MOST_SENTENCES);
        let mut name = clip(lexicon.name_words(&def.name));
        let mut opening = clip(lexicon.words(without_tag(prose.next().unwrap_or_default())));
        let lead_verb = verbs::in_sentence(&opening, &name);
        let name_verbs = verbs::in_name(&name, lead_verb.map(|at| opening[at]));
        let verbs = match name_verbs[..] {
            [] => lead_verb.iter().map(|at| Verb::of(&opening[*at])).collect(),
            _ => name_verbs.iter().map(|at| Verb::of(&name[*at])).collect(),
        };

        let is_topic = |at: usize, word: &Word| {
            word.is_content() && (!name_verbs.contains(&at) || verbs::names_its_result(word))
        };
        // `record` says nothing in `get_customer_record`, and is the whole subject of `get_record`.
        if !name.iter().enumerate().any(|(at, word)| is_topic(at, word)) {
            let things = name
                .iter_mut()
                .chain(&mut opening)
                .filter(|word| word.sense.class == Class::Thing);
            things.for_each(|word| word.sense.class = Class::Content);
        }
        let topic: Vec<Word> = name
            .iter()
            .enumerate()
            .filter(|(at, word)| is_topic(*at, word))
            .map(|(_, word)| *word)
            .collect();
        let subject = name
            .iter()
            .take_while(|word| word.sense.class != Class::Key)
            .filter(|word| {
                topic
                    .iter()
                    .any(|known| known.sense.concept == word.sense.concept)
            })
            .last();
        let inputs = Inputs::new(
            &def.input_schema,
            subject.map(|word| word.sense.concept),
            lexicon,
        );
        let mut profile = Self {
            def,
            verbs,
            verb_stem: name_verbs.first().map(|at| name[*at].sense.stem),
            topic,
            name,
            opening: opening.clone(),
            mentions: BTreeMap::new(),
            lead: Vec::new(),
            occasion: None,
            is_retired: def.is_retired(),
            purpose: purpose(&opening, lead_verb),
            inputs,
        };
        profile.note(&opening, lead_verb, true);
        profile.lead = profile.mentions.values().copied().collect();
        for sentence in prose.chain(def.use_when.as_deref()) {
            let words = clip(lexicon.words(sentence));
            if Some(sentence) == def.use_when.as_deref() || text::says_when(sentence) {
                profile
                    .occasion
                    .get_or_insert_default()
                    .extend(case_words(&words));
            }
            profile.note(&words, None, false);
        }
        profile
    }

    /// Records each word of a sentence in the role that the small words around it give it.
    fn note(&mut self, words: &[Word<'a>], verb: Option<usize>, in_lead: bool) {
        let (object, extra) = if in_lead {
            (Role::Object, Role::Extra)
        } else {
            (Role::Later, Role::Later)
        };
        let mut role = object;
        // In "details of an order", the order is still the object.
        let mut has_object = false;
        for (at, word) in words.iter().enumerate() {
            let is_verb = Some(at) == verb;
            if is_verb {
                (role, has_object) = (object, false);
            }
            role = match word.sense.class {
                _ if role == Role::Denied => role,
                Class::Negation => Role::Denied,
                Class::Claim => extra,
                // "A story with its comments" gives more, while "a pod with this name" picks one.
                Class::Key
                    if word.text == "with"
                        && words.get(at + 1).is_some_and(|next| {
                            ["its", "their", "all", "full"].contains(&next.text)
                        }) =>
                {
                    extra
                }
                Class::Clause => Role::Aside,
                Class::Key if role != Role::Aside => Role::Key,
                Class::Scope if role != Role::Aside && (has_object || at == 0) => Role::Scope,
                _ => role,
            };
            let follows_noun =
                word.is_joined && at > 0 && verb != Some(at - 1) && words[at - 1].is_content();
            let is_noun =
                !is_verb && (!word.sense.is_mostly_verb || word.is_derived() || follows_noun);
            if word.is_content() && (is_noun || verbs::names_its_result(word)) {
                has_object |= !is_verb;
                let is_modifier = !is_verb
                    && words.get(at + 1).is_some_and(|next| {
                        next.is_joined && next.is_content() && !next.is_participle()
                    });
                let mention = Mention {
                    word: *word,
                    role,
                    in_lead,
                    is_modifier,
                };
                let known = self.mentions.entry(word.sense.concept).or_insert(mention);
                if (role, is_modifier) < (known.role, known.is_modifier) && in_lead == known.in_lead
                {
                    *known = mention;
                }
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

    /// The words of the first sentence that name something.
    pub(super) fn lead(&self) -> impl Iterator<Item = &Mention<'a>> {
        self.lead.iter()
    }

    pub(super) fn does(&self, action: &str) -> bool {
        self.verbs
            .iter()
            .any(|verb| matches!(verb, Verb::Known(known) if known.0 == action))
    }

    /// Whether the name, or the first few words of the description, have a word of this class.
    pub(super) fn says(&self, class: Class) -> bool {
        self.name
            .iter()
            .chain(self.opening.iter().take(6))
            .any(|word| word.sense.class == class)
    }

    /// The words of the name that follow `with`: something added to the result.
    pub(super) fn adds(&self, concept: Concept) -> bool {
        let mut additions = self
            .name
            .iter()
            .skip_while(|word| !word.text.eq_ignore_ascii_case("with"));
        additions.any(|word| word.sense.concept == concept)
    }
}

/// What a `use_when` or a `use_instead` says, without its framing.
pub(super) fn case_words(words: &[Word]) -> Vec<Concept> {
    let telling = words.iter().filter(|word| {
        (word.is_content() && !word.sense.is_mostly_verb) || word.sense.class == Class::Negation
    });
    telling.map(|word| word.sense.concept).collect()
}

/// What follows "to show" or "best for" in a first sentence.
fn purpose(opening: &[Word], verb: Option<usize>) -> Vec<Concept> {
    let begins = |pair: &[Word]| match (pair[0].text, pair[1].text) {
        ("to", _) => pair[1].sense.is_mostly_verb,
        ("for", _) => pair[1].is_participle() && pair[1].sense.action.is_some(),
        (first, _) => ["用于", "适合", "适用于"].contains(&first),
    };
    let after_verb = &opening[verb.unwrap_or(0)..];
    after_verb
        .windows(2)
        .position(begins)
        .map_or_else(Vec::new, |at| {
            after_verb[at + 1..]
                .iter()
                .filter(|word| word.is_content())
                .map(|word| word.sense.concept)
                .collect()
        })
}

/// A sentence without a leading `[Tag]` or `Product |`.
fn without_tag(sentence: &str) -> &str {
    const LONGEST: usize = 30;
    let tagged = sentence
        .strip_prefix('[')
        .and_then(|rest| rest.split_once(']'))
        .or_else(|| sentence.split_once(" | "));
    tagged
        .filter(|(tag, rest)| tag.len() <= LONGEST && rest.contains(char::is_alphabetic))
        .map_or(sentence, |(_, rest)| rest)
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
