//! Compares the tools.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Change, Class, Log, approval, notes};
use crate::catalog::{Catalog, Tool};
use crate::contract::{Effect, Level, ToolDef};

pub(super) fn compare_all(old: &Catalog, new: &Catalog, changes: &mut Vec<Change>) {
    // A list may have one name twice. The first answers to it.
    let mut callable: HashMap<&str, &Tool> = HashMap::new();
    for tool in &new.tools {
        for name in names(&tool.def) {
            callable.entry(name).or_insert(tool);
        }
    }
    let (mut kept, mut seen) = (HashSet::new(), HashSet::new());
    for before in old.tools.iter().filter(|tool| seen.insert(&tool.def.name)) {
        let after = callable.get(before.def.name.as_str()).copied();
        let mut log = Log {
            subject: &before.def.name,
            old: Some(&before.places),
            new: after.map(|tool| &tool.places),
            changes,
        };
        let Some(after) = after else {
            log.add(
                Class::Breaking,
                "name",
                "removed",
                "the tool is removed; if it was renamed, keep this name under `aliases`".into(),
            );
            continue;
        };
        kept.insert(&after.def.name);
        if after.def.name != before.def.name {
            log.add(
                Class::Compatible,
                "name",
                "renamed",
                format!(
                    "it is renamed `{}`, and the old name still works",
                    after.def.name
                ),
            );
        }
        for alias in &before.def.aliases {
            if callable
                .get(alias.as_str())
                .is_none_or(|tool| tool.def.name != after.def.name)
            {
                log.add(
                    Class::Breaking,
                    "aliases",
                    &format!("alias-removed:{alias}"),
                    format!("it no longer answers to `{alias}`"),
                );
            }
        }
        for alias in after
            .def
            .aliases
            .iter()
            .filter(|alias| !names(&before.def).any(|known| known == *alias))
        {
            log.add(
                Class::Compatible,
                "aliases",
                &format!("alias:{alias}"),
                format!("it now answers to `{alias}` too"),
            );
        }
        compare(
            &mut log,
            &before.def,
            &after.def,
            before.signature.is_some(),
        );
    }
    for tool in new.tools.iter().filter(|tool| kept.insert(&tool.def.name)) {
        let mut log = Log {
            subject: &tool.def.name,
            old: None,
            new: Some(&tool.places),
            changes,
        };
        let approval = &tool.def.approval;
        if tool.def.effect != Some(Effect::Read)
            && approval.level == Level::Never
            && !approval.policy
        {
            log.add(
                Class::Safety,
                "approval",
                "unguarded-write",
                "the tool is new, and writes with no approval".into(),
            );
        } else {
            log.add(Class::Compatible, "name", "added", "the tool is new".into());
        }
    }
}

fn names(tool: &ToolDef) -> impl Iterator<Item = &str> {
    std::iter::once(&tool.name)
        .chain(&tool.aliases)
        .map(String::as_str)
}

fn compare(log: &mut Log, old: &ToolDef, new: &ToolDef, is_exact: bool) {
    notes::parameters(log, &old.input_schema, &new.input_schema, is_exact);
    match (&old.output_schema, &new.output_schema) {
        (Some(old), Some(new)) => notes::result(log, old, new),
        (Some(_), None) => log.add(
            Class::Breaking,
            "returns",
            "result-removed",
            "it no longer returns a structured result".into(),
        ),
        (None, Some(_)) => log.add(
            Class::Compatible,
            "returns",
            "result",
            "it now returns a structured result".into(),
        ),
        (None, None) => {}
    }

    // A tool that states no effect may do anything.
    let [before, after] = [old, new].map(|tool| tool.effect.unwrap_or(Effect::Destructive));
    if before != after {
        let class = if after > before {
            Class::Safety
        } else {
            Class::Compatible
        };
        let [before, after] =
            [old, new].map(|tool| tool.effect.map_or("not stated", Effect::as_str));
        log.add(
            class,
            "effect",
            "effect",
            format!("its effect changed from {before} to {after}"),
        );
    }
    approval::compare(log, &old.approval, &new.approval);
    log.scopes(&old.scopes, &new.scopes);

    // Serving adds a full stop before the routing sentences, so a manifest and its own list may differ by one.
    if old.description.trim_end_matches(['.', '。'])
        != new.description.trim_end_matches(['.', '。'])
    {
        log.text(
            Class::Routing,
            "description",
            "the description",
            &old.description,
            &new.description,
        );
    }
    let plain = |text: Option<&String>| text.cloned().unwrap_or_default();
    log.text(
        Class::Routing,
        "use_when",
        "`use_when`",
        &plain(old.use_when.as_ref()),
        &plain(new.use_when.as_ref()),
    );
    log.text(
        Class::Routing,
        "deprecated",
        "`deprecated`",
        &plain(old.deprecated.as_ref()),
        &plain(new.deprecated.as_ref()),
    );
    for sibling in old
        .use_instead
        .keys()
        .chain(new.use_instead.keys())
        .collect::<BTreeSet<_>>()
    {
        let label = format!("`use_instead` for `{sibling}`");
        log.text(
            Class::Routing,
            &format!("use_instead/{sibling}"),
            &label,
            &plain(old.use_instead.get(sibling)),
            &plain(new.use_instead.get(sibling)),
        );
    }

    let hints = |tool: &ToolDef| {
        (
            tool.idempotent.unwrap_or(tool.effect == Some(Effect::Read)),
            tool.open_world.unwrap_or(true),
        )
    };
    if before == after {
        log.setting("idempotent", &hints(old).0, &hints(new).0);
    }
    log.setting("open_world", &hints(old).1, &hints(new).1);
    log.setting("title", &old.title, &new.title);
    log.setting("toolset", &old.toolset, &new.toolset);
    log.setting("timeout", &old.timeout, &new.timeout);
    log.setting("rate_limit", &old.rate_limit, &new.rate_limit);
    log.setting("pinned", &old.pinned, &new.pinned);
    log.setting("language", &old.language, &new.language);
    log.setting("icons", &old.icons, &new.icons);
    log.setting("meta", &old.meta, &new.meta);
}
