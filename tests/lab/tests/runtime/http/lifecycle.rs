//! Starting, stopping, and living in another's router.

use std::net::TcpStream;

use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use mcp_runtime::axum::Router;
use mcp_runtime::axum::routing::get;
use mcp_runtime::json;

use super::wire::{self, Request, Response};
use super::{Lab, eventually, lab, refusal};
use crate::support::{call, initialize, modern_call, server, text};

#[test]
fn a_port_alone_means_loopback() {
    for address in ["0", ":0", "127.0.0.1:0", "localhost:0"] {
        let lab = Lab::spawn(lab().env("MCP_SERVER_HTTP", address).env("RUST_LOG", "off"));
        assert!(lab.address.starts_with("127.0.0.1:"), "{}", lab.address);
        assert_eq!(lab.tally("started"), 0);
    }
}

#[test]
fn a_taken_port_is_named() {
    let first = Lab::start(&[]);
    let log = refusal(lab().args(["--http", &first.address]));
    assert!(
        log.contains(&format!("cannot listen on {}", first.address)),
        "{log}"
    );
}

#[test]
fn calls_finish_and_open_streams_do_not_delay_the_exit() {
    for signal in ["TERM", "INT"] {
        let lab = Lab::start(&["--shutdown-grace", "1h"]);
        let session = lab.session();
        let mut notifications = session.listen();
        let mut listen = modern_call(2, "", json!(null), json!({"notifications": {}}));
        listen["method"] = json!("subscriptions/listen");
        listen["params"]
            .as_object_mut()
            .expect("params")
            .remove("name");
        let mut subscription = Request::modern(&lab.address, &listen).send();
        assert_eq!(
            subscription.message()["method"],
            "notifications/subscriptions/acknowledged"
        );
        let _silent = wire::connect(&lab.address);
        let mut old = session.post(call(1, "wait", json!({"ms": 1500}))).send();
        let new = lab.call("wait", json!({"ms": 1500})).begin();
        lab.await_tally("started", 2);

        lab.process.signal(signal);
        notifications.rest();
        subscription.rest();
        assert!(TcpStream::connect(&lab.address).is_err());
        assert_eq!(old.message()["result"]["isError"], false);
        assert_eq!(Response::read(new).message()["result"]["isError"], false);
        assert!(!lab.ended().contains("cancelling"));
    }
}

#[test]
fn the_grace_period_or_a_second_signal_ends_the_wait() {
    for (grace, signals_again) in [("100ms", false), ("1h", true)] {
        let lab = Lab::start(&["--shutdown-grace", grace]);
        let _call = lab.call("block", json!({"stubborn": true})).begin();
        lab.await_tally("started", 1);
        lab.process.signal("TERM");
        if signals_again {
            eventually("the port is closed", || {
                TcpStream::connect(&lab.address).is_err()
            });
            lab.process.signal("INT");
        }
        assert!(lab.ended().contains("cancelling"));
    }
}

#[test]
fn the_router_can_be_mounted_in_another() {
    let runtime = tokio::runtime::Runtime::new().expect("a runtime");
    let (stop, stopping) = tokio::sync::oneshot::channel::<()>();
    let mcp = server(|_| {}).into_router_until(async { _ = stopping.await });
    let app = Router::new()
        .route("/health", get(async || "ours"))
        .nest("/lab", runtime.block_on(mcp).expect("a router"));
    let listener = runtime
        .block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))
        .expect("a port");
    let address = listener.local_addr().expect("an address").to_string();
    runtime.spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let service = TowerToHyperService::new(app.clone());
            tokio::spawn(
                hyper::server::conn::http1::Builder::new()
                    .serve_connection(TokioIo::new(stream), service),
            );
        }
    });

    let reflect = || {
        Request::modern(&address, &modern_call(1, "reflect", json!(null), json!({})))
            .to("POST", "/lab/mcp")
    };
    assert_eq!(text(&reflect().send().message()), r#"{"count":3}"#);
    assert_eq!(
        reflect()
            .header("origin", "https://other.example.com")
            .send()
            .status,
        403
    );
    assert_eq!(
        Request::post(&address, "")
            .to("GET", "/health")
            .send()
            .rest(),
        "ours"
    );

    let opened = Request::post(&address, initialize("2025-11-25", json!({})))
        .to("POST", "/lab/mcp")
        .send();
    let session = opened.header("mcp-session-id").expect("a session");
    let mut notifications = Request::post(&address, "")
        .to("GET", "/lab/mcp")
        .header("mcp-session-id", session)
        .send();
    assert_eq!(notifications.status, 200);
    drop(stop);
    notifications.rest();
}
