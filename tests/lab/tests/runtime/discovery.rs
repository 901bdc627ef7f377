//! `--discovery search`.

use mcp_runtime::testing::{Connection, TestClient};
use mcp_runtime::{Discovery, Fallback, List, Options, Server, Value, json, mcp_tool};

use crate::support::*;

const READ: &str = "call_read_tool";
const WRITE: &str = "call_write_tool";
const DESTRUCTIVE: &str = "call_destructive_tool";

fn searching(options: &mut Options) {
    options.discovery = Discovery::Search;
}

fn with(configure: impl FnOnce(&mut Options)) -> TestClient {
    TestClient::new(server(|options| {
        searching(options);
        configure(options);
    }))
}

/// A server with another definition of the lab's `erase`, and no other tool.
fn defined(definition: Value) -> TestClient {
    use mcp_runtime::__private::{bind, server};
    let handlers = vec![bind::<lab::state::State, lab::generated::tools::erase::Tool>()];
    let state = |()| async { Ok::<_, mcp_runtime::BoxError>(lab::state::State::default()) };
    let mut options = Options::default();
    searching(&mut options);
    let server = server(definition.to_string().leak(), state, handlers);
    TestClient::new(server.with_options(options))
}

fn inner(name: &str, arguments: Value) -> Value {
    json!({"name": name, "arguments": arguments})
}

fn names(tools: &[Value]) -> Vec<String> {
    let name = |tool: &Value| tool["name"].as_str().unwrap().to_owned();
    tools.iter().map(name).collect()
}

async fn find(client: &TestClient, query: &str) -> Vec<Value> {
    let arguments = json!({"query": query, "limit": 20});
    let found: Value = client.call("search_tools", arguments).await.structured();
    found["tools"].as_array().unwrap().clone()
}

async fn started(client: &TestClient) -> Value {
    client.call("tally", json!({})).await.structured::<Value>()["started"].take()
}

/// Say the time.
#[mcp_tool(effect = "read", pinned)]
fn clock() -> &'static str {
    "noon"
}

/// Find a spanner or a saw in the shed.
#[mcp_tool(effect = "read", aliases("call_read_tool"))]
fn search_tools() -> &'static str {
    "a saw"
}

#[tokio::test]
async fn the_list_has_the_search_the_relays_and_what_must_stay() {
    let client = TestClient::new(server(searching).with_tool::<clock>());
    let tools = client.tools().await;
    assert_eq!(
        names(&tools),
        ["search_tools", READ, WRITE, DESTRUCTIVE, "ring", "clock"]
    );
    let hints = |at: usize| {
        ["readOnlyHint", "destructiveHint"].map(|hint| tools[at]["annotations"][hint] == true)
    };
    assert_eq!(
        [0, 1, 2, 3].map(hints),
        [[true, false], [true, false], [false, false], [false, true]]
    );
    let unlisted = crate::support::client().tools().await.len() - 1;
    let description = tools[0]["description"].as_str().unwrap();
    assert!(description.contains(&format!("{unlisted} more tools (money)")));

    let clock = &find(&client, "clock").await[0];
    assert_eq!(
        (&clock["call_with"], &clock["listed"]),
        (&json!("clock"), &json!(true))
    );
    let relayed = client.call(READ, json!({"name": "clock"})).await;
    assert_eq!(relayed.text(), "noon");

    let reading = with(|options| options.read_only = true);
    assert_eq!(names(&reading.tools().await), ["search_tools", READ]);
}

#[tokio::test]
async fn a_match_has_all_that_a_call_needs() {
    let full = client().tools().await;
    let served = full.iter().find(|tool| tool["name"] == "transfer").unwrap();
    let expected = json!({
        "name": "transfer",
        "description": served["description"],
        "effect": "write",
        "approval": "conditional",
        "call_with": WRITE,
        "inputSchema": served["inputSchema"],
    });
    let client = with(|_| {});
    for query in ["record that a payment was made", "transfer", "pay"] {
        assert_eq!(find(&client, query).await[0], expected, "{query}");
    }
    assert!(names(&find(&client, "money").await).contains(&"ledger".into()));

    let search = async |arguments| client.call("search_tools", arguments).await;
    let two = search(json!({"query": "count finished calls", "limit": "2"})).await;
    assert_eq!(
        two.structured::<Value>()["tools"].as_array().unwrap().len(),
        2
    );
    for query in ["xylophone", "", &"xylophone ".repeat(100_000)] {
        let nothing = search(json!({"query": query})).await;
        assert!(!nothing.is_error() && nothing.text().contains("No tool matches"));
    }
    let refused = search(json!({"limit": 21})).await.text();
    assert!(refused.contains("`query`") && refused.contains("at most 20"));
}

