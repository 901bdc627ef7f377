"""The echo server on FastMCP: echo.py [--http ADDRESS]."""

import socket
import sys
from typing import Annotated

import uvicorn
from fastmcp import FastMCP
from pydantic import Field

server = FastMCP("echo")


async def echo(text: Annotated[str, Field(max_length=100_000)]) -> str:
    """Repeat a text exactly as it was given."""
    return text


server.tool(echo, output_schema=None)

if len(sys.argv) == 1:
    server.run(show_banner=False, log_level="ERROR")
else:
    host, port = sys.argv[2].split(":")
    listener = socket.create_server((host, int(port)))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"listening on http://{host}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(server.http_app(json_response=True), log_level="error")).run([listener])
