"""Prints what a generated server costs to compile, beside one written by hand on rmcp.

Builds use cargo's debug profile and the checkout's locked versions. A cold build starts from an empty target
folder, with its crates already fetched. The large project's times leave out its dependencies.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from scale import manifest

CHECKOUT = Path(__file__).resolve().parent.parent
PARTS = ("crates", "cold", "rebuild")
EDITS = 5
STUB = "Err(ToolError::not_implemented())"


def run(command: list[str | Path], folder: Path, target: Path | None = None) -> str:
    # The checkout turns debug information off, and a user's project does not. A compiler cache is not cold.
    env = os.environ | {"CARGO_PROFILE_DEV_DEBUG": "true", "CARGO_INCREMENTAL": "1", "RUSTC_WRAPPER": ""}
    if target:
        env["CARGO_TARGET_DIR"] = str(target)
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"failed: {command}\n{done.stdout}{done.stderr}")
    return done.stdout


def build(project: Path, flags: list[str], target: Path) -> float:
    """Seconds on the clock."""
    start = time.perf_counter()
    run(["cargo", "build", "--offline", *flags], project, target)
    return time.perf_counter() - start


def crate_count(project: Path, flags: list[str]) -> int:
    """The packages that a build compiles, apart from the server itself."""
    tree = run(["cargo", "tree", "--offline", "--edges", "normal,build", "--prefix", "none", *flags], project)
    return len({tuple(line.split()[:2]) for line in tree.splitlines() if line}) - 1


def generate(mcp_gen: Path, source: Path, project: Path) -> None:
    project.mkdir()
    shutil.copy(source, project / "mcp.yaml")
    run([mcp_gen, "build"], project)
    shutil.copy(CHECKOUT / "Cargo.lock", project)
    run(["cargo", "fetch"], project)


def compare(mcp_gen: Path, scratch: Path, cold: bool) -> None:
    echo, plain = scratch / "echo", CHECKOUT / "bench/plain"
    generate(mcp_gen, CHECKOUT / "manifests/echo-server.yaml", echo)
    run(["cargo", "fetch"], plain)
    stdio = ["--no-default-features"]
    print("| Echo server | Crates | Cold build |\n| --- | ---: | ---: |")
    for name, project, flags in [
        ("Generated, stdio and HTTP", echo, []),
        ("Plain rmcp, stdio and HTTP", plain, []),
        ("Generated, stdio only", echo, stdio),
        ("Plain rmcp, stdio only", plain, stdio),
    ]:
        with tempfile.TemporaryDirectory(dir=scratch) as target:
            seconds = f"{build(project, flags, Path(target)):.0f} s" if cold else "not run"
        print(f"| {name} | {crate_count(project, flags)} | {seconds} |", flush=True)
    print()


def large_manifest(mcp_gen: Path, lists: Path | None, count: int, scratch: Path) -> Path:
    path, merged = scratch / "large.yaml", scratch / "large.json"
    if lists:
        text = run([sys.executable, CHECKOUT / "tests/discovery/merge.py", lists, str(count)], scratch)
        merged.write_text(text, encoding="utf-8")
        run([mcp_gen, "import", merged, "--name", "large", "--out", path], scratch)
    else:
        path.write_text(manifest(count), encoding="utf-8")
    return path


def rebuild(mcp_gen: Path, lists: Path | None, count: int, scratch: Path, target: Path) -> None:
    project = scratch / "large"
    generate(mcp_gen, large_manifest(mcp_gen, lists, count, scratch), project)

    # With its own sources empty, a build compiles the dependencies with the very features that it needs.
    sources, aside = project / "src", project / "aside"
    sources.rename(aside)
    sources.mkdir()
    (sources / "lib.rs").touch()
    build(project, [], target)
    shutil.rmtree(sources)
    shutil.copytree(aside, sources, copy_function=shutil.copy)
    first = build(project, [], target)

    stubs = [path for path in sorted((sources / "tools").glob("*.rs")) if STUB in path.read_text(encoding="utf-8")]
    if len(stubs) != count:
        sys.exit(f"expected {count} stubs with {STUB}, and found {len(stubs)}")
    stub = stubs[count // 2].read_text(encoding="utf-8")
    times = []
    for edit in range(EDITS):
        body = f'Err(ToolError::new("edit {edit}"))'
        stubs[count // 2].write_text(stub.replace(STUB, body), encoding="utf-8")
        times.append(build(project, [], target))

    print(f"| {count} {'imported' if lists else 'synthetic'} tools | Time |\n| --- | ---: |")
    print(f"| First build, dependencies apart | {first:.1f} s |")
    print(f"| Rebuild after editing one handler, median of {EDITS} | {statistics.median(times):.1f} s |")


def absolute(text: str) -> Path:
    return Path(text).resolve()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mcp_gen", type=absolute, help="the mcp-gen binary")
    parser.add_argument("lists", type=absolute, nargs="?", help="a folder of saved tool lists for the large project")
    parser.add_argument("--only", choices=PARTS, help="one part; `crates` compiles nothing")
    parser.add_argument("--tools", type=int, default=300, help="the size of the large project")
    parser.add_argument("--target", type=absolute, help="keep the large project's dependencies here between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if options.only != "rebuild":
            compare(options.mcp_gen, scratch, cold=options.only != "crates")
        if options.only in (None, "rebuild"):
            rebuild(options.mcp_gen, options.lists, options.tools, scratch, options.target or scratch / "target")


if __name__ == "__main__":
    main()
