"""Lay out routing cases as OUT/SET/PART/NAME.{json,jsonl}, where PART is `tuning` or `held-out`.

routing_sets.py OUT --azure FOLDER --corpus FOLDER [--bfcl FOLDER] [--metatool FOLDER]
"""

import argparse
import csv
import json
import random
from collections import defaultdict
from pathlib import Path
from typing import Any

Case = tuple[str, str]


def write(stem: Path, tools: list[Any], cases: list[Case]) -> None:
    stem.parent.mkdir(parents=True, exist_ok=True)
    stem.with_suffix(".json").write_text(json.dumps({"tools": tools}))
    stem.with_suffix(".jsonl").write_text("".join(json.dumps({"ask": ask, "tool": tool}) + "\n" for ask, tool in cases))


def lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def azure(folder: Path, out: Path) -> None:
    """Halves by tool, so that the paraphrases of one request stay together."""
    tools = json.loads((folder / "azure.tools.json").read_text())["tools"]
    cases = [(case["ask"], case["tool"]) for case in lines(folder / "azure.cases.jsonl")]
    names = sorted({tool for _, tool in cases})
    for half, part in enumerate(["tuning", "held-out"]):
        write(out / "azure" / part / "all", tools, [case for case in cases if case[1] in names[half::2]])


def corpus(folder: Path, out: Path) -> None:
    """The requests of requests.txt, each against its own server."""
    for section in Path(__file__).with_name("requests.txt").read_text().split("\n[")[1:]:
        heading, *rows = section.splitlines()
        server, part = heading.rstrip("]").split()
        cases = [(ask, tool) for tool, ask in (row.split(": ", 1) for row in rows)]
        write(out / "corpus" / part / server, json.loads((folder / f"{server}.json").read_text())["tools"], cases)


def bfcl(folder: Path, out: Path) -> None:
    """All functions of a category pooled into one list, with up to three requests for each."""
    for name, file in [("bfcl-live/tuning", "BFCL_v4_live_multiple.json"), ("bfcl/held-out", "BFCL_v4_multiple.json")]:
        answers = {row["id"]: next(iter(row["ground_truth"][0])) for row in lines(folder / "possible_answer" / file)}
        tools: dict[str, Any] = {}
        asks = defaultdict(list)
        for row in lines(folder / file):
            if row["id"] in answers:
                for function in row["function"]:
                    tools.setdefault(function["name"], {"inputSchema": function.pop("parameters"), **function})
                asks[answers[row["id"]]].append(row["question"][0][-1]["content"])
        write(out / name / "all", list(tools.values()), [(ask, tool) for tool in asks for ask in asks[tool][:3]])


def metatool(folder: Path, out: Path) -> None:
    """Four requests for each plugin."""
    plugins = json.loads((folder / "plugin_des.json").read_text())
    asks = defaultdict(list)
    with (folder / "data/all_clean_data.csv").open(newline="") as file:
        for ask, tool in csv.reader(file):
            asks[tool].append(ask)
    dice = random.Random(1)
    cases = [(ask, tool) for tool in asks if tool in plugins for ask in dice.sample(asks[tool], 4)]
    tools = [{"name": name, "description": text, "inputSchema": {"type": "object"}} for name, text in plugins.items()]
    write(out / "metatool/held-out/all", tools, cases)


def main() -> None:
    readers = {"azure": azure, "corpus": corpus, "bfcl": bfcl, "metatool": metatool}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    for name in readers:
        parser.add_argument(f"--{name}", type=Path)
    arguments = vars(parser.parse_args())
    for name, reader in readers.items():
        if arguments[name]:
            reader(arguments[name], arguments["out"])


if __name__ == "__main__":
    main()
