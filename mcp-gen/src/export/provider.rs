//! Tools for a provider's function calling: the value of a request's `tools`.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::permissions::{hint_notice, is_free, needs_approval};
use super::strict::Strict;
use super::{schema, some_of};
use crate::catalog::{Catalog, Tool};
use crate::contract::Object;
use crate::diagnostic::{Diagnostic, brief};
use crate::lint::hosts::{self, Host, MAX_PARAMETER_NAME};
use crate::wording::plain_name;

/// A model's API.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    /// OpenAI's.
    OpenAi,
    /// Anthropic's.
    Anthropic,
    /// Google's.
    Gemini,
}

/// The most strict tools, optional parameters and unions in one request to Anthropic.
const ANTHROPIC_STRICT_BUDGET: [usize; 3] = [20, 24, 16];

/// Each tool as a function. `chat` asks for the form of OpenAI's Chat Completions.
pub fn functions(
    catalog: &Catalog,
    provider: Provider,
    strict: bool,
    chat: bool,
    notices: &mut Vec<Diagnostic>,
) -> Value {
    let id = match provider {
        Provider::OpenAi => "openai",
        Provider::Anthropic => "anthropic",
        Provider::Gemini => "gemini",
    };
    let limits = hosts::find(id).expect("every provider has limits");
    let mut budget = ANTHROPIC_STRICT_BUDGET;
    let mut functions = Vec::new();
    for (tool, name) in catalog.tools.iter().zip(names(&catalog.tools, limits)) {
        let mut say = |text: String| {
            notices.push(Diagnostic::warning(format!(
                "`{}` {text}",
                brief(&tool.def.name)
            )))
        };
        if name != tool.def.name {
            say(format!(
                "is exported as `{name}`, a name that {} takes: map it back when you call the server",
                limits.name
            ));
        }
        let mut dropped = Vec::new();
        let mut parameters = schema::object_root(&tool.def.input_schema, &mut dropped);
        schema::complete_arrays(&mut parameters);
        let mut is_strict = false;
        match strict.then(|| strict_within(&parameters, provider, &mut budget)) {
            Some(Ok(strict)) => {
                (parameters, is_strict) = (strict.schema, true);
                dropped.extend(strict.dropped);
            }
            Some(Err(why)) => say(format!("is not strict, because {why}")),
            None => {}
        }
        if let Some(keywords) = some_of(dropped.iter().map(String::as_str)) {
            say(format!(
                "has {keywords} in a description only: {} cannot enforce that there",
                limits.name
            ));
        }
        let parameters = Value::from(parameters);
        if let (Provider::Anthropic, Some(alphabet)) = (provider, &limits.parameter_name) {
            let names = parameters["properties"]
                .as_object()
                .into_iter()
                .flat_map(Object::keys);
            let odd = names.filter(|name| {
                name.len() > MAX_PARAMETER_NAME || alphabet.value.misfit(name).is_some()
            });
            if let Some(odd) = some_of(odd.map(String::as_str)) {
                say(format!(
                    "has parameter names that {} refuses: rename {odd}",
                    limits.name
                ));
            }
        }
        if provider == Provider::Gemini && schema::is_recursive(&parameters) {
            say(
                "has a recursive schema, which Gemini may follow only to a limited depth"
                    .to_owned(),
            );
        }
        let mut function = json!({"name": name, "description": tool.def.served_description()});
        function[match provider {
            Provider::OpenAi => "parameters",
            Provider::Anthropic => "input_schema",
            Provider::Gemini => "parametersJsonSchema",
        }] = parameters;
        if is_strict || provider == Provider::OpenAi {
            function["strict"] = is_strict.into();
        }
        if chat {
            function = json!({"type": "function", "function": function});
        } else if let (Provider::OpenAi, Some(fields)) = (provider, function.as_object_mut()) {
            fields.shift_insert(0, "type".into(), "function".into());
        }
        functions.push(function);
    }
    if let Some(most) = limits
        .tools
        .as_ref()
        .filter(|most| functions.len() > most.value)
    {
        let message = format!(
            "{} takes {} tools in a request, and these are {}",
            limits.name,
            most.value,
            functions.len()
        );
        notices.push(Diagnostic::warning(message));
    }
    let guarded = catalog.tools.iter().filter(|tool| needs_approval(tool));
    notices.extend(
        some_of(guarded.map(|tool| tool.def.name.as_str())).map(|names| {
            Diagnostic::warning(format!(
                "function calling has no approval, so your code must ask before it runs {names}"
            ))
        }),
    );
    if !catalog.resources.is_empty() || !catalog.prompts.is_empty() {
        notices.push(Diagnostic::warning(
            "resources and prompts are left out: function calling has only tools",
        ));
    }
    match provider {
        Provider::Gemini if !functions.is_empty() => json!([{"functionDeclarations": functions}]),
        _ => functions.into(),
    }
}

