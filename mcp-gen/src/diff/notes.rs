//! Compares two schemas as parameters or as a result: what they take, and what they say.

use indexmap::IndexMap;
use serde_json::Value;

use super::gaps::{self, Gap, Kind};
use super::reading::{branches, resolve};
use super::{Class, Log};
use crate::contract::Object;

const MOST_NOTES: usize = 10_000;

pub(super) fn parameters(log: &mut Log, old: &Object, new: &Object, is_exact: bool) {
    let narrowed = gaps::find(old, new, is_exact);
    for gap in &narrowed {
        let name = label("parameter", &gap.path);
        let (what, message) = match &gap.kind {
            Kind::Undeclared => ("removed", format!("{name} is removed")),
            Kind::Required => ("required", format!("{name} is newly required")),
            Kind::Keyword(key, old, new) => (
                "narrowed",
                format!("{name} is narrowed: {key} from {old} to {new}"),
            ),
        };
        log.add(
            Class::Breaking,
            &place(&gap.path),
            &format!("parameter-{what}:{}", gap.path),
            message,
        );
    }
    for gap in unreported(gaps::find(new, old, false), &narrowed) {
        let name = label("parameter", &gap.path);
        let message = match &gap.kind {
            Kind::Undeclared => format!("{name} is new, and optional"),
            Kind::Required => format!("{name} is now optional"),
            Kind::Keyword(key, new, old) => format!("{name} is widened: {key} from {old} to {new}"),
        };
        log.add(
            Class::Compatible,
            &place(&gap.path),
            &format!("parameter:{}", gap.path),
            message,
        );
    }

    let roots = [old, new].map(|root| Value::Object(root.clone()));
    let [before, after] = roots.each_ref().map(notes);
    for (path, old, new) in before
        .iter()
        .filter_map(|(path, old)| Some((path, old, after.get(path)?)))
    {
        let (name, key) = (label("parameter", path), place(path));
        log.text(
            Class::Routing,
            &format!("{key}/description"),
            &format!("the description of {name}"),
            old.description,
            new.description,
        );
        if old.is_sensitive != new.is_sensitive {
            let (class, now) = if old.is_sensitive {
                (Class::Safety, "no longer")
            } else {
                (Class::Compatible, "now")
            };
            log.add(
                class,
                &key,
                &format!("sensitive:{path}"),
                format!("{name} is {now} sensitive"),
            );
        }
        if !crate::contract::schema::equal(old.default, new.default) {
            log.add(
                Class::Compatible,
                &key,
                &format!("default:{path}"),
                format!(
                    "the default of {name} changed from {} to {}",
                    old.default, new.default
                ),
            );
        }
    }
}

/// A caller reads a result, so here it is the new schema that must stay within the old.
pub(super) fn result(log: &mut Log, old: &Object, new: &Object) {
    let mut loosened = gaps::find(new, old, false);
    let tightened = gaps::find(old, new, false);
    let removed: Vec<&Gap> = tightened
        .iter()
        .filter(|gap| gap.kind == Kind::Undeclared)
        .collect();
    loosened.retain(|gap| !removed.iter().any(|gone| gone.path == gap.path));
    for gap in &removed {
        log.add(
            Class::Breaking,
            "returns",
            &format!("result-removed:{}", gap.path),
            format!("{} is removed", label("result field", &gap.path)),
        );
    }
    for gap in &loosened {
        let (class, change) = match &gap.kind {
            Kind::Undeclared => (Class::Compatible, "is new".to_owned()),
            Kind::Required => (Class::Breaking, "may now be absent".to_owned()),
            Kind::Keyword(key, new, old) => (
                Class::Breaking,
                format!("is loosened: {key} from {old} to {new}"),
            ),
        };
        log.add(
            class,
            "returns",
            &format!("result-loosened:{}", gap.path),
            format!("{} {change}", label("result field", &gap.path)),
        );
    }
    for gap in unreported(tightened.clone(), &loosened).filter(|gap| gap.kind != Kind::Undeclared) {
        log.add(
            Class::Compatible,
            "returns",
            &format!("result:{}", gap.path),
            format!("{} promises more", label("result field", &gap.path)),
        );
    }
}

/// A changed type is a gap both ways, and one change.
fn unreported(gaps: Vec<Gap>, reported: &[Gap]) -> impl Iterator<Item = Gap> {
    gaps.into_iter()
        .filter(|gap| !reported.iter().any(|known| known.path == gap.path))
}

fn label(noun: &str, path: &str) -> String {
    match (path, noun) {
        ("", "parameter") => "the set of parameters".to_owned(),
        ("", _) => "the result".to_owned(),
        _ => format!("the {noun} `{path}`"),
    }
}

/// A path as the manifest's keys.
fn place(path: &str) -> String {
    format!(
        "parameters/{}",
        path.replace("[]", "/items").replace('.', "/fields/")
    )
}

struct Note<'a> {
    description: &'a str,
    default: &'a Value,
    is_sensitive: bool,
}

/// What a schema says about each of its parts, down to where it recurs.
fn notes(root: &Value) -> IndexMap<String, Note<'_>> {
    let mut notes: IndexMap<String, Note> = IndexMap::new();
    let mut pending = vec![(String::new(), root, Vec::new())];
    for _ in 0..MOST_NOTES {
        let Some((path, written, mut within)) = pending.pop() else {
            break;
        };
        let schema = resolve(written, root);
        if !path.is_empty() {
            let note = notes.entry(path.clone()).or_insert(Note {
                description: written["description"]
                    .as_str()
                    .or(schema["description"].as_str())
                    .unwrap_or_default(),
                default: &written["default"],
                is_sensitive: false,
            });
            note.is_sensitive |= written["writeOnly"] == true || schema["writeOnly"] == true;
        }
        if within.contains(&std::ptr::from_ref(schema)) {
            continue;
        }
        within.push(std::ptr::from_ref(schema));
        let dot = if path.is_empty() { "" } else { "." };
        let fields = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, part)| (format!("{path}{dot}{name}"), part));
        let others = [
            ("items", format!("{path}[]")),
            ("additionalProperties", format!("{path}{dot}*")),
        ]
        .into_iter()
        .filter_map(|(key, path)| Some((path, schema.get(key)?)));
        let parts = fields.chain(others).chain(
            branches(schema)
                .into_iter()
                .flatten()
                .map(|branch| (path.clone(), branch)),
        );
        pending.extend(parts.rev().map(|(path, part)| (path, part, within.clone())));
    }
    notes
}
