//! Each mistake gives one error, in the user's own code. The text is that of Rust 1.95.

use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn each_mistake_gives_one_readable_error() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    copy_with_an_edited_manifest(package);

    let version = Command::new("rustc")
        .arg("--version")
        .output()
        .expect("rustc");
    if !version.stdout.starts_with(b"rustc 1.95.") {
        eprintln!("skipped: other compilers word their errors differently");
        return;
    }
    trybuild::TestCases::new().compile_fail("tests/cases/*.rs");

    for entry in fs::read_dir(package.join("tests/cases")).expect("the cases") {
        let path = entry.expect("a case").path();
        if path
            .extension()
            .is_some_and(|extension| extension == "stderr")
        {
            let text = fs::read_to_string(&path).expect("text");
            let errors = text
                .lines()
                .filter(|line| line.starts_with("error") || line.starts_with("warning"));
            assert_eq!(errors.count(), 1, "{path:?}");
            assert!(
                text.lines()
                    .nth(1)
                    .is_some_and(|line| line.contains("--> tests/cases/")),
                "{path:?}"
            );
        }
    }
}

fn copy_with_an_edited_manifest(package: &Path) {
    let generated = package.join("edited/src/generated");
    fs::create_dir_all(&generated).expect("a folder");
    for entry in fs::read_dir(package.join("src/generated")).expect("generated code") {
        let entry = entry.expect("a file");
        fs::copy(entry.path(), generated.join(entry.file_name())).expect("a copy");
    }
    let manifest = fs::read_to_string(package.join("mcp.yaml")).expect("the manifest");
    fs::write(
        package.join("edited/mcp.yaml"),
        manifest.replace("title", "name"),
    )
    .expect("a copy");
}
