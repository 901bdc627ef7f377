// The echo server on the TypeScript SDK: echo.js [--http ADDRESS].

import { createServer } from "node:http";

import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer, createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const inputSchema = z.object({ text: z.string().max(100_000) });

/** @returns {McpServer} */
function echo() {
  const server = new McpServer({ name: "echo", version: "1.0.0" });
  const description = "Repeat a text exactly as it was given.";
  server.registerTool("echo", { description, inputSchema }, async ({ text }) => ({
    content: [{ type: "text", text }],
  }));
  return server;
}

if (process.argv.length === 2) {
  serveStdio(echo);
} else {
  const [host, port] = process.argv[3].split(":");
  const listener = createServer({ noDelay: true }, toNodeHandler(createMcpHandler(echo)));
  listener.listen(Number(port), host, () => {
    const address = /** @type {import("node:net").AddressInfo} */ (listener.address());
    console.error(`listening on http://${host}:${address.port}/mcp`);
  });
}
