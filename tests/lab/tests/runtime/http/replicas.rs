//! Replicas that share a key and a Redis. The ignored tests start `redis-server`; CI runs them.

use std::io::{BufRead as _, BufReader, Write as _};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Barrier;

use mcp_runtime::{Value, json};

use super::wire::Request;
use super::{Lab, Process, eventually, lab, refusal};
use crate::support::{answering, modern_call, text, yes};

const KEY: &str = "0123456789abcdef0123456789abcdef";
const PASSWORD: &str = "a-password-to-keep";

/// A private Redis. Its socket is a file, so no other process can take its place while it is down.
struct Redis {
    folder: PathBuf,
    process: Option<Process>,
}

impl Redis {
    fn stopped(test: &str) -> Self {
        let folder = std::env::temp_dir().join(format!("lab-{}-{test}", std::process::id()));
        std::fs::create_dir_all(&folder).expect("a folder");
        Self {
            folder,
            process: None,
        }
    }

    fn started(test: &str) -> Self {
        let mut redis = Self::stopped(test);
        redis.start();
        redis
    }

    fn start(&mut self) {
        let mut command = Command::new("redis-server");
        command.args([
            "--port",
            "0",
            "--unixsocket",
            "socket",
            "--save",
            "",
            "--requirepass",
            PASSWORD,
        ]);
        let child = command
            .current_dir(&self.folder)
            .stdout(Stdio::null())
            .spawn();
        self.process = Some(Process(child.expect("redis-server is installed")));
        eventually("Redis is up", || {
            self.ask("DBSIZE").is_some_and(|size| size.starts_with(':'))
        });
    }

    fn ask(&self, command: &str) -> Option<String> {
        let mut socket = UnixStream::connect(self.folder.join("socket")).ok()?;
        write!(socket, "AUTH {PASSWORD}\r\n{command}\r\n").ok()?;
        BufReader::new(socket).lines().nth(1)?.ok()
    }

    fn url(&self) -> String {
        format!(
            "redis+unix://{}/socket?pass={PASSWORD}",
            self.folder.display()
        )
    }

    fn command(&self) -> Command {
        let mut command = lab();
        command
            .args(["--http", "0"])
            .env("MCP_SERVER_REDIS_URL", self.url());
        command
    }

    fn replica(&self) -> Lab {
        Lab::spawn(self.command().env("MCP_SERVER_STATE_KEY", KEY))
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.folder);
    }
}

fn erase(lab: &Lab, more: &Value) -> Value {
    let message = modern_call(1, "erase", json!({}), more.clone());
    Request::modern(&lab.address, &message).send().message()
}

/// Has `lab` ask, and returns the parameters that say yes.
fn approval(lab: &Lab) -> Value {
    answering(&erase(lab, &json!({})), yes())
}

fn ran(reply: &Value) -> bool {
    reply["result"]["isError"] == false
}

fn assert_unreachable(reply: &Value) {
    assert!(
        !ran(reply) && text(reply).contains("cannot be reached"),
        "{reply}"
    );
}

#[test]
fn half_a_set_up_is_refused_and_no_secret_is_shown() {
    let url = Redis::stopped("flags").url();
    let bad_url = format!("redis://:{PASSWORD}@localhost:port");
    let (key, file, store) = (
        "MCP_SERVER_STATE_KEY",
        "MCP_SERVER_STATE_KEY_FILE",
        "MCP_SERVER_REDIS_URL",
    );
    for (variables, expected) in [
        (vec![(key, KEY)], "needs a shared store"),
        (vec![(store, &*url)], "needs a key"),
        (vec![(key, &KEY[1..]), (store, &url)], "32 to 4096 bytes"),
        (vec![(file, "/dev/zero"), (store, &url)], "32 to 4096 bytes"),
        (
            vec![(file, "/no/key"), (store, &url)],
            "`/no/key` cannot be read",
        ),
        (
            vec![(key, KEY), (file, "/no/key"), (store, &url)],
            "use one of them",
        ),
        (vec![(key, KEY), (store, &bad_url)], "expected redis://"),
    ] {
        let log = refusal(lab().envs(variables));
        assert!(log.contains(expected), "{log}");
        assert!(!log.contains(PASSWORD) && !log.contains(&KEY[1..]), "{log}");
    }
    let help = lab()
        .env(key, KEY)
        .env(store, &url)
        .arg("--help")
        .output()
        .expect("the binary");
    let help = String::from_utf8_lossy(&help.stdout);
    assert!(help.contains("--redis-url") && !help.contains(PASSWORD) && !help.contains(KEY));
    assert!(refusal(lab().args(["--state-key", KEY])).contains("unexpected argument"));
}

