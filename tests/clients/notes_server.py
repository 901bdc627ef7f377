"""A small server on the official Python SDK. With `--http` it prints its URL and serves there."""

import socket
import sys
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from pydantic import BaseModel, Field

server = MCPServer("python-notes", version="1.0.0", instructions="Keeps short notes.", log_level="WARNING")
NOTES = {1: "Buy milk", 2: "Call the bank"}


class Count(BaseModel):
    total: int


class Consent(BaseModel):
    approve: bool


def matching(query: str) -> str:
    return "\n".join(text for text in NOTES.values() if query in text)


@server.tool()
def search_notes(query: Annotated[str, Field(description="Words to look for.")]) -> str:
    """Search the notes by keyword."""
    return matching(query)


@server.tool()
def find_notes(query: Annotated[str, Field(description="Words to look for.")]) -> str:
    """Find notes by keyword."""
    return matching(query)


@server.tool()
def count_notes(min_length: Annotated[int, Field(ge=0, description="The fewest characters.")] = 0) -> Count:
    """Count the notes that have at least a given length."""
    return Count(total=sum(len(text) >= min_length for text in NOTES.values()))


def ask() -> Elicit[Consent]:
    return Elicit("Erase every note?", Consent)


@server.tool()
def erase_notes(consent: Annotated[Consent, Resolve(ask)]) -> str:
    """Erase every note, once the user agrees."""
    return "erased" if consent.approve else "kept"


@server.resource("notes://about", mime_type="text/plain")
def about() -> str:
    """What this server keeps."""
    return "Two short notes."


@server.resource("notes://note/{id}", mime_type="text/plain")
def note(id: str) -> str:
    """One note's text."""
    return NOTES[int(id)]


@server.prompt()
def summarize(topic: Annotated[str, Field(description="What to summarize.")], tone: str = "plain") -> str:
    """Summarize the notes on a topic."""
    return f"Summarize my notes on {topic} in a {tone} tone."


if "--http" in sys.argv:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="warning")).run([listener])
else:
    server.run()
