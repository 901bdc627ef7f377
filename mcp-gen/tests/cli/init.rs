//! `init` and `schema`.

use crate::sandbox::Sandbox;

#[test]
fn init_then_build_says_what_to_do_next() {
    let sandbox = Sandbox::new();
    sandbox
        .run("init notes")
        .exits(0)
        .says("cd notes && mcp-gen build");
    let run = sandbox.run_in("notes", "build").exits(0).omits("warning");
    run.says("created src/tools/add_note.rs")
        .says("Built `notes` (2 tools)")
        .says("cargo test");
}

#[test]
fn the_starter_routes_its_own_examples() {
    let sandbox = Sandbox::new();
    sandbox.run("init notes").exits(0);
    let run = sandbox.run("route notes --min-accuracy 100%");
    run.exits(0).says("2 of 2");
}

#[test]
fn first_mistakes_are_told_their_remedy() {
    let sandbox = Sandbox::new();
    sandbox.run("init notes").exits(0);
    sandbox.run("build").exits(2).says("go to its folder");

    let case = "{\"ask\": \"Find it\", \"tool\": \"search_notes\"}\n";
    sandbox.write("cases.jsonl", case.repeat(2));
    sandbox.run("route cases.jsonl").exits(2).says("--cases");

    let starter = sandbox.read("notes/mcp.yaml");
    for spaces in [0, 4, 6] {
        let indent = " ".repeat(spaces);
        let tool = format!("{indent}- name: delete_note\n{indent}  description: Delete it.\n");
        sandbox.write("notes/mcp.yaml", format!("{starter}{tool}"));
        sandbox.run("lint notes").exits(2).says("`-` up with");
    }
}

#[test]
fn init_keeps_an_existing_manifest() {
    let sandbox = Sandbox::with_tools(&["ping"]);
    let before = sandbox.files();
    sandbox.run("init .").exits(2).says("exists already");
    assert_eq!(sandbox.files(), before);
}

#[test]
fn any_name_gives_a_manifest_that_builds() {
    for name in ["test", "12306", "null", "商店", "My.Server", "nested/fn"] {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("init {name}")).exits(0);
        let server = name.rsplit('/').next().unwrap();
        sandbox
            .run_in(name, "build")
            .exits(0)
            .says(&format!("Built `{server}`"));
    }
}

#[test]
fn the_linked_schema_is_the_printed_one_and_stays_fresh() {
    let sandbox = Sandbox::new();
    sandbox.run("init notes").exits(0);
    let printed = sandbox.run("schema").exits(0).says("use_when").text;
    let manifest = sandbox.read("notes/mcp.yaml");
    let (_, link) = manifest
        .lines()
        .next()
        .unwrap()
        .split_once("$schema=")
        .unwrap();
    let link = format!("notes/{link}");
    assert_eq!(sandbox.read(&link), printed);
    sandbox.write(&link, "{}");
    sandbox.run("build notes").exits(0);
    assert_eq!(sandbox.read(&link), printed);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new()
        .command("")
        .arg("schema")
        .stdout(writer)
        .output()
        .unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &b""[..]));
}

#[test]
fn lint_finds_the_manifest_as_build_does() {
    let sandbox = Sandbox::new();
    sandbox.run("lint").exits(2).says("mcp-gen init");
    sandbox.run("init notes").exits(0);
    sandbox.run("lint notes").exits(0).says("Checked 2 tools");
    sandbox.run("build notes --out server").exits(0);
    for folder in ["server", "server/src/tools"] {
        let run = sandbox.run_in(folder, "lint --deny-warnings");
        run.exits(0).says("Checked 2 tools");
    }
}

#[test]
fn a_manifest_saved_as_yml_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.write("mcp.yml", crate::sandbox::manifest(&["ping"]));
    for command in ["build", "lint"] {
        sandbox.run(command).exits(2).says("there is `mcp.yml`");
    }
}

#[test]
fn an_empty_pipe_is_not_taken_for_a_manifest() {
    let run = Sandbox::new().run("lint -");
    run.exits(2).says("standard input is empty");
}
