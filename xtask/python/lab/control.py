"""Starts, disturbs and ends the lab's processes."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

from lab import venvs
from lab.layout import HOST, Options, State, describe, write_inventory

BASE_WORKERS = ("filesharing-worker-1", "nornir-worker-1", "nornir-worker-2")
NODES = ("broker", "devices", *BASE_WORKERS, "workflow-worker-1", "fastmcp-python")
NODE_MODULE = "lab.nodes"
SECONDS_TO_EXIT = 5


class LabError(Exception):
    """The lab cannot do what was asked."""


class Lab:
    """The lab in one folder. Its processes outlive this object, until `down`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._record = self.folder / "lab.json"

    @classmethod
    def up(cls, folder: Path, options: Options) -> "Lab":
        """Start a lab, and return once every device has answered through the broker."""
        lab = cls(folder)
        lab._prepare(options)
        try:
            lab._start_all(options)
        except BaseException:
            lab.down()
            raise
        return lab

    @property
    def state(self) -> State:
        """The addresses, key, paths and pids in lab.json."""
        if not self._record.exists():
            raise LabError(f"there is no lab in {self.folder}; start one with `up`")
        state: State = json.loads(self._record.read_text())
        return state

    def running(self) -> dict[str, int]:
        """Return the pids of the nodes that are running or frozen."""
        pids = self.state["pids"] if self._record.exists() else {}
        return {name: pid for name, pid in pids.items() if self._is_node(pid)}

    def start(self, *names: str, timeout: float = Options.timeout) -> None:
        """Start nodes, for the first time or again, and wait until they are ready."""
        if already := sorted(self.running().keys() & names):
            raise LabError(f"{', '.join(already)} is running already")
        processes = {name: self._spawn(name) for name in names}
        deadline = time.monotonic() + timeout
        while waiting := [name for name in names if not self._file(name, "ready").exists()]:
            for name in waiting:
                if processes[name].poll() is not None and not self._file(name, "ready").exists():
                    raise LabError(f"{name} exited; see {self._file(name, 'log')}")
            if time.monotonic() > deadline:
                name = waiting[0]
                raise LabError(f"{name} is not ready in time; see {self._file(name, 'log')}")
            time.sleep(0.05)

    def stop(self, *names: str) -> None:
        """Ask nodes to end, and kill those that do not."""
        self._signal(names, signal.SIGTERM)
        self._signal(names, signal.SIGCONT)
        if self._survivors(names):
            self.kill(*names)

    def kill(self, *names: str) -> None:
        """End nodes at once, as a crash would."""
        self._signal(names, signal.SIGKILL)
        if survivors := self._survivors(names):
            raise LabError(f"still running: {', '.join(survivors)}")

    def restart(self, *names: str) -> None:
        """Stop nodes and start them again. A broker keeps its key, and a worker its jobs."""
        self.stop(*names)
        self.start(*names)

    def freeze(self, *names: str) -> None:
        """Suspend nodes. Their connections stay open, and nothing answers on them."""
        self._signal(names, signal.SIGSTOP)

    def thaw(self, *names: str) -> None:
        """Let frozen nodes go on."""
        self._signal(names, signal.SIGCONT)

    def down(self) -> None:
        """End every node."""
        self.stop(*self.running())

    def _prepare(self, options: Options) -> None:
        if self.running():
            raise LabError(f"a lab is running in {self.folder} already; end it with `down`")
        if self.folder.exists() and any(self.folder.iterdir()) and not self._record.exists():
            raise LabError(f"{self.folder} is not empty and is not a lab's folder")
        state = describe(self.folder, options, venvs.norfab(options.norfab_version))
        ports = [options.base_port, *(device["port"] for device in state["devices"].values())]
        _require_free([*ports, options.base_port + 1] if options.python_mcp else ports)
        for name in ("run", "device-logs", "__norfab__"):  # NorFab would replay pending jobs
            shutil.rmtree(self.folder / name, ignore_errors=True)
            (self.folder / name).mkdir(parents=True)
        self._save(state)
        write_inventory(self.folder, options, state)

    def _start_all(self, options: Options) -> None:
        workers = [*BASE_WORKERS, *(["workflow-worker-1"] if options.workflow else [])]
        mcp = ["fastmcp-python"] if options.python_mcp else []
        for stage in (["broker", "devices"], workers, mcp, ["check"]):
            self.start(*stage, timeout=options.timeout)
        state = self.state
        del state["pids"]["check"]
        if options.curve:
            key_file = self.folder / "__norfab__/files/broker/public_keys/broker.key"
            keys = re.findall(r'public-key = "(.{40})"', key_file.read_text())
            state["broker_public_key"] = keys[0]
        self._save(state)

    def _spawn(self, name: str) -> subprocess.Popen[bytes]:
        state = self.state
        self._file(name, "ready").unlink(missing_ok=True)
        with open(self._file(name, "log"), "ab") as log:
            process = subprocess.Popen(
                [state["python"], "-m", NODE_MODULE, str(self.folder), name],
                cwd=self.folder,
                env={**os.environ, "PYTHONPATH": str(Path(__file__).resolve().parent.parent)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        state["pids"][name] = process.pid
        self._save(state)
        return process

    def _signal(self, names: tuple[str, ...], number: signal.Signals) -> None:
        for name, pid in self.running().items():
            if name in names:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, number)

    def _survivors(self, names: tuple[str, ...]) -> list[str]:
        deadline = time.monotonic() + SECONDS_TO_EXIT
        while (alive := self.running().keys() & names) and time.monotonic() < deadline:
            time.sleep(0.05)
        return sorted(alive)

    def _is_node(self, pid: int) -> bool:
        """Tell whether the pid is still one of this lab's processes, not a reused number."""
        try:
            argv = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
        except OSError:
            return False
        return NODE_MODULE.encode() in argv and bytes(self.folder) in argv

    def _file(self, name: str, suffix: str) -> Path:
        return self.folder / "run" / f"{name}.{suffix}"

    def _save(self, state: State) -> None:
        """Replace lab.json in one step, since starting processes read it."""
        draft = self._record.with_suffix(".new")
        draft.write_text(json.dumps(state) + "\n")
        draft.replace(self._record)


def _require_free(ports: list[int]) -> None:
    """Refuse busy ports: FakeNOS would otherwise share one without complaint."""
    for port in ports:
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            try:
                probe.bind((HOST, port))
            except OSError as error:
                raise LabError(f"port {port}: {error.strerror}; try another --base-port") from error
