// The shop, through the official TypeScript clients. MCP_GEN_BIN is the folder with the binaries.
import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { describe, it } from "node:test";

import { Client, StreamableHTTPClientTransport as Http } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

import { serve } from "./http.js";

const command = resolve(process.env.MCP_GEN_BIN, "shop");
const kinds = [
  { label: "sdk 1.x", Client: ClientV1, Stdio: StdioV1, Http: HttpV1, elicitation: ElicitRequestSchema },
  { label: "client 2.x", Client, Stdio: StdioClientTransport, Http, revision: "2025-11-25" },
  {
    label: "client 2.x, negotiating",
    Client,
    Stdio: StdioClientTransport,
    Http,
    revision: "2026-07-28",
    options: { versionNegotiation: { mode: "auto" } },
  },
];

const transports = {
  stdio: async (kind) => new kind.Stdio({ command, cwd: tmpdir() }),
  HTTP: async (kind, test) => new kind.Http(await serve(test, command)),
};

for (const kind of kinds.flatMap((kind) => Object.keys(transports).map((over) => ({ ...kind, over })))) {
  // Without `approve`, the client cannot be asked.
  async function connect(test, approve) {
    const capabilities = approve === undefined ? {} : { elicitation: { form: {} } };
    const client = new kind.Client({ name: "test", version: "0" }, { ...kind.options, capabilities });
    const questions = [];
    if (approve !== undefined) {
      client.setRequestHandler(kind.elicitation ?? "elicitation/create", ({ params }) => {
        questions.push(params.message.split("\n")[0]);
        return { action: "accept", content: { approve } };
      });
    }
    await client.connect(await transports[kind.over](kind, test));
    test.after(() => client.close());
    // Once it has the list, the client checks each result against its output schema.
    const { tools } = await client.listTools();
    return { client, tools, questions, call: (name, args) => client.callTool({ name, arguments: args }) };
  }

  describe(`${kind.label}, over ${kind.over}`, { timeout: 60_000 }, () => {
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

    it("runs a guarded tool after a yes", async (test) => {
      const { call, questions } = await connect(test, true);
      await call("place_order", { product_id: 6, quantity: 3 });
      assert.equal((await call("place_order", { product_id: 6, quantity: 4 })).structuredContent.order_id, 2);
      assert.equal((await call("cancel_order", { order_id: 2 })).structuredContent.status, "cancelled");
      assert.deepEqual(questions, ["Order 4 of product 6?", "Cancel order 2?"]);
    });

    it("runs nothing after a no", async (test) => {
      const { call } = await connect(test, false);
      const result = await call("place_order", { product_id: 6, quantity: 4 });
      assert.match(result.content[0].text, /nothing was run.*Offer a smaller order/);
      assert.equal((await call("place_order", { product_id: 6 })).structuredContent.order_id, 1);
      assert.equal((await call("cancel_order", { order_id: 1 })).isError, true);
    });

    it("is refused if it cannot ask", async (test) => {
      const { call } = await connect(test);
      for (const [tool, args] of [["place_order", { product_id: 6, quantity: 4 }], ["cancel_order", { order_id: 1 }]]) {
        if (kind.revision === "2026-07-28") {
          await assert.rejects(call(tool, args), { code: -32021, message: /--approval-fallback host/ });
        } else {
          assert.match((await call(tool, args)).content[0].text, /--approval-fallback host/);
        }
      }
    });

    it("is told which bound it broke", async (test) => {
      const { call } = await connect(test);
      const result = await call("search_products", { query: "vest", limit: 0 });
      assert.equal(result.isError, true);
      assert.match(result.content[0].text, /`limit`.*at least 1/);
    });
  });
}
