"""The official Python client finds one of 300 tools, and calls it. MCP_GEN_LARGE is the server that run.sh built."""

import os
import tempfile
import unittest
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

SERVER = StdioServerParameters(command=os.environ["MCP_GEN_LARGE"], args=["--discovery", "search"])


class Search:
    async def commit(self, approve):
        """The result, and what the handler wrote."""
        folder = self.enterContext(tempfile.TemporaryDirectory())
        questions = []

        async def answer(_context, params):
            questions.append(params.message)
            return ElicitResult(action="accept", content={"approve": approve})

        async with Client(SERVER, mode=self.mode, read_timeout_seconds=30, elicitation_callback=answer) as client:
            self.assertEqual(client.protocol_version, self.revision)
            listed = {tool.name: tool for tool in (await client.list_tools()).tools}
            self.assertNotIn("git_commit", listed)

            found = await client.call_tool("search_tools", {"query": "commit my staged changes to the git repository"})
            [tool] = [tool for tool in found.structured_content["tools"] if tool["name"] == "git_commit"]
            self.assertEqual((tool["approval"], tool["inputSchema"]["required"]), ("always", ["repo_path", "message"]))
            self.assertFalse(listed[tool["call_with"]].annotations.read_only_hint)

            call = {"name": tool["name"], "arguments": {"repo_path": folder, "message": "Mend the roof"}}
            self.assertTrue((await client.call_tool("call_read_tool", call)).is_error)
            self.assertEqual(questions, [])
            result = await client.call_tool(tool["call_with"], call)

        [question] = questions
        self.assertRegex(question, r"(?s)git_commit.*Mend the roof")
        return result, [path.read_text() for path in Path(folder).iterdir()]

    async def test_a_yes_runs_the_tool(self):
        result, written = await self.commit(True)
        self.assertEqual((result.content[0].text, written), ("Committed.", ["Mend the roof"]))

    async def test_a_no_runs_nothing(self):
        result, written = await self.commit(False)
        self.assertEqual((result.is_error, written), (True, []))


class WithInitialize(Search, unittest.IsolatedAsyncioTestCase):
    mode, revision = "legacy", "2025-11-25"


class Stateless(Search, unittest.IsolatedAsyncioTestCase):
    mode, revision = "auto", "2026-07-28"


if __name__ == "__main__":
    unittest.main()
