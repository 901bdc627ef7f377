"""What a limit is, and the caps under which the product meets it."""

import os
import resource
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("MCP_GEN_BIN", CHECKOUT / "target/debug")).resolve()
KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
MEMORY, CPU_SECONDS, WALL_SECONDS = 2 * GIB, 120, 600


@dataclass
class Limit:
    name: str
    # Takes an empty folder and a size. Gives whether that was accepted whole, and what the product said.
    attempt: Callable[[Path, int], tuple[bool, str]]
    under: int
    over: int
    # What the refusal must say.
    words: str
    # Which of "under" and "over" take too long in a debug build for `--quick`.
    slow: str


LIMITS = []


def limit(name, under, over, words, slow=""):
    def register(attempt):
        LIMITS.append(Limit(name, attempt, under, over, words, slow))
        return attempt

    return register


def start(binary, arguments, folder, env=(), **pipes):
    """Starts one of our programs under the caps, with nothing of this environment."""
    caps = ["prlimit", f"--data={MEMORY}", f"--cpu={CPU_SECONDS}", "--core=0"]
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "NO_COLOR": "1", "LAB_TOKEN": "good", **dict(env)}
    return subprocess.Popen([*caps, BIN / binary, *map(str, arguments)], cwd=folder, env=env, **pipes)


def children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