#[tokio::test]
async fn matches_past_the_room_are_only_named() {
    let client = with(|options| options.max_result_bytes = 1500);
    let found = find(&client, "count finished calls").await;
    let last = found.last().unwrap();
    assert!(found[0].get("inputSchema").is_some() && last.get("inputSchema").is_none());
    let again = find(&client, last["name"].as_str().unwrap()).await;
    assert!(again[0]["name"] == last["name"] && again[0].get("inputSchema").is_some());
}

#[tokio::test]
async fn what_is_withheld_is_neither_found_nor_called_nor_suggested() {
    let withdrawn = server(searching);
    (withdrawn.notifier()).set_offered(List::Tools, "transfer", false);
    for (client, why) in [
        (with(|options| options.read_only = true), "--read-only"),
        (
            with(|options| options.toolsets = vec!["default".into()]),
            "--toolsets",
        ),
        (TestClient::new(withdrawn), "at present"),
    ] {
        for query in ["transfer", "pay", "payment", "money", "ledger"] {
            let found = client.call("search_tools", json!({"query": query})).await;
            assert!(!found.result().to_string().contains("transfer"), "{query}");
        }
        for name in ["transfer", "pay"] {
            let refused = client.call(WRITE, inner(name, json!({"to": "ann"}))).await;
            assert!(refused.is_error() && refused.text().contains(why));
        }
        let typo = client.call(WRITE, json!({"name": "transfr"})).await;
        assert!(!typo.text().contains("transfer"), "{}", typo.text());
    }
}

#[tokio::test]
async fn a_relay_runs_nothing_graver_than_its_hints_say() {
    let client = with(|_| {}).approving(true);
    for (relay, name, advice) in [
        (READ, "wait", "Call it with call_write_tool."),
        (READ, "unlock", "Call it with call_write_tool."),
        (READ, "erase", "Call it with call_destructive_tool."),
        (WRITE, "erase", "Call it with call_destructive_tool."),
        (WRITE, "ring", "call it directly."),
        (DESTRUCTIVE, "ring", "call it directly."),
        (READ, WRITE, "Call it directly."),
        (READ, "search_tools", "Call it directly."),
        (READ, "talley", "Did you mean \"tally\"?"),
        (READ, "xylophone", "search_tools gives the names."),
    ] {
        let refused = client.call(relay, json!({"name": name})).await;
        assert_eq!(refused.result()["isError"], true, "{relay} {name}");
        assert!(refused.text().ends_with(advice), "{}", refused.text());
    }
    assert_eq!(started(&client).await, 0);
    for (tool, arguments) in [
        (DESTRUCTIVE, json!({"name": "erase"})),
        (DESTRUCTIVE, inner("wait", json!({"ms": 0}))),
        ("ring", json!({})),
    ] {
        assert_eq!(client.call(tool, arguments).await.text(), "done");
    }
}

#[tokio::test]
async fn with_the_host_as_fallback_guarded_tools_stay_listed_and_are_not_relayed() {
    let client = with(|options| options.approval_fallback = Fallback::Host);
    let listed = names(&client.tools().await);
    assert_eq!(listed[3..], ["erase", "transfer", "interview", "ring"]);
    let large = || json!({"to": "ann", "amount": 500});
    for (relay, name) in [(WRITE, "transfer"), (WRITE, "pay"), (DESTRUCTIVE, "pay")] {
        let refused = client.call(relay, inner(name, large())).await;
        assert!(refused.text().ends_with("call it directly."));
    }
    assert_eq!(client.call("ledger", json!({})).await.text(), "[]");
    assert_eq!(client.call("transfer", large()).await.text(), "done");
}

#[tokio::test]
async fn a_relayed_call_ends_as_a_direct_one_does() {
    let ignoring = |options: &mut Options| options.ignore_arguments = vec!["trace".into()];
    for (name, arguments) in [
        (
            "mirror",
            json!({"count": "7", "sort": {"z": 1, "a": 2}, "trace": 1}),
        ),
        ("reflect", json!({"count": 0, "dryRun": true, "pin": "123"})),
        ("flood_typed", json!({"items": 2})),
        ("steps", json!({})),
        ("explode", json!({})),
        ("hurry", json!({"blocking": false})),
        ("transfer", json!({"to": "thief"})),
        ("transfer", json!({"to": "ann", "amount": 500, "pin": "1"})),
        ("interview", json!({})),
    ] {
        let user = |_: &Value| json!({"approve": true, "name": "Ann", "age": 30});
        let ordinary = TestClient::new(server(ignoring)).answering(user);
        let expected = ordinary.call(name, arguments.clone()).await;
        let as_text = json!({"name": name, "arguments": arguments.to_string(), "trace": 1});
        for (tool, sent) in [
            (WRITE, inner(name, arguments.clone())),
            (WRITE, as_text),
            (name, arguments),
        ] {
            let outcome = with(ignoring).answering(user).call(tool, sent).await;
            assert_eq!(outcome.result(), expected.result(), "{tool} {name}");
            assert_eq!(outcome.questions(), expected.questions());
            assert_eq!(outcome.progress(), expected.progress());
        }
    }
}

