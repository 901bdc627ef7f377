//! What is turned away before a message is read.

use std::io::{Read as _, Write as _};

use mcp_runtime::json;

use super::{Lab, lab, refusal, wire};

#[test]
fn only_known_hosts_get_in() {
    let lab = Lab::start(&["--allowed-hosts", "mcp.example.com,inner.example.com:8443"]);
    for (host, status) in [
        ("localhost:1", 200),
        ("[::1]", 200),
        ("192.0.2.7:80", 200),
        ("MCP.example.com:444", 200),
        ("inner.example.com:8443", 200),
        ("inner.example.com", 403),
        ("other.example.com", 403),
        ("localhost.example.com", 403),
        ("127.0.0.1.example.com", 403),
        ("not a host", 400),
    ] {
        let mut response = lab
            .call("wait", json!({"ms": 0}))
            .header("host", host)
            .send();
        assert_eq!(response.status, status, "{host}");
        assert_eq!(response.rest().contains("--allowed-hosts"), status == 403);
    }
    assert_eq!(lab.tally("started"), 5);

    let open = Lab::start(&["--allowed-hosts", "*"]);
    assert_eq!(
        open.call("tally", json!({}))
            .header("host", "other.example.com")
            .send()
            .status,
        200
    );
}

#[test]
fn only_known_origins_get_in() {
    let lab = Lab::start(&[
        "--allowed-origins",
        "https://app.example.com/",
        "--allowed-hosts",
        "mcp.example.com",
    ]);
    for (host, origin, status) in [
        ("localhost", "http://localhost:3000", 200),
        ("localhost", "https://app.example.com", 200),
        ("mcp.example.com", "https://app.example.com:443", 200),
        ("mcp.example.com", "http://localhost:3000", 403),
        ("localhost", "https://app.example.com:8443", 403),
        ("localhost", "http://app.example.com", 403),
        ("localhost", "https://other.example.com", 403),
        ("localhost", "http://localhost.example.com", 403),
        ("localhost", "null", 403),
    ] {
        let response = lab
            .call("wait", json!({"ms": 0}))
            .header("host", host)
            .header("origin", origin)
            .send();
        assert_eq!(response.status, status, "{origin} at {host}");
    }
    assert_eq!(lab.tally("started"), 3);
}

#[test]
fn a_listed_origin_passes_the_preflight() {
    let lab = Lab::start(&["--allowed-origins", "https://app.example.com"]);
    let preflight = |origin| {
        let request = lab.post("").to("OPTIONS", "/mcp").header("origin", origin);
        request
            .header("access-control-request-headers", "mcp-name")
            .send()
    };
    let listed = preflight("https://app.example.com");
    assert_eq!(listed.status, 204);
    assert_eq!(
        listed.header("access-control-allow-origin"),
        Some("https://app.example.com")
    );
    assert_eq!(
        listed.header("access-control-allow-headers"),
        Some("mcp-name")
    );
    for origin in ["https://other.example.com", "http://localhost:3000"] {
        assert_eq!(
            preflight(origin).header("access-control-allow-origin"),
            None
        );
    }
}

#[test]
fn health_answers_any_host() {
    let lab = Lab::start(&[]);
    let mut response = lab
        .post("")
        .to("GET", "/health")
        .header("host", "probe.example.com")
        .send();
    assert_eq!((response.status, &*response.rest()), (200, "ok\n"));
}

#[test]
fn a_body_over_the_limit_is_refused() {
    let lab = Lab::start(&["--max-message-bytes", "1000"]);
    let long = || lab.call("reflect", json!({"note": "x".repeat(8 << 20)}));
    for request in [
        long(),
        long().chunked(),
        lab.post("").header("content-length", "1001"),
    ] {
        let mut response = request.send();
        assert_eq!(response.status, 413);
        assert!(response.rest().contains("1000 bytes (--max-message-bytes)"));
    }
    assert_eq!(lab.call("reflect", json!({})).chunked().send().status, 200);
}

#[test]
fn the_default_limit_is_that_of_stdio() {
    let lab = Lab::start(&[]);
    let reply = lab
        .call("parse_number", json!({"text": "0".repeat(5 << 20)}))
        .send()
        .message();
    assert_eq!(reply["result"]["isError"], false);
}

#[test]
fn a_request_that_stalls_is_dropped() {
    let lab = Lab::start(&["--read-timeout", "1s"]);
    let mut headers = wire::connect(&lab.address);
    headers
        .write_all(b"POST /mcp HTTP/1.1\r\n")
        .expect("a live server");
    assert_eq!(
        lab.post("{").header("content-length", "9").send().status,
        408
    );
    headers
        .read_to_end(&mut Vec::new())
        .expect("the server hangs up");
}

#[test]
fn bad_flags_say_what_is_expected() {
    for (flag, value, expected) in [
        ("--http", "70000", "HOST:PORT"),
        ("--http", "http://127.0.0.1:80/mcp", "no scheme or path"),
        ("--allowed-hosts", "https://mcp.example.com", "no scheme"),
        ("--allowed-hosts", "*.example.com", "* alone"),
        (
            "--allowed-origins",
            "app.example.com",
            "https://app.example.com",
        ),
        (
            "--allowed-origins",
            "https://app.example.com/chat",
            "no path",
        ),
    ] {
        let log = refusal(lab().args([flag, value]));
        assert!(log.contains(expected), "{log}");
    }
}
