//! Chooses the pairs worth judging, so that the work grows with the tools and not with their square.

use std::collections::HashMap;

use super::profile::Profile;
use super::{Field, headline};
use crate::text::Concept;

/// Up to this many tools, which is more than hosts load, every pair is judged.
const ALL_PAIRS_UP_TO: usize = 200;
/// Beyond that, each tool meets this many: those that share the most rare words with it.
const NEIGHBOURS: usize = 16;
/// How many tools on either side of it are looked at in the list of those that share a word.
const REACH: usize = 24;
const RAREST_WORDS: usize = 8;

pub(super) fn pairs(profiles: &[Profile], field: &Field) -> Vec<(usize, usize)> {
    let count = profiles.len();
    if count <= ALL_PAIRS_UP_TO {
        return (0..count)
            .flat_map(|first| (first + 1..count).map(move |second| (first, second)))
            .collect();
    }
    let rarest_first = |profile| {
        let mut words: Vec<Concept> = headline(profile)
            .into_iter()
            .filter(|word| field.count(*word) > 1)
            .collect();
        words.sort_by_key(|word| field.count(*word));
        words.truncate(RAREST_WORDS);
        words
    };
    let words: Vec<Vec<Concept>> = profiles.iter().map(rarest_first).collect();

    // In this order, tools with the same name or the same words stand together in every list.
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_cached_key(|tool| {
        let mut topic: Vec<Concept> = profiles[*tool]
            .topic
            .iter()
            .map(|word| word.sense.concept)
            .collect();
        topic.sort_unstable();
        (topic, &words[*tool])
    });
    let mut lists: HashMap<Concept, Vec<usize>> = HashMap::new();
    for (rank, tool) in order.iter().enumerate() {
        for word in &words[*tool] {
            lists.entry(*word).or_default().push(rank);
        }
    }

    let mut pairs = Vec::new();
    let mut shared = vec![0.0_f32; count];
    for (rank, tool) in order.iter().copied().enumerate() {
        let mut met = Vec::new();
        for word in &words[tool] {
            let list = &lists[word];
            let place = list.partition_point(|other| *other < rank);
            let weight = field.weight(*word)
                * if profiles[tool].names(*word) {
                    2.0
                } else {
                    1.0
                };
            for other in list[place.saturating_sub(REACH)..list.len().min(place + REACH)]
                .iter()
                .filter(|other| **other != rank)
            {
                if shared[*other] == 0.0 {
                    met.push(*other);
                }
                shared[*other] += weight;
            }
        }
        let mut ranked: Vec<(f32, usize)> = met
            .into_iter()
            .map(|other| (std::mem::take(&mut shared[other]), other))
            .collect();
        ranked.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0)
                .then_with(|| (a.1.abs_diff(rank), a.1).cmp(&(b.1.abs_diff(rank), b.1)))
        });
        pairs.extend(
            ranked
                .into_iter()
                .take(NEIGHBOURS)
                .map(|(_, other)| (tool.min(order[other]), tool.max(order[other]))),
        );
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
