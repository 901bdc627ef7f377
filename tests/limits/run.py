#!/usr/bin/env python3
"""Tries each stated limit just under and far over, with memory and CPU time capped: run.py [--quick] [WORD...].

Under the limit the input must be taken. Over it, the refusal must name the limit. A panic, an abort or a kill fails.
The binaries `mcp-gen` and `lab` come from MCP_GEN_BIN, and should be release builds unless `--quick` leaves out
the largest inputs. Words choose limits by name. Needs Linux.
"""

import sys
import tempfile
from pathlib import Path

import commands  # noqa: F401
import servers  # noqa: F401
from trial import CPU_SECONDS, LIMITS, MEMORY, MIB, children_cpu


def fault(limit, side):
    with tempfile.TemporaryDirectory() as folder:
        try:
            accepted, said = limit.attempt(Path(folder), getattr(limit, side))
        except Exception as error:
            return repr(error)
    if side == "under":
        return None if accepted else f"refused: {said}"
    if accepted:
        return "accepted"
    return None if limit.words in said else f"no `{limit.words}` in: {said}"


def main(arguments):
    words = [word for word in arguments if word != "--quick"]
    tried, trials, failures = set(), 0, 0
    for limit in LIMITS:
        for side in ("under", "over"):
            if ("--quick" in arguments and side in limit.slow) or (words and not any(w in limit.name for w in words)):
                continue
            before = children_cpu()
            found = fault(limit, side)
            size, seconds = getattr(limit, side), children_cpu() - before
            print(f"{'FAIL' if found else 'ok':4} {seconds:5.1f} s  {limit.name}: {size:,} ({side})", flush=True)
            if found:
                print(found[:1500], flush=True)
            tried.add(limit.name)
            trials, failures = trials + 1, failures + bool(found)
    print(f"{len(tried)} limits, {trials} trials, {failures} failed; caps: {MEMORY // MIB} MiB, {CPU_SECONDS} s of CPU")
    return 1 if failures or not trials else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
