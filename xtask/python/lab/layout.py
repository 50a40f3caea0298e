"""The lab's addresses, paths and inventory."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lab.venvs import NORFAB_VERSION

HOST = "127.0.0.1"
LOGIN = {"username": "labuser", "password": "FAKE-login-password"}
DEVICES = {  # name: (platform, the Nornir worker that manages it)
    "ios-1": ("cisco_ios", "nornir-worker-1"),
    "eos-1": ("arista_eos", "nornir-worker-1"),
    "junos-1": ("juniper_junos", "nornir-worker-2"),
    "ios-2": ("cisco_ios", "nornir-worker-2"),
}

State = dict[str, Any]
"""The content of lab.json."""


@dataclass(frozen=True)
class Options:
    """What kind of lab to start."""

    base_port: int = 15000
    norfab_version: str = NORFAB_VERSION
    curve: bool = True
    python_mcp: bool = False
    workflow: bool = False
    mcp_config: Path | None = None
    timeout: float = 120


def describe(work: Path, options: Options, python: Path) -> State:
    """Lay out the lab's addresses and paths."""
    base = options.base_port
    return {
        "norfab_version": options.norfab_version,
        "broker_endpoint": f"tcp://{HOST}:{base}",
        "broker_public_key": None,
        "inventory": str(work / "inventory.yaml"),
        "mcp_url": f"http://{HOST}:{base + 1}/mcp" if options.python_mcp else None,
        "external_worker": {"name": "fastmcp-external", "mcp_url": f"http://{HOST}:{base + 2}/mcp"},
        "devices": {
            name: {
                "platform": platform,
                "worker": worker,
                "port": base + 10 + index,
                "log": str(work / "device-logs" / f"{name}.jsonl"),
            }
            for index, (name, (platform, worker)) in enumerate(DEVICES.items())
        },
        "device_login": LOGIN,
        "python": str(python),
        "pids": {},
    }


def write_inventory(work: Path, options: Options, state: State) -> None:
    """Write the inventory. JSON is valid YAML, so no YAML library is needed."""
    base = options.base_port
    workers: dict[str, list[Any]] = {
        "filesharing-worker-1": [{"service": "filesharing", "base_dir": str(work)}],
        "workflow-worker-1": [{"service": "workflow"}],
        "nornir-*": [{"service": "nornir", "runner": {"plugin": "RetryRunner"}}],
        "fastmcp-*": [{"service": "fastmcp", "host": HOST}, "fastmcp.yaml"],
        "fastmcp-python": [{"port": base + 1}],
        "fastmcp-external": [{"port": base + 2}],
    }
    for name, device in state["devices"].items():
        host = {"hostname": HOST, "port": device["port"], "platform": device["platform"], **LOGIN}
        workers.setdefault(device["worker"], [{"hosts": {}}])[0]["hosts"][name] = host
    inventory = {
        "broker": {"endpoint": state["broker_endpoint"], "zmq_auth": options.curve},
        "workers": workers,
        "topology": {"broker": False, "workers": []},  # the lab starts each process itself
    }
    (work / "inventory.yaml").write_text(json.dumps(inventory, indent=2) + "\n")
    settings = options.mcp_config.read_text() if options.mcp_config else "tools: {}\n"
    (work / "fastmcp.yaml").write_text(settings)
