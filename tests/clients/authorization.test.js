// The lab behind a real OAuth issuer, all on loopback. MCP_GEN_BIN is the folder with the binaries.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Client, ClientCredentialsProvider, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { OAuth2Issuer, OAuth2Service } from "oauth2-mock-server";

const VAULT = "vault:read vault:write";
const ELICITATION = { elicitation: { form: {} } };
const YES = { action: "accept", content: { approve: true } };

// Setting `keySet` to a request handler replaces the issuer's answer at /jwks.
async function startIssuer(test, tls) {
  const issuer = new OAuth2Issuer();
  const { kid } = await issuer.keys.generate("RS256");
  const self = { issuer, kid, service: new OAuth2Service(issuer), fetches: 0, keySet: undefined };
  const handle = (request, response) => {
    if (request.url === "/jwks") self.fetches += 1;
    ((request.url === "/jwks" && self.keySet) || self.service.requestHandler)(request, response);
  };
  const server = (tls ? createTlsServer(tls, handle) : createServer(handle)).listen(0, "127.0.0.1");
  await once(server, "listening");
  test.after(() => server.close().closeAllConnections());
  issuer.url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  return self;
}

async function startLab(test, idp, flags = [], env = {}) {
  const child = spawn(
    resolve(process.env.MCP_GEN_BIN, "lab"),
    ["--http", "127.0.0.1:0", "--oauth-issuer", idp.issuer.url, ...flags],
    { env: { LAB_TOKEN: "any", RUST_LOG: "trace,rmcp=trace", ...env }, stdio: ["ignore", "ignore", "pipe"] },
  );
  test.after(() => child.kill("SIGKILL"));
  let log = "";
  const url = await new Promise((found, failed) => {
    child.stderr.on("data", (chunk) => {
      log += chunk;
      const match = /listening on (\S+)\n/.exec(log);
      if (match) found(match[1]);
    });
    child.on("close", () => failed(new Error(log)));
  });

  const post = (token, message, headers) =>
    fetch(url, {
      method: "POST",
      body: JSON.stringify({ jsonrpc: "2.0", ...message }),
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...(token && { authorization: `Bearer ${token}` }),
        ...headers,
      },
    });
  async function request(token, method, params = {}, headers = {}) {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientCapabilities": ELICITATION,
    };
    const name = params.name ?? params.uri;
    const standard = { "mcp-protocol-version": "2026-07-28", "mcp-method": method, ...(name && { "mcp-name": name }) };
    const response = await post(token, { id: 1, method, params: { ...params, _meta } }, { ...standard, ...headers });
    const body = response.status === 503 ? {} : await response.json();
    return { ...body, status: response.status, challenge: response.headers.get("www-authenticate") };
  }
  const call = (token, name, params, headers) => request(token, "tools/call", { name, ...params }, headers);
  return {
    url,
    post,
    request,
    call,
    log: () => log,
    status: async (token) => (await call(token, "whoami")).status,
    value: async (token, name) => JSON.parse((await call(token, name)).result.content[0].text),
    token: (claims = {}, { from = idp, kid = from.kid, header = {} } = {}) =>
      from.issuer.buildToken({
        kid,
        scopesOrTransform(head, payload) {
          Object.assign(head, header);
          Object.assign(payload, { iss: idp.issuer.url, sub: "ann", aud: url }, claims);
        },
      }),
  };
}

async function start(test, flags, env) {
  const idp = await startIssuer(test);
  return { idp, lab: await startLab(test, idp, flags, env) };
}

const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

