//! Prints the signals of each request's best candidates, one JSON line a request, for `tuning/fit_ranker.py`.
//!
//! The arguments are a tools/list file and a file of cases.

use std::fs::read_to_string;

use mcp_gen::contract::rank::{Ranker, Signal};
use mcp_gen::contract::{Object, ServerDef, ToolDef};
use serde_json::{Value, json};

const CANDIDATES: usize = 30;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, list, cases] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: rank_signals TOOLS.json CASES.jsonl".into());
    };
    let list: ServerDef = serde_json::from_str(&read_to_string(list)?)?;
    let tools = list.tools.into_iter().map(ToolDef::from_served);
    let tools: Vec<ToolDef> = tools.collect::<Result<_, _>>()?;
    let ranker = Ranker::new(&tools, &[]);
    for line in read_to_string(cases)?.lines() {
        let case: Value = serde_json::from_str(line)?;
        let mut found = ranker.rank(case["ask"].as_str().unwrap_or_default());
        found.truncate(CANDIDATES);
        let right = found
            .iter()
            .position(|it| case["tool"] == tools[it.tool].name);
        let signals = found.iter().map(|it| {
            let value = |signal: &Signal| (format!("{signal:?}"), json!(it.signals[*signal]));
            Signal::ALL.iter().map(value).collect::<Object>()
        });
        println!(
            "{}",
            json!({"right": right, "candidates": Vec::from_iter(signals)})
        );
    }
    Ok(())
}
