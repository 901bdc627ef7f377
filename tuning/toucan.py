"""Lay out the labelled Toucan servers as two corpora: toucan.py TOUCAN_CHECKOUT OUT.

OUT/tuning and OUT/held-out each get servers/*.json and labels.json.
"""

import json
import sys
from pathlib import Path
from typing import Any


def main(checkout: Path, out: Path) -> None:
    corpora: dict[str, dict[str, list[Any]]] = {}
    for line in Path(__file__).with_name("toucan-labels.jsonl").read_text().splitlines():
        row = json.loads(line)
        source = checkout / "mcp_servers" / row["file"]
        tools = [
            {"name": tool["name"], "description": tool.get("description"), "inputSchema": tool.get("input_schema")}
            for tool in json.loads(source.read_text())["metadata"]["remote_server_response"]["tools"]
        ]
        folder = out / row["part"] / "servers"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / source.name).write_text(json.dumps({"tools": tools}))
        labels = corpora.setdefault(row["part"], {"scored_servers": [], "confusable": [], "unsure": []})
        labels["scored_servers"].append(source.stem)
        for kind in ("confusable", "unsure"):
            labels[kind] += [{"server": source.stem, "a": a, "b": b} for a, b in row[kind]]
    for part, labels in corpora.items():
        (out / part / "labels.json").write_text(json.dumps(labels))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
