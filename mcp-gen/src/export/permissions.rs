//! The permission rules that approval levels imply.

use std::collections::HashSet;

use serde_json::Value;

use super::host::{Host, Registration};
use super::merge::{Edit, Edits};
use super::some_of;
use crate::catalog::Tool;
use crate::contract::{Effect, Level};
use crate::diagnostic::Diagnostic;
use crate::wording::plain_name;

pub(super) struct Rules<'a> {
    host: Host,
    server: &'a str,
    allow: Vec<&'a str>,
    ask: Vec<&'a str>,
    /// The tools that no allow list may name, with their aliases.
    barred: Vec<&'a str>,
}

/// Whether the level comes from a manifest, and so the server keeps to it.
fn is_ours(tool: &Tool) -> bool {
    tool.is_generated || tool.signature.is_some()
}

/// Whether a call may go ahead unseen: the tool only reads, and nobody has to agree.
pub(super) fn is_free(tool: &Tool) -> bool {
    !needs_approval(tool) && tool.def.effect == Some(Effect::Read)
}

pub(super) fn needs_approval(tool: &Tool) -> bool {
    tool.def.approval.may_ask() || tool.def.approval.level == Level::Host
}

/// Says which tools are free on their own word.
pub(super) fn hint_notice(tools: &[Tool]) -> Option<Diagnostic> {
    let trusted = tools
        .iter()
        .filter(|tool| is_free(tool) && tool.signature.is_none());
    let names = some_of(trusted.map(|tool| tool.def.name.as_str()))?;
    Some(
        Diagnostic::warning(format!(
            "allowed only because the server itself calls them read-only: {names}"
        ))
        .help("nothing checks `readOnlyHint`, so keep these rules only if you trust the server"),
    )
}

impl<'a> Rules<'a> {
    pub(super) fn new(server: &Registration<'a>, notices: &mut Vec<Diagnostic>) -> Self {
        let tools = &server.catalog.tools;
        let name = |tool: &'a Tool| tool.def.name.as_str();
        let guarded = || tools.iter().filter(|tool| needs_approval(tool));
        let aliases = guarded()
            .flat_map(|tool| &tool.def.aliases)
            .map(String::as_str);
        let barred: Vec<_> = guarded().map(name).chain(aliases).collect();
        // Hosts fold case and punctuation, and read `*` as a wildcard, so a rule could reach a second tool.
        let folded = |name: &str| plain_name(name).to_lowercase();
        let others: HashSet<_> = tools
            .iter()
            .filter(|tool| !is_free(tool))
            .map(|tool| folded(name(tool)))
            .collect();
        let is_exact = |name: &&str| {
            !name.is_empty() && !name.contains(['*', ':']) && !others.contains(&folded(name))
        };
        let allow = tools
            .iter()
            .filter(|tool| is_free(tool))
            .map(name)
            .filter(is_exact)
            .collect();
        // A generated server asks for itself, and the user should not be asked twice.
        let ask = guarded().filter(|tool| tool.def.approval.level == Level::Host || !is_ours(tool));
        if !matches!(server.host, Host::ClaudeDesktop | Host::VsCode) {
            notices.extend(hint_notice(tools));
        }
        Self {
            host: server.host,
            server: server.name,
            allow,
            ask: ask.map(name).collect(),
            barred,
        }
    }

    fn rule(&self, tool: &str) -> String {
        match self.host {
            Host::ClaudeCode => format!("mcp__{}__{}", self.server, plain_name(tool)),
            Host::Cursor => format!("{}:{tool}", self.server),
            _ => format!("{}/{tool}", self.server),
        }
    }

