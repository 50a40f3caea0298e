"""One process of the lab: `python -m lab.nodes DIR NAME`, in NorFab's venv.

NAME is `broker`, `devices`, `check` or a worker in the inventory. Each creates DIR/run/NAME.ready
when it is ready. The broker and the workers are unmodified NorFab.
"""

import json
import os
import socket
import sys
import threading
import time
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from lab.devices import start_devices
from lab.layout import HOST, State


class ReadyFile:
    """Stands in for the event NorFab sets when a process has initialised."""

    def __init__(self, path: Path) -> None:
        self.set = path.touch


def check(state: State, inventory: Any) -> None:
    """Return once all workers are registered, all devices answer and MCP has its tools."""
    from norfab.core.client import NFPClient

    client = NFPClient(inventory, state["broker_endpoint"], "lab-check")
    workers = set(state["pids"]) - {"broker", "devices", "check"}
    while workers:
        time.sleep(0.1)
        rows = client.mmi("mmi.service.broker", "show_workers")["results"]
        workers -= {row["name"] for row in rows}
    replies = client.run_job("nornir", "cli", kwargs={"commands": ["show version"]}, timeout=60)
    answered = {
        host for reply in replies.values() if not reply["failed"] for host in reply["result"]
    }
    if answered != set(state["devices"]):
        sys.exit(f"not every device answered: {replies}")
    if state["mcp_url"]:  # its first discovery round can miss a service, so force another
        replies = client.run_job("fastmcp", "discover", workers=["fastmcp-python"], timeout=60)
        if replies["fastmcp-python"]["failed"]:
            sys.exit(f"tool discovery failed: {replies}")
        socket.create_connection((HOST, urlsplit(state["mcp_url"]).port), timeout=5).close()


def main(work: Path, name: str) -> None:
    state = json.loads((work / "lab.json").read_text())
    ready = ReadyFile(work / "run" / f"{name}.ready")
    if name == "devices":
        start_devices(state)
        ready.set()
        threading.Event().wait()

    from norfab.core.inventory import NorFabInventory
    from norfab.core.nfapi import start_broker_process, start_worker_process

    inventory = NorFabInventory(path=state["inventory"])
    endpoint, stop = state["broker_endpoint"], threading.Event()
    if name == "broker":
        start_broker_process(endpoint, stop, inventory, init_done_event=ready)
    elif name == "check":
        check(state, inventory)
        ready.set()
        os._exit(0)  # the client's threads can take a while to wind down
    else:
        plugin = entry_points(group="norfab.workers")[inventory[name]["service"]]
        start_worker_process(plugin, inventory, endpoint, name, stop, init_done_event=ready)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
