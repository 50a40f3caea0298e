"""The simulated devices.

They use FakeNOS's SSH server and stock `show` output, behind a small shell that logs each line and
changes nothing. Three extra commands serve tests: `show lab delay SECONDS`, `show lab config KIB`,
and `show lab hold N`, which waits for as long as the file device-logs/NAME.hold-N exists.
"""

import json
import re
import time
from pathlib import Path
from typing import Any

from lab.configs import CONFIGS
from lab.layout import HOST, State

# Netmiko waits for these exact words while it prepares a terminal or commits.
REPLIES = {
    "terminal width 511": "Width set to 511 columns.",
    "terminal length 0": "Pagination disabled.",
    "set cli screen-width 511": "Screen width set to 511",
    "set cli screen-length 0": "Screen length set to 0",
    "set cli complete-on-space off": "Disabling complete-on-space",
    "commit": "commit complete",
}


class Shell:
    """One SSH login, with the interface FakeNOS expects of a shell plugin."""

    def __init__(
        self, stdin: Any, stdout: Any, nos: Any, name: str, device: State, **_: Any
    ) -> None:
        self.stdin, self.stdout, self.nos = stdin, stdout, nos
        self.name, self.device = name, device
        self.configuring = False
        self.open = True

    def prompt(self) -> str:
        if self.device["platform"] == "juniper_junos":
            return f"[edit]\nlab@{self.name}# " if self.configuring else f"lab@{self.name}> "
        return f"{self.name}(config)#" if self.configuring else f"{self.name}#"

    def start(self) -> None:
        self.stdout.write(self.prompt())
        while self.open and (line := self.stdin.readline()) is not None:
            output = self.run(line.strip()) if line.strip() else ""
            self.stdout.write(f"{output}\n{self.prompt()}" if output else self.prompt())

    def stop(self) -> None:
        self.open = False
        self.stdin.write("\n")

    def run(self, command: str) -> str:
        mode = "config" if self.configuring else "exec"
        with open(self.device["log"], "a") as log:
            log.write(json.dumps({"time": time.time(), "mode": mode, "command": command}) + "\n")
        if command in REPLIES:
            return REPLIES[command]
        if self.configuring:
            self.configuring = command not in ("end", "exit configuration-mode")
            return ""
        if re.fullmatch(r"conf\w*( t\w*| private| exclusive)?|edit", command):
            self.configuring = True
            return "Entering configuration mode"
        if command in ("exit", "quit", "logout"):
            self.open = False
            return ""
        return self.show(command)

    def show(self, command: str) -> str:
        config = CONFIGS[self.device["platform"]].replace("{name}", self.name)
        if re.fullmatch(r"sho?w? (run[\w-]*|conf\w*)( .*)?", command):
            return config
        if match := re.fullmatch(r"show lab delay (\d{1,3})", command):
            time.sleep(int(match[1]))
            return f"waited {match[1]}"
        if match := re.fullmatch(r"show lab hold (\d{1,9})", command):
            while Path(self.device["log"]).with_suffix(f".hold-{match[1]}").exists():
                time.sleep(0.05)
            return "done"
        if match := re.fullmatch(r"show lab config (\d{1,5})", command):
            return "\n".join([config] * (int(match[1]) * 1024 // len(config) + 1))
        stock = self.nos.commands.get(command, {}) if command.startswith("show ") else {}
        output = stock.get("output")
        if callable(output):
            prompt = self.prompt()
            output = output(
                self.nos.device, base_prompt=self.name, current_prompt=prompt, command=command
            )
        if isinstance(output, str):
            return output.replace("{base_prompt}", self.name).replace("\r", "").rstrip()
        return f"logged, not executed: {command}"


def start_devices(state: State) -> None:
    """Start each device's SSH server in a thread of its own."""
    from fakenos.core.nos import Nos
    from fakenos.plugins.nos import nos_plugins
    from fakenos.plugins.servers.ssh_server_paramiko import ParamikoSshServer

    for name, device in state["devices"].items():
        Path(device["log"]).touch()
        plugin = nos_plugins[device["platform"]]  # FakeNOS 1.0 holds objects, 1.2 file names
        ParamikoSshServer(
            shell=Shell,
            shell_configuration={"name": name, "device": device},
            nos=plugin if isinstance(plugin, Nos) else Nos(filename=plugin),
            nos_inventory_config={},
            address=HOST,
            port=device["port"],
            **state["device_login"],
        ).start()
