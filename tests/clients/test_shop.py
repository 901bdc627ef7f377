"""The shop, through the official Python client. MCP_GEN_BIN is the folder with the binaries."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from mcp import Client, MCPError, StdioServerParameters
from mcp.types import ElicitResult

SHOP = str(Path(os.environ["MCP_GEN_BIN"], "shop").resolve())


class Shop:
    def connect(self, *flags, **options):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        os.chmod(folder, 0o500)
        return Client(self.server(flags, folder), mode=self.mode, read_timeout_seconds=30, **options)

    def server(self, flags, folder):
        return StdioServerParameters(command=SHOP, args=list(flags), cwd=folder)

    async def test_introduces_itself(self):
        async with self.connect() as client:
            self.assertEqual(client.protocol_version, self.revision)
            self.assertEqual(client.server_info.name, "shop")
            names = [tool.name for tool in (await client.list_tools()).tools]
            self.assertEqual(names, ["search_products", "check_inventory", "place_order", "cancel_order"])

    async def test_searches(self):
        cases = [
            ({"query": "lightweight vest", "max_price": 100}, [(7, 99.0)]),
            ({"query": "jacket", "max_price": 100}, [(2, 79.99)]),
            ({"query": "pants"}, []),
        ]
        async with self.connect() as client:
            for arguments, expected in cases:
                found = (await client.call_tool("search_products", arguments)).structured_content["result"]
                self.assertEqual([(product["id"], product["price"]) for product in found], expected)

    async def test_checks_inventory(self):
        async with self.connect() as client:
            stock = (await client.call_tool("check_inventory", {"product_id": 2})).structured_content
            self.assertTrue(stock["found"] and stock["product"]["available"])

    async def test_names_a_broken_bound(self):
        async with self.connect() as client:
            result = await client.call_tool("search_products", {"query": "vest", "limit": 0})
            self.assertTrue(result.is_error)
            self.assertRegex(result.content[0].text, "`limit`.*at least 1")

    async def test_suggests_a_tool(self):
        async with self.connect() as client:
            with self.assertRaisesRegex(MCPError, "search_products"):
                await client.call_tool("search_product", {})

    def user(self, approve):
        self.questions = []

        async def answer(_context, params):
            self.questions.append(params.message)
            return ElicitResult(action="accept", content={"approve": approve})

        return answer

    async def test_a_yes_runs_the_tool(self):
        async with self.connect(elicitation_callback=self.user(True)) as client:
            await client.call_tool("place_order", {"product_id": 6, "quantity": 3})
            self.assertEqual(self.questions, [])
            order = (await client.call_tool("place_order", {"product_id": 6, "quantity": 4})).structured_content
            self.assertEqual((order["order_id"], order["total"]), (2, 99.96))
            cancelled = (await client.call_tool("cancel_order", {"order_id": 2})).structured_content
            self.assertEqual(cancelled["status"], "cancelled")
            self.assertEqual(
                [text.splitlines()[0] for text in self.questions], ["Order 4 of product 6?", "Cancel order 2?"]
            )

    async def test_a_no_runs_nothing(self):
        async with self.connect(elicitation_callback=self.user(False)) as client:
            result = await client.call_tool("place_order", {"product_id": 6, "quantity": 4})
            self.assertTrue(result.is_error)
            self.assertRegex(result.content[0].text, "nothing was run.*Offer a smaller order")
            order = (await client.call_tool("place_order", {"product_id": 6})).structured_content
            self.assertEqual(order["order_id"], 1)
            self.assertTrue((await client.call_tool("cancel_order", {"order_id": 1})).is_error)

    async def test_a_client_that_cannot_ask_is_refused(self):
        async with self.connect() as client:
            for tool, arguments in [
                ("place_order", {"product_id": 6, "quantity": 4}),
                ("cancel_order", {"order_id": 1}),
            ]:
                if self.mode == "legacy":
                    message = (await client.call_tool(tool, arguments)).content[0].text
                else:
                    with self.assertRaises(MCPError) as refusal:
                        await client.call_tool(tool, arguments)
                    self.assertEqual(refusal.exception.code, -32021)
                    message = refusal.exception.message
                self.assertIn("--approval-fallback host", message)


class Legacy(Shop, unittest.IsolatedAsyncioTestCase):
    mode, revision = "legacy", "2025-11-25"


class Modern(Shop, unittest.IsolatedAsyncioTestCase):
    mode, revision = "auto", "2026-07-28"


class OverHttp:
    def server(self, flags, folder):
        command = [SHOP, "--http", "0", *flags]
        process = self.enterContext(subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True))
        self.addCleanup(process.terminate)
        return next(line.split()[-1] for line in process.stderr if line.startswith("listening on "))


class LegacyOverHttp(OverHttp, Legacy):
    pass


class ModernOverHttp(OverHttp, Modern):
    pass
