"""The shop, through the official Python client. MCP_GEN_BIN is the folder with the binaries."""

import os
import tempfile
import unittest
from pathlib import Path

from mcp import Client, MCPError, StdioServerParameters

SHOP = str(Path(os.environ["MCP_GEN_BIN"], "shop").resolve())


class Shop:
    def connect(self, *flags, **options):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        os.chmod(folder, 0o500)
        server = StdioServerParameters(command=SHOP, args=list(flags), cwd=folder)
        return Client(server, mode=self.mode, read_timeout_seconds=30, **options)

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


class Legacy(Shop, unittest.IsolatedAsyncioTestCase):
    mode, revision = "legacy", "2025-11-25"


class Modern(Shop, unittest.IsolatedAsyncioTestCase):
    mode, revision = "auto", "2026-07-28"