#[tokio::test]
async fn a_faulty_envelope_is_explained_and_never_quoted() {
    let client = with(|_| {});
    for (sent, part) in [
        (json!({}), "`name`"),
        (json!({"name": ["reflect"]}), "`name`"),
        (json!({"name": "reflect", "count": 1}), "inside `arguments`"),
        (
            inner("reflect", json!("{\"pin\": \"hunter2")),
            "`arguments`",
        ),
        (inner("reflect", json!(["hunter2"])), "`arguments`"),
    ] {
        let refused = client.call(READ, sent).await.text();
        assert!(refused.starts_with("Invalid arguments for call_read_tool"));
        assert!(
            refused.contains(part) && !refused.contains("hunter2"),
            "{refused}"
        );
    }
    for blank in [json!(null), json!(""), json!("{}")] {
        assert!(!client.call(READ, inner("reflect", blank)).await.is_error());
    }
    let unknown = client.call("search_tool", json!({})).await;
    assert!(unknown.error_code() == Some(-32602) && unknown.text().contains("\"search_tools\""));
}

#[tokio::test]
async fn an_approval_is_for_the_inner_tool_and_its_arguments_once() {
    let mut connection = Connection::new(server(searching));
    let mut send = async |sent: &Value, more: Value| {
        exchange(&mut connection, modern_call(1, WRITE, sent.clone(), more)).await
    };
    let ann = inner("transfer", json!({"to": "ann", "amount": 500}));
    let bob = inner("transfer", json!({"to": "bob", "amount": 500}));
    let answer = answering(&send(&ann, json!({})).await, yes());
    for other in [bob, inner("interview", json!({}))] {
        assert_eq!(send(&other, answer.clone()).await["error"]["code"], -32602);
    }
    let answer = answering(&send(&ann, json!({})).await, yes());
    assert_eq!(text(&send(&ann, answer.clone()).await), "done");
    assert_eq!(send(&ann, answer).await["result"]["isError"], true);
    assert_eq!(ledger(&mut connection).await, json!(["ann"]));
}

#[tokio::test]
async fn with_initialize_only_a_yes_runs_a_relayed_tool() {
    let mut connection = asking_session(searching).await;
    for (to, answer) in [("bob", json!({"action": "decline"})), ("ann", yes())] {
        let sent = inner("pay", json!({"to": to, "amount": 500}));
        let question = exchange(&mut connection, call(1, WRITE, sent)).await;
        exchange(&mut connection, respond(&question, answer)).await;
    }
    assert_eq!(ledger(&mut connection).await, json!(["ann"]));
}

#[tokio::test]
async fn a_relayed_call_can_be_cancelled() {
    let mut connection = session(searching).await;
    connection.send(&call(1, WRITE, inner("wait", json!({"ms": 60_000}))));
    await_tally(&mut connection, "started", 1).await;
    connection.send(&cancel(1));
    let tally = await_tally(&mut connection, "stopped", 1).await;
    assert_eq!(tally["finished"], 0);
}

/// Ring the bell.
#[mcp_tool(effect = "read", rate_limit = "1/min")]
fn bell() -> &'static str {
    "ding"
}

/// Oil the hinge.
#[mcp_tool(effect = "write", open_world = false)]
fn oil() -> &'static str {
    "oiled"
}

#[tokio::test]
async fn a_relay_is_open_world_if_any_tool_that_it_runs_is() {
    let shed = || {
        let mut options = Options::default();
        searching(&mut options);
        let shed = Server::new("shed", "1").with_options(options);
        shed.with_tool::<oil>()
    };
    for (server, is_open) in [(shed(), false), (shed().with_tool::<clock>(), true)] {
        let relay = &TestClient::new(server).tools().await[1];
        assert_eq!(relay["name"], WRITE);
        assert_eq!(relay["annotations"]["openWorldHint"], is_open);
    }
}

#[tokio::test]
async fn both_ways_in_share_a_rate_limit() {
    let client = TestClient::new(server(searching).with_tool::<bell>());
    assert_eq!(client.call("bell", json!({})).await.text(), "ding");
    let refused = client.call(READ, json!({"name": "bell"})).await;
    assert!(refused.text().contains("rate limit of 1/min"));
}

