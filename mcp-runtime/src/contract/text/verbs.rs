//! Finds the verb of a name and of a description.

use super::{Action, Class, Concept, Word, is_chinese};

/// What a tool does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Verb {
    /// One of the lexicon's.
    Known(Action),
    /// A verb that the lexicon lacks, which fits only itself.
    Other(Concept),
}

impl Verb {
    /// A word, read as a verb.
    pub fn of(word: &Word) -> Self {
        word.sense
            .action
            .map_or(Self::Other(word.sense.concept), Self::Known)
    }

    /// A meaning that all verbs of its kind share. Reading is one kind.
    pub fn concept(self) -> Concept {
        match self {
            Self::Known(action) if action.is_read() => Concept::of("action read"),
            Self::Known(action) => Concept::of(&format!("action {}", action.0)),
            Self::Other(concept) => concept,
        }
    }

    /// Whether it finds something out, and changes nothing.
    pub fn is_read(self) -> bool {
        matches!(self, Self::Known(action) if action.is_read())
    }
}

/// Where a first sentence's verb is.
pub fn in_sentence(words: &[Word], name: &[Word]) -> Option<usize> {
    let mut content = words
        .iter()
        .enumerate()
        .filter(|(_, word)| word.is_content());
    // Chinese puts "by ..." and "in ..." before the verb.
    if words.iter().any(|word| word.text.starts_with(is_chinese)) {
        return content
            .find(|(_, word)| word.sense.action.is_some())
            .map(|(at, _)| at);
    }
    let opening: Vec<_> = content.take(3).collect();
    let (first_at, first) = *opening.first()?;
    let has_article = words
        .get(first_at + 1)
        .is_some_and(|next| ["a", "an", "the"].contains(&next.text));
    if (first.sense.action.is_some() && !first.is_derived()) || has_article {
        return Some(first_at);
    }
    let later = opening
        .iter()
        .find(|(_, word)| word.sense.is_mostly_verb && !word.is_derived());
    let repeats_name = first_at == 0
        && !first.is_derived()
        && name.iter().any(|word| word.sense.stem == first.sense.stem);
    later.map(|(at, _)| *at).or(repeats_name.then_some(0))
}

/// Where a name's verbs are: `create_or_update_file` has two, and `get_search_results` one.
pub fn in_name(name: &[Word], described: Option<Word>) -> Vec<usize> {
    let agrees = |word: &Word| {
        described.is_some_and(|verb| {
            verb.sense.stem == word.sense.stem || Verb::of(&verb) == Verb::of(word)
        })
    };
    let find = |test: &dyn Fn(&Word) -> bool| {
        name.iter()
            .position(|word| !word.is_plural() && !word.is_derived() && test(word))
    };
    let only_reads = described.is_some_and(|verb| Verb::of(&verb).is_read());
    let first = match (find(&|word| word.sense.is_mostly_verb), find(&agrees)) {
        (Some(sure), Some(agreed)) => Some(sure.min(agreed)),
        // `order` is the verb of `order_pizza`, and not of an `order_status` that gets something.
        (None, None) => find(&|word| word.sense.action.is_some())
            .filter(|at| *at == 0 && name.len() > 1 && !only_reads),
        (sure, agreed) => sure.or(agreed),
    };
    let joined = |at: &usize| {
        (name.get(at + 1)?.sense.class == Class::And && name.get(at + 2)?.sense.action.is_some())
            .then_some(at + 2)
    };
    std::iter::successors(first, joined).collect()
}

/// Whether a verb says what comes back, as a noun would.
pub fn names_its_result(word: &Word) -> bool {
    word.sense.action == Some(Action("analyze"))
        && ["summari", "recommend"]
            .map(Concept::of)
            .contains(&word.sense.concept)
}
