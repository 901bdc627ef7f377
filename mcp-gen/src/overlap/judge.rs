//! Would one ordinary request fit both of two tools, with nothing to say which to prefer?
//!
//! Unless a [boundary](super::boundary) settles it, each way in which tools overlap is tried, and
//! the strongest gives the reason.

use std::collections::BTreeSet;

use super::inputs::Kind;
use super::profile::{Mention, Profile, Role};
use super::{Field, Reason, Side};
use crate::text::{Class, Concept, Word};

/// How strongly two tools overlap in the ways that can be put into words, from 0 to 1.
pub(super) struct Ways {
    /// The names mean the same word for word.
    pub(super) is_exact: bool,
    pub(super) twins: f32,
    pub(super) strongest: f32,
    /// The reason of the strongest.
    pub(super) reason: Reason,
}

/// Two tools. What is asked of `a` about `b` is asked the other way round with [`Self::flip`].
#[derive(Clone, Copy)]
pub(super) struct Pair<'p, 'a> {
    pub(super) a: &'p Profile<'a>,
    pub(super) b: &'p Profile<'a>,
    pub(super) field: &'p Field<'p>,
}

impl<'p, 'a> Pair<'p, 'a> {
    pub(super) fn ways(self) -> Ways {
        let ways = [
            self.same_subject(),
            self.covers(Side::First),
            self.flip().covers(Side::Second),
            self.same_claim(),
            self.paraphrase(),
            self.same_purpose(),
        ];
        let fit = self.action_fit().unwrap_or(0.0);
        let twins = ways[0].as_ref().map_or(0.0, |(strength, _)| strength * fit);
        let (strength, reason) = ways
            .into_iter()
            .flatten()
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or((0.0, Reason::SameClaim));
        let spelling = |tool: &Profile| (tool.topic.len(), tool.says(Class::All));
        let is_exact = reason == Reason::Twins
            && spelling(self.a) == spelling(self.b)
            && self.inputs_met().min(self.flip().inputs_met()) > 0.5
            && !self.either(|pair| pair.own_words().next().is_some());
        Ways {
            is_exact,
            twins,
            strongest: strength * fit,
            reason,
        }
    }

    pub(super) fn flip(self) -> Self {
        Self {
            a: self.b,
            b: self.a,
            ..self
        }
    }

    pub(super) fn either(self, test: impl Fn(Self) -> bool) -> bool {
        test(self) || test(self.flip())
    }

    /// The words of `a`'s name that `b`'s name lacks.
    pub(super) fn own_words(self) -> impl Iterator<Item = &'p Word<'a>> {
        self.a.topic.iter().filter(move |word| {
            !self.b.names(word.sense.concept) && !self.field.is_prefix(word.sense.concept)
        })
    }

    /// Whether `b`'s first sentence has a word that one request could mean in place of this one.
    pub(super) fn b_has_near(self, concept: Concept, role: Role) -> bool {
        // Only a word with neighbours is near itself, and most have none.
        self.field.lexicon.are_near(concept, concept)
            && self
                .b
                .lead()
                .any(|other| other.role <= role && self.are_near(concept, other.word.sense.concept))
    }

    /// One author who lists, makes or deletes things under two names means two kinds of thing.
    fn are_near(self, ours: Concept, theirs: Concept) -> bool {
        let is_family = self.a.verb_stem == self.b.verb_stem
            && !self.a.does("get")
            && !self.a.does("analyze")
            && self.a.verb_stem.is_some();
        !is_family && self.field.lexicon.are_near(ours, theirs)
    }

    /// Whether `b` is named for any kind of thing, and is told which by a parameter.
    fn b_is_generic(self) -> bool {
        let is_anything = |word: &Word| {
            word.is_one_of(&[
                "resource",
                "resources",
                "entity",
                "entities",
                "object",
                "objects",
                "record",
                "records",
                "item",
                "items",
            ])
        };
        self.b.inputs.requires(Kind::Selector) && self.flip().own_words().all(is_anything)
    }

    /// How strongly `b` says that it gives this too.
    pub(super) fn claimed(self, concept: Concept) -> f32 {
        let b = self.b;
        let is_generic = self.b_is_generic();
        match b.mentions.get(&concept) {
            _ if b.inputs.points_at(concept) => 0.0,
            Some(Mention {
                role: Role::Denied, ..
            })
            | None => 0.0,
            Some(mention)
                if is_generic
                    && (b.inputs.offers(concept)
                        || matches!(mention.role, Role::Extra | Role::Later))
                    && !mention.is_modifier =>
            {
                0.9
            }
            Some(mention) => match mention.role {
                Role::Object | Role::Extra if mention.is_modifier => 0.6,
                Role::Object | Role::Extra => 0.9,
                Role::Key if mention.in_lead && !self.b.inputs.requires(Kind::Query) => 0.8,
                Role::Later if !mention.is_modifier => 0.5,
                _ => 0.0,
            },
        }
    }

