"""Calls a second, start-up time and memory of the echo servers, as medians of interleaved rounds.

Fails if a generated server misses one of its targets.
"""

import argparse
import itertools
import json
import random
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

PEERS = Path(__file__).resolve().parent / "peers"
OURS, PLAIN, BARE = "mcp-gen", "plain rmcp", "bare loop"
TRANSPORTS = ["pipe", "socket", "http"]
REVISIONS = ["2025-11-25", "2026-07-28"]
# As ratios to plain rmcp.
LEAST = {"stdio": {"one": 1.3, "many": 4.0}, "http": {"one": 1.0, "many": 1.0}}
MOST = {"startup_ms": 1.5, "rest_kb": 1.5, "peak_kb": 1.5}
COLUMNS = {
    "one": ("One at a time", 1, ",.0f"),
    "many": ("64 in flight", 1, ",.0f"),
    "startup_ms": ("Start-up, ms", 1, ".1f"),
    "rest_kb": ("MB at rest", 1024, ".1f"),
    "peak_kb": ("MB at peak", 1024, ".1f"),
}

Figures = dict[str, float]


def measure(
    driver: Path, servers: dict[str, list[str | Path]], link: tuple[str, str], rounds: int, seconds: float
) -> dict[str, Figures]:
    names = [name for name in servers if (name, link[0]) != (BARE, "http")]
    runs = defaultdict(list)
    for turn in range(rounds):
        # Shuffled, since a server starts more slowly after one that has filled the caches.
        for name in random.Random(turn).sample(names, len(names)):
            runs[name].append(json.loads(subprocess.check_output([driver, *link, str(seconds), *servers[name]])))
    return {name: {key: statistics.median(run[key] for run in runs[name]) for key in COLUMNS} for name in names}


def misses(link: tuple[str, str], ratios: Figures) -> list[str]:
    least = LEAST["http" if link[0] == "http" else "stdio"]
    missed = [key for key, bound in least.items() if ratios[key] < bound]
    missed += [key for key, bound in MOST.items() if ratios[key] > bound]
    return [f"missed: {' '.join(link)}, {COLUMNS[key][0]}: {ratios[key]:.2f}x" for key in missed]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, help="the folder of the release builds")
    parser.add_argument("--python", help="a Python that has FastMCP; without it, only the Rust servers are measured")
    parser.add_argument("--transport", action="append", choices=TRANSPORTS)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--seconds", type=float, default=0.4)
    arguments = parser.parse_args()
    folder = arguments.binaries
    servers = {OURS: [folder / "echo-server"], PLAIN: [folder / "plain-rmcp"], BARE: [folder / "bare-loop"]}
    if arguments.python:
        servers |= {"TypeScript SDK": ["node", PEERS / "echo.js"], "FastMCP": [arguments.python, PEERS / "echo.py"]}

    print(f"| Transport | Revision | Server | {' | '.join(title for title, _, _ in COLUMNS.values())} |")
    print(f"{'| --- ' * (3 + len(COLUMNS))}|")
    missed = []
    for link in itertools.product(arguments.transport or TRANSPORTS, REVISIONS):
        medians = measure(folder / "bench-driver", servers, link, arguments.rounds, arguments.seconds)
        for name, figures in medians.items():
            ratios = {key: figures[key] / medians[PLAIN][key] for key in COLUMNS}
            cells = [f"{figures[key] / unit:{form}} ({ratios[key]:.2f}x)" for key, (_, unit, form) in COLUMNS.items()]
            print(f"| {' | '.join([*link, name, *cells])} |", flush=True)
            missed += misses(link, ratios) if name == OURS else []
    print("\n".join(missed) or "Every target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
