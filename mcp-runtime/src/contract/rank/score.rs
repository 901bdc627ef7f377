//! Measures each [`Signal`] for a request and the tools that share a word with it.

use std::collections::BTreeMap;

use super::super::text::Concept;
use super::super::text::verbs::Verb;
use super::document::Document;
use super::index::{Index, Posting};
use super::request::{Request, Term};
use super::terms::Key;
use super::{Evidence, Match, Place, Signal, Signals};

pub(super) fn matches(index: &Index, request: &Request) -> Vec<Match> {
    let mut found: BTreeMap<usize, Match> = BTreeMap::new();
    let blank = |tool: usize| Match {
        tool,
        score: 0.0,
        evidence: Vec::new(),
        signals: Signals::default(),
    };
    let mut has_evidence = !request.named.is_empty();
    for term in &request.terms {
        for (tool, (posting, signals)) in hits(index, term) {
            has_evidence |=
                !term.is_generic || signals[Signal::AsWritten] > 0.0 && request.terms.len() == 1;
            let found = found.entry(tool).or_insert_with(|| blank(tool));
            found.signals += signals;
            found.evidence.push(Evidence {
                word: term.text.clone(),
                matched: posting.text.to_string(),
                place: posting.place,
                score: signals.score(),
            });
        }
    }
    if !has_evidence {
        return Vec::new();
    }
    for tool in &request.named {
        found.entry(*tool).or_insert_with(|| blank(*tool)).signals[Signal::Named] = 1.0;
    }
    for pair in &request.pairs {
        let rarity = index.rarity(*pair);
        for posting in index.postings(*pair) {
            if let Some(found) = found.get_mut(&posting.tool) {
                found.signals[Signal::Pair] += rarity * index.strength(posting);
            }
        }
    }
    let finish = |mut found: Match| {
        let document = &index.documents[found.tool];
        coverage(index, request, document, &mut found.signals);
        intent(request, document, &mut found.signals);
        found.score = found.signals.score();
        found.evidence.sort_by(|a, b| b.score.total_cmp(&a.score));
        found
    };
    found.into_values().map(finish).collect()
}

/// What one word says for each tool that has it, or has something like it.
fn hits<'a>(index: &'a Index, term: &Term) -> BTreeMap<usize, (&'a Posting, Signals)> {
    let mut hits = BTreeMap::new();
    let exact = [
        (Signal::Stem, Key::Stem(term.stem)),
        (Signal::Meaning, Key::Meaning(term.meaning)),
    ];
    for (signal, key) in exact {
        let worth = term.weight * index.rarity(key);
        for posting in index.postings(key) {
            let (_, signals) = (hits.entry(posting.tool)).or_insert((posting, Signals::default()));
            signals[signal] = worth * index.strength(posting);
            if signal == Signal::Stem {
                let is_same =
                    posting.place == Place::Name && posting.text.eq_ignore_ascii_case(&term.text);
                signals[Signal::AsWritten] = term.weight * f64::from(is_same);
            } else {
                let mut place = |signal, holds: bool| signals[signal] = worth * f64::from(holds);

                place(Signal::InOpening, posting.in_opening);
                place(Signal::InParameters, posting.in_parameters);
                place(Signal::Anywhere, posting.place != Place::Parameter);
            }
        }
    }
    let spelt = (term.look_alikes.iter()).map(|stem| (Signal::Spelling, Key::Stem(*stem)));
    let near = (index.lexicon.near(term.meaning)).map(|other| (Signal::Near, Key::Meaning(other)));
    for (signal, key) in spelt.chain(near) {
        let worth = term.weight * index.rarity(key);
        for posting in index.postings(key) {
            let mut signals = Signals::default();
            signals[signal] = worth * index.strength(posting);
            let known = hits.entry(posting.tool).or_insert((posting, signals));
            // A guess replaces only a weaker guess.
            let is_guess = known.1[Signal::Stem] + known.1[Signal::Meaning] == 0.0;
            if is_guess && known.1.score() < signals.score() {
                *known = (posting, signals);
            }
        }
    }
    hits
}

/// How much of what the tool says it is about the request has.
fn coverage(index: &Index, request: &Request, document: &Document, signals: &mut Signals) {
    let rarity = |concept: &Concept| index.rarity(Key::Meaning(*concept));
    let split = |concepts: &[Concept]| {
        let all: f64 = concepts.iter().map(rarity).sum();
        let had = concepts.iter().filter(|concept| request.has(**concept));
        let had: f64 = had.map(rarity).sum();
        (had / all.max(f64::EPSILON), all - had)
    };
    (signals[Signal::NameCovered], signals[Signal::NameMissed]) = split(&document.topic);
    signals[Signal::OpeningCovered] = split(&document.opening).0;

    let small = (document.small_words.iter()).filter(|word| request.small_words.contains(word));
    signals[Signal::SmallWord] = small.count() as f64;
    let is_opposed = |concept: &Concept| {
        !request.has(*concept)
            && request.terms.iter().any(|term| {
                !document.topic.contains(&term.meaning)
                    && index.lexicon.are_opposed(term.meaning, *concept)
            })
    };
    signals[Signal::Opposed] = document.topic.iter().any(is_opposed).into();
}

/// Whether the request asks for what the tool does.
fn intent(request: &Request, document: &Document, signals: &mut Signals) {
    let mut set = |signal, holds: bool| signals[signal] = holds.into();
    let head = request.target.head();
    let same_object = head.is_some_and(|head| document.objects.contains(&head));
    set(Signal::SameObject, same_object);
    set(
        Signal::ObjectAsked,
        document.objects.iter().any(|object| request.has(*object)),
    );
    if let Some(asked) = request.verb {
        let fits = |verb: &Verb| match (asked, verb) {
            (Verb::Known(asked), Verb::Known(done)) => asked.fits(*done),
            _ => asked == *verb,
        };
        set(Signal::SameAction, document.verbs.contains(&asked));
        set(Signal::FittingAction, document.verbs.iter().any(fits));
    }
    if let (Some(asked), Some(done)) = (request.reads, document.reads) {
        set(Signal::WrongEffect, asked != done);
    }
    if let (true, Some(asked), Some(done)) = (same_object, request.target.number, document.number) {
        set(Signal::SameNumber, asked == done);
        set(Signal::WrongNumber, asked != done);
    }
    set(Signal::Deprecated, document.is_deprecated);
}