    pub(super) fn apply(&self, file: &Value, edits: &mut Edits, notices: &mut Vec<Diagnostic>) {
        let rules = |tools: &[&str]| -> Vec<Value> {
            tools.iter().map(|tool| self.rule(tool).into()).collect()
        };
        match self.host {
            Host::ClaudeDesktop => notices.extend(some_of(self.ask.iter().copied()).map(|names| {
                Diagnostic::warning(format!(
                    "Claude Desktop has no file of permissions: leave {names} on \"Needs approval\""
                ))
            })),
            Host::ClaudeCode => {
                let (at, old) = (&["permissions"], &file["permissions"]);
                self.revoke(at, "allow", &old["allow"], edits, notices);
                let stricter: HashSet<_> = [&old["ask"], &old["deny"]]
                    .into_iter()
                    .filter_map(Value::as_array)
                    .flatten()
                    .collect();
                let mut allow = rules(&self.allow);
                allow.retain(|rule| !stricter.contains(rule));
                edits.push(at, "allow", Edit::Add(allow));
                edits.push(at, "ask", Edit::Add(rules(&self.ask)));
            }
            Host::Cursor => {
                let old = &file["mcpAllowlist"];
                self.revoke(&[], "mcpAllowlist", old, edits, notices);
                edits.push(&[], "mcpAllowlist", Edit::Add(rules(&self.allow)));
                if old.is_null() && !self.allow.is_empty() {
                    notices.push(
                        Diagnostic::warning(
                            "`mcpAllowlist` replaces the allow list in Cursor's own settings",
                        )
                        .help("copy into it the entries that you want to keep"),
                    );
                }
            }
            Host::VsCode => {
                for tool in &self.ask {
                    edits.push(
                        &["chat.tools.eligibleForAutoApproval"],
                        &self.rule(tool),
                        Edit::Set(false.into()),
                    );
                }
                if file["chat.tools.global.autoApprove"] == true {
                    notices.extend(too_wide(
                        "chat.tools.global.autoApprove",
                        self.barred.iter().copied(),
                    ));
                }
            }
            Host::Codex => {
                let old = &file["mcp_servers"][self.server];
                let mode = |tool: &str| &old["tools"][tool]["approval_mode"];
                let mut set = |tool: &str, edit| {
                    edits.push(
                        &["mcp_servers", self.server, "tools", tool],
                        "approval_mode",
                        edit,
                    )
                };
                // To Codex, `approve` means "do not ask".
                self.allow
                    .iter()
                    .for_each(|tool| set(tool, Edit::Suggest("approve".into())));
                let approved = self.barred.iter().filter(|tool| mode(tool) == "approve");
                self.ask
                    .iter()
                    .chain(approved)
                    .for_each(|tool| set(tool, Edit::Set("prompt".into())));
                if old["default_tools_approval_mode"] == "approve" {
                    let asked: HashSet<_> = self.ask.iter().collect();
                    let open = self
                        .barred
                        .iter()
                        .filter(|tool| mode(tool).is_null() && !asked.contains(tool));
                    notices.extend(too_wide(
                        "default_tools_approval_mode = \"approve\"",
                        open.copied(),
                    ));
                }
            }
        }
    }

    /// Takes guarded tools off an allow list, and reports each wildcard that still covers one.
    pub(super) fn revoke(
        &self,
        at: &[&str],
        key: &str,
        list: &Value,
        edits: &mut Edits,
        notices: &mut Vec<Diagnostic>,
    ) {
        let fold = |rule: &str| {
            if self.host == Host::Cursor {
                rule.to_lowercase()
            } else {
                rule.to_owned()
            }
        };
        let barred: HashSet<_> = self
            .barred
            .iter()
            .map(|tool| fold(&self.rule(tool)))
            .collect();
        let whole_server = format!("mcp__{}", self.server);
        let mut named = Vec::new();
        for rule in list
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
        {
            if barred.contains(&fold(rule)) {
                named.push(rule);
            } else if rule == whole_server {
                notices.extend(too_wide(rule, self.barred.iter().copied()));
            } else if let (true, Ok(pattern)) =
                (rule.contains('*'), glob::Pattern::new(&fold(rule)))
            {
                let covered = self
                    .barred
                    .iter()
                    .filter(|tool| pattern.matches(&fold(&self.rule(tool))));
                notices.extend(too_wide(rule, covered.copied()));
            }
        }
        notices.extend(some_of(named.iter().copied()).map(|names| {
            Diagnostic::warning(format!(
                "these need approval, so they leave `{key}`: {names}"
            ))
        }));
        edits.push(
            at,
            key,
            Edit::Take(named.into_iter().map(str::to_owned).collect()),
        );
    }
}

fn too_wide<'a>(rule: &str, tools: impl Iterator<Item = &'a str>) -> Option<Diagnostic> {
    let message = format!(
        "the existing rule `{rule}` allows tools that need approval: {}",
        some_of(tools)?
    );
    Some(Diagnostic::warning(message).help("it was kept; remove it, or name tools one by one"))
}
