"""Fit the weights of `overlapping-tools`: fit.py MAIN_CORPUS [CORPUS...] > mcp-gen/src/overlap/weights.txt.

A corpus is a folder with servers/*.json and labels.json. The first counts double. Needs scikit-learn, and
`cargo build --example overlap_signals`.
"""

import json
import subprocess
import sys
from pathlib import Path

from sklearn.linear_model import LogisticRegression

SIGNALS = Path(__file__).resolve().parents[1] / "target/debug/examples/overlap_signals"
# An unsure pair is weak evidence of an overlap.
WEIGHTS = {"confusable": 2.0, "unsure": 0.5, "distinct": 1.0}


def pairs(corpus: Path) -> list[tuple[dict[str, float], str]]:
    labels = json.loads((corpus / "labels.json").read_text())
    kinds = {
        (row["server"], frozenset((row["a"], row["b"]))): kind
        for kind in ("confusable", "unsure")
        for row in labels[kind]
    }
    files = [corpus / "servers" / f"{server}.json" for server in labels["scored_servers"]]
    lines = subprocess.run([SIGNALS, *files], capture_output=True, text=True, check=True).stdout.splitlines()
    return [
        (row["signals"], kinds.get((Path(row["file"]).stem, frozenset(row["tools"])), "distinct"))
        for row in map(json.loads, lines)
    ]


def main(corpora: list[Path]) -> None:
    rows = [(*pair, 2 if corpus == corpora[0] else 1) for corpus in corpora for pair in pairs(corpus)]
    model = LogisticRegression(C=0.2, max_iter=1000).fit(
        [list(signals.values()) for signals, _, _ in rows],
        [kind != "distinct" for _, kind, _ in rows],
        sample_weight=[WEIGHTS[kind] * factor for _, kind, factor in rows],
    )
    print(f"bias {model.intercept_[0]:.2f}")
    for name, weight in zip(rows[0][0], model.coef_[0], strict=True):
        print(f"{name} {weight:.2f}")


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
