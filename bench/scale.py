"""How the commands grow from 1,000 to 10,000 tools: scale.py MCP_GEN [COMMAND...].

Prints the median CPU time and peak memory of five interleaved runs, and fails past 15x the time or 10x the memory.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

SIZES = (1_000, 10_000)
ROUNDS = 5
VERBS = ("get", "list", "search", "create", "update", "delete", "fetch", "query", "export", "approve")
NOUNS = "order invoice customer ticket shipment product report project meeting payment contract asset".split()

# Each command's arguments, from the manifest's path and an empty folder.
COMMANDS: dict[str, Callable[[Path, Path], list[str | Path]]] = {
    "lint": lambda manifest, _: ["lint", manifest, "--format", "json"],
    "build": lambda manifest, out: ["build", manifest, "--out", out],
    "import": lambda manifest, out: ["import", manifest.with_suffix(".json"), "--out", out / "mcp.yaml"],
}


def manifest(count: int) -> str:
    """Families of ten tools over a vocabulary that grows with the list, as when servers are merged."""
    chance = random.Random(count)
    words = ["".join(chance.choice("bdklmnrt") + chance.choice("aiou") for _ in range(4)) for _ in range(count)]
    lines = ["server: {name: scale}", "tools:"]
    for index in range(count):
        verb, noun, area = VERBS[index % 10], NOUNS[index // 10 % len(NOUNS)], f"{words[index // 10]}{index // 10}"
        tool = {
            "name": f"{verb}_{area}_{noun}",
            "description": f"{verb.title()} the {area} {noun} with its {' and '.join(chance.sample(words, 2))}.",
            "use_when": f"the user asks about the {chance.choice(words)} of a {noun}",
            "effect": "read" if verb in ("get", "list", "search", "fetch", "query") else "write",
            "parameters": {
                f"{noun}_id": {"type": "string", "description": f"The {noun}'s number."},
                "limit": {"type": "u32", "description": "Most rows to return.", "default": 10},
            },
        }
        lines.append(f"  - {json.dumps(tool)}")
    return "\n".join(lines) + "\n"


def tool_list(count: int) -> str:
    """A saved list in which each tool has a definition of its own, under the name that all the others use."""

    def tool(index: int) -> dict[str, object]:
        own = {"type": "object", "properties": {f"field_{index}": {"type": "integer", "default": 1}}}
        schema = {"type": "object", "properties": {"filter": {"$ref": "#/$defs/Filter"}}, "$defs": {"Filter": own}}
        return {"name": f"{VERBS[index % 10]}_{index}", "description": f"Tool {index}.", "inputSchema": schema}

    return json.dumps({"tools": [tool(index) for index in range(count)]})


def measure(command: list[str | Path]) -> tuple[float, float]:
    """CPU seconds and peak megabytes. GNU time starts the command, since a child of Python inherits its peak."""
    with tempfile.NamedTemporaryFile("r") as peak:
        child = subprocess.Popen(
            ["time", "-q", "-f", "%M", "-o", peak.name, *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, 1):
            sys.exit(f"failed: {command}")
        return usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024


def main(binary: str, names: list[str]) -> bool:
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            Path(folder, f"{size}.yaml").write_text(manifest(size))
            Path(folder, f"{size}.json").write_text(tool_list(size))
        for name in names or COMMANDS:
            runs: dict[int, list[tuple[float, float]]] = {size: [] for size in SIZES}
            for _ in range(ROUNDS):
                for size in SIZES:
                    with tempfile.TemporaryDirectory() as out:
                        runs[size].append(measure([binary, *COMMANDS[name](Path(folder, f"{size}.yaml"), Path(out))]))
            (time, memory), (big_time, big_memory) = (map(statistics.median, zip(*runs[s], strict=True)) for s in SIZES)
            print(
                f"{name}: {time:.2f} s to {big_time:.2f} s ({big_time / time:.1f}x), "
                f"{memory:.0f} MB to {big_memory:.0f} MB ({big_memory / memory:.1f}x)"
            )
            passed &= big_time <= 15 * time and big_memory <= 10 * memory
    return passed


if __name__ == "__main__":
    sys.exit(0 if main(sys.argv[1], sys.argv[2:]) else 1)
