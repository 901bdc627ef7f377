"""Fit the weights in mcp-runtime/src/contract/rank/signals.rs: fit_ranker.py SETS.

SETS is the folder that routing_sets.py wrote, and only its tuning parts are read. Needs SciPy, and
`cargo build --example rank_signals`.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

SIGNALS = Path(__file__).resolve().parents[1] / "target/debug/examples/rank_signals"
# What each set counts for, whatever its size. BFCL's pooled tools have true duplicates, so its labels are noisy.
SHARES = {"azure": 1.0, "corpus": 1.0, "bfcl-live": 0.7}
# A first guess at each weight. The fit keeps its sign, and stays near it where the data says little.
GUESSES = {
    **{"Stem": 1.0, "Meaning": 1.0, "Near": 0.5, "Spelling": 0.8, "AsWritten": 0.3, "InOpening": 0.3},
    **{"InParameters": 0.3, "Anywhere": 0.3, "Pair": 0.5, "SmallWord": 0.1, "NameCovered": 1.0, "NameMissed": -0.2},
    **{"OpeningCovered": 0.3, "SameObject": 0.5, "ObjectAsked": 0.3, "Opposed": -0.5, "SameAction": 0.7},
    **{"FittingAction": 0.5, "WrongEffect": -0.5, "SameNumber": 0.3, "WrongNumber": -0.1, "Deprecated": -2.0},
    **{"Named": 8.0},
}
PULL = 0.006


def requests(folder: Path) -> list[tuple[Any, int]]:
    """Each request's candidates as a matrix, with the row of the right one."""
    rows = []
    for cases in sorted(folder.glob("*.jsonl")):
        output = subprocess.check_output([SIGNALS, cases.with_suffix(".json"), cases])
        rows += [row for row in map(json.loads, output.splitlines()) if row["right"] is not None]
    return [(np.array([[one[name] for name in GUESSES] for one in row["candidates"]]), row["right"]) for row in rows]


def main(sets: Path) -> None:
    guesses = np.array(list(GUESSES.values()))
    data = [(share, requests(sets / name / "tuning")) for name, share in SHARES.items()]

    def loss(weights: Any) -> tuple[float, Any]:
        total, slope = PULL * ((weights - guesses) ** 2).sum(), 2 * PULL * (weights - guesses)
        for share, rows in data:
            for signals, right in rows:
                scores = signals @ weights
                chances = np.exp(scores - scores.max())
                chances /= chances.sum()
                total -= share / len(rows) * np.log(chances[right])
                slope += share / len(rows) * (chances @ signals - signals[right])
        return total, slope

    signs = [(0, None) if guess > 0 else (None, 0) for guess in guesses]
    for name, weight in zip(GUESSES, minimize(loss, guesses, jac=True, bounds=signs).x, strict=True):
        print(f"{name} = {weight:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
