"""Peers that send as much as they are told to. As a program it is a stdio server: stand_in.py KIND SIZE."""

import json
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOOL = {"name": "get_order", "description": "Get one order.", "inputSchema": {"type": "object"}}


def padded(value, size):
    """The pieces of an object's JSON, with a key added that brings it to `size` bytes."""
    head = json.dumps(value).encode()[:-1] + b', "padding": "'
    yield head
    left = size - len(head) - 2
    while left > 0:
        yield b"x" * min(left, 1 << 20)
        left -= 1 << 20
    yield b'"}'


def reply(request, kind, size):
    """The pieces of an MCP server's reply."""
    params, length = request.get("params", {}), 0
    if request["method"] == "server/discover":
        result = {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
    elif request["method"] == "tools/call":
        turn = int(params.get("requestState", 1))
        result = {"resultType": "input_required", "requestState": str(turn + 1)} if turn < size else {"content": []}
    else:
        page = int(params.get("cursor", 1))
        result = {"tools": [TOOL] if page == 1 else []}
        if kind in ("pages", "large pages") and page < size:
            result["nextCursor"] = str(page + 1)
        if kind == "large pages":
            result["padding"] = "x" * (1 << 20)
        if kind == "values":
            result["padding"] = [0] * size
        length = size if kind == "message" else 0
    message = {"jsonrpc": "2.0", "id": request["id"], "result": result}
    return padded(message, length) if length else [json.dumps(message, separators=(",", ":")).encode()]


@contextmanager
def website(respond):
    """Serves on loopback, and gives its URL. `respond` turns a request's JSON into the pieces of a body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.writelines(respond(json.loads(body or "null")))

        do_GET = do_POST

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            sys.stdout.buffer.writelines(reply(request, sys.argv[1], int(sys.argv[2])))
            sys.stdout.buffer.write(b"\n")
            sys.stdout.buffer.flush()
