"""Raw MCP clients, quick enough for bulk cases. They speak 2026-07-28, which needs no handshake."""

import itertools
import json
import queue
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from e2e.process import Process
from e2e.waiting import PATIENCE

Json = dict[str, Any]

REVISION = "2026-07-28"
_ids = itertools.count(1)


class HttpError(Exception):
    """The server answered with something other than JSON-RPC."""

    def __init__(self, status: int, body: str) -> None:
        super().__init__(f"HTTP {status}: {body}")
        self.status = status


@dataclass
class Reply:
    """A response, and the messages of the progress notifications before it."""

    response: Json
    progress: list[str]

    @property
    def result(self) -> Json:
        assert "result" in self.response, self.response
        result: Json = self.response["result"]
        return result

    @property
    def is_error(self) -> bool:
        return bool(self.result.get("isError"))

    @property
    def text(self) -> str:
        return "\n".join(block.get("text", "") for block in self.result["content"])

    @property
    def structured(self) -> Any:
        assert "structuredContent" in self.result, self.result
        return self.result["structuredContent"]

    @property
    def everything(self) -> str:
        """All that the client saw, to search for leaks."""
        return json.dumps([self.response, self.progress])


class Client(ABC):
    """What every client offers, raw or official."""

    @abstractmethod
    def request(self, method: str, params: Json | None = None) -> Reply: ...

    def call(self, tool: str, arguments: Json | None = None) -> Reply:
        return self.request("tools/call", {"name": tool, "arguments": arguments or {}})

    def tools(self) -> dict[str, Json]:
        return {tool["name"]: tool for tool in self.request("tools/list").result["tools"]}


class Http(Client):
    """Makes a connection for each request, so threads can share it."""

    def __init__(
        self, url: str, token: str | None = None, headers: Mapping[str, str] | None = None
    ) -> None:
        self.url = urlsplit(url)
        self.headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            "MCP-Protocol-Version": REVISION,
            **({"Authorization": f"Bearer {token}"} if token else {}),
            **(headers or {}),
        }

    def request(self, method: str, params: Json | None = None) -> Reply:
        sent = message(method, params)
        return self.post(json.dumps(sent), method, sent["params"].get("name"))

    def post(self, body: str, method: str, name: str | None = None) -> Reply:
        """Send a body as it is."""
        routing = {"Mcp-Method": method, **({"Mcp-Name": name} if name else {})}
        connection = HTTPConnection(self.url.netloc, timeout=PATIENCE)
        try:
            connection.request("POST", self.url.path, body.encode(), self.headers | routing)
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        if response.getheader("Content-Type", "").startswith("text/event-stream"):
            lines = (line[5:] for line in text.split("\n") if line.startswith("data:"))
            return _reply(json.loads(line) for line in lines if line.strip())
        if '"jsonrpc"' not in text:
            raise HttpError(response.status, text)
        return Reply(json.loads(text), [])


class Stdio(Client):
    """Talks to a process, one request at a time."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self._lines: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def request(self, method: str, params: Json | None = None) -> Reply:
        self.send(json.dumps(message(method, params)))
        return _reply(iter(self.receive, None))

    def send(self, line: str) -> None:
        print(line, file=self.process.child.stdin, flush=True)

    def receive(self) -> Json:
        line = self._lines.get(timeout=PATIENCE)
        assert line, f"the process closed its output:\n{self.process.log}"
        received: Json = json.loads(line)
        return received

    def _read(self) -> None:
        for line in self.process.child.stdout or ():
            self._lines.put(line)
        self._lines.put("")


def message(method: str, params: Json | None = None) -> Json:
    """A request that asks for progress."""
    number, params = next(_ids), params or {}
    meta = {
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientInfo": {"name": "e2e", "version": "0"},
        "io.modelcontextprotocol/clientCapabilities": {},
        "progressToken": number,
        **params.get("_meta", {}),
    }
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": {**params, "_meta": meta}}


def _reply(messages: Iterator[Json]) -> Reply:
    progress: list[str] = []
    for received in messages:
        if "method" not in received:
            return Reply(received, progress)
        if received["method"] == "notifications/progress":
            progress.append(received["params"].get("message", ""))
    raise AssertionError(f"the stream ended without a response, after {progress}")
