//! The state that older clients leave on the server.

use std::time::Duration;

use super::{Lab, eventually};

#[test]
fn the_session_idle_longest_makes_room() {
    let lab = Lab::start(&["--max-sessions", "3"]);
    let [listening, active, idle] = [(); 3].map(|()| lab.session());
    let _stream = listening.listen();
    assert_eq!([idle.ping(), active.ping()], [200, 200]);
    let new = lab.session();
    assert_eq!(
        [listening.ping(), active.ping(), idle.ping(), new.ping()],
        [200, 200, 404, 200]
    );
}

#[test]
fn busy_sessions_are_kept_and_a_new_one_waits() {
    let lab = Lab::start(&["--max-sessions", "1"]);
    let session = lab.session();
    let stream = session.listen();
    let mut refused = lab.initialize();
    assert_eq!(refused.status, 503);
    assert!(refused.rest().contains("--max-sessions"));
    assert_eq!(lab.tally("started"), 0, "2026-07-28 needs no session");
    drop(stream);
    eventually("there is room", || lab.initialize().status == 200);
}

#[test]
fn a_deleted_session_frees_its_place() {
    let lab = Lab::start(&["--max-sessions", "2"]);
    let [kept, deleted] = [(); 2].map(|()| lab.session());
    assert_eq!(deleted.post("").to("DELETE", "/mcp").send().status, 204);
    let new = lab.session();
    assert_eq!([kept.ping(), deleted.ping(), new.ping()], [200, 404, 200]);
}

#[test]
fn an_idle_session_ends() {
    let lab = Lab::start(&["--session-idle-timeout", "2s"]);
    let session = lab.session();
    eventually("the session is gone", || {
        std::thread::sleep(Duration::from_secs(3));
        session.ping() == 404
    });
}
