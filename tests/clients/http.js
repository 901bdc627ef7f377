// Starts a server on a free port of loopback, for as long as one test runs.
import { spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";

/**
 * @param {import("node:test").TestContext} test
 * @param {string} command
 * @returns {Promise<URL>}
 */
export async function serve(test, command) {
  const server = spawn(command, ["--http", "0"], { cwd: tmpdir(), stdio: ["ignore", "inherit", "pipe"] });
  test.after(() => server.kill());
  const log = [];
  for await (const line of createInterface(server.stderr)) {
    if (line.startsWith("listening on ")) {
      server.stderr.resume();
      return new URL(line.slice("listening on ".length));
    }
    log.push(line);
  }
  throw new Error(`the server did not start: ${log.join("\n")}`);
}