describe("authorization", { timeout: 180_000 }, () => {
  it("says where tokens come from, to anyone", async (test) => {
    const { idp, lab } = await start(test);
    const { origin } = new URL(lab.url);
    const wellKnown = `${origin}/.well-known/oauth-protected-resource`;
    const { status, challenge } = await lab.call(undefined, "whoami");
    assert.equal(status, 401);
    assert.match(challenge, /^Bearer scope="[^"]*vault:read vault:write/);
    assert.ok(challenge.endsWith(`resource_metadata="${wellKnown}/mcp"`), challenge);
    for (const place of [wellKnown, `${wellKnown}/mcp`]) {
      const metadata = await (await fetch(place)).json();
      assert.equal(metadata.resource, lab.url);
      assert.deepEqual(metadata.authorization_servers, [idp.issuer.url]);
      assert.ok(["vault:write", "vault:audit"].every((scope) => metadata.scopes_supported.includes(scope)));
    }
    assert.equal((await fetch(`${wellKnown}/other`)).status, 404);
    assert.equal((await fetch(`${origin}/health`)).status, 200);
    for (const method of ["GET", "DELETE"]) assert.equal((await fetch(lab.url, { method })).status, 401);
  });

  it("lets the official client find the issuer and get a token", async (test) => {
    const { idp, lab } = await start(test);
    idp.service.on("beforeTokenSigning", ({ payload }, { body }) => {
      Object.assign(payload, { aud: body.resource, client_id: "robot" });
    });
    const credentials = { clientId: "robot", clientSecret: "secret", scope: VAULT, expectedIssuer: idp.issuer.url };
    const authProvider = new ClientCredentialsProvider(credentials);
    const client = new Client({ name: "test", version: "0" });
    await client.connect(new StreamableHTTPClientTransport(new URL(lab.url), { authProvider }));
    test.after(() => client.close());
    assert.match((await client.callTool({ name: "whoami" })).content[0].text, /client:robot/);
    assert.equal((await client.callTool({ name: "open_vault" })).content[0].text, "done");
  });

  it("takes each algorithm, and keeps the token from handlers and the log", async (test) => {
    const { idp, lab } = await start(test);
    const algorithms = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "EdDSA"];
    const keys = await Promise.all(algorithms.map((algorithm) => idp.issuer.keys.generate(algorithm)));
    for (const { kid, alg } of keys) {
      const token = await lab.token({ team: "red", aud: ["other", lab.url] }, { kid });
      const seen = await lab.value(token, "whoami");
      assert.deepEqual([seen.id, seen.subject, seen.claims.team], ["oauth:ann", "ann", "red"], alg);
      const [head, , signature] = token.split(".");
      assert.ok(!seen.http.includes(signature) && !lab.log().includes(signature));
      assert.equal(await lab.status(`${head}.${encode({ ...seen.claims, sub: "bob" })}.${signature}`), 401, alg);
    }
    assert.equal(await lab.status(await lab.token({}, { header: { kid: undefined } })), 200);
    assert.equal(idp.fetches, 1);
  });

  it("refuses every faulty token", async (test) => {
    const { idp, lab } = await start(test);
    const stranger = await startIssuer(test);
    const now = Math.floor(Date.now() / 1000);
    const [, claims] = (await lab.token()).split(".");
    const symmetric = `${encode({ alg: "HS256", kid: idp.kid })}.${claims}`;
    const mac = createHmac("sha256", idp.issuer.keys.toJSON()[0].n).update(symmetric).digest("base64url");
    const faulty = [
      [lab.token({ exp: now - 120 }), /expired/],
      [lab.token({ nbf: now + 600 }), /not valid yet/],
      [lab.token({ nbf: "later" }), /malformed/],
      [lab.token({ aud: `${lab.url}/other` }), /another audience/],
      [lab.token({ aud: [] }), /another audience/],
      [lab.token({ iss: stranger.issuer.url }), /another issuer/],
      ...["exp", "aud", "iss"].map((claim) => [lab.token({ [claim]: undefined }), /must have/]),
      [lab.token({ sub: undefined }), /names nobody/],
      [lab.token({}, { from: stranger, header: { jku: `${stranger.issuer.url}/jwks` } }), /not signed/],
      [lab.token({}, { from: stranger, header: { kid: idp.kid } }), /not signed/],
      [`${encode({ alg: "none" })}.${claims}.`, /not a JWT/],
      [`${symmetric}.${mac}`, /not a JWT/],
      ["opaque", /not a JWT/],
    ];
    for (const [token, why] of faulty) {
      const { status, challenge } = await lab.call(await token, "wait", { arguments: { ms: 0 } });
      assert.equal(status, 401, String(why));
      assert.match(challenge, /error="invalid_token".*resource_metadata=/);
      assert.match(challenge, why);
    }
    assert.equal((await lab.value(await lab.token(), "tally")).started, 0);
    assert.equal(stranger.fetches, 0);
  });

  it("holds listing and calls to a tool's scopes", async (test) => {
    const { lab } = await start(test);
    const listed = async (token) => {
      const { result } = await lab.request(token, "tools/list");
      assert.equal(result.cacheScope, "private");
      return result.tools.some(({ name }) => name === "open_vault");
    };
    const reader = await lab.token({ scope: "vault:read vault:writer" });
    assert.equal(await listed(reader), false);
    for (const [name, headers] of [["open_vault"], ["unlock"], ["open_vault", { "mcp-name": "whoami" }]]) {
      const { status, challenge } = await lab.call(reader, name, {}, headers);
      assert.equal(status, 403);
      assert.match(challenge, /error="insufficient_scope".*scope="vault:read vault:write", resource_metadata=/);
    }
    assert.equal((await lab.value(reader, "tally")).started, 0);
    for (const claims of [{ scope: VAULT }, { scp: VAULT }, { scp: VAULT.split(" ") }]) {
      const token = await lab.token(claims);
      assert.equal(await listed(token), true);
      assert.equal((await lab.call(token, "unlock")).result.content[0].text, "done");
    }
  });

  it("holds resources and prompts to their scopes", async (test) => {
    const { lab } = await start(test);
    const [without, holder] = [await lab.token(), await lab.token({ scope: "vault:audit" })];
    const argument = { name: "shelf", value: "" };
    for (const [method, params] of [
      ["resources/read", { uri: "lab://vault/inventory" }],
      ["prompts/get", { name: "audit_vault", arguments: { shelf: "top" } }],
      ["completion/complete", { ref: { type: "ref/prompt", name: "audit_vault" }, argument }],
    ]) {
      const { status, challenge } = await lab.request(without, method, params);
      assert.equal(status, 403, method);
      assert.match(challenge, /error="insufficient_scope".*scope="vault:audit"/);
      assert.ok((await lab.request(holder, method, params)).result, method);
    }
    for (const method of ["resources/list", "prompts/list"]) {
      assert.doesNotMatch(JSON.stringify((await lab.request(without, method)).result), /vault/);
      assert.match(JSON.stringify((await lab.request(holder, method)).result), /vault/);
    }
  });

  it("takes the audience from the public URL, or from its flag", async (test) => {
    const resource = "https://mcp.example/team/mcp";
    const { idp, lab } = await start(test, ["--public-url", resource]);
    assert.equal(await lab.status(await lab.token()), 401);
    assert.equal(await lab.status(await lab.token({ aud: resource })), 200);
    const metadata = await fetch(new URL("/.well-known/oauth-protected-resource/team/mcp", lab.url));
    assert.equal((await metadata.json()).resource, resource);

    const named = await startLab(test, idp, ["--oauth-audience", "a,b"]);
    assert.equal(await named.status(await named.token()), 401);
    assert.equal(await named.status(await named.token({ aud: "b" })), 200);
  });

  it("takes a new key at once, and fetches seldom for unknown ones", async (test) => {
    const { idp, lab } = await start(test);
    assert.equal(await lab.status(await lab.token()), 200);
    const { kid } = await idp.issuer.keys.generate("ES256");
    assert.equal(await lab.status(await lab.token({}, { kid })), 200);
    assert.equal(idp.fetches, 2);

    const unknown = await Promise.all(Array.from({ length: 40 }, (_, n) => lab.token({}, { header: { kid: `k${n}` } })));
    assert.deepEqual(new Set(await Promise.all(unknown.map(lab.status))), new Set([401]));
    assert.ok(idp.fetches < 10, `${idp.fetches} fetches`);
  });

  it("stops trusting a key that the issuer has removed", async (test) => {
    const { idp, lab } = await start(test, ["--oauth-key-lifetime", "100ms"]);
    const old = await lab.token();
    assert.equal(await lab.status(old), 200);
    const { kid } = await idp.issuer.keys.generate("ES256");
    const keys = idp.issuer.keys.toJSON().filter((key) => key.kid === kid);
    idp.keySet = (_, response) => response.end(JSON.stringify({ keys: [{ kty: "future" }, ...keys] }));
    await sleep(150);
    assert.equal(await lab.status(old), 401);
    assert.equal(await lab.status(await lab.token({}, { kid })), 200);
  });

  it("answers 503 while the issuer fails, and recovers", async (test) => {
    const secret = "0123456789abcdef";
    const { idp, lab } = await start(test, ["--oauth-key-lifetime", "100ms"], { MCP_SERVER_BEARER_TOKEN: secret });
    const token = await lab.token();
    const keys = idp.issuer.keys.toJSON();
    assert.equal(await lab.status(token), 200);
    for (const failure of [
      (_, response) => response.writeHead(500).end(),
      (_, response) => response.writeHead(302, { location: "/jwks?moved" }).end(),
      (_, response) => response.end(JSON.stringify({ keys, padding: "x".repeat(2 << 20) })),
      () => {},
    ]) {
      idp.keySet = failure;
      await sleep(1100);
      const before = idp.fetches;
      assert.equal(await lab.status(token), 503);
      assert.equal(idp.fetches, before + 1);
      assert.equal(await lab.status(secret), 200);
    }
    idp.keySet = undefined;
    await sleep(1100);
    assert.equal(await lab.status(token), 200);
  });

  it("refuses metadata for another issuer, and needs none with a key URL", async (test) => {
    const { idp, lab } = await start(test);
    const direct = await startLab(test, idp, ["--oauth-jwks-url", `${idp.issuer.url}/jwks`]);
    const tokens = [await lab.token(), await direct.token()];
    idp.issuer.url += "/elsewhere";
    assert.equal(await lab.status(tokens[0]), 503);
    assert.equal(await direct.status(tokens[1]), 200);
  });

  it("checks the issuer's certificate", async (test) => {
    const folder = mkdtempSync(join(tmpdir(), "issuer-"));
    test.after(() => rmSync(folder, { recursive: true }));
    const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
    const make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=issuer";
    const extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    execFileSync("openssl", [...`${make} ${extensions}`.split(" "), "-keyout", key, "-out", cert], { stdio: "pipe" });
    const idp = await startIssuer(test, { key: readFileSync(key), cert: readFileSync(cert) });
    const [wary, told] = [await startLab(test, idp), await startLab(test, idp, ["--oauth-ca-file", cert])];
    assert.equal(await wary.status(await wary.token()), 503);
    assert.equal(await told.status(await told.token()), 200);
  });

  it("honours an approval only for the caller who was asked", async (test) => {
    const namesake = "0123456789abcdef";
    const { lab } = await start(test, [], { MCP_SERVER_BEARER_TOKEN_ANN: namesake });
    const ann = await lab.token();
    const { result } = await lab.call(ann, "erase");
    const answer = { requestState: result.requestState, inputResponses: { approval: YES } };
    for (const other of [await lab.token({ sub: "bob" }), await lab.token({ sub: "token:ann" }), namesake]) {
      assert.match((await lab.call(other, "erase", answer)).error.message, /not issued for this caller/);
    }
    assert.equal((await lab.value(ann, "tally")).started, 0);
    const renewed = await lab.token({ jti: "second" });
    assert.equal((await lab.call(renewed, "erase", answer)).result.content[0].text, "done");
  });

  it("keeps a 2025 session to the caller who opened it", async (test) => {
    const { lab } = await start(test);
    const [ann, bob] = [await lab.token(), await lab.token({ sub: "bob" })];
    const params = { protocolVersion: "2025-11-25", capabilities: ELICITATION, clientInfo: { name: "t", version: "0" } };
    const opened = await lab.post(ann, { id: 1, method: "initialize", params });
    const session = { "mcp-session-id": opened.headers.get("mcp-session-id"), "mcp-protocol-version": "2025-11-25" };
    await lab.post(ann, { method: "notifications/initialized" }, session);
    const call = (name) => lab.post(ann, { id: name, method: "tools/call", params: { name } }, session);
    assert.equal((await call("unlock")).status, 403);

    const events = (await call("erase")).body.pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    async function next(pattern) {
      while (!pattern.test(text)) {
        const { done, value } = await events.read();
        assert.ok(!done, text);
        text += value;
      }
      return JSON.parse(pattern.exec(text)[1]);
    }
    const { id } = await next(/data: ?(.*elicitation\/create.*)\n/);
    assert.equal((await lab.post(bob, { id, result: YES }, session)).status, 404);
    await fetch(lab.url, { method: "DELETE", headers: { ...session, authorization: `Bearer ${bob}` } });
    assert.equal((await lab.value(ann, "tally")).started, 0);
    assert.equal((await lab.post(ann, { id, result: YES }, session)).status, 202);
    assert.equal((await next(/data: ?(.*"result".*)\n/)).result.content[0].text, "done");
  });
});
