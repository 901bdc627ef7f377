//! `mcp-gen route`, run as a user runs it.

mod cases;
mod model;
mod ranking;
mod request;
#[cfg(feature = "semantic")]
mod semantic;
mod stand_in;

use std::io::Write as _;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

const MANIFEST: &str = "
server:
  name: office
  instructions: Tools for a small office.
tools:
  - name: book_room
    description: Reserve a meeting room for an hour.
    use_instead:
      order_lunch: the guests want sandwiches or pizza
    effect: write
    parameters:
      floor: {type: u32, description: Which floor., optional: true}
    examples:
      - ask: Reserve the big meeting room
      - arguments: {floor: 2}
  - name: order_lunch
    description: Order sandwiches or pizza from the canteen.
    aliases: [buy_food]
    effect: write
    examples:
      - ask: Pizza from the canteen, please
      - ask: zeppelin xylophone
  - name: print_badge
    description: Print a badge for a visitor.
    effect: write
";

/// A folder with a `mcp.yaml`, and a cache of its own.
struct Folder(tempfile::TempDir);

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("mcp.yaml", MANIFEST);
        folder
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(path), content).unwrap();
    }

    fn write_cases(&self, cases: &[(&str, &str)]) {
        let line = |(ask, tool): &(_, _)| serde_json::json!({"ask": ask, "tool": tool}).to_string();
        let lines: Vec<_> = cases.iter().map(line).collect();
        self.write("cases.jsonl", lines.join("\n"));
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mcp-gen"));
        command.current_dir(self.0.path()).arg("route").args(args);
        for name in ["MCP_GEN_ENDPOINT", "MCP_GEN_MODEL", "MCP_GEN_API_KEY"] {
            command.env_remove(name);
        }
        command.env("MCP_GEN_CACHE_DIR", self.path("cache"));
        command.env("NO_COLOR", "1");
        command
    }

    fn route(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args), "")
    }

    #[track_caller]
    fn json(&self, args: &[&str]) -> Value {
        let args = [args, &["--format", "json"]].concat();
        self.route(&args).exits(0).json()
    }
}

impl Run {
    fn of(command: &mut Command, input: &str) -> Self {
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        drop(stdin);
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    fn text(&self) -> String {
        format!("{}{}", self.stderr, self.stdout)
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.text());
        self
    }

    #[track_caller]
    fn says(self, words: &str) -> Self {
        let text = self.text();
        assert!(text.contains(words), "no {words:?} in:\n{text}");
        self
    }

    #[track_caller]
    fn omits(self, words: &str) -> Self {
        let text = self.text();
        assert!(!text.contains(words), "{words:?} in:\n{text}");
        self
    }
}