#[test]
fn without_redis_only_guarded_tools_refuse() {
    let redis = Redis::stopped("absent");
    let lab = Lab::spawn(
        redis
            .command()
            .env("MCP_SERVER_STATE_KEY", KEY)
            .env("RUST_LOG", "trace"),
    );
    assert_unreachable(&erase(&lab, &json!({})));
    assert_eq!(lab.tally("started"), 0);
    lab.process.signal("TERM");
    let log = lab.ended();
    assert!(
        log.contains("cannot be reached") && !log.contains(PASSWORD),
        "{log}"
    );
}

#[test]
fn servers_that_share_nothing_refuse_each_others_states() {
    let (first, second) = (Lab::start(&[]), Lab::start(&[]));
    assert_eq!(erase(&second, &approval(&first))["error"]["code"], -32602);
}

#[test]
#[ignore = "needs redis-server"]
fn an_approval_asked_on_one_replica_is_honoured_on_the_other_once() {
    let redis = Redis::started("once");
    let file = redis.folder.join("key");
    std::fs::write(&file, format!("{KEY}\n")).expect("a file");
    let (first, second) = (
        redis.replica(),
        Lab::spawn(redis.command().arg("--state-key-file").arg(file)),
    );

    let approved = approval(&first);
    let expiry = redis
        .ask(r#"EVAL "return redis.call('TTL', redis.call('RANDOMKEY'))" 0"#)
        .expect("a reply");
    assert!(
        (1..=600).contains(&expiry[1..].parse::<i64>().expect("seconds")),
        "{expiry}"
    );
    assert_eq!(
        [&second, &second, &first].map(|lab| ran(&erase(lab, &approved))),
        [true, false, false]
    );

    let asked = erase(&first, &json!({}));
    assert!(!ran(&erase(
        &second,
        &answering(&asked, json!({"action": "decline"}))
    )));
    assert!(!ran(&erase(&first, &answering(&asked, yes()))));
    assert_eq!([first.tally("started"), second.tally("started")], [0, 1]);
    assert_eq!(redis.ask("DBSIZE").as_deref(), Some(":0"));
}

#[test]
#[ignore = "needs redis-server"]
fn a_hundred_uses_at_once_run_once() {
    let redis = Redis::started("race");
    let replicas = [redis.replica(), redis.replica()];
    for round in 1..=5 {
        let approved = approval(&replicas[0]);
        let start = Barrier::new(100);
        let runs = std::thread::scope(|scope| {
            let uses: Vec<_> = replicas
                .iter()
                .cycle()
                .take(100)
                .map(|lab| {
                    scope.spawn(|| {
                        start.wait();
                        ran(&erase(lab, &approved))
                    })
                })
                .collect();
            uses.into_iter()
                .map(|used| usize::from(used.join().expect("a reply")))
                .sum::<usize>()
        });
        assert_eq!(runs, 1);
        assert_eq!(
            replicas.iter().map(|lab| lab.tally("started")).sum::<u64>(),
            round
        );
    }
}

#[test]
#[ignore = "needs redis-server"]
fn approvals_stop_with_redis_and_come_back_with_it() {
    let mut redis = Redis::stopped("outage");
    let (first, second) = (redis.replica(), redis.replica());
    assert_unreachable(&erase(&first, &json!({})));
    redis.start();
    assert!(ran(&erase(&second, &approval(&first))));

    let pending = approval(&first);
    redis.process = None;
    assert_unreachable(&erase(&second, &pending));
    assert!(ran(&second.call("reflect", json!({})).send().message()));

    // The first replica has not noticed the outage, and still holds its dead connection.
    redis.start();
    assert!(!ran(&erase(&second, &pending)));
    assert!(ran(&erase(&second, &approval(&first))));
    assert_eq!([first.tally("started"), second.tally("started")], [0, 2]);
}

#[test]
#[ignore = "needs redis-server"]
fn a_redis_that_hangs_is_given_up_on() {
    let redis = Redis::started("hang");
    let lab = redis.replica();
    let pending = approval(&lab);
    let process = redis.process.as_ref().expect("a running Redis");
    process.signal("STOP");
    assert_unreachable(&erase(&lab, &pending));
    assert_eq!(lab.tally("started"), 0);
    process.signal("CONT");
    assert!(ran(&erase(&lab, &approval(&lab))));
}

#[test]
#[ignore = "needs redis-server"]
fn a_snapshot_does_not_bring_a_used_approval_back() {
    let mut redis = Redis::started("snapshot");
    let lab = redis.replica();
    let approved = approval(&lab);
    assert_eq!(redis.ask("SAVE").as_deref(), Some("+OK"));
    assert!(ran(&erase(&lab, &approved)));
    redis.process = None;
    redis.start();
    assert_eq!(redis.ask("DBSIZE").as_deref(), Some(":1"));
    assert!(text(&erase(&lab, &approved)).contains("no longer open"));
    assert_eq!(lab.tally("started"), 1);
}
