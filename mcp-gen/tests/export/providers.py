"""Checks exports against each provider's own SDK types, offline: providers.py MCP_GEN SOURCE..."""

import json
import subprocess
import sys

from anthropic.types import ToolParam
from google.genai.types import Tool
from jsonschema import Draft202012Validator
from openai.types.chat import ChatCompletionFunctionTool
from openai.types.responses import FunctionTool
from openai.types.responses.tool import Mcp
from pydantic import TypeAdapter

ANTHROPIC = TypeAdapter(ToolParam)


def check_strict(schema):
    if "properties" in schema:
        assert schema["additionalProperties"] is False, schema
        assert schema["required"] == list(schema["properties"]), schema
    assert not {"oneOf", "allOf", "not", "default"} & set(schema), schema
    inner = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
    inner += schema.get("anyOf", []) + ([schema["items"]] if "items" in schema else [])
    for child in inner:
        check_strict(child)


def openai(tool):
    assert not FunctionTool.model_validate(tool, strict=True).model_extra
    if tool["strict"]:
        Draft202012Validator.check_schema(tool["parameters"])
        check_strict(tool["parameters"])


def anthropic(tool):
    assert set(ANTHROPIC.validate_python(tool)) == set(tool)


CHECKS = {
    "openai": openai,
    "openai --strict": openai,
    "openai --chat": ChatCompletionFunctionTool.model_validate,
    "openai --server-url https://example.com/mcp": Mcp.model_validate,
    "anthropic": anthropic,
    "anthropic --strict": anthropic,
    "gemini": Tool.model_validate,
}

binary, *sources = sys.argv[1:]
assert sources, "name at least one source"
for target, check in CHECKS.items():
    tools = []
    for source in sources:
        command = [binary, "export", source, "--to", *target.split()]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        assert run.returncode == 0, run.stderr
        exported = json.loads(run.stdout)
        assert exported, source
        tools += exported
    for tool in tools:
        check(tool)
    strict = sum(bool(tool.get("strict")) for tool in tools)
    print(f"{target}: {len(sources)} sources, {len(tools)} accepted, {strict} strict")
