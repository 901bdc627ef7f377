// The shop, through the official TypeScript clients. MCP_GEN_BIN is the folder with the binaries.
import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { describe, it } from "node:test";

import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";

const command = resolve(process.env.MCP_GEN_BIN, "shop");
const kinds = [
  { label: "sdk 1.x", Client: ClientV1, Stdio: StdioV1 },
  { label: "client 2.x", Client, Stdio: StdioClientTransport, revision: "2025-11-25" },
  {
    label: "client 2.x, negotiating",
    Client,
    Stdio: StdioClientTransport,
    revision: "2026-07-28",
    options: { versionNegotiation: { mode: "auto" } },
  },
];

for (const kind of kinds) {
  async function connect(test) {
    const client = new kind.Client({ name: "test", version: "0" }, kind.options);
    await client.connect(new kind.Stdio({ command, cwd: tmpdir() }));
    test.after(() => client.close());
    // Once it has the list, the client checks each result against its output schema.
    const { tools } = await client.listTools();
    return { client, tools, call: (name, args) => client.callTool({ name, arguments: args }) };
  }

  describe(kind.label, { timeout: 60_000 }, () => {
    it("is told the server's name and tools", async (test) => {
      const { client, tools } = await connect(test);
      assert.equal(client.getNegotiatedProtocolVersion?.(), kind.revision);
      assert.equal(client.getServerVersion().name, "shop");
      assert.equal(tools.length, 4);
    });

    it("searches", async (test) => {
      const { call } = await connect(test);
      const search = async (args) =>
        (await call("search_products", args)).structuredContent.result.map(({ id, price }) => [id, price]);
      assert.deepEqual(await search({ query: "lightweight vest", max_price: 100 }), [[7, 99]]);
      assert.deepEqual(await search({ query: "jacket", max_price: 100 }), [[2, 79.99]]);
      assert.deepEqual(await search({ query: "pants" }), []);
    });

    it("checks inventory", async (test) => {
      const { call } = await connect(test);
      const { found, product } = (await call("check_inventory", { product_id: 2 })).structuredContent;
      assert.ok(found && product.available);
    });

    it("is told which bound it broke", async (test) => {
      const { call } = await connect(test);
      const result = await call("search_products", { query: "vest", limit: 0 });
      assert.equal(result.isError, true);
      assert.match(result.content[0].text, /`limit`.*at least 1/);
    });
  });
}
