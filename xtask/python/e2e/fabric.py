"""A real NorFab, our workers in it, and witnesses of what reached its workers and devices."""

import itertools
import json
import random
import re
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from e2e.clients import Json, Reply, Stdio
from e2e.process import Guard, Process, Word
from e2e.waiting import PATIENCE, until
from lab import Lab, Options
from lab.layout import HOST

PORTS_OF_A_LAB = 20


def tool(task: str, service: str = "nornir") -> str:
    return f"service_{service}__task_{task}"


CLI = tool("cli")


def cli(host: str, *commands: str, **more: Any) -> Json:
    """The arguments that send commands to one host."""
    return {"FL": [host], "commands": list(commands), **more}


def outputs(reply: Reply) -> Json:
    """The results of all workers, by host."""
    results = (answer["result"] or {} for answer in reply.structured.values())
    return {host: output for result in results for host, output in result.items()}


def leaks(*replies: Reply) -> list[str]:
    """The lab's secrets that the client saw, each with the text before it."""
    seen = "\n".join(reply.everything for reply in replies)
    return [seen[max(0, at.start() - 60) : at.end()] for at in re.finditer(r"FAKE[\w$-]*", seen)]


class Fabric:
    """A running lab."""

    def __init__(self, lab: Lab, cleanup: ExitStack) -> None:
        self.lab, self.folder, self.state = lab, lab.folder, lab.state
        self._cleanup = cleanup
        self._numbers = itertools.count(1)

    def worker(self, settings: Json | str | None = None, name: str = "") -> list[Word]:
        """Give the broker these settings, and return the words that start a worker on them."""
        text = settings if isinstance(settings, str) else json.dumps(settings or {})
        (self.folder / "fastmcp.yaml").write_text(text)
        name = name or f"fastmcp-{next(self._numbers)}"
        return ["worker", "--inventory", self.state["inventory"], "--name", name]

    @contextmanager
    def join(
        self, folder: Path, settings: Json | str | None = None, name: str = ""
    ) -> Iterator[Guard]:
        """A worker that serves HTTP."""
        with Guard(folder, *self.worker(settings, name), "--listen", "0") as guard:
            assert guard.url  # by now it has read its settings, so the next worker's may follow
            yield guard

    def received(self, *hosts: str) -> list[str]:
        """Every line that these devices, or all, have received."""
        logs = (Path(self.state["devices"][host]["log"]) for host in hosts or self.state["devices"])
        lines = (line for log in logs for line in log.read_text().split("\n")[:-1])
        return [json.loads(line)["command"] for line in lines]

    def wait_for_line(self, host: str, line: str) -> None:
        until(lambda: line in self.received(host), f"{line!r} to reach {host}")

    @contextmanager
    def stalling(self, host: str) -> Iterator[str]:
        """A command that this device answers only once the block ends, and others at once."""
        number = next(self._numbers)
        hold = Path(self.state["devices"][host]["log"]).with_suffix(f".hold-{number}")
        hold.touch()
        try:
            yield f"show lab hold {number}"
        finally:
            hold.unlink()

    def run_job(self, service: str, task: str, workers: Any = "all", **kwargs: Any) -> Json:
        """Run a job with NorFab's own client, past our worker."""
        job = {"service": service, "task": task, "workers": workers, "kwargs": kwargs}
        self._witness.send(json.dumps({**job, "timeout": int(PATIENCE / 2)}))
        return self._witness.receive()

    def jobs(self, *services: str) -> set[tuple[str, str]]:
        """The task and id of each job, less those by which workers and tests look around."""
        looking = ("job_list", "list_tasks", "get_nornir_hosts")
        return {
            (job["task"], job["uuid"])
            for service in services or ["nornir"]
            for answer in self.run_job(service, "job_list").values()
            for job in answer["result"]
            if job["task"] not in looking
        }

    @contextmanager
    def untouched(self, *services: str) -> Iterator[None]:
        """Assert that the block makes no job, and sends no line to any device."""
        before = self.jobs(*services), self.received()
        yield
        assert (self.jobs(*services), self.received()) == before

    def nfcli(self, *commands: str) -> str:
        """Type commands into NorFab's shell, and return what it prints."""
        program = Path(self.state["python"]).with_name("nfcli")
        return subprocess.run(
            [program, "--client", "--inventory", self.state["inventory"]],
            input="\n".join([*commands, "exit", ""]),
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=PATIENCE,
        ).stdout

    def peer(self, module: str, *words: Word) -> Process:
        """Run one of our scripts in NorFab's venv."""
        python, inventory = self.state["python"], self.state["inventory"]
        return Process(self.folder / "run", python, "-m", module, inventory, *words)

    @cached_property
    def _witness(self) -> Stdio:
        return Stdio(self._cleanup.enter_context(self.peer("e2e.norfab_client")))


@contextmanager
def running(folder: Path, **options: Any) -> Iterator[Fabric]:
    """Start a lab with these `lab.Options`, on free ports."""
    with ExitStack() as cleanup:
        lab = Lab.up(folder, Options(base_port=free_ports(), **options))
        cleanup.callback(lab.down)
        yield Fabric(lab, cleanup)


def free_ports() -> int:
    """The first of a run of free ports, below those that the system hands out by itself."""
    for base in random.sample(range(20000, 32000, PORTS_OF_A_LAB), k=20):
        try:
            for port in range(base, base + PORTS_OF_A_LAB):
                socket.create_server((HOST, port)).close()
        except OSError:
            continue
        return base
    raise OSError("found no run of free ports")