    /// Whether this is only where both tools work: the `document` of `add_table_to_document`.
    fn is_shared_ground(self, concept: Concept) -> bool {
        let is_ground = |tool: &Profile| {
            tool.inputs.points_at(concept) || tool.role(concept) == Some(Role::Scope)
        };
        let is_object = |tool: &Profile| {
            tool.mentions
                .get(&concept)
                .is_some_and(|mention| mention.role == Role::Object && !mention.is_modifier)
        };
        let is_ambient = self.field.is_ambient(concept) && is_object(self.a) == is_object(self.b);
        is_ambient
            || (is_ground(self.a) && is_ground(self.b) && is_object(self.a) == is_object(self.b))
    }

    /// How little a word of `a`'s name does to set `a` apart from `b`.
    pub(super) fn excused(self, word: &Word) -> f32 {
        let concept = word.sense.concept;
        let near = |other: &Word| self.are_near(concept, other.sense.concept);
        let reasons = [
            (self.is_shared_ground(concept), 0.95),
            (
                self.b.role(concept) == Some(Role::Object) && !self.b.inputs.points_at(concept),
                0.85,
            ),
            (word.sense.class == Class::Soft || self.a.adds(concept), 0.8),
            (self.flip().own_words().any(near), 0.75),
            (self.b_has_near(concept, Role::Object), 0.65),
        ];
        reasons
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, strength)| strength)
            .fold(self.claimed(concept), f32::max)
    }

    /// The share of what `a`'s first sentence says that `b` says too.
    pub(super) fn lead_share(self) -> f32 {
        let (mut shared, mut all) = (0.0, 0.0);
        for mention in self.a.lead() {
            let concept = mention.word.sense.concept;
            let by_role = match mention.role {
                _ if mention.word.sense.class == Class::Soft => 0.3,
                Role::Object => 1.0,
                Role::Key => 0.7,
                Role::Scope | Role::Extra => 0.5,
                _ => 0.25,
            };
            let weight = by_role * self.field.weight(concept);
            all += weight;
            if self.b.knows(concept) {
                shared += weight;
            } else if self.b_has_near(concept, Role::Aside) {
                shared += 0.7 * weight;
            }
        }
        if all == 0.0 { 1.0 } else { shared / all }
    }

    /// 1 if a request that supplies `b`'s inputs would supply `a`'s too.
    pub(super) fn inputs_met(self) -> f32 {
        let penalty = |kind: Kind| match kind {
            Kind::Selector => 0.95,
            Kind::Other => 0.7,
            Kind::Handle | Kind::Query | Kind::Text | Kind::Time => 0.55,
        };
        self.a
            .inputs
            .beyond(&self.b.inputs)
            .iter()
            .map(|input| penalty(input.kind))
            .fold(1.0, f32::min)
    }

    /// The names are about the same thing, once synonyms and what the other claims are allowed for.
    fn same_subject(self) -> Option<(f32, Reason)> {
        let weakest = |pair: Self| {
            pair.own_words()
                .map(|word| pair.excused(word))
                .fold(1.0, f32::min)
        };
        let names = weakest(self).min(weakest(self.flip()));
        if names == 0.0 {
            return None;
        }
        let (ours, theirs) = (self.lead_share(), self.flip().lead_share());
        let is_same_action = self.a.verbs == self.b.verbs;
        let agreement = match self.either(Self::has_subject) {
            true => 0.8 + 0.2 * ours.max(theirs),
            // Names that are only verbs leave more to the descriptions.
            false if is_same_action => 0.7 + 0.2 * ours.min(theirs),
            false => return None,
        };
        let mut inputs = self.inputs_met() * self.flip().inputs_met();
        // Where the names say exactly the same, inputs that are as many are likely the same under other names.
        if names == 1.0
            && is_same_action
            && self.has_subject()
            && self.a.inputs.needed() == self.b.inputs.needed()
        {
            inputs = inputs.max(0.85);
        }
        let strength = names * agreement * inputs * self.contrast();
        Some((strength, Reason::Twins))
    }

    fn has_subject(self) -> bool {
        self.a.topic.iter().any(|word| {
            !self.field.is_prefix(word.sense.concept) && word.sense.class != Class::Soft
        })
    }

    /// Whatever they make, both say that they are for the same thing.
    fn same_purpose(self) -> Option<(f32, Reason)> {
        let aims = |tool: &Profile| -> BTreeSet<Concept> {
            let stated = tool
                .purpose
                .iter()
                .chain(tool.occasion.iter().flatten())
                .copied();
            stated
                .filter(|concept| !self.a.names(*concept) && !self.b.names(*concept))
                .collect()
        };
        // Squared, so that boilerplate which many tools share counts for little.
        let weight = |concept: &Concept| self.field.weight(*concept).powi(2);
        let (ours, theirs) = (aims(self.a), aims(self.b));
        let shared: f32 = ours.intersection(&theirs).map(weight).sum();
        let smaller = f32::min(
            ours.iter().map(weight).sum(),
            theirs.iter().map(weight).sum(),
        );
        let holds = shared >= 1.2
            && self.a.verbs == self.b.verbs
            && self.a.inputs.needed() == self.b.inputs.needed();
        holds.then(|| {
            (
                (0.45 + 0.35 * shared / smaller) * self.inputs_met() * self.flip().inputs_met(),
                Reason::SameClaim,
            )
        })
    }

    /// The nouns are synonyms that the lexicon lacks: all else is the same in other words.
    fn paraphrase(self) -> Option<(f32, Reason)> {
        let shares_modifier = || {
            self.a.lead().any(|mention| {
                mention.role == Role::Object
                    && self.b.role(mention.word.sense.concept) == Some(Role::Object)
            })
        };
        let holds = self.a.verbs == self.b.verbs
            && self.a.verb_stem != self.b.verb_stem
            && self.a.inputs.renames(&self.b.inputs)
            && shares_modifier();
        holds.then(|| {
            (
                0.7 * self.inputs_met() * self.flip().inputs_met(),
                Reason::SameClaim,
            )
        })
    }

    /// `b`'s description claims the very thing that `a` is named for.
    fn covers(self, narrow: Side) -> Option<(f32, Reason)> {
        let telling = || {
            let is_telling = |word: &&Word| {
                word.sense.class != Class::Soft
                    && !word.is_derived_verb()
                    && !self.is_shared_ground(word.sense.concept)
            };
            self.own_words()
                .filter(is_telling)
                .filter(|word| !self.a.inputs.points_at(word.sense.concept))
        };
        let subject = telling().last()?.text.to_lowercase();
        let claim = telling()
            .map(|word| self.claimed(word.sense.concept))
            .fold(1.0, f32::min);
        // "Recently changed files" is a part of "files", while "version and changelog" is more than "changelog".
        let heads = self.b.lead().filter(|mention| {
            mention.role == Role::Object
                && !mention.is_modifier
                && !mention.word.is_participle()
                && mention.word.sense.class != Class::Soft
        });
        let is_narrower = heads.count() < 2 && self.flip().own_words().next().is_some();
        if claim == 0.0
            || (is_narrower
                && telling().any(|word| self.b.role(word.sense.concept) == Some(Role::Object)))
        {
            return None;
        }
        let strength = 0.85 * claim * self.flip().inputs_met() * self.inputs_met().sqrt();
        Some((strength, Reason::Covers { narrow, subject }))
    }

    /// Whatever the names, the first sentences claim the same request.
    fn same_claim(self) -> Option<(f32, Reason)> {
        let shared = self
            .a
            .lead()
            .filter(|mention| self.b.knows(mention.word.sense.concept));
        let evidence: f32 = shared
            .map(|mention| self.field.weight(mention.word.sense.concept))
            .sum();
        if evidence == 0.0 || (self.a.verbs != self.b.verbs && !self.either(Self::has_subject)) {
            return None;
        }
        let (ours, theirs) = (self.lead_share(), self.flip().lead_share());
        // A word that is only in the name sets a tool apart less than one that its description backs.
        let set_apart = |pair: Self| {
            let unexcused = pair.own_words().filter(|word| pair.excused(word) < 0.5);
            unexcused
                .map(|word| {
                    if pair.a.mentions.contains_key(&word.sense.concept) {
                        0.55
                    } else {
                        0.9
                    }
                })
                .fold(1.0, f32::min)
        };
        let names = set_apart(self) * set_apart(self.flip());
        let inputs = self.inputs_met() * self.flip().inputs_met();
        let strength = 0.87
            * (0.6 * ours.max(theirs) + 0.4 * ours.min(theirs))
            * names
            * inputs
            * self.contrast()
            * evidence.min(1.0);
        Some((strength, Reason::SameClaim))
    }
}
