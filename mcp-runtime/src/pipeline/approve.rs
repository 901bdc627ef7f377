//! The approve stage of a call: consults the policy and the gate, and logs what they decide.

use std::time::Duration;

use super::Stop;
use super::trail::Trail;
use crate::approval::Gate;
use crate::asking::{self, Carried, Resumed};
use crate::audit::Verdict;
use crate::context::AnyContext;
use crate::contract::{Level, ToolDef};
use crate::erased::Prepared;
use crate::{Decision, ToolError};

/// How long a policy may take, where the tool has no time limit.
const POLICY_TIMEOUT: Duration = Duration::from_secs(30);

/// A tool that the server never asks about runs even if the log cannot be written.
pub(super) async fn unguarded(tool: &ToolDef, trail: &mut Trail<'_>) {
    let by = match tool.approval.level {
        Level::Host => "host",
        _ => "manifest",
    };
    _ = trail.decide(Verdict::Allowed, by, "", false).await;
}

/// Gives the handler back only if it may run, with what a later round must know of that.
pub(super) async fn guarded(
    gate: Gate<'_>,
    prepared: Box<dyn Prepared>,
    resumed: &Resumed,
    timeout: Option<Duration>,
    trail: &mut Trail<'_>,
) -> Result<(Box<dyn Prepared>, Carried), Stop> {
    let (prepared, policy) = consult_policy(gate.tool, prepared, gate.context, timeout).await;
    let ruling = gate.decide(policy, resumed).await;
    let written = trail
        .decide(ruling.verdict, &ruling.by, &ruling.reason, true)
        .await;
    ruling.stop.map_or(Ok(()), Err)?;
    written.map_err(|_| {
        ToolError::new("The server cannot write its audit log, so nothing was run.")
    })?;
    let prepared = prepared
        .ok_or_else(|| ToolError::new("The server's policy failed, so nothing was run."))?;
    let carried = Carried {
        approved_by: (ruling.verdict == Verdict::Approved).then_some(ruling.by),
        ..Carried::default()
    };
    Ok((prepared, carried))
}

/// A policy that fails, panics or takes too long denies the call, and takes the arguments with it.
async fn consult_policy(
    tool: &ToolDef,
    prepared: Box<dyn Prepared>,
    context: &AnyContext,
    timeout: Option<Duration>,
) -> (Option<Box<dyn Prepared>>, Decision) {
    if !tool.approval.policy {
        return (Some(prepared), Decision::Allow);
    }
    let consulted = asking::apart(
        prepared.consult(context.clone()),
        context.request(),
        timeout.unwrap_or(POLICY_TIMEOUT),
    )
    .await;
    match consulted
        .map_err(|why| ToolError::new(why.to_string()))
        .flatten()
    {
        Ok((prepared, decision)) => (Some(prepared), decision),
        Err(error) => {
            tracing::error!(tool = tool.name, %error, "the policy failed");
            (None, Decision::deny("it could not be evaluated"))
        }
    }
}