#[tokio::test]
async fn the_audit_log_has_the_real_tool() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("audit.jsonl");
    let client = with(|options| options.audit_log = Some(path.clone())).approving(true);
    find(&client, "payment").await;
    let sent = inner("pay", json!({"to": "ann", "amount": 500, "pin": "hunter2"}));
    client.call(READ, sent.clone()).await;
    client.call(WRITE, sent).await;

    let log = std::fs::read_to_string(&path).unwrap();
    let summary = |line: &str| {
        let line: Value = line.parse().unwrap();
        let words = ["tool", "decision", "outcome"].map(|key| line[key].as_str());
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    let expected = [
        "search_tools allowed",
        "search_tools ok",
        "transfer refused",
        "transfer asked",
        "transfer approved",
        "transfer ok",
    ];
    assert_eq!(log.lines().map(summary).collect::<Vec<_>>(), expected);
    assert!(!log.contains("hunter2"));
}

#[tokio::test]
async fn the_teams_tools_keep_their_names() {
    let mut options = Options::default();
    searching(&mut options);
    let shed = Server::new("shed", "1").with_tool::<search_tools>();
    let client = TestClient::new(shed.with_options(options));
    let (search, relay) = ("catalog_search_tools", "catalog_call_read_tool");
    assert_eq!(names(&client.tools().await), [search, relay]);
    let found = client.call(search, json!({"query": "spanner"})).await;
    assert_eq!(found.structured::<Value>()["tools"][0]["call_with"], relay);
    let relayed = client.call(relay, json!({"name": "search_tools"})).await;
    assert_eq!(relayed.text(), "a saw");
    assert_eq!(client.call(READ, json!({})).await.text(), "a saw");
}

#[tokio::test]
async fn the_manifests_language_and_synonyms_hold() {
    let ours = json!({"mcp-gen/tool": {"language": "zh"}});
    let tool = json!({"name": "erase", "description": "Erase a ticket.", "_meta": ours});
    let plain = defined(json!({"tools": [tool]}));
    let tools = plain.tools().await;
    assert!(tools[0]["description"].to_string().contains("1 个工具"));
    assert!(tools[1]["description"].to_string().contains("删除"));
    assert!(find(&plain, "gripe").await.is_empty());
    let taught = defined(json!({"tools": [tool], "synonyms": [["ticket", "gripe"]]}));
    assert_eq!(names(&find(&taught, "gripe").await), ["erase"]);
}

#[tokio::test]
async fn a_tool_that_the_team_marks_for_the_host_is_not_relayed() {
    let mark = json!({"anthropic/requiresUserInteraction": true, "mcp-gen/tool": {"approval": {"level": "never"}}});
    let client = defined(json!({"tools": [{"name": "erase", "_meta": mark}]}));
    assert_eq!(names(&client.tools().await), ["search_tools", "erase"]);
    let refused = client.call(DESTRUCTIVE, json!({"name": "erase"})).await;
    assert!(refused.text().ends_with("call it directly."));
}

#[cfg(feature = "http")]
#[tokio::test]
async fn scopes_hide_a_tool_and_a_relayed_call_is_challenged() {
    use mcp_runtime::axum::body::{Body, to_bytes};
    use mcp_runtime::{Caller, axum::http::Request};
    use tower_service::Service as _;

    let mut router = server(searching).into_router().await.unwrap();
    let mut call = async |scopes: &[&str], tool: &str, arguments: Value| {
        let request = (crate::authorization::headers(tool).into_iter())
            .fold(Request::post("/mcp"), |request, (name, value)| {
                request.header(name, value)
            })
            .extension(Caller::new("ann").with_scopes(scopes.iter().copied()));
        let body = Body::from(modern_call(1, tool, arguments, json!({})).to_string());
        let response = router.call(request.body(body).unwrap()).await.unwrap();
        let (head, body) = response.into_parts();
        let body = to_bytes(body, 1 << 20).await.unwrap();
        let text = format!("{:?} {body:?}", head.headers.get("www-authenticate"));
        (head.status.as_u16(), text)
    };
    let keeper = ["vault:read", "vault:write"];
    for query in ["vault", "open_vault", "unlock"] {
        for (scopes, sees) in [(&keeper[..1], false), (&keeper[..], true)] {
            let (status, text) = call(scopes, "search_tools", json!({"query": query})).await;
            assert_eq!((status, text.contains("open_vault")), (200, sees), "{text}");
        }
    }
    let (status, text) = call(&keeper[..1], WRITE, json!({"name": "unlock"})).await;
    assert!(status == 403 && text.contains("insufficient_scope") && text.contains("vault:write"));
    let (status, text) = call(&keeper, WRITE, json!({"name": "unlock"})).await;
    assert!(status == 200 && text.contains("done"), "{text}");
}
