//! Would one ordinary request fit both of two tools, with nothing to say which to prefer?
//!
//! First come the things that settle it: the actions differ, or the texts state a boundary. Then
//! each way in which tools overlap is tried, and the strongest gives the score and the reason.

use super::inputs::Kind;
use super::profile::{Profile, Role, Verb};
use super::{Field, Reason, Side};
use crate::text::{self, Class, Concept, Word};

pub(super) fn judge(a: &Profile, b: &Profile, field: &Field) -> Option<(f32, Reason)> {
    let pair = Pair { a, b, field };
    let action = pair.action_fit()?;
    if a.is_batch != b.is_batch
        || pair.either(|pair| pair.points_to_sibling() || pair.has_opposite())
    {
        return None;
    }
    let routes = [
        pair.same_subject(),
        pair.covers(Side::First),
        pair.flip().covers(Side::Second),
        pair.same_claim(),
    ];
    let (strength, reason) = routes
        .into_iter()
        .flatten()
        .reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    Some((strength * action * pair.occasions(), reason))
}

#[derive(Clone, Copy)]
struct Pair<'p, 'a> {
    a: &'p Profile<'a>,
    b: &'p Profile<'a>,
    field: &'p Field<'p>,
}

impl<'p, 'a> Pair<'p, 'a> {
    fn flip(self) -> Self {
        Self {
            a: self.b,
            b: self.a,
            ..self
        }
    }

    fn either(self, test: impl Fn(Self) -> bool) -> bool {
        test(self) || test(self.flip())
    }

    /// 1 for the same kind of action, less for related kinds, and nothing for different ones.
    fn action_fit(self) -> Option<f32> {
        let fit = |a: &Verb, b: &Verb| match (a, b) {
            _ if a == b => Some(1.0),
            (Verb::Known(a), Verb::Known(b)) => a.fits(*b).then_some(0.95),
            _ => None,
        };
        if self
            .a
            .def
            .effect
            .zip(self.b.def.effect)
            .is_some_and(|(a, b)| a != b && a.min(b) == crate::contract::Effect::Read)
            && !self.both_read()
        {
            return None;
        }
        match (&self.a.verbs[..], &self.b.verbs[..]) {
            ([], []) => Some(0.95),
            ([], [Verb::Known(action), ..]) | ([Verb::Known(action), ..], []) => {
                action.is_read().then_some(0.9)
            }
            (a, b) => a
                .iter()
                .flat_map(|a| b.iter().filter_map(move |b| fit(a, b)))
                .reduce(f32::max),
        }
    }

    fn both_read(self) -> bool {
        !self.either(|pair| {
            !pair
                .a
                .verbs
                .iter()
                .all(|verb| matches!(verb, Verb::Known(action) if action.is_read()))
        })
    }

    /// `a` says when to use `b`, or that it is itself on its way out.
    fn points_to_sibling(self) -> bool {
        let (a, b) = (self.a.def, self.b.def);
        let words = |case: &str| -> Vec<Concept> {
            self.field
                .lexicon
                .words(case)
                .iter()
                .filter(|word| word.is_content() || word.sense.class == Class::Negation)
                .map(|word| word.sense.concept)
                .collect()
        };
        // A boundary names a case, which the sibling does not hand straight back.
        let is_real = |case: &String| {
            let case = words(case);
            let same = |other: Option<&String>| other.is_some_and(|other| words(other) == case);
            !case.is_empty() && !same(b.use_instead.get(&a.name)) && !same(a.use_when.as_ref())
        };
        a.use_instead.get(&b.name).is_some_and(is_real)
            || a.deprecated.is_some()
            || [Some(&a.description), a.use_when.as_ref()]
                .into_iter()
                .flatten()
                .any(|text| text::names_tool(text, &b.name))
    }

