//! Which tools have which words.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::super::ToolDef;
use super::super::text::verbs::Verb;
use super::super::text::{Concept, Lexicon, Word};
use super::Place;
use super::document::Document;
use super::passages::{Passage, passages};
use super::terms::{Compounds, Key, meaning, pairs, tells};

/// BM25's `k1`: how soon repeating a word stops helping.
const SATURATION: f64 = 1.2;
/// BM25's `b`: how much a long text dilutes its words.
const DILUTION: f64 = 0.75;

/// One tool's use of one key.
pub(super) struct Posting {
    pub(super) tool: usize,
    /// How often, weighted by place.
    count: f64,
    /// The strongest place, and the word as it is written there.
    pub(super) place: Place,
    pub(super) text: Box<str>,
    pub(super) in_opening: bool,
    pub(super) in_parameters: bool,
}

pub(super) struct Index {
    pub(super) lexicon: Lexicon,
    pub(super) compounds: Compounds,
    pub(super) documents: Vec<Document>,
    /// What any tool does.
    pub(super) verbs: HashSet<Verb>,
    /// The tools that answer to each name or alias.
    pub(super) names: HashMap<String, usize>,
    /// Each word of the catalog in lower case, with its stem.
    pub(super) vocabulary: BTreeMap<String, Concept>,

    postings: HashMap<Key, Vec<Posting>>,
    /// Each tool's length, as a share of the mean.
    lengths: Vec<f64>,
}

impl Index {
    pub(super) fn new(tools: &[&ToolDef], synonyms: &[Vec<String>]) -> Self {
        let mut index = Self {
            lexicon: Lexicon::new(synonyms),
            compounds: Compounds::default(),
            documents: Vec::new(),
            verbs: HashSet::new(),
            names: HashMap::new(),
            vocabulary: BTreeMap::new(),

            postings: HashMap::new(),
            lengths: Vec::new(),
        };
        let passages = passages(tools);
        for (place, text) in passages.iter().flatten() {
            if *place != Place::Parameter {
                index.compounds.learn(&read(&index.lexicon, *place, text));
            }
        }
        for (def, passages) in tools.iter().zip(passages) {
            index.add(def, &passages);
        }
        let mean = index.lengths.iter().sum::<f64>() / tools.len().max(1) as f64;
        for length in &mut index.lengths {
            *length /= mean.max(1.0);
        }
        index
    }

    fn add(&mut self, def: &ToolDef, passages: &[Passage]) {
        let tool = self.documents.len();
        let (mut name, mut opening, mut length) = (Vec::new(), Vec::new(), 0.0);
        for (place, text) in passages {
            let words = (self.compounds).split(read(&self.lexicon, *place, text), &self.lexicon);
            for word in words.iter().filter(|word| tells(word)) {
                length += weight(*place);
                self.post(Key::Stem(word.sense.stem), tool, *place, word.text);
                self.post(Key::Meaning(meaning(word)), tool, *place, word.text);
                (self.vocabulary).insert(word.text.to_lowercase(), word.sense.stem);
            }
            for pair in pairs(&words) {
                self.post(pair, tool, *place, "");
            }
            match place {
                Place::Name => name = words,
                Place::Opening => opening.extend(words),
                _ => {}
            }
        }

        self.lengths.push(length);
        let document = Document::new(def, &name, &opening);
        self.verbs.extend(&document.verbs);
        self.documents.push(document);
        for name in [&def.name].into_iter().chain(&def.aliases) {
            self.names.entry(name.clone()).or_insert(tool);
        }
    }

    fn post(&mut self, key: Key, tool: usize, place: Place, text: &str) {
        let postings = self.postings.entry(key).or_default();
        if postings.last().is_none_or(|last| last.tool != tool) {
            postings.push(Posting {
                tool,
                count: 0.0,
                place,
                text: text.into(),
                in_opening: false,
                in_parameters: false,
            });
        }
        let Some(posting) = postings.last_mut() else {
            return;
        };
        posting.count += weight(place);
        posting.in_opening |= matches!(place, Place::Opening | Place::UseWhen | Place::Referral);
        posting.in_parameters |= place == Place::Parameter;
        if place < posting.place {
            (posting.place, posting.text) = (place, text.into());
        }
    }

    pub(super) fn postings(&self, key: Key) -> &[Posting] {
        self.postings.get(&key).map_or(&[], Vec::as_slice)
    }

    /// Inverse document frequency, scaled so that a key which one tool has gets 1 in a catalog of any size.
    pub(super) fn rarity(&self, key: Key) -> f64 {
        let tools = self.documents.len() as f64;
        let idf = |holders: f64| ((tools + 1.0) / (holders + 0.5)).ln();
        idf(self.postings(key).len().max(1) as f64) / idf(1.0)
    }

    /// BM25's term frequency part, between 0 and 1.
    pub(super) fn strength(&self, posting: &Posting) -> f64 {
        let length = 1.0 - DILUTION + DILUTION * self.lengths[posting.tool];
        posting.count / (posting.count + SATURATION * length)
    }
}

fn read<'a>(lexicon: &Lexicon, place: Place, text: &'a str) -> Vec<Word<'a>> {
    match place {
        Place::Name => lexicon.name_words(text),
        _ => lexicon.words(text),
    }
}

/// How many times a word counts in each place.
fn weight(place: Place) -> f64 {
    match place {
        Place::Name => 2.0,
        Place::Parameter => 0.3,
        _ => 1.0,
    }
}
