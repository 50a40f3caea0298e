"""The official Python client of each era, run by `driver.py` in a venv of its own."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from e2e.clients import Json, Reply, Stdio
from e2e.process import BINARY, Process, Variables, Word
from e2e.waiting import PATIENCE
from lab import venvs

ERAS = venvs.MCP_CLIENTS
"""For `pytest.mark.parametrize`. The first has a handshake, and the second speaks 2026-07-28."""


class Official(Stdio):
    """Sends each request through the official client, which checks what the server answers."""

    def request(self, method: str, params: Json | None = None) -> Reply:
        self.send(json.dumps({"method": method, "params": params or {}}))
        answer = self.receive()
        return Reply(answer, answer.pop("progress"))

    def revision(self) -> str:
        """The protocol revision that was agreed."""
        return str(self.request("driver/status").result["revision"])

    def tool_changes(self) -> int:
        """How often the server has said that its tools changed."""
        return int(self.request("driver/status").result["tool_changes"])


@contextmanager
def over_http(era: str, folder: Path, url: str, token: str = "") -> Iterator[Official]:
    yield from _drive(era, folder, url, env={"DRIVER_TOKEN": token})


@contextmanager
def over_stdio(era: str, folder: Path, *words: Word, env: Variables = None) -> Iterator[Official]:
    """The client starts `mcpguard WORDS` itself. Its log is in `client.process.log`."""
    yield from _drive(era, folder, BINARY, *words, env=env)


@contextmanager
def direct(era: str, folder: Path, *target: Word, env: Variables = None) -> Iterator[Official]:
    """To any server, given its URL or its command."""
    yield from _drive(era, folder, *target, env=env)


def _drive(era: str, folder: Path, *target: Word, env: Variables) -> Iterator[Official]:
    with Process(folder, venvs.mcp_client(era), "-m", "e2e.driver", *target, env=env) as driver:
        client = Official(driver)
        client.revision()  # answered only once it is connected
        try:
            yield client
        finally:
            assert driver.child.stdin
            driver.child.stdin.close()  # so that the client ends its server
        assert driver.child.wait(PATIENCE) == 0, driver.log
