//! A to-do list whose tools are described in Rust, with no manifest.

use mcp_runtime::{BoxError, Context, Server, ToolError, mcp_tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

/// The tasks, in the order in which they were added.
pub type State = Mutex<Vec<Task>>;

/// One thing to do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Task {
    /// What is to be done.
    pub title: String,
    /// How soon.
    pub priority: Priority,
}

/// How soon a task is to be done.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Priority {
    Urgent,
    Normal,
}

/// The server, ready to run or to test.
pub fn server() -> Server<State> {
    Server::stateful("code-first", env!("CARGO_PKG_VERSION"), || async {
        Ok::<_, BoxError>(State::default())
    })
    .with_instructions("A to-do list that lasts as long as the server runs.")
    .with_tool::<search_tasks>()
    .with_tool::<add_task>()
    .with_tool::<remove_oldest_tasks>()
}

/// Search the open tasks by a word of their title, oldest first.
#[mcp_tool(effect = "read", use_when = "the user asks what is left to do")]
async fn search_tasks(
    ctx: &Context<State>,
    /// A word that the title must have. Leave it out for every task.
    word: Option<String>,
    /// Most tasks to return.
    #[param(default = 20, minimum = 1, maximum = 100)]
    limit: u8,
) -> Vec<Task> {
    let word = word.unwrap_or_default().to_lowercase();
    let tasks = ctx.state().lock().await;
    tasks
        .iter()
        .filter(|task| task.title.to_lowercase().contains(&word))
        .take(limit.into())
        .cloned()
        .collect()
}

/// Put a new task at the end of the to-do list, and return it.
#[mcp_tool(
    effect = "write",
    approval = "host",
    use_when = "the user mentions something that they must do later"
)]
async fn add_task(
    ctx: &Context<State>,
    /// What is to be done, in a few words.
    #[param(min_length = 1, max_length = 200)]
    title: String,
    /// How soon it must be done.
    #[param(default = Priority::Normal)]
    priority: Priority,
) -> Task {
    let task = Task { title, priority };
    ctx.state().lock().await.push(task.clone());
    task
}

/// Delete tasks from the start of the to-do list for good, and return them.
#[mcp_tool(
    effect = "destructive",
    use_when = "the user has finished their oldest tasks",
    use_instead(search_tasks = "you do not know yet which tasks are the oldest"),
    approval = "conditional",
    when(count > 1),
    message = "Delete the {count} oldest tasks?",
    on_decline = "Offer to delete one at a time."
)]
async fn remove_oldest_tasks(
    ctx: &Context<State>,
    /// How many tasks to delete.
    #[param(default = 1, minimum = 1)]
    count: u16,
) -> Result<Vec<Task>, ToolError> {
    let mut tasks = ctx.state().lock().await;
    if usize::from(count) > tasks.len() {
        return Err(format!(
            "The list has only {} tasks, so none was deleted.",
            tasks.len()
        )
        .into());
    }
    Ok(tasks.drain(..usize::from(count)).collect())
}
