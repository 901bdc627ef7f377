//! Finds the pairs of tools that a model could confuse.

mod candidates;
mod inputs;
mod judge;
mod profile;

use std::collections::{BTreeSet, HashMap};

use profile::Profile;

use crate::contract::ToolDef;
use crate::text::{Concept, Lexicon};

/// The least score that is reported.
const LIKELY: f32 = 0.6;
/// From this score up, the two are plain twins.
const PLAIN: f32 = 0.88;
/// A pair is reported if it is among this many closest of each tool.
const CLOSEST: usize = 3;

/// Two tools that one request fits.
#[derive(Debug, Clone, PartialEq)]
pub struct Overlap {
    /// The position of the earlier tool.
    pub first: usize,
    /// The position of the later tool.
    pub second: usize,
    /// From 0 to 1. It orders the findings, and is not a probability.
    pub score: f32,
    /// Why they overlap.
    pub reason: Reason,
}

impl Overlap {
    /// Whether nothing at all tells the two apart.
    pub fn is_plain(&self) -> bool {
        self.score >= PLAIN && matches!(self.reason, Reason::Twins { .. })
    }
}

/// One of an [`Overlap`]'s tools.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The earlier one.
    First,
    /// The later one.
    Second,
}

/// The way in which two tools overlap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reason {
    /// The names say the same.
    Twins,
    /// One tool's description claims what the other is named for.
    Covers {
        /// The tool that is covered.
        narrow: Side,
        /// What it is named for.
        subject: String,
    },
    /// The descriptions claim the same request.
    SameClaim,
}

/// The overlaps among `tools`, in the order of the tools. Only pairs that pass `wanted` are judged.
pub fn find(
    tools: &[&ToolDef],
    lexicon: &Lexicon,
    wanted: impl Fn(usize, usize) -> bool,
) -> Vec<Overlap> {
    let profiles: Vec<Profile> = tools.iter().map(|def| Profile::new(def, lexicon)).collect();
    let field = Field::new(&profiles, lexicon);
    let mut found: Vec<Overlap> = candidates::pairs(&profiles, &field)
        .into_iter()
        .filter(|(first, second)| wanted(*first, *second))
        .filter_map(|(first, second)| {
            let (score, reason) = judge::judge(&profiles[first], &profiles[second], &field)?;
            if score > 0.4 && std::env::var_os("OVERLAP_DEBUG").is_some() {
                eprintln!(
                    "{score:.2} {} {} {reason:?}",
                    tools[first].name, tools[second].name
                );
            }
            (score >= LIKELY).then_some(Overlap {
                first,
                second,
                score,
                reason,
            })
        })
        .collect();

    found.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut reported = vec![0; tools.len()];
    found.retain(|overlap| {
        let counts = [reported[overlap.first], reported[overlap.second]];
        let keep = counts.iter().all(|count| *count < CLOSEST);
        if keep {
            reported[overlap.first] += 1;
            reported[overlap.second] += 1;
        }
        keep
    });
    found.sort_by_key(|overlap| (overlap.first, overlap.second));
    found
}

/// How common each word is among the tools that are compared.
struct Field<'a> {
    lexicon: &'a Lexicon,
    tools: usize,
    tools_with: HashMap<Concept, usize>,
}

impl<'a> Field<'a> {
    fn new(profiles: &[Profile], lexicon: &'a Lexicon) -> Self {
        let mut tools_with = HashMap::new();
        for concept in profiles.iter().flat_map(headline) {
            *tools_with.entry(concept).or_default() += 1;
        }
        Self {
            lexicon,
            tools: profiles.len(),
            tools_with,
        }
    }

    fn count(&self, concept: Concept) -> usize {
        self.tools_with.get(&concept).copied().unwrap_or(1)
    }

    /// Near 1 for a word of two tools only, and near 0 for a word of all. In a short list no word is common.
    fn weight(&self, concept: Concept) -> f32 {
        const PRIOR: f32 = 4.0;
        let tools = self.tools as f32 + PRIOR;
        ((tools / self.count(concept) as f32).ln() / (tools / 2.0).ln()).min(1.0)
    }

    /// The server's own name or subject, which most of its tools mention.
    fn is_ambient(&self, concept: Concept) -> bool {
        self.tools >= 5 && 10 * self.count(concept) >= 7 * self.tools
    }
}

/// The words of a tool's name and first sentence.
fn headline(profile: &Profile) -> BTreeSet<Concept> {
    profile
        .topic
        .iter()
        .chain(profile.lead().map(|mention| &mention.word))
        .map(|word| word.sense.concept)
        .collect()
}
