// A small server on the official TypeScript SDK. With `--http` it prints its URL and serves there,
// and on the deprecated transport at /sse.

import { randomUUID } from "node:crypto";
import { createServer } from "node:http";

import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { z } from "zod";

const NOTES = ["Buy milk", "Call the bank"];

/** @param {string} text */
const say = (text) => ({ content: [{ type: "text", text }] });

/** @returns {McpServer} */
function notes() {
  const server = new McpServer({ name: "typescript-notes", version: "1.0.0" }, { instructions: "Keeps short notes." });
  const inputSchema = { query: z.string().describe("Words to look for.") };
  /** @param {{query: string}} input */
  const matching = ({ query }) => say(NOTES.filter((text) => text.includes(query)).join("\n"));
  server.registerTool("search_notes", { description: "Search the notes by keyword.", inputSchema }, matching);
  server.registerTool("find_notes", { description: "Find notes by keyword.", inputSchema }, matching);
  server.registerTool(
    "count_notes",
    {
      description: "Count the notes that have at least a given length.",
      inputSchema: { min_length: z.number().int().min(0).default(0).describe("The fewest characters.") },
      outputSchema: { total: z.number().int() },
    },
    ({ min_length }) => {
      const structuredContent = { total: NOTES.filter((text) => text.length >= min_length).length };
      return { ...say(JSON.stringify(structuredContent)), structuredContent };
    },
  );
  server.registerTool("erase_notes", { description: "Erase every note, once the user agrees." }, async () => {
    const answer = await server.server.elicitInput({
      message: "Erase every note?",
      requestedSchema: { type: "object", properties: { approve: { type: "boolean" } }, required: ["approve"] },
    });
    return say(answer.content?.approve ? "erased" : "kept");
  });
  server.registerResource(
    "about",
    "notes://about",
    { description: "What this server keeps.", mimeType: "text/plain" },
    (uri) => ({ contents: [{ uri: uri.href, text: "Two short notes." }] }),
  );
  server.registerResource(
    "note",
    new ResourceTemplate("notes://note/{id}", { list: undefined }),
    { description: "One note's text.", mimeType: "text/plain" },
    (uri, { id }) => ({ contents: [{ uri: uri.href, text: NOTES[Number(id) - 1] }] }),
  );
  server.registerPrompt(
    "summarize",
    {
      description: "Summarize the notes on a topic.",
      argsSchema: { topic: z.string().describe("What to summarize."), tone: z.string().optional() },
    },
    ({ topic, tone = "plain" }) => ({
      messages: [{ role: "user", content: { type: "text", text: `Summarize my notes on ${topic} in a ${tone} tone.` } }],
    }),
  );
  return server;
}

if (process.argv.includes("--http")) {
  /** @type {Map<string, StreamableHTTPServerTransport>} */
  const sessions = new Map();
  const http = createServer(async (request, response) => {
    if (request.url === "/sse" && request.method === "GET") {
      return notes().connect(new SSEServerTransport("/messages", response));
    }
    if (request.url !== "/mcp") {
      return response.writeHead(404).end();
    }
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
      });
      await notes().connect(transport);
    }
    await transport.handleRequest(request, response);
  });
  http.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
} else {
  await notes().connect(new StdioServerTransport());
}
