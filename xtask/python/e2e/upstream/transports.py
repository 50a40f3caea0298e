"""Serves the scripted server over stdio or Streamable HTTP, on loopback."""

import json
import socket
import sys
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingTCPServer
from typing import Self
from urllib.parse import urlsplit

from e2e.upstream.request import NEW, Json, Request, Session
from e2e.upstream.server import Server

BRIDGE = Path(__file__).with_name("bridge.py")
STATUS_OF_ERROR = {-32601: 404, -32602: 400, -32020: 400, -32021: 400, -32022: 400}


class Upstream(Server):
    def __init__(self, era: str = NEW, transport: str = "stdio") -> None:
        super().__init__(era)
        self.transport = transport
        self.is_down = False
        """Hangs up on the first message of each connection."""
        self.banner = ""
        """A line that it prints before each message over stdio."""
        self.json_type = "application/json"
        self.moved_to = ""
        """Where requests for `/mcp` are redirected."""
        self.starts: list[Json] = []
        """The `pid`, `folder`, `environment` and `time` of each child process."""
        self.http_sessions: dict[str, Session] = {}
        self.closed = threading.Event()
        self._listener = _Listener(self)
        _spawn(lambda: self._listener.serve_forever(poll_interval=0.02))

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self._listener.server_address[1]}/mcp"

    @property
    def command(self) -> list[str]:
        return [sys.executable, "-IS", str(BRIDGE), str(self._listener.server_address[1])]

    @property
    def words(self) -> list[str]:
        """How the command line names it."""
        return ["--url", self.url] if self.transport == "http" else ["--", *self.command]

    @property
    def entry(self) -> Json:
        """How the configuration names it."""
        program, *arguments = self.command
        over_stdio = {"command": program, "args": arguments}
        return {"url": self.url} if self.transport == "http" else over_stdio

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.closed.set()
        self._listener.shutdown()
        self._listener.server_close()


class _Listener(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, upstream: Upstream) -> None:
        super().__init__(("127.0.0.1", 0), _Http if upstream.transport == "http" else _Stdio)
        self.upstream = upstream


class _Stdio(StreamRequestHandler):
    server: _Listener
    disable_nagle_algorithm = True

    def handle(self) -> None:
        upstream, self.writing = self.server.upstream, threading.Lock()
        start = json.loads(self.rfile.readline() or "{}")
        upstream.starts.append({**start, "time": time.monotonic()})
        session = Session(self.send, lambda: _hang_up(self.connection))
        upstream.sessions.add(session)
        with suppress(ConnectionError):
            for line in self.rfile:
                if upstream.is_down:
                    break
                request = Request(json.loads(line), session, self.send)
                if upstream.accept(request):
                    _spawn(self.answer, request)
        upstream.sessions.discard(session)
        upstream.listeners -= set(session.running.values())
        if "STUBBORN" in start.get("environment", {}):
            upstream.closed.wait()  # so that the child outlives its input

    def answer(self, request: Request) -> None:
        response = self.server.upstream.respond(request)
        if not request.cancelled.is_set():
            self.send(response)

    def send(self, message: Json | str) -> None:
        lines = filter(None, [self.server.upstream.banner, _serialize(message)])
        with self.writing, suppress(OSError):
            self.connection.sendall("".join(f"{line}\n" for line in lines).encode())


class _Http(BaseHTTPRequestHandler):
    """One request for each connection, so that closing it ends a stream."""

    server: _Listener
    disable_nagle_algorithm = True
    streaming = False
    session_id = ""

    def do_POST(self) -> None:
        upstream = self.server.upstream
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if upstream.is_down or not (session := self.find_session(message.get("method"))):
            return
        session.hang_up = lambda: _hang_up(self.connection)
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(message, session, self.send_event, headers)
        if not upstream.accept(request):
            return self.reply(202)
        if upstream.era == NEW:
            _spawn(self.cancel_on_disconnect, request)

        response = upstream.respond(request)
        if self.streaming:
            return self.send_event(response)
        code = response.get("error", {}).get("code", 0) if isinstance(response, dict) else 0
        status = STATUS_OF_ERROR.get(code, 200) if upstream.era == NEW else 200
        self.reply(status, _serialize(response))

    def do_GET(self) -> None:
        if self.server.upstream.era == NEW:
            return self.reply(405)
        if session := self.find_session(None):
            self.begin_stream()
            session.push = self.send_event
            self.wait_for_disconnect()
            session.push = None

    def do_DELETE(self) -> None:
        self.server.upstream.http_sessions.pop(self.headers.get("Mcp-Session-Id", ""), None)
        self.reply(200)

    def find_session(self, method: str | None) -> Session | None:
        """Refuses the request if it can have none."""
        upstream, given = self.server.upstream, self.headers.get("Mcp-Session-Id")
        if upstream.moved_to and self.path == "/mcp":
            self.write_head(307, {"Location": upstream.moved_to, "Content-Length": "0"})
        elif urlsplit(f"//{self.headers['Host']}").hostname not in ("127.0.0.1", "localhost"):
            self.reply(403)
        elif upstream.era != NEW and method == "initialize":
            self.session_id = uuid.uuid4().hex
            session = upstream.http_sessions[self.session_id] = Session()
            upstream.sessions.add(session)
            return session
        elif upstream.era == NEW or not (given or upstream.needs_handshake):
            return Session()
        elif given in upstream.http_sessions:
            return upstream.http_sessions[given]
        else:
            error = {"code": -32000, "message": "There is no such session"}
            body = json.dumps({"jsonrpc": "2.0", "id": None, "error": error})
            self.reply(404 if given else 400, body)
        return None

    def cancel_on_disconnect(self, request: Request) -> None:
        self.wait_for_disconnect()
        if request in request.session.running.values():
            request.cancelled.set()

    def wait_for_disconnect(self) -> None:
        with suppress(OSError):
            self.connection.recv(1)

    def reply(self, status: int, body: str = "") -> None:
        data = body.encode()
        kind = {"Content-Type": self.server.upstream.json_type} if body else {}
        self.write_head(status, {**kind, "Content-Length": str(len(data))})
        self.write(data)

    def begin_stream(self) -> None:
        self.streaming = True
        self.write_head(200, {"Content-Type": "text/event-stream"})

    def send_event(self, message: Json | str) -> None:
        if not self.streaming:
            self.begin_stream()
        self.write(f"event: message\ndata: {_serialize(message)}\n\n".encode())

    def write_head(self, status: int, headers: dict[str, str]) -> None:
        session = {"Mcp-Session-Id": self.session_id} if self.session_id else {}
        fields = "".join(f"{name}: {value}\r\n" for name, value in (headers | session).items())
        self.write(f"HTTP/1.1 {status} \r\nConnection: close\r\n{fields}\r\n".encode())

    def write(self, data: bytes) -> None:
        with suppress(OSError):  # a client may leave at any time
            self.connection.sendall(data)


def _serialize(message: Json | str) -> str:
    return message if isinstance(message, str) else json.dumps(message)


def _hang_up(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)


def _spawn(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()
