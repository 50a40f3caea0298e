"""Starts what a group measures. All of it listens on loopback, and ends with the group."""

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab import Lab, Options

SECONDS_TO_START = 60


@dataclass(frozen=True)
class Server:
    """A running `mcpguard` that serves HTTP."""

    process: subprocess.Popen[str]
    url: str


@dataclass(frozen=True)
class Rig:
    """One group's programs, scratch folder and ports."""

    programs: Path
    folder: Path
    base_port: int
    cleanup: ExitStack

    def start(self, program: str, *arguments: object, **streams: Any) -> subprocess.Popen[str]:
        """Start one of the built programs, with pipes to it and a home of its own."""
        state = {"HOME": str(self.folder), "MCPGUARD_STATE_DIR": str(self.folder / "state")}
        process = subprocess.Popen(
            [self.programs / program, *map(str, arguments)],
            env={**os.environ, **state, "MCPGUARD_LOG": "info"},
            text=True,
            **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **streams},
        )
        self.cleanup.callback(process.wait)
        self.cleanup.callback(process.terminate)
        return process

    def serve(self, command: str, *arguments: object) -> Server:
        """Start an `mcpguard` command on a free port, and wait until it serves."""
        log = self.folder / f"{command}-{time.monotonic_ns()}.log"
        with log.open("w") as stderr:
            words = [command, "--listen", "127.0.0.1:0", *arguments]
            process = self.start("mcpguard", *words, stderr=stderr)
        deadline = time.monotonic() + SECONDS_TO_START
        while not (serving := re.search(r"serving MCP at (\S+)\s", log.read_text())):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"mcpguard {command} did not start; see {log}")
            time.sleep(0.002)
        return Server(process, serving[1])

    @contextmanager
    def lab(self) -> Iterator[Lab]:
        """Run a real NorFab, with its own MCP worker."""
        lab = Lab.up(self.folder / "lab", Options(base_port=self.base_port, python_mcp=True))
        try:
            yield lab
        finally:
            lab.down()


@contextmanager
def norfab_client(lab: Lab) -> Iterator[Any]:
    """Run NorFab's own client. Its threads would slow other timings, so keep the block short."""
    from norfab.core.client import NFPClient
    from norfab.core.inventory import NorFabInventory

    inventory = NorFabInventory(path=lab.state["inventory"])
    client = NFPClient(inventory, lab.state["broker_endpoint"], "bench")
    try:
        yield client
    finally:
        client.destroy()


def memory(pid: int, field: str = "VmRSS") -> int:
    """Return a process's resident bytes: now, or with `VmHWM` at their peak."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+) kB", status)[0]) * 1024
