//! A server that is measured, and does not outlive its test.

use std::process::{Child, Command, Stdio};

use mcp_runtime::{Value, json};

use crate::support::{call, modern_call};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Revision {
    /// 2025-11-25.
    Legacy,
    /// 2026-07-28.
    Modern,
}

impl Revision {
    pub fn call(self, id: u64, tool: &str, arguments: Value) -> Value {
        match self {
            Self::Legacy => call(id, tool, arguments),
            Self::Modern => modern_call(id, tool, arguments, json!({})),
        }
    }

    /// The least request that is not a call. Only the older revision has `ping`.
    pub fn ping(self, id: u64) -> Value {
        let mut message = self.call(id, "", Value::Null);
        let params = message["params"].as_object_mut().expect("an object");
        params.retain(|key, _| key == "_meta");
        message["method"] = match self {
            Self::Legacy => "ping".into(),
            Self::Modern => "server/discover".into(),
        };
        message
    }
}

pub struct Lab(pub Child);

#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    pub resident_kib: u64,
    /// The part of that which is not the program's own file.
    pub data_kib: u64,
    pub threads: u64,
}

impl Lab {
    pub fn start(flags: &str, log: Stdio) -> Self {
        let child = Command::new(env!("CARGO_BIN_EXE_lab"))
            .args(flags.split_whitespace())
            .env_clear()
            .env("LAB_TOKEN", "good")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log)
            .spawn();
        Self(child.expect("the binary"))
    }

    pub fn usage(&self) -> Usage {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id()));
        let status = status.expect("a process");
        let number = |key: &str| {
            let mut words = status.split_whitespace().skip_while(|word| *word != key);
            let number = words.nth(1).expect("a live server");
            number.parse().expect("a number")
        };
        Usage {
            resident_kib: number("VmRSS:"),
            data_kib: number("RssAnon:"),
            threads: number("Threads:"),
        }
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl Usage {
    /// The data gained since `earlier`, less half a MiB for each thread more: a busy machine makes more threads.
    pub fn growth_kib(self, earlier: Self) -> u64 {
        let stacks = 512 * self.threads.saturating_sub(earlier.threads);
        self.data_kib.saturating_sub(earlier.data_kib + stacks)
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            resident_kib: self.resident_kib.max(other.resident_kib),
            data_kib: self.data_kib.max(other.data_kib),
            threads: self.threads.max(other.threads),
        }
    }
}

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mib = |kib| kib as f64 / 1024.0;
        let (resident, data) = (mib(self.resident_kib), mib(self.data_kib));
        let threads = self.threads;
        write!(
            f,
            "{resident:.1} MiB ({data:.1} of data), {threads} threads"
        )
    }
}
