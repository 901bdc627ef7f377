//! Reads a line, parses it and writes the echo, on one thread. It is a ceiling, and no MCP server.

use std::io::{self, BufRead as _, Write as _};

use serde_json::{Value, json};

fn main() -> io::Result<()> {
    let mut output = io::stdout().lock();
    for line in io::stdin().lock().lines() {
        let request: Value = serde_json::from_str(&line?)?;
        if let Some(id) = request.get("id") {
            let text = &request["params"]["arguments"]["text"];
            let result = json!({"content": [{"type": "text", "text": text}]});
            let reply = json!({"jsonrpc": "2.0", "id": id, "result": result});
            output.write_all(format!("{reply}\n").as_bytes())?;
        }
    }
    Ok(())
}
