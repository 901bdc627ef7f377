use mcp_runtime::{Context, Decision, ToolError, mcp_policy};

use crate::generated::tools::transfer;
use crate::state::State;

#[mcp_policy]
fn transfer(ctx: &Context<State>, args: &transfer::Args) -> Result<Decision, ToolError> {
    let is_frozen = ctx
        .state()
        .ledger
        .lock()
        .is_ok_and(|paid| paid.iter().any(|to| to == "freeze"));
    match args.to.as_str() {
        _ if is_frozen => Ok(Decision::deny("the account is frozen")),
        "stranger" => Ok(Decision::ask(format!(
            "{} has not paid them before",
            ctx.caller().id()
        ))),
        "thief" => Ok(Decision::deny("that account is blocked")),
        "error" => Err("the register is down".into()),
        "panic" => panic!("a private detail"),
        _ => Ok(Decision::Allow),
    }
}
