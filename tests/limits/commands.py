"""The limits of `mcp-gen`."""

import json
import os
import shlex
import subprocess
import sys

import stand_in
from stand_in import TOOL, padded, website
from trial import CHECKOUT, GIB, KIB, MIB, WALL_SECONDS, limit, start

SERVER = "server: {name: demo}\n"
MANIFEST = SERVER + "tools:\n  - name: get_order\n    description: Get one order.\n"
BUILD = ["build", "--runtime-path", CHECKOUT]


def mcp_gen(folder, *commands, stdin=subprocess.DEVNULL):
    """Whether the commands all take their input. If one refuses it, all must."""
    outcomes = []
    for command in commands:
        with start("mcp-gen", command, folder, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as child:
            try:
                said = child.communicate(timeout=WALL_SECONDS)[1].decode()
            finally:
                child.kill()
        assert child.returncode in (0, 1, 2), f"{command[0]} ended with {child.returncode}: {said[-500:]}"
        outcomes.append((child.returncode != 2, said))
    assert len({accepted for accepted, _ in outcomes}) == 1, outcomes
    return outcomes[0]


def readers(source):
    """Each command that walks a source's schemas."""
    return [
        ["lint", source],
        ["diff", source, source],
        ["import", source, "--out", "-"],
        ["export", source, "--to", "openai", "--strict"],
        ["export", source, "--to", "markdown"],
        ["report", source, "--out", "report.html"],
        ["route", source, "get my order"],
    ]


def build(folder, text, *more):
    (folder / "mcp.yaml").write_text(text)
    return mcp_gen(folder, BUILD, *more)


def lines(count, line):
    return "".join(line(n) + "\n" for n in range(1, count + 1))


def fill(path, text, size):
    """A file of `size` bytes that begins with `text`. Past 128 MiB it is a hole, which takes no room."""
    path.write_text(text.ljust(min(size, 128 * MIB)))
    os.truncate(path, size)


def copies(folder, count, text):
    folder.mkdir()
    for n in range(count):
        if n % 1000:
            os.link(folder / f"{n - 1}.yaml", folder / f"{n}.yaml")
        else:
            (folder / f"{n}.yaml").write_text(text)


def doubling(times):
    return "types:\n  T0: string\n" + lines(times, lambda n: f"  T{n}: {{fields: {{a: T{n - 1}, b: T{n - 1}}}}}")


@limit("manifest: bytes in a file", 64 * MIB, 16 * GIB, "limit of 64 MiB", slow="under")
def _(folder, size):
    fill(folder / "mcp.yaml", MANIFEST + "#", size)
    return mcp_gen(folder, BUILD)


@limit("manifest: MiB in all files", 63, 4000, "limit of 64 MiB", slow="under over")
def _(folder, size):
    copies(folder / "parts", size, "tools: []\n#".ljust(MIB))
    return build(folder, MANIFEST + "include: parts/*")


@limit("manifest: files", 20_000, 100_000, "limit of 20000 files", slow="under over")
def _(folder, size):
    copies(folder / "parts", size - 1, "tools: []")
    return build(folder, MANIFEST + "include: parts/*")


@limit("manifest: keys and values", 4_999_900, 20_000_000, "limit of 5000000", slow="under over")
def _(folder, size):
    return build(folder, MANIFEST + f"x-list: [{'a,' * size}]")


@limit(
    "manifest: keys and values in a list inside a list", 4_999_900, 20_000_000, "limit of 5000000", slow="under over"
)
def _(folder, size):
    return build(folder, MANIFEST + f"x-list:\n  - [{'a,' * size}]")


@limit("manifest: levels of includes", 32, 2000, "32 levels")
def _(folder, size):
    for n in range(1, size + 1):
        (folder / f"{n}.yaml").write_text(f"include: {n + 1}.yaml" if n < size else "tools: []")
    return build(folder, MANIFEST + "include: 1.yaml")


@limit("manifest: names that a pattern looks at", 199_900, 400_000, "limit of 200000", slow="under over")
def _(folder, size):
    copies(folder / "parts", size, "tools: []")
    return build(folder, MANIFEST + "include: parts/*99999.yaml")


@limit("manifest: levels of YAML", 100, 50_000, "limit of 100 levels")
def _(folder, size):
    value = "[" * (size - 5) + "]" * (size - 5)
    return build(folder, MANIFEST + f"    parameters:\n      a: {{type: any, default: {value}}}", *readers("mcp.yaml"))


@limit("manifest: levels of types", 99, 10_000, "100 levels")
def _(folder, size):
    # A name and the list that it stands for are a level each.
    chain = lines(size // 2 - 1, lambda n: f"  T{n}: {{items: T{n - 1}}}")
    text = MANIFEST + f"    parameters: {{a: T{size // 2 - 1}}}\ntypes:\n  T0: string\n{chain}"
    return build(folder, text, *(readers("mcp.yaml") if size < 100 else []))


@limit("manifest: levels of a served schema", 99, 190, "100 levels")
def _(folder, size):
    chain = lines(size // 2 - 1, lambda n: f"  T{n}: {{fields: {{a: T{n - 1}}}}}")
    text = MANIFEST + f"    parameters: {{a: T{size // 2 - 1}}}\ntypes:\n  T0: string\n{chain}"
    return build(folder, text, *readers("mcp.yaml"))


@limit("manifest: MiB that aliases expand to", 63, 100_000, "limit of 64 MiB")
def _(folder, size):
    return build(folder, MANIFEST + f"x-a: &a {'a' * 16 * KIB}\nx-b: &b [{'*a,' * 63}]\nx-c: [{'*b,' * size}]")


@limit("manifest: doublings of an alias", 15, 90, "limit of 64 MiB")
def _(folder, size):
    return build(folder, MANIFEST + "x-0: &a0 a\n" + lines(size, lambda n: f"x-{n}: &a{n} [*a{n - 1}, *a{n - 1}]"))


@limit("manifest: doublings of one served schema", 13, 45, "2 MiB", slow="under over")
def _(folder, size):
    return build(folder, MANIFEST + f"    parameters: {{a: T{size}}}\n" + doubling(size), *readers("mcp.yaml"))


@limit("manifest: tools with the largest schema", 15, 10_000, "32 MiB", slow="under over")
def _(folder, size):
    tools = lines(size, lambda n: f"  - {{name: get_{n}, description: Get it., parameters: {{a: T13}}}}")
    return build(folder, MANIFEST + tools + doubling(13))


@limit("manifest: problems shown", 500, 5000, "4500 more problems")
def _(folder, size):
    _, said = build(folder, MANIFEST + lines(size, lambda n: f"  - name: get_{n}"))
    return f"get_{size}" in said, said[-500:]


@limit("manifest: repeats in a pattern", 1000, 1_000_000_000, "limit of 10 MiB")
def _(folder, size):
    return build(folder, MANIFEST + f"    parameters: {{a: {{type: string, pattern: '(a{{10}}){{{size}}}'}}}}")


@limit("manifest: levels of a pattern", 62, 100_000, "deeply nested")
def _(folder, size):
    return build(folder, MANIFEST + f"    parameters: {{a: {{type: string, pattern: '{'(' * size}a{')' * size}'}}}}")


@limit("manifest: letters that a pattern backtracks over", 10, 1000, "default", slow="over")
def _(folder, size):
    parameter = f"{{type: string, pattern: '^(?:(a|a)*\\1b|a*)$', default: {'a' * size}}}"
    return build(folder, MANIFEST + f"    parameters: {{a: {parameter}}}")


@limit("resource: bytes in a URI", 2048, MIB, "2048")
def _(folder, size):
    return build(
        folder, SERVER + f"resources: [{{name: a, description: A., text: a, uri: '{'a://'.ljust(size, 'a')}'}}]"
    )


def embedding(folder, count, size):
    for n in range(1, count + 1):
        fill(folder / f"{n}.txt", "a", size)
    resources = lines(count, lambda n: f"  - {{name: r{n}, description: A., uri: 'a://{n}', file: {n}.txt}}")
    return build(folder, SERVER + "resources:\n" + resources)


@limit("resource: bytes in a file", 4 * MIB, 16 * GIB, "limit of 4 MiB")
def _(folder, size):
    return embedding(folder, 1, size)


@limit("resource: MiB in all files", 32, 256, "limit of 32 MiB", slow="under over")
def _(folder, size):
    return embedding(folder, size // 4, 4 * MIB)


def listing(folder, schema):
    (folder / "tools.json").write_text(json.dumps([{**TOOL, "inputSchema": "?"}]).replace('"?"', schema))
    return "tools.json"


@limit("list: bytes in a file", 64 * MIB, 16 * GIB, "limit of 64 MiB", slow="under")
def _(folder, size):
    fill(folder / "tools.json", json.dumps([TOOL]), size)
    return mcp_gen(folder, ["lint", "tools.json"])


@limit("list: bytes on standard input", 64 * MIB, 16 * GIB, "limit of 64 MiB", slow="under")
def _(folder, size):
    fill(folder / "tools.json", json.dumps([TOOL]), size)
    with open(folder / "tools.json") as stdin:
        return mcp_gen(folder, ["lint", "-"], stdin=stdin)


@limit("list: keys and values", 4_999_900, 33_000_000, "limit of 5000000", slow="under over")
def _(folder, size):
    return mcp_gen(folder, ["lint", listing(folder, f'{{"type": "object", "x-list": [{"0," * size}0]}}')])


@limit("list: levels of a tool", 127, 10_000, "127")
def _(folder, size):
    nested = '{"type": "array", "items": ' * (size - 4) + '{"type": "string"}' + "}" * (size - 4)
    return mcp_gen(folder, *readers(listing(folder, f'{{"type": "object", "properties": {{"a": {nested}}}}}')))


@limit("import: levels of types", 39, 120, "deeper than 40 levels")
def _(folder, size):
    nested = '{"type": "array", "items": ' * (size - 1) + '{"type": "string"}' + "}" * (size - 1)
    source = listing(folder, f'{{"type": "object", "properties": {{"a": {nested}}}}}')
    accepted, said = mcp_gen(folder, ["import", source])
    assert accepted, said
    return "deeper" not in said, said


@limit("import: values written out", 3_000_000, 30_000_000, "limit of 8000000", slow="under over")
def _(folder, size):
    # Merging the parts of an `allOf` visits all of each, here 300 values for each of 100 properties.
    wide = {"type": "object", "properties": {"a": {"type": "string"}}, "x-padding": [0] * 290}
    merged = {"allOf": [{"$ref": "#/$defs/Wide"}, {"type": "object", "properties": {"b": {"type": "string"}}}]}
    inner = {"type": "object", "properties": {f"p{n}": merged for n in range(100)}}
    schema = {"type": "object", "properties": {"a": inner}, "$defs": {"Wide": wide}}
    tools = [{**TOOL, "name": f"get_{n}", "inputSchema": schema} for n in range(size // 30_000)]
    (folder / "tools.json").write_text(json.dumps(tools))
    return mcp_gen(folder, ["import", "tools.json"])


def lint_with(folder, flag, name):
    (folder / "mcp.yaml").write_text(MANIFEST)
    return mcp_gen(folder, ["lint", flag, name])


@limit("baseline: bytes", 64 * MIB, 16 * GIB, "limit of 64 MiB", slow="under")
def _(folder, size):
    fill(folder / "baseline.json", '{"version": 1, "findings": []}', size)
    return lint_with(folder, "--baseline", "baseline.json")


@limit("baseline: keys and values", 4_999_900, 32_000_000, "limit of 5000000", slow="under")
def _(folder, size):
    (folder / "baseline.json").write_text(f'{{"version": 1, "findings": [], "x": [{"[0]," * (size // 2)}0]}}')
    return lint_with(folder, "--baseline", "baseline.json")


@limit("lint settings: bytes", 64 * MIB, 16 * GIB, "limit of 64 MiB", slow="under")
def _(folder, size):
    fill(folder / "lint.yaml", "max_tools: 9\n#", size)
    return lint_with(folder, "--config", "lint.yaml")


def case(ask="get my order"):
    return json.dumps({"ask": ask, "tool": "get_order"}) + "\n"


def route(folder, *flags):
    (folder / "mcp.yaml").write_text(MANIFEST)
    return mcp_gen(folder, ["route", "mcp.yaml", *flags])


@limit("route: cases", 100_000, 1_000_000, "limit of 100000 cases", slow="under over")
def _(folder, size):
    (folder / "cases.jsonl").write_text(case() * size)
    return route(folder, "--cases", "cases.jsonl")


@limit("route: bytes of cases", 64 * MIB, 16 * GIB, "limit of 64 MiB", slow="under")
def _(folder, size):
    fill(folder / "cases.jsonl", case(), size)
    return route(folder, "--cases", "cases.jsonl")


@limit("route: bytes in a request", 32 * KIB, 4 * MIB, "limit of 32 KiB")
def _(folder, size):
    (folder / "cases.jsonl").write_text(case(("get order " * size)[:size]))
    return route(folder, "--cases", "cases.jsonl")


@limit("route: bad lines shown", 100, 10_000, "9900 more bad lines")
def _(folder, size):
    (folder / "cases.jsonl").write_text(case() + "bad\n" * size)
    _, said = route(folder, "--cases", "cases.jsonl")
    return f"cases.jsonl:{size + 1}:" in said, said[-500:]


@limit("route: bytes in a model's answer", 4 * MIB - 1, 16 * GIB, "limit of 4 MiB")
def _(folder, size):
    answer = {"choices": [{"message": {"tool_calls": [{"function": {"name": "get_order", "arguments": "{}"}}]}}]}
    with website(lambda _: padded(answer, size)) as url:
        return route(folder, "get my order", "--judge", "model", "--endpoint", url, "--model", "any", "--no-cache")


def live(folder, kind, size, command=("lint",)):
    server = shlex.join([sys.executable, stand_in.__file__, kind, str(size)])
    return mcp_gen(folder, [*command, "--stdio", server, "--connect-timeout", "5min"])


@limit("live server: bytes in a line", 64 * MIB - 1, 16 * GIB, "64 MiB", slow="under")
def _(folder, size):
    return live(folder, "message", size)


@limit("live server: keys and values in a message", 4_999_900, 33_000_000, "5000000", slow="under over")
def _(folder, size):
    return live(folder, "values", size)


@limit("live server: bytes in an HTTP body", 64 * MIB - 1, 16 * GIB, "64 MiB", slow="under")
def _(folder, size):
    with website(lambda request: stand_in.reply(request, "message", size)) as url:
        return mcp_gen(folder, ["lint", "--url", url, "--connect-timeout", "5min"])


@limit("live server: MiB in all pages", 63, 100_000, "64 MiB", slow="under over")
def _(folder, size):
    return live(folder, "large pages", size)


@limit("live server: pages", 20_000, 10**9, "20000 pages", slow="under over")
def _(folder, size):
    return live(folder, "pages", size)


@limit("live server: rounds of one request", 32, 10**9, "32 rounds", slow="under over")
def _(folder, size):
    # A call that fails exits with 1, as a check that found something does.
    _, said = live(folder, "rounds", size, ["call", "get_order"])
    return "error" not in said, said