    /// Forward and back, rows and columns: each has one and never speaks of the other.
    fn has_opposite(self) -> bool {
        let only = |pair: Self| {
            let stated = pair.a.topic.iter().chain(
                pair.a
                    .lead()
                    .filter(|mention| mention.role != Role::Denied)
                    .map(|mention| &mention.word),
            );
            stated
                .map(|word| word.sense.concept)
                .filter(move |concept| !pair.b.knows(*concept))
        };
        let denies = |concept: Concept| {
            self.b.role(concept) == Some(Role::Denied) && self.b.mentions[&concept].in_lead
        };
        only(self)
            .any(|x| denies(x) || only(self.flip()).any(|y| self.field.lexicon.are_opposed(x, y)))
    }

    /// The words of `a`'s name that `b`'s name lacks.
    fn own_words(self) -> impl Iterator<Item = &'p Word<'a>> {
        self.a.topic.iter().filter(move |word| {
            !self.b.names(word.sense.concept) && !self.field.is_ambient(word.sense.concept)
        })
    }

    /// How strongly `b` says that it gives this too.
    fn claimed(self, concept: Concept) -> f32 {
        let by_text = match self.b.mentions.get(&concept) {
            _ if self.b.inputs.points_at(concept) => 0.0,
            Some(mention) => match mention.role {
                Role::Object => 0.9,
                Role::Extra => 0.85,
                Role::Key => 0.7,
                Role::Later => 0.5,
                _ => 0.0,
            },
            None => 0.0,
        };
        if self.b.inputs.offers(concept) && self.b.knows(concept) {
            f32::max(by_text, 0.6)
        } else {
            by_text
        }
    }

    /// How little a word of `a`'s name does to set `a` apart from `b`.
    fn excused(self, word: &Word) -> f32 {
        let (a, b, concept) = (self.a, self.b, word.sense.concept);
        let is_context = |tool: &Profile| {
            tool.inputs.points_at(concept) || matches!(tool.role(concept), Some(Role::Scope))
        };
        let near = |other: &Word| self.field.lexicon.are_near(concept, other.sense.concept);
        let reasons = [
            (is_context(a) && is_context(b), 0.95),
            (
                word.sense.class == Class::Soft || a.additions.contains(&concept),
                0.8,
            ),
            (self.flip().own_words().any(near), 0.75),
            (
                b.lead()
                    .any(|mention| mention.role == Role::Object && near(&mention.word)),
                0.6,
            ),
        ];
        reasons
            .into_iter()
            .filter(|(holds, _)| *holds)
            .map(|(_, strength)| strength)
            .fold(self.claimed(concept), f32::max)
    }

    /// The share of what `a`'s first sentence says that `b` says too.
    fn lead_share(self) -> f32 {
        let (mut shared, mut all) = (0.0, 0.0);
        for mention in self.a.lead() {
            let concept = mention.word.sense.concept;
            let weight = self.field.weight(concept)
                * match mention.role {
                    _ if mention.word.sense.class == Class::Soft => 0.3,
                    Role::Object => 1.0,
                    Role::Key => 0.7,
                    Role::Scope | Role::Extra => 0.5,
                    _ => 0.25,
                };
            all += weight;
            if self.b.knows(concept) {
                shared += weight;
            } else if self.b.lead().any(|other| {
                self.field
                    .lexicon
                    .are_near(concept, other.word.sense.concept)
            }) {
                shared += 0.7 * weight;
            }
        }
        if all == 0.0 { 1.0 } else { shared / all }
    }

    /// 1 if a request that supplies `b`'s inputs would supply `a`'s too.
    fn inputs_met(self) -> f32 {
        let penalty = |kind: Kind| match kind {
            Kind::Selector => 0.95,
            Kind::Query if self.b.inputs.all().next().is_some() && self.b.does("list") => 0.75,
            Kind::Handle | Kind::Query => 0.55,
            Kind::Text | Kind::Other => 0.75,
        };
        self.a
            .inputs
            .beyond(&self.b.inputs)
            .map(|input| penalty(input.kind))
            .fold(1.0, f32::min)
    }