/// OpenAI's MCP tool, with which OpenAI calls the server itself.
pub fn openai_mcp(
    catalog: &Catalog,
    name: &str,
    url: &str,
    notices: &mut Vec<Diagnostic>,
) -> Value {
    let (never, always): (Vec<_>, Vec<_>) = catalog.tools.iter().partition(|tool| is_free(tool));
    let mut approval = Object::new();
    for (key, tools) in [("always", always), ("never", never)] {
        if !tools.is_empty() {
            let names: Vec<_> = tools.iter().map(|tool| &tool.def.name).collect();
            approval.insert(key.into(), json!({"tool_names": names}));
        }
    }
    notices.extend(hint_notice(&catalog.tools));
    let asking = catalog
        .tools
        .iter()
        .filter(|tool| tool.signature.is_some() && tool.def.approval.may_ask());
    notices.extend(some_of(asking.map(|tool| tool.def.name.as_str())).map(|names| {
        Diagnostic::warning(format!("the server also asks before it runs {names}"))
            .help("for a client that cannot answer, see the server's `--approval-fallback` and `--approver-command`")
    }));
    let approval = if approval.is_empty() {
        json!("always")
    } else {
        approval.into()
    };
    json!([{"type": "mcp", "server_label": name, "server_url": url, "require_approval": approval}])
}

fn strict_within(
    schema: &Object,
    provider: Provider,
    budget: &mut [usize; 3],
) -> Result<Strict, &'static str> {
    let strict = Strict::new(schema.clone(), provider)?;
    if provider == Provider::Anthropic {
        let cost = [1, strict.optional, strict.unions];
        if budget.iter().zip(cost).any(|(left, cost)| cost > *left) {
            return Err(
                "a request has room for 20 strict tools, with 24 optional parameters and 16 unions",
            );
        }
        budget
            .iter_mut()
            .zip(cost)
            .for_each(|(left, cost)| *left -= cost);
    }
    Ok(strict)
}

/// A distinct name for each tool. One that already fits is kept.
fn names(tools: &[Tool], limits: &Host) -> Vec<String> {
    let longest = limits
        .name_length
        .as_ref()
        .map_or(usize::MAX, |it| it.value);
    let misfits = |name: &str| {
        name.is_empty()
            || limits
                .tool_name
                .as_ref()
                .is_some_and(|it| it.value.misfit(name).is_some())
    };
    let own: HashSet<_> = tools.iter().map(|tool| tool.def.name.as_str()).collect();
    let mut taken = HashSet::new();
    let name = |(index, tool): (usize, &Tool)| {
        let wanted = &tool.def.name;
        if !misfits(wanted) && wanted.len() <= longest && taken.insert(wanted.clone()) {
            return wanted.clone();
        }
        let mut stem = plain_name(wanted);
        if misfits(&stem) {
            stem.insert(0, '_');
        }
        let mut suffix = String::new();
        let mut number = index;
        loop {
            let name = format!(
                "{}{suffix}",
                &stem[..stem.len().min(longest - suffix.len())]
            );
            if !own.contains(name.as_str()) && taken.insert(name.clone()) {
                return name;
            }
            number += 1;
            suffix = format!("_{number}");
        }
    };
    tools.iter().enumerate().map(name).collect()
}
