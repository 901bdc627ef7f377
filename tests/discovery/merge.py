"""Prints one tools/list result made of the saved lists in a folder: merge.py LISTS COUNT.

It takes the first COUNT tools, with the files in alphabetical order. A name that is taken already gets its
file's name in front.
"""

import json
import re
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any


def merged(folder: Path) -> Iterator[dict[str, Any]]:
    taken: set[str] = set()
    for path in sorted(folder.glob("*.json")):
        for tool in json.loads(path.read_text(encoding="utf-8"))["tools"]:
            # Names that differ only in case or punctuation clash in Rust.
            while (folded := re.sub(r"[\W_]", "", tool["name"]).lower()) in taken:
                tool["name"] = f"{path.stem}_{tool['name']}"
            taken.add(folded)
            yield tool


def main() -> None:
    folder, count = Path(sys.argv[1]), int(sys.argv[2])
    tools = list(islice(merged(folder), count))
    if len(tools) < count:
        sys.exit(f"{folder} has {len(tools)} tools, and {count} are needed")
    json.dump({"tools": tools}, sys.stdout)


if __name__ == "__main__":
    main()
