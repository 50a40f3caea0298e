"""An MCP client on one raw keep-alive socket. The SDK's would take longer than our server does."""

import json
import socket
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

# The latest revision that both we and NorFab's worker speak.
REVISION = "2025-11-25"

Json = dict[str, Any]


class WrongAnswer(Exception):
    """What was timed is not what was meant to be."""


class Client:
    """One session. Only the sending and receiving of a request is timed."""

    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        self._headers = {
            "Host": self._url.netloc,
            "Accept": "application/json, text/event-stream",
            "Content-Type": "application/json",
        }
        self._requests = 0
        self._connect()
        about = {"name": "bench", "version": "1"}
        hello = {"protocolVersion": REVISION, "capabilities": {}, "clientInfo": about}
        self.request("initialize", hello)
        self._headers["Mcp-Protocol-Version"] = REVISION
        self._post({"method": "notifications/initialized"})

    def request(self, method: str, params: Json) -> tuple[float, Json]:
        """Return the seconds taken, and the result."""
        self._requests += 1
        seconds, body = self._post({"id": self._requests, "method": method, "params": params})
        events = [line[5:] for line in body.splitlines() if line.startswith(b"data:")]
        message = json.loads(events[-1] if events else body)
        if "result" not in message:
            raise WrongAnswer(f"{method}: {message}")
        return seconds, message["result"]

    def timer(
        self, tool: str, arguments: Json, is_right: Callable[[Json], bool]
    ) -> Callable[[], float]:
        """Return a function that times this call and checks its result. It has run once."""

        def call() -> float:
            seconds, result = self.request("tools/call", {"name": tool, "arguments": arguments})
            if not is_right(result):
                raise WrongAnswer(f"{tool} at {self._url.netloc}: {result!r:.2000}")
            return seconds

        call()
        return call

    def _connect(self) -> None:
        self._socket = socket.create_connection((self._url.hostname, self._url.port), timeout=120)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._reader = self._socket.makefile("rb", buffering=1 << 20)
        self._used_at = time.monotonic()

    def _post(self, message: Json) -> tuple[float, bytes]:
        if time.monotonic() - self._used_at > 4:  # uvicorn closes a connection after 5 idle seconds
            self._connect()
        body = json.dumps({"jsonrpc": "2.0", **message})
        headers = {**self._headers, "Content-Length": len(body)}
        lines = [f"POST {self._url.path} HTTP/1.1", *(f"{k}: {v}" for k, v in headers.items())]
        request = "\r\n".join([*lines, "", body]).encode()

        started = time.perf_counter()
        self._socket.sendall(request)
        answer = self._read_response()
        seconds = time.perf_counter() - started
        self._used_at = time.monotonic()
        return seconds, answer

    def _read_response(self) -> bytes:
        status, headers = self._reader.readline(), {}
        while line := self._reader.readline().rstrip():
            name, _, value = line.partition(b": ")
            headers[name.lower()] = value
        if not status.startswith(b"HTTP/1.1 2"):
            raise WrongAnswer(f"{self._url.netloc} answered {status!r}")
        if session := headers.get(b"mcp-session-id"):
            self._headers["Mcp-Session-Id"] = session.decode()
        if length := headers.get(b"content-length"):
            return self._reader.read(int(length))
        chunks = []
        while size := int(self._reader.readline(), 16):
            chunks.append(self._reader.read(size))
            self._reader.readline()
        self._reader.readline()
        return b"".join(chunks)
