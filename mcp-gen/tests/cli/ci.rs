//! `init --ci` and `completions`.

use crate::sandbox::Sandbox;

const WORKFLOW: &str = ".github/workflows/mcp-gen.yml";

#[test]
fn a_new_project_gets_a_workflow_with_a_placeholder() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("init notes --ci github").exits(0);
    run.says("replace `__OWNER__/mcp-gen@REF`");
    assert!(sandbox.has("notes/mcp.yaml"));
    let workflow = sandbox.read(&format!("notes/{WORKFLOW}"));
    assert!(
        workflow.contains("uses: __OWNER__/mcp-gen@REF\n"),
        "{workflow}"
    );
    assert!(workflow.contains("manifest: mcp.yaml"), "{workflow}");
}

#[test]
fn an_existing_project_gets_only_the_workflow_and_only_once() {
    let sandbox = Sandbox::with_tools(&["get_a"]);
    let before = sandbox.files();
    sandbox
        .run("init . --ci github --action a/b@v1")
        .exits(0)
        .omits("replace");
    sandbox
        .run("init . --ci github")
        .exits(2)
        .says("exists already");
    assert!(sandbox.read(WORKFLOW).contains("uses: a/b@v1\n"));
    sandbox.remove(WORKFLOW);
    assert_eq!(sandbox.files(), before);
}

#[test]
fn the_workflow_goes_to_the_root_of_the_repository() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "");
    sandbox.run("init servers/notes --ci github").exits(0);
    let workflow = sandbox.read(".github/workflows/mcp-gen-servers-notes.yml");
    assert!(
        workflow.contains(r#"manifest: "servers/notes/mcp.yaml""#),
        "{workflow}"
    );
}

#[test]
fn what_a_workflow_cannot_hold_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "");
    for action in ["a/b", "a@v1", "a/b@", "a/b@v1\nx:"] {
        let run = sandbox.run(&format!("init notes --ci github --action {action}"));
        run.exits(2).says("OWNER/REPO@REF");
    }
    sandbox
        .run("init ${{x}} --ci github")
        .exits(2)
        .says("cannot name");
    assert_eq!(sandbox.files().len(), 1);
}

#[test]
fn completions_know_the_flags() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        sandbox
            .run(&format!("completions {shell}"))
            .exits(0)
            .says("deny-warnings");
    }
    sandbox.run("completions csh").exits(2).says("zsh");
}
