//! Compares two catalogs, and classes each change by whom it can hurt.

mod approval;
mod gaps;
mod git;
mod notes;
mod offers;
pub mod output;
mod reading;
mod tools;
mod words;

use std::collections::{BTreeSet, HashMap};

pub use git::load_at;

use crate::catalog::{Catalog, Places};
use crate::source::Span;
use crate::text::Lexicon;
use crate::{overlap, tokens};

/// Whom a change can hurt, from the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// A caller that worked may now fail.
    Breaking,
    /// Something may now happen with less standing in its way.
    Safety,
    /// A model may now choose differently.
    Routing,
    /// Nobody.
    Compatible,
}

impl Class {
    /// Its name in every output.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Breaking => "breaking",
            Self::Safety => "safety",
            Self::Routing => "routing",
            Self::Compatible => "compatible",
        }
    }
}

/// One difference.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Change {
    /// Whom it can hurt.
    pub class: Class,
    /// A tool's name, `resource/NAME`, `prompt/NAME`, or empty for the server.
    pub subject: String,
    /// The name that accepts it: `subject:what`.
    pub id: String,
    /// What changed.
    pub message: String,
    /// Where it was.
    pub old: Option<Span>,
    /// Where it is.
    pub new: Option<Span>,
    /// The team has accepted it.
    pub accepted: bool,
}

impl Change {
    /// Whether it makes the comparison fail.
    pub fn fails(&self) -> bool {
        self.class <= Class::Safety && !self.accepted
    }
}

/// All that differs between two catalogs.
#[derive(Debug, Clone, Default)]
pub struct Diff {
    /// The changes, the worst class first.
    pub changes: Vec<Change>,
    /// What the old and the new list of tools cost a model, if anything changed.
    pub tokens: Option<(usize, usize)>,
}

/// The changes that were written, without the overlaps and the cost that follow from them.
pub fn changes(old: &Catalog, new: &Catalog) -> Vec<Change> {
    let mut changes = Vec::new();
    tools::compare_all(old, new, &mut changes);
    offers::compare_all(old, new, &mut changes);
    changes
}

impl Diff {
    /// Compares two catalogs.
    pub fn new(old: &Catalog, new: &Catalog) -> Self {
        let mut changes = changes(old, new);
        if changes.is_empty() {
            return Self::default();
        }
        new_overlaps(old, new, &mut changes);
        changes.sort_by_key(|change| change.class);
        let cost = |catalog: &Catalog| {
            catalog
                .tools
                .iter()
                .map(|tool| tokens::count(&tool.def))
                .sum()
        };
        Self {
            changes,
            tokens: Some((cost(old), cost(new))),
        }
    }

    /// Accepts the change with this id, or every change of this subject. False if that is none.
    pub fn accept(&mut self, name: &str) -> bool {
        let named = self
            .changes
            .iter_mut()
            .filter(|change| change.fails() && (change.id == name || change.subject == name));
        named.map(|change| change.accepted = true).count() > 0
    }
}

/// Collects the changes of one tool, resource or prompt.
struct Log<'a> {
    subject: &'a str,
    old: Option<&'a Places>,
    new: Option<&'a Places>,
    changes: &'a mut Vec<Change>,
}

impl Log<'_> {
    /// `key` is the manifest's path of keys to the place, and `what` names the change.
    fn add(&mut self, class: Class, key: &str, what: &str, message: String) {
        self.changes.push(Change {
            class,
            subject: self.subject.to_owned(),
            id: format!("{}:{what}", self.subject),
            message,
            old: self.old.and_then(|places| places.key(key)),
            new: self.new.and_then(|places| places.key(key)),
            accepted: false,
        });
    }

    /// A text that a model reads. Wrapping it another way is no change.
    fn text(&mut self, class: Class, key: &str, label: &str, old: &str, new: &str) {
        if let Some(difference) = words::diff(old, new) {
            self.add(
                class,
                key,
                &key.replace('/', "."),
                format!("{label} changed: {difference}"),
            );
        }
    }

    fn scopes(&mut self, old: &[String], new: &[String]) {
        for scope in old.iter().filter(|scope| !new.contains(scope)) {
            self.add(
                Class::Safety,
                "scopes",
                &format!("scope-dropped:{scope}"),
                format!("the scope `{scope}` is no longer needed"),
            );
        }
        for scope in new.iter().filter(|scope| !old.contains(scope)) {
            self.add(
                Class::Breaking,
                "scopes",
                &format!("scope-added:{scope}"),
                format!("callers now need the scope `{scope}`"),
            );
        }
    }

    /// A setting whose change hurts nobody.
    fn setting<T: PartialEq + serde::Serialize>(&mut self, key: &str, old: &T, new: &T) {
        if old != new {
            let show = |value: &T| match serde_json::json!(value) {
                serde_json::Value::Null => "none".to_owned(),
                value => crate::diagnostic::brief(&value.to_string()).into_owned(),
            };
            self.add(
                Class::Compatible,
                key,
                key,
                format!("`{key}` changed from {} to {}", show(old), show(new)),
            );
        }
    }
}

fn new_overlaps(old: &Catalog, new: &Catalog, changes: &mut Vec<Change>) {
    let lexicon = Lexicon::new(&new.lint.synonyms);
    let find = |catalog: &Catalog| {
        overlap::find(
            &Vec::from_iter(catalog.tools.iter().map(|tool| &tool.def)),
            &lexicon,
            |_, _| true,
        )
    };
    let aliases = new.tools.iter().flat_map(|tool| {
        tool.def
            .aliases
            .iter()
            .map(|alias| (alias.as_str(), tool.def.name.as_str()))
    });
    let renamed: HashMap<&str, &str> = aliases.collect();
    let name_now = |at: usize| {
        let name = old.tools[at].def.name.as_str();
        renamed.get(name).copied().unwrap_or(name)
    };
    let known: BTreeSet<_> = find(old)
        .iter()
        .map(|pair| BTreeSet::from([name_now(pair.first), name_now(pair.second)]))
        .collect();
    for pair in find(new) {
        let (other, tool) = (&new.tools[pair.first].def.name, &new.tools[pair.second]);
        if !known.contains(&BTreeSet::from([other.as_str(), &tool.def.name])) {
            let mut log = Log {
                subject: &tool.def.name,
                old: None,
                new: Some(&tool.places),
                changes,
            };
            log.add(
                Class::Routing,
                "name",
                &format!("overlap:{other}"),
                format!("a model may now confuse it with `{other}`"),
            );
        }
    }
}
