"""How often the right tool comes first, beside plain BM25: routing.py MCP_GEN SETS [--judge NAME] [--azure PERCENT].

SETS is the folder that tuning/routing_sets.py wrote. Fails if the judge is below BM25 on any part of any set,
or below PERCENT on a half of the Azure set.
"""

import argparse
import json
import math
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import snowballstemmer

STEMMER = snowballstemmer.stemmer("english")


def words(text: str) -> list[str]:
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", text).lower()
    return list(STEMMER.stemWords(re.findall(r"[a-z0-9]+|[\u4e00-\u9fff]", spaced)))


def bm25(tools_file: Path, cases: Path) -> int:
    """The number of cases that BM25 gets right: stemmed, name counted twice, k1 = 1.2, b = 0.75."""
    tools = json.loads(tools_file.read_text())["tools"]
    texts = [Counter(words(tool["name"]) * 2 + words(tool.get("description") or "")) for tool in tools]
    holders = Counter(word for text in texts for word in text)
    mean = sum(text.total() for text in texts) / len(texts)
    rarity = {word: math.log(1 + (len(texts) - count + 0.5) / (count + 0.5)) for word, count in holders.items()}
    damping = [1.2 * (0.25 + 0.75 * text.total() / mean) for text in texts]
    right = 0
    for case in map(json.loads, cases.read_text().splitlines()):
        ask = words(case["ask"])
        scores = [
            sum(rarity[word] * text[word] / (text[word] + damp) for word in ask if word in text)
            for text, damp in zip(texts, damping, strict=True)
        ]
        right += tools[scores.index(max(scores))]["name"] == case["tool"]
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mcp_gen")
    parser.add_argument("sets", type=Path)
    parser.add_argument("--judge", default="lexical")
    parser.add_argument("--azure", type=float, default=0)
    arguments = parser.parse_args()
    print(f"| Set | Part | Requests | BM25 | {arguments.judge} | In the first five |\n{'| --- ' * 6}|")
    failed = False
    parts = sorted(arguments.sets.glob("*/*"))
    for part in parts:
        counts: Counter[str] = Counter()
        for cases in part.glob("*.jsonl"):
            tools = cases.with_suffix(".json")
            command = [arguments.mcp_gen, "route", tools, "--cases", cases, "--judge", arguments.judge, "--format=json"]
            result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
            counts.update({key: result[key] for key in ("total", "top1", "top5")}, bm25=bm25(tools, cases))
        plain, first, five = (100 * counts[key] / counts["total"] for key in ("bm25", "top1", "top5"))
        print(f"| {part.parent.name} | {part.name} | {counts['total']} | {plain:.1f}% | {first:.1f}% | {five:.1f}% |")
        failed |= first < max(plain, arguments.azure if part.parent.name == "azure" else 0)
    return failed or not parts


if __name__ == "__main__":
    sys.exit(main())