    /// Both first sentences name something that the other tool never speaks of, in the same role.
    fn stated_contrast(self) -> bool {
        let has_own = |pair: Self, role: Role| {
            pair.a.lead().any(|mention| {
                let concept = mention.word.sense.concept;
                mention.role == role
                    && mention.word.sense.class != Class::Soft
                    && !pair.b.knows(concept)
                    && !pair.b.lead().any(|other| {
                        pair.field
                            .lexicon
                            .are_near(concept, other.word.sense.concept)
                    })
            })
        };
        let parallel = self.lead_share().min(self.flip().lead_share()) >= 0.45;
        [Role::Key, Role::Scope, Role::Object]
            .into_iter()
            .any(|role| {
                (parallel || role == Role::Key) && has_own(self, role) && has_own(self.flip(), role)
            })
    }

    /// The names are about the same thing, once synonyms and what the other claims are allowed for.
    fn same_subject(self) -> Option<(f32, Reason)> {
        let weakest = |pair: Self| {
            pair.own_words()
                .map(|word| pair.excused(word))
                .fold(1.0, f32::min)
        };
        let (ours, theirs) = (weakest(self), weakest(self.flip()));
        let shares_name = self
            .a
            .topic
            .iter()
            .any(|word| self.b.names(word.sense.concept));
        let (low, high) = (
            self.lead_share().min(self.flip().lead_share()),
            self.lead_share().max(self.flip().lead_share()),
        );
        let has_own = self.either(|pair| pair.own_words().next().is_some());
        if !shares_name && !has_own && low < 0.5 {
            return None;
        }
        let inputs = self.inputs_met() * self.flip().inputs_met();
        let contrast = if self.stated_contrast() { 0.6 } else { 1.0 };
        let agreement = 0.8 + 0.2 * high;
        let strength = ours.min(theirs) * inputs * contrast * agreement;
        Some((strength, Reason::Twins))
    }

    /// `b`'s description claims the very thing that `a` is named for.
    fn covers(self, narrow: Side) -> Option<(f32, Reason)> {
        let telling = || {
            self.own_words().filter(|word| {
                word.sense.class != Class::Soft && !self.a.inputs.points_at(word.sense.concept)
            })
        };
        let word = telling().next()?;
        let claim = telling()
            .map(|word| self.claimed(word.sense.concept))
            .fold(1.0, f32::min);
        let strength = claim * self.flip().inputs_met().max(0.0) * self.inputs_met().sqrt();
        Some((
            strength * 0.85,
            Reason::Covers {
                narrow,
                subject: word.text.to_lowercase(),
            },
        ))
    }

    /// Whatever the names, the first sentences claim the same request.
    fn same_claim(self) -> Option<(f32, Reason)> {
        let evidence: f32 = self
            .a
            .lead()
            .filter(|mention| self.b.knows(mention.word.sense.concept))
            .map(|mention| self.field.weight(mention.word.sense.concept))
            .sum();
        let (ours, theirs) = (self.lead_share(), self.flip().lead_share());
        let stated = |pair: Self| {
            pair.own_words()
                .any(|word| pair.a.knows_in_lead(word.sense.concept) && pair.excused(word) < 0.5)
        };
        let names = match (stated(self), stated(self.flip())) {
            (false, false) => 1.0,
            (true, true) => 0.5,
            _ => 0.6,
        };
        let inputs = self.inputs_met() * self.flip().inputs_met();
        let contrast = if self.stated_contrast() { 0.7 } else { 1.0 };
        let strength = (0.6 * ours.max(theirs) + 0.4 * ours.min(theirs))
            * names
            * inputs
            * contrast
            * evidence.min(1.0)
            * 0.85;
        Some((strength, Reason::SameClaim))
    }

    /// Below 1 if the tools say when to use them, and say different things.
    fn occasions(self) -> f32 {
        let differs = |pair: Self| {
            let theirs = pair.b.occasion.as_deref().unwrap_or_default();
            let ours = pair.a.occasion.as_deref()?;
            let own = ours
                .iter()
                .filter(|concept| !theirs.contains(concept) && !pair.b.knows(**concept))
                .count();
            Some(own > 0 && 3 * own >= ours.len())
        };
        match (differs(self), differs(self.flip())) {
            (Some(true), Some(true)) => 0.55,
            (Some(true), _) | (_, Some(true)) => 0.85,
            _ => 1.0,
        }
    }
}
