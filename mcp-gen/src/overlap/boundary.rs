//! What tells two tools apart, however alike their words are.

use super::inputs::Kind;
use super::judge::Pair;
use super::profile::{Profile, Role, case_words};
use crate::contract::Effect;
use crate::text::verbs::Verb;
use crate::text::{self, Class, Concept};

impl Pair<'_, '_> {
    /// 1 for the same kind of action, less for related kinds, and nothing for different ones.
    pub(super) fn action_fit(self) -> Option<f32> {
        let fit = |a: &Verb, b: &Verb| match (a, b) {
            _ if a == b => Some(1.0),
            (Verb::Known(a), Verb::Known(b)) => a.fits(*b).then_some(match (a.0, b.0) {
                ("list", "search") | ("search", "list") => 0.8,
                _ if a.is_read() => 0.95,
                _ => 0.85,
            }),
            _ => None,
        };
        let reads = |tool: &Profile| tool.def.effect == Some(Effect::Read);
        let writes = |tool: &Profile| {
            tool.def.effect > Some(Effect::Read) && !tool.verbs.iter().all(|verb| verb.is_read())
        };
        if self.either(|pair| reads(pair.a) && writes(pair.b)) {
            return None;
        }
        match (&self.a.verbs[..], &self.b.verbs[..]) {
            ([], []) => Some(0.95),
            ([], [verb]) | ([verb], []) => verb.is_read().then_some(0.9),
            // `search_and_replace` is for replacing, while `create_or_update` is for both.
            (a, b)
                if a.iter().all(|verb| verb.is_read()) != b.iter().all(|verb| verb.is_read()) =>
            {
                None
            }
            (a, b) => a
                .iter()
                .flat_map(|a| b.iter().filter_map(move |b| fit(a, b)))
                .reduce(f32::max),
        }
    }

    /// Whether the texts settle which tool a request is for.
    pub(super) fn has_boundary(self) -> bool {
        self.a.says(Class::Many) != self.b.says(Class::Many)
            || self.occasions() < 0.6
            || self.name_different_products()
            || self.are_mirrored()
            || self.either(|pair| {
                pair.finds_what_b_fetches()
                    || pair.goes_the_other_way()
                    || pair.describes_what_b_returns()
                    || pair.has_opposite()
                    || pair.points_to_sibling()
            })
    }

    /// Each first sentence has a proper name that the other tool never speaks of.
    fn name_different_products(self) -> bool {
        let has_own = |pair: Self| {
            let mut names = pair.a.opening.iter().skip(1).filter(|word| {
                word.is_joined && word.is_content() && word.text.starts_with(char::is_uppercase)
            });
            names.any(|word| !pair.b.knows(word.sense.concept))
        };
        self.lead_share().min(self.flip().lead_share()) >= 0.3
            && has_own(self)
            && has_own(self.flip())
    }

    /// The owners of a package, and the packages of an owner.
    fn are_mirrored(self) -> bool {
        let turns = |pair: Self| {
            let mut objects = pair
                .a
                .lead()
                .filter(|mention| mention.role == Role::Object && !mention.is_modifier);
            objects.any(|mention| {
                let concept = mention.word.sense.concept;
                pair.a.names(concept)
                    && pair.b.names(concept)
                    && pair.b.role(concept) != Some(Role::Object)
                    && mention.word.is_plural()
            })
        };
        turns(self) && turns(self.flip())
    }

    /// `a` says when to use `b`, or that it is itself on its way out.
    fn points_to_sibling(self) -> bool {
        let (a, b) = (self.a.def, self.b.def);
        let words = |case: &str| case_words(&self.field.lexicon.words(case));
        // A boundary names a case, which `a` does not keep and `b` does not hand straight back.
        let is_real = |case: &String| {
            let same = |other: Option<&String>| {
                other.is_some_and(|other| other.eq_ignore_ascii_case(case))
            };
            !words(case).is_empty()
                && !same(b.use_instead.get(&a.name))
                && !same(a.use_when.as_ref())
        };
        let mut texts = [Some(&a.description), a.use_when.as_ref()]
            .into_iter()
            .flatten();
        a.use_instead.get(&b.name).is_some_and(is_real)
            || self.a.is_retired
            || (a.name != b.name && texts.any(|text| text::names_tool(text, &b.name)))
    }

