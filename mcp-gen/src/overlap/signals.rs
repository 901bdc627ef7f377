//! Everything that is measured about a pair of tools. `weights.txt` says what each counts for.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::candidates::Candidate;
use super::inputs::Kind;
use super::judge::{Pair, Ways};
use super::profile::{Profile, Role};
use crate::text::{Class, Concept, Word, WordMap};

/// Signals by name, each from 0 to 1.
pub type Signals = Vec<(&'static str, f32)>;

/// The logistic function of the weighted signals.
pub(super) fn score(signals: &Signals) -> f32 {
    static WEIGHTS: LazyLock<WordMap<&str, f32>> = LazyLock::new(|| {
        let entry = |line: &'static str| {
            line.split_once(' ')
                .and_then(|(name, weight)| Some((name, weight.parse().ok()?)))
        };
        include_str!("weights.txt")
            .lines()
            .filter_map(entry)
            .collect()
    });
    let sum: f32 = signals
        .iter()
        .map(|(name, value)| WEIGHTS[name] * value)
        .sum();
    1.0 / (1.0 + (-sum - WEIGHTS["bias"]).exp())
}

impl Pair<'_, '_> {
    /// The lesser and the greater of a measure that has a direction.
    fn both_ways(self, measure: impl Fn(Self) -> f32) -> (f32, f32) {
        let (ours, theirs) = (measure(self), measure(self.flip()));
        (ours.min(theirs), ours.max(theirs))
    }

    /// The weighted share of these words that `b` speaks of too.
    fn known_share(self, concepts: impl Iterator<Item = Concept>) -> f32 {
        let (mut known, mut all) = (0.0, 0.0);
        for concept in concepts.filter(|concept| !self.field.is_prefix(*concept)) {
            let weight = self.field.weight(concept);
            all += weight;
            if self.b.knows(concept) {
                known += weight;
            } else if self.b_has_near(concept, Role::Aside) {
                known += 0.7 * weight;
            }
        }
        if all == 0.0 { 0.5 } else { known / all }
    }

    pub(super) fn signals(self, candidate: &Candidate, ways: &Ways) -> Signals {
        let (a, b) = (self.a, self.b);
        let flag = |holds: bool| f32::from(u8::from(holds));
        let both = |test: &dyn Fn(&Profile) -> bool| flag(test(a) && test(b));
        let just_one = |test: &dyn Fn(&Profile) -> bool| flag(test(a) != test(b));
        let concept = |word: &Word| word.sense.concept;
        let topic = |tool: &Profile| {
            tool.topic
                .iter()
                .map(concept)
                .filter(|word| !self.field.is_prefix(*word))
                .collect::<BTreeSet<_>>()
        };

        let own = self.both_ways(|pair| pair.own_words().count().min(3) as f32 / 3.0);
        let excused = self.both_ways(|pair| {
            pair.own_words()
                .map(|word| pair.excused(word))
                .fold(1.0, f32::min)
        });
        let own_recurs = self.both_ways(|pair| {
            flag(
                pair.own_words()
                    .any(|word| pair.field.names_with(concept(word)) > 1),
            )
        });
        let name_known = self.both_ways(|pair| pair.known_share(pair.a.topic.iter().map(concept)));
        let object_known = self.both_ways(|pair| {
            pair.known_share(
                pair.a
                    .lead()
                    .filter(|mention| mention.role == Role::Object)
                    .map(|mention| concept(&mention.word)),
            )
        });
        let body_known = self.both_ways(|pair| pair.known_share(pair.a.mentions.keys().copied()));
        let lead_known = self.both_ways(Self::lead_share);
        let inputs_met = self.both_ways(Self::inputs_met);
        let ranks = candidate.ranks.map(|rank| 1.0 / (1.0 + rank as f32));
        let wording = |tool: &Profile| {
            tool.opening
                .iter()
                .map(|word| word.sense.stem)
                .collect::<BTreeSet<_>>()
        };

        vec![
            ("same_verb", flag(a.verb_stem == b.verb_stem)),
            (
                "synonymous_verbs",
                flag(a.verbs == b.verbs && a.verb_stem != b.verb_stem),
            ),
            ("both_search", both(&|tool| tool.does("search"))),
            ("one_lists", just_one(&|tool| tool.does("list"))),
            ("both_list", both(&|tool| tool.does("list"))),
            ("twins", ways.twins),
            ("strongest_way", ways.strongest),
            (
                "clear_way",
                ((ways.strongest * self.occasions() - 0.55) * 8.0).clamp(0.0, 1.0),
            ),
            (
                "interchangeable_inputs",
                flag(a.inputs.is_interchangeable(&b.inputs, true)),
            ),
            ("one_says_all", just_one(&|tool| tool.says(Class::All))),
            ("different_occasions", 1.0 - self.occasions()),
            ("names_alike", jaccard(&topic(a), &topic(b))),
            ("own_words_more", own.1),
            ("name_within_name", flag(own.0 == 0.0)),
            ("excused_less", excused.0),
            ("excused_more", excused.1),
            ("both_own_words_recur", own_recurs.0),
            (
                "one_name_is_empty",
                flag(self.either(|pair| {
                    pair.a
                        .name
                        .iter()
                        .any(|word| word.sense.class == Class::Empty)
                })),
            ),
            ("name_known_less", name_known.0),
            ("name_known_more", name_known.1),
            ("object_known_less", object_known.0),
            ("lead_known_less", lead_known.0),
            ("body_known_more", body_known.1),
            ("same_wording", jaccard(&wording(a), &wording(b))),
            ("inputs_met_less", inputs_met.0),
            (
                "same_parameters",
                jaccard(&a.inputs.names(), &b.inputs.names()),
            ),
            (
                "both_take_a_query",
                both(&|tool| tool.inputs.takes(Kind::Query)),
            ),
            (
                "one_needs_a_query",
                just_one(&|tool| tool.inputs.requires(Kind::Query)),
            ),
            (
                "one_needs_a_handle",
                just_one(&|tool| tool.inputs.requires(Kind::Handle)),
            ),
            ("nearest_more", ranks[0].max(ranks[1])),
            ("crowded", (candidate.peers as f32).ln_1p().min(3.0) / 3.0),
        ]
    }
}

fn jaccard<T: Ord>(a: &BTreeSet<T>, b: &BTreeSet<T>) -> f32 {
    let shared = a.intersection(b).count();
    match a.len() + b.len() - shared {
        0 => 1.0,
        all => shared as f32 / all as f32,
    }
}
