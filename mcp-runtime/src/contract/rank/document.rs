//! What one tool does, and to what, as far as ranking needs to know.

use super::super::text::verbs::{self, Verb};
use super::super::text::{Action, Class, Concept, Word};
use super::super::{Effect, ToolDef};
use super::terms::{meaning, tells};

/// Whether a phrase is about one thing or many.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    One,
    Many,
}

/// What a verb acts on: the words of `storage accounts` in "list my storage accounts in Europe".
#[derive(Debug, Default)]
pub(super) struct Target {
    pub(super) words: Vec<Concept>,
    pub(super) number: Option<Number>,
}

impl Target {
    /// Reads the first noun phrase of `words`, which begin after the verb.
    pub(super) fn read(words: &[Word]) -> Self {
        let mut target = Self::default();
        let mut counted = None;
        for word in words {
            let is_noun = word.is_content() || (tells(word) && word.sense.class == Class::Stop);
            let is_vague = matches!(word.sense.class, Class::Empty | Class::Thing);
            let has_begun = !target.words.is_empty();
            match word.sense.class {
                Class::All | Class::Many if !has_begun => counted = Some(Number::Many),
                Class::One if !has_begun => counted = Some(Number::One),
                _ if has_begun && (!word.is_joined || !(is_noun || is_vague)) => break,
                _ if has_begun && word.text.ends_with("ed") && word.is_participle() => break,
                // "Secret names" are secrets.
                _ if has_begun && word.is_one_of(&["names", "ids"]) => counted = Some(Number::Many),
                // A plural ends the phrase: "which tags exist".
                _ if target.number == Some(Number::Many) => break,
                _ if !has_begun && word.sense.is_mostly_verb && !word.is_derived() => {}
                _ if is_noun => {
                    target.words.push(meaning(word));
                    target.number = Some(if word.is_plural() {
                        Number::Many
                    } else {
                        Number::One
                    });
                }
                _ => {}
            }
        }
        target.number = counted.or(target.number);
        target
    }

    pub(super) fn head(&self) -> Option<Concept> {
        self.words.last().copied()
    }
}

pub(super) struct Document {
    pub(super) verbs: Vec<Verb>,
    /// Whether it changes nothing, if that is known.
    pub(super) reads: Option<bool>,
    /// The meanings in its name, less the verbs.
    pub(super) topic: Vec<Concept>,
    /// The small words of its name.
    pub(super) small_words: Vec<Concept>,
    /// The meanings in its first sentence.
    pub(super) opening: Vec<Concept>,
    /// What its name and its first sentence say that it acts on.
    pub(super) objects: Vec<Concept>,
    pub(super) number: Option<Number>,
    pub(super) is_deprecated: bool,
}

impl Document {
    pub(super) fn new(def: &ToolDef, name: &[Word], opening: &[Word]) -> Self {
        let described = verbs::in_sentence(opening, name);
        let named = name_verbs(name, described.map(|at| opening[at]));
        // "Create or update", "List, get or delete".
        let more = described.into_iter().flat_map(|at| {
            (opening[at + 1..].iter())
                .take_while(|word| word.sense.class == Class::And || word.sense.is_mostly_verb)
                .filter(|word| word.sense.is_mostly_verb && !word.is_derived())
        });
        let verbs: Vec<Verb> = (named.iter().map(|at| &name[*at]))
            .chain(described.map(|at| &opening[at]))
            .chain(more)
            .map(Verb::of)
            .collect();
        let by_verb = verbs.iter().find_map(|verb| match verb {
            Verb::Known(action) => reads(*action),
            Verb::Other(_) => None,
        });

        let topic: Vec<&Word> = (name.iter().enumerate())
            .filter(|(at, word)| tells(word) && !named.contains(at))
            .map(|(_, word)| word)
            .collect();
        let subject = (name.iter().enumerate())
            .take_while(|(_, word)| !matches!(word.sense.class, Class::Key | Class::Scope))
            .filter(|(at, word)| word.is_content() && !named.contains(at))
            .last();
        let target = Target::read(&opening[described.map_or(0, |at| at + 1)..]);
        let lists = verbs.first() == Some(&Verb::Known(Action("list")));
        Self {
            reads: def.effect.map(|effect| effect == Effect::Read).or(by_verb),
            topic: distinct(topic.into_iter().map(meaning)),
            small_words: distinct(
                (name.iter().filter(|word| !tells(word))).map(|word| word.sense.stem),
            ),
            opening: distinct(opening.iter().filter(|word| tells(word)).map(meaning)),
            objects: distinct(
                (subject.map(|(_, word)| meaning(word)).into_iter()).chain(target.head()),
            ),
            number: lists.then_some(Number::Many).or(target.number),
            is_deprecated: def.is_retired(),
            verbs,
        }
    }
}

/// Where a name's verbs are. Of several that could be, one that the description repeats wins, and
/// then one at either end: `search_index_get` gets, and `load_test_create` creates.
fn name_verbs(name: &[Word], described: Option<Word>) -> Vec<usize> {
    let usual = verbs::in_name(name, described);
    let is_borne_out = |at: usize| {
        described.is_some_and(|verb| verb.sense.stem == name[at].sense.stem)
            && name[at].sense.is_mostly_verb
    };
    let last = (name.len().checked_sub(1)).filter(|at| {
        name[*at].sense.is_mostly_verb && !name[*at].is_derived() && !name[*at].is_plural()
    });
    match (&usual[..], last) {
        ([at], Some(last))
            if !is_borne_out(*at)
                && (*at > 0 || is_borne_out(last) || !name[0].sense.is_mostly_verb) =>
        {
            vec![last]
        }
        _ => usual,
    }
}

/// Whether an action changes nothing, for those where the verb alone says.
pub(super) fn reads(action: Action) -> Option<bool> {
    const EITHER: &[&str] = &[
        "open", "run", "convert", "validate", "compare", "count", "download", "navigate", "wait",
        "capture", "connect",
    ];
    (!EITHER.contains(&action.0)).then(|| action.is_read())
}

pub(super) fn distinct(concepts: impl Iterator<Item = Concept>) -> Vec<Concept> {
    let mut concepts: Vec<Concept> = concepts.collect();
    concepts.sort_unstable();
    concepts.dedup();
    concepts
}
