#!/usr/bin/env python3
"""Kills the commands that write files, before each system call that changes the disk: killed.py [--quick].

After the kill each file must be as it was or as it will be, and a second run must leave the tree that an undisturbed
run leaves. `--quick` tries every third point, and at most 12 for a command. Needs Linux and strace.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
MCP_GEN = Path(os.environ.get("MCP_GEN_BIN", CHECKOUT / "target/debug")).resolve() / "mcp-gen"
CHANGES = "/^(write|rename|link|unlink|mkdir|rmdir|fchmod|fdatasync|ftruncate)"
DRAFT = ".mcp-gen-draft-"

SERVER = "server: {name: demo}\n"
TOOLS = """tools:
  - {name: get_order, description: Get one order by its number., effect: read}
  - {name: drop_order, description: Delete one order for good., effect: destructive}
"""
MORE = """  - {name: pay, description: Pay an order., approval: {level: conditional, policy: true}}
resources:
  - {name: order, description: An order., uri: "demo://{id}", parameters: {id: {type: u32, complete: true}}}
prompts:
  - {name: chase, description: Chase a late order.}
"""


def run(folder, arguments, before=()):
    command = [*before, MCP_GEN, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def first_build(folder):
    write(folder, {"mcp.yaml": SERVER + TOOLS + MORE})
    return ["build", "--runtime-path", CHECKOUT]


def first_build_with_a_copy_of_the_runtime(folder):
    write(folder, {"mcp.yaml": SERVER + TOOLS})
    return ["build"]


def build_that_adds_handlers(folder):
    write(folder, {"mcp.yaml": SERVER + TOOLS})
    run(folder, ["build", "--runtime-path", CHECKOUT]).check_returncode()
    for name in ("src/lib.rs", "src/tools/mod.rs", "src/tools/get_order.rs"):
        write(folder, {name: (folder / name).read_text() + "\n// The team's own line.\n"})
    write(folder, {"mcp.yaml": SERVER + TOOLS + MORE})
    return ["build"]


def build_that_removes_files(folder):
    write(folder, {"mcp.yaml": SERVER + TOOLS + MORE})
    run(folder, ["build"]).check_returncode()
    runtime = ".mcp-gen/mcp-runtime/src"
    write(folder, {"mcp.yaml": SERVER + TOOLS, f"{runtime}/lib.rs": "// Older.\n", f"{runtime}/gone.rs": "// Older.\n"})
    return ["build"]


def lint_fix(folder):
    tool = "tools:\n  - name: get_{0}  # kept\n    description: Get one {0}\u200b by its number.\n    effect: read\n"
    write(folder, {"mcp.yaml": SERVER + "include: [parts/*]\n" + tool.format("order")})
    write(folder, {f"parts/{noun}.yaml": tool.format(noun) for noun in ("invoice", "parcel")})
    return ["lint", "--fix"]


def export(host, files):
    def prepare(folder):
        write(folder, {"mcp.yaml": SERVER + TOOLS, **files})
        for name in files:
            (folder / name).chmod(0o600)
        return ["export", "--to", host, "--write", "--command", "/bin/true"]

    return f"export to {host}", prepare


SCENARIOS = [
    *(
        (prepare.__name__.replace("_", " "), prepare)
        for prepare in (
            first_build,
            first_build_with_a_copy_of_the_runtime,
            build_that_adds_handlers,
            build_that_removes_files,
            lint_fix,
        )
    ),
    export(
        "claude-code",
        {
            ".mcp.json": '{"mcpServers": {"other": {"command": "other", "env": {"KEY": "private"}}}}\n',
            ".claude/settings.local.json": '{"permissions": {"allow": ["mcp__demo__drop_order", "Read"]}}\n',
        },
    ),
    export("vscode", {".vscode/settings.json": '{\n  // kept\n  "editor.tabSize": 2\n}\n'}),
    export("codex", {".codex/config.toml": '# kept\n[mcp_servers.other]\nenv = {KEY = "private"}\n'}),
]


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): (path.read_bytes(), path.stat().st_mode) for path in files}


def faults_after_kill(now, old, new):
    for name in {*now, *old, *new}:
        if DRAFT in name:
            content, mode = now[name]
            if b'"private"' in content and mode & 0o077:
                yield f"others can read the secrets in {name}"
        elif now.get(name) not in (old.get(name), new.get(name)):
            yield f"{name} is neither old nor new"


def trial(work, prepare, quick):
    """The number of kills, and what went wrong."""
    start, folder, log = work / "start", work / "demo", work / "log"
    folder.mkdir()
    arguments = prepare(folder)
    shutil.copytree(folder, start)
    old = tree(folder)
    strace = ["strace", "-f", "-qq", "-o", log, "-e", f"trace={CHANGES}"]
    undisturbed = run(folder, arguments, strace)
    new = tree(folder)
    assert undisturbed.returncode == 0 and new != old, undisturbed

    points, seen = [], Counter()
    for call, first in re.findall(r"^\d+ +(\w+)\(([^,]*)", log.read_text(), re.MULTILINE):
        seen[call] += 1
        if (call, first) not in (("write", "1"), ("write", "2")):
            points.append((call, seen[call]))
    if quick:
        points = points[1 :: max(3, len(points) // 12 + 1)]

    faults = []
    for call, number in points:
        shutil.rmtree(folder)
        shutil.copytree(start, folder)
        killed = run(folder, arguments, [*strace, "-e", f"inject={call}:signal=KILL:when={number}"])
        assert killed.returncode == -9, killed
        found = list(faults_after_kill(tree(folder), old, new))
        again = run(folder, arguments)
        if again.returncode != 0:
            found.append(f"the second run fails: {again.stderr}")
        now = tree(folder)
        found += [f"{name} differs after the second run" for name in {*now, *new} if now.get(name) != new.get(name)]
        faults += [f"  killed at {call} {number}: {fault}" for fault in found]
    return len(points), faults


def main():
    kills = failures = 0
    for name, prepare in SCENARIOS:
        with tempfile.TemporaryDirectory() as work:
            count, faults = trial(Path(work), prepare, "--quick" in sys.argv)
        print(f"{name}: {count} kills, {len(faults)} faults", *faults[:20], sep="\n", flush=True)
        kills, failures = kills + count, failures + len(faults)
    print(f"{kills} kills, {failures} faults")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
