"""mcp-gen against servers on the official SDKs. MCP_GEN_BIN is the folder with the binaries."""

import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

MCP_GEN = str(Path(os.environ["MCP_GEN_BIN"], "mcp-gen").resolve())
HERE = Path(__file__).resolve().parent
PYTHON = [sys.executable, str(HERE / "notes_server.py")]
TYPESCRIPT = ["node", str(HERE / "notes_server.js")]


class Live:
    http = False

    @classmethod
    def setUpClass(cls):
        cls.source = ["--stdio", shlex.join(cls.command)]
        if cls.http:
            server = cls.enterClassContext(
                subprocess.Popen([*cls.command, "--http"], stdout=subprocess.PIPE, text=True)
            )
            cls.addClassCleanup(server.kill)
            cls.source = ["--url", server.stdout.readline().strip()]

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def mcp_gen(self, command, *args, status=0, source=None):
        done = subprocess.run(
            [MCP_GEN, command, *(self.source if source is None else source), *args],
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def test_lint(self):
        said = self.mcp_gen("lint", status=1)
        self.assertIn("error[overlapping-tools]: `search_notes` and `find_notes`", said)
        self.assertIn('"name": "find_notes"', said)
        self.assertIn("Checked 4 tools", said)

    def test_import(self):
        self.mcp_gen("import", "--out", "mcp.yaml")
        manifest = (self.folder / "mcp.yaml").read_text()
        for kept in [
            "Keeps short notes.",
            "The fewest characters.",
            "total",
            "notes://note/{id}",
            "What to summarize.",
        ]:
            self.assertIn(kept, manifest)
        self.mcp_gen("build", source=[])

    def test_call(self):
        self.assertRegex(self.mcp_gen("call", "count_notes", "min_length=10"), r'total"?: 1')

    def test_call_with_a_question(self):
        self.assertIn("erased", self.mcp_gen("call", "erase_notes", "--yes"))

    def test_resource_and_prompt(self):
        self.assertIn("Call the bank", self.mcp_gen("call", "--resource", "notes://note/2"))
        self.assertIn("on milk in a plain tone", self.mcp_gen("call", "--prompt", "summarize", "topic=milk"))


class PythonStdio(Live, unittest.TestCase):
    command = PYTHON


class PythonHttp(Live, unittest.TestCase):
    command, http = PYTHON, True


class TypeScriptStdio(Live, unittest.TestCase):
    command = TYPESCRIPT


class TypeScriptHttp(Live, unittest.TestCase):
    command, http = TYPESCRIPT, True

    def test_names_the_deprecated_transport(self):
        source = ["--url", self.source[1].replace("/mcp", "/sse")]
        self.assertIn("deprecated HTTP+SSE", self.mcp_gen("lint", status=2, source=source))