    /// Forward and back, rows and columns: each has one and never speaks of the other.
    fn has_opposite(self) -> bool {
        let only = |pair: Self| {
            let stated = pair
                .a
                .lead()
                .filter(|mention| mention.role != Role::Denied)
                .map(|mention| &mention.word);
            pair.a
                .topic
                .iter()
                .chain(stated)
                .map(|word| word.sense.concept)
                .filter(move |concept| !pair.b.knows(*concept))
        };
        let denies = |concept: Concept| {
            self.b.role(concept) == Some(Role::Denied) && self.b.mentions[&concept].in_lead
        };
        let latest = Concept::of("latest");
        only(self).any(|ours| {
            denies(ours)
                || (ours == latest && self.b.says(Class::All))
                || only(self.flip()).any(|theirs| self.field.lexicon.are_opposed(ours, theirs))
        })
    }

    /// Facts about a file are not its contents.
    fn describes_what_b_returns(self) -> bool {
        let has = |tool: &Profile, words: &[&str]| {
            tool.name
                .iter()
                .chain(&tool.opening)
                .any(|word| word.is_one_of(words))
        };
        let (facts, contents) = (&["metadata"], &["content", "contents", "data"]);
        has(self.a, facts) && !has(self.a, contents) && has(self.b, contents) && !has(self.b, facts)
    }

    /// `convert_to_x` and `convert_from_x`.
    fn goes_the_other_way(self) -> bool {
        let has =
            |tool: &Profile, word: &str| tool.name.iter().any(|known| known.is_one_of(&[word]));
        has(self.a, "to") && !has(self.a, "from") && has(self.b, "from") && !has(self.b, "to")
    }

    /// `a` lists or searches, and `b` fetches one thing that it must be told.
    fn finds_what_b_fetches(self) -> bool {
        let (a, b) = (self.a, self.b);
        let is_plural = |tool: &Profile| {
            let mut shared = tool
                .topic
                .iter()
                .filter(|word| a.names(word.sense.concept) && b.names(word.sense.concept));
            shared.any(|word| {
                word.is_plural()
                    && tool
                        .mentions
                        .get(&word.sense.concept)
                        .is_none_or(|mention| mention.word.is_plural())
            })
        };
        let finds = a.does("list") || a.does("search") || a.says(Class::All) || is_plural(a);
        let names_one = b
            .topic
            .iter()
            .any(|word| !word.is_plural() && b.inputs.points_at(word.sense.concept));
        let is_told = names_one
            || b.inputs.takes(Kind::Handle)
            || b.says(Class::One)
            || (is_plural(a) && b.inputs.needed() > 0);
        let fetches = b.verbs.iter().all(|verb| verb.is_read())
            && !b.does("list")
            && !is_plural(b)
            && !b.says(Class::All)
            && !b.inputs.requires(Kind::Query);
        finds
            && fetches
            && is_told
            && (!a
                .inputs
                .is_interchangeable(&b.inputs, a.verb_stem != b.verb_stem)
                || (a.does("list") && names_one))
    }

    /// Below 1 if both first sentences name, in the same role, something that the other never speaks of.
    pub(super) fn contrast(self) -> f32 {
        let has_own = |pair: Self, role: Role| {
            pair.a.lead().any(|mention| {
                let concept = mention.word.sense.concept;
                mention.role == role
                    && mention.word.sense.class != Class::Soft
                    && !pair.b.knows(concept)
                    && !pair.b_has_near(concept, Role::Aside)
            })
        };
        // In paraphrases, different words are to be expected. In parallel sentences they are meant.
        let parallel = self.lead_share().min(self.flip().lead_share()) >= 0.45;
        let differs = |role: Role| {
            (if role == Role::Key {
                !self.a.does("create")
            } else {
                parallel
            }) && has_own(self, role)
                && has_own(self.flip(), role)
        };
        if [Role::Key, Role::Scope, Role::Object]
            .into_iter()
            .any(differs)
        {
            0.58
        } else {
            1.0
        }
    }

    /// Below 1 if the tools say when to use them, and say different things.
    pub(super) fn occasions(self) -> f32 {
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
