//! Compares the server itself, its resources and its prompts.

use std::collections::HashMap;

use super::{Change, Class, Log, notes};
use crate::catalog::{Catalog, Offer};
use crate::contract::{Listing, PromptDef, ResourceDef};

pub(super) fn compare_all(old: &Catalog, new: &Catalog, changes: &mut Vec<Change>) {
    // A saved list of tools has no name, and does not say what else its server has.
    if new.server.info.name.is_empty() || (old.server.info.name.is_empty() && !old.tools.is_empty())
    {
        return;
    }
    if !old.server.info.name.is_empty() {
        server(old, new, changes);
    }
    compare(
        "resource",
        &old.resources,
        &new.resources,
        |def| &def.listing,
        |def| &def.uri,
        resource,
        changes,
    );
    compare(
        "prompt",
        &old.prompts,
        &new.prompts,
        |def| &def.listing,
        |def| &def.listing.name,
        prompt,
        changes,
    );
}

fn server(old: &Catalog, new: &Catalog, changes: &mut Vec<Change>) {
    let (old, new) = (&old.server, &new.server);
    let mut log = Log {
        subject: "",
        old: Some(&old.places),
        new: Some(&new.places),
        changes,
    };
    let [before, after] =
        [old, new].map(|server| server.info.instructions.as_deref().unwrap_or_default());
    log.text(
        Class::Routing,
        "instructions",
        "`instructions`",
        before,
        after,
    );
    log.setting("name", &old.info.name, &new.info.name);
    log.setting("version", &old.info.version, &new.info.version);
}

/// `address` is what a client asks for it by.
fn compare<Def>(
    noun: &str,
    old: &[Offer<Def>],
    new: &[Offer<Def>],
    listing: fn(&Def) -> &Listing,
    address: fn(&Def) -> &String,
    own: fn(&mut Log, &Def, &Def),
    changes: &mut Vec<Change>,
) {
    // A URI's query variables are parameters, and are compared as those.
    let key = |offer: &Offer<Def>| {
        address(&offer.def)
            .split("{?")
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let mut unmatched: HashMap<String, &Offer<Def>> =
        new.iter().map(|offer| (key(offer), offer)).collect();
    for before in old {
        let (was, after) = (listing(&before.def), unmatched.remove(&key(before)));
        let subject = format!("{noun}/{}", was.name);
        let mut log = Log {
            subject: &subject,
            old: Some(&before.places),
            new: after.map(|offer| &offer.places),
            changes,
        };
        let Some(after) = after else {
            log.add(
                Class::Breaking,
                "name",
                "removed",
                format!("the {noun} `{}` is removed", address(&before.def)),
            );
            continue;
        };
        let now = listing(&after.def);
        log.text(
            Class::Routing,
            "description",
            "the description",
            &was.description,
            &now.description,
        );
        log.setting("name", &was.name, &now.name);
        log.setting("title", &was.title, &now.title);
        // A live server does not tell its types, scopes or content.
        if before.signature.is_some() == after.signature.is_some() {
            notes::parameters(
                &mut log,
                &was.input_schema,
                &now.input_schema,
                before.signature.is_some(),
            );
            log.scopes(&was.scopes, &now.scopes);
            own(&mut log, &before.def, &after.def);
        }
    }
    for offer in new
        .iter()
        .filter(|offer| unmatched.contains_key(&key(offer)))
    {
        let subject = format!("{noun}/{}", listing(&offer.def).name);
        Log {
            subject: &subject,
            old: None,
            new: Some(&offer.places),
            changes,
        }
        .add(
            Class::Compatible,
            "name",
            "added",
            format!("the {noun} is new"),
        );
    }
}

fn resource(log: &mut Log, old: &ResourceDef, new: &ResourceDef) {
    log.setting("mime_type", &old.mime_type, &new.mime_type);
    if old.body != new.body {
        log.add(
            Class::Compatible,
            "text",
            "content",
            "its content changed".into(),
        );
    }
}

fn prompt(log: &mut Log, old: &PromptDef, new: &PromptDef) {
    let text = |def: &PromptDef| {
        def.messages
            .iter()
            .flatten()
            .map(|message| format!("{}: {} ", message.role, message.text))
            .collect::<String>()
    };
    log.text(
        Class::Compatible,
        "template",
        "the text",
        &text(old),
        &text(new),
    );
}
