"""What the benchmarks of mcp-gen's commands share: real tools to work on, and a way to time a process."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

Json = dict[str, Any]
Command = Sequence[str | Path]
Key = TypeVar("Key", bound=Hashable)


class Usage(NamedTuple):
    """Seconds, and megabytes at the peak."""

    wall: float
    cpu: float
    memory: float


def program(name: str) -> Path:
    return Path(shutil.which(name) or sys.exit(f"{name} is not a program")).absolute()


def saved_tools(folder: Path) -> list[tuple[str, Json]]:
    """Each tool of the tools/list results in a folder, after the stem of its file."""
    lists = ((path.stem, json.loads(path.read_text("utf-8"))) for path in sorted(folder.glob("*.json")))
    tools = [(server, tool) for server, saved in lists for tool in saved["tools"]]
    if not tools:
        sys.exit(f"{folder} has no .json file with a server's tools/list result")
    return tools


def save(path: Path, value: Json) -> Path:
    path.write_text(json.dumps(value, ensure_ascii=False, indent=1), "utf-8")
    return path


def measure(command: Command) -> Usage:
    """One run, in an empty folder. GNU time starts the command, since a child of Python inherits its peak."""
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile("r") as peak:
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            start = time.perf_counter()
            timed: Command = ["time", "-q", "-f", "%M", "-o", peak.name, *command]
            child = subprocess.Popen(timed, cwd=folder, stdout=out, stderr=err)
            _, status, usage = os.wait4(child.pid, 0)
            wall = time.perf_counter() - start
            err.seek(0)
            said = err.read().decode(errors="replace")
        # Status 1 is a check that found something, unless Python crashed.
        if os.waitstatus_to_exitcode(status) not in (0, 1) or "Traceback (most recent call last)" in said:
            sys.exit(f"failed: {' '.join(map(str, command))}\n{said[-2000:]}")
        return Usage(wall, usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024)


def medians(commands: dict[Key, Command], rounds: int) -> dict[Key, Usage]:
    """Each round runs every command once, so that a busy spell of the machine falls on all of them."""
    runs = [{key: measure(command) for key, command in commands.items()} for _ in range(rounds)]
    return {key: Usage(*map(statistics.median, zip(*(run[key] for run in runs), strict=True))) for key in commands}


def print_heading(*names: str) -> None:
    print_row(names)
    print_row("---" for _ in names)


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)
