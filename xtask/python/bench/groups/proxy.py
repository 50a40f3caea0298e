"""`mcpguard proxy` with every guard on, beside FastMCP's proxy with none, stdio to stdio."""

import json
import os
import subprocess
import sysconfig
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.client import REVISION, Json, WrongAnswer
from bench.rig import Rig, memory
from bench.table import BYTES, BYTES_PER_SECOND, MB, SECONDS, Row, Unit, alternate
from lab import venvs

CALLS_PER_SECOND = Unit({" calls/s": 1}, more_is_better=True)
IN_FLIGHT = 32
DOCUMENT_BYTES = 10 * MB
FASTMCP_PROXY = """
import sys
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy
create_proxy(StdioTransport(sys.argv[1], sys.argv[2:])).run(show_banner=False)
"""


class Session:
    """An MCP session with a program on its standard input and output."""

    def __init__(self, rig: Rig, command: list[str]) -> None:
        quiet = {"FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_TELEMETRY_MODE": "off"}
        self.process = subprocess.Popen(
            command,
            env={**os.environ, **quiet, "MCPGUARD_STATE_DIR": str(rig.folder / "state")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=1 << 20,
        )
        rig.cleanup.callback(self.process.wait)
        rig.cleanup.callback(self.process.terminate)
        assert self.process.stdin and self.process.stdout
        self._input, self._output, self._requests = self.process.stdin, self.process.stdout, 0
        about = {"name": "bench", "version": "1"}
        hello = {"protocolVersion": REVISION, "capabilities": {}, "clientInfo": about}
        self.exchange("initialize", hello, b"serverInfo")
        self._input.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')
        self.exchange("tools/list", {}, b'"echo"')

    def exchange(
        self, method: str, params: Json, expected: bytes, count: int = 1, in_flight: int = 1
    ) -> float:
        """Return the seconds that `count` such requests take."""
        rest = json.dumps({"jsonrpc": "2.0", "method": method, "params": params})[1:].encode()
        started = time.perf_counter()
        for _ in range(count // in_flight):
            for _ in range(in_flight):
                self._requests += 1
                self._input.write(b'{"id":%d,%s\n' % (self._requests, rest))
            self._input.flush()
            for _ in range(in_flight):
                if expected not in (answer := self._output.readline()):
                    raise WrongAnswer(f"{method}: {answer!r:.2000}")
        return time.perf_counter() - started

    def rate(self, count: int, in_flight: int) -> Callable[[], float]:
        call = {"name": "echo", "arguments": {"text": "Is the link to Lisbon up?"}}
        return lambda: count / self.exchange("tools/call", call, b"Lisbon", count, in_flight)

    def fetch(self) -> float:
        return self.exchange("tools/call", {"name": "document", "arguments": {}}, b"THE END")


def run(rig: Rig) -> Iterator[Row]:
    echo, mcpguard = str(rig.programs / "examples/echo_server"), str(rig.programs / "mcpguard")
    document = write_document(rig.folder / "document.txt")
    for server in ([echo], [echo, str(document)]):
        if rig.start("mcpguard", "review", "--accept-all", "--", *server).wait():
            raise RuntimeError("mcpguard review failed")
    proxies = [[mcpguard, "proxy", "--"], [str(venvs.fastmcp()), "-c", FASTMCP_PROXY]]

    ours, peer = (Session(rig, [*proxy, echo]) for proxy in proxies)
    yield Row("Idle memory", BYTES, memory(ours.process.pid), memory(peer.process.pid), 25 * MB)
    rates = alternate(ours.rate(6400, IN_FLIGHT), peer.rate(320, IN_FLIGHT), rounds=7)
    yield Row(f"Calls, {IN_FLIGHT} at a time", CALLS_PER_SECOND, rates[0], rates[1], factor=10)
    rates = alternate(ours.rate(2000, 1), peer.rate(200, 1), rounds=7)
    yield Row("Calls, one at a time", CALLS_PER_SECOND, rates[0], rates[1], factor=10)

    sessions = [Session(rig, [*proxy, echo, str(document)]) for proxy in [*proxies, []]]
    *through, direct = alternate(*(session.fetch for session in sessions), rounds=7)
    speeds = [document.stat().st_size / (seconds - direct) for seconds in through]
    yield Row("A 10 MB result, by the time added", BYTES_PER_SECOND, speeds[0], speeds[1], 200 * MB)

    def start(proxy: list[str]) -> Callable[[], float]:
        def until_listed() -> float:
            started = time.perf_counter()
            Session(rig, [*proxy, echo])
            return time.perf_counter() - started

        return until_listed

    *through, direct = alternate(*map(start, [*proxies, []]), rounds=3)
    yield Row("Time added to the first list", SECONDS, through[0] - direct, through[1] - direct)


def write_document(path: Path) -> Path:
    """Write real text that the screen was not tuned to: the source of Python's own library."""
    sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    text = "".join(source.read_text() for source in sources)
    path.write_text((text * (DOCUMENT_BYTES // len(text) + 1))[:DOCUMENT_BYTES] + "THE END")
    return path
