"""A real FRR router, in a network namespace that has only `lo`."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from e2e import debian
from e2e.process import Process
from e2e.waiting import PATIENCE, until

DAEMONS = ("zebra", "staticd", "bgpd", "ospfd")
NAME = "e2e"
"""The name of each thing that is configured, so that commands can refer to them."""

CONFIGURATION = f"""\
configure
ip route 192.0.2.0/24 blackhole
ipv6 route 2001:db8::/32 blackhole
ip prefix-list {NAME} permit 192.0.2.0/24
access-list {NAME} permit 192.0.2.0/24
route-map {NAME} permit 1
 match ip address prefix-list {NAME}
exit
interface lo
 ip address 203.0.113.1/32
 ip ospf area 0
exit
router ospf
exit
router bgp 64500
 neighbor 192.0.2.1 remote-as 64501
 neighbor 192.0.2.1 password FAKE-bgp-password
 address-family ipv4 unicast
  redistribute static route-map {NAME}
end"""


@dataclass(frozen=True)
class Router:
    folder: Path
    vtysh: list[str]
    """The command that opens its command line."""

    def run(self, *lines: str) -> str:
        """Type lines at its own console, past any guard."""
        words = [word for line in lines for word in ("-c", line)]
        done = subprocess.run(
            [*self.vtysh, *words], capture_output=True, text=True, timeout=PATIENCE
        )
        assert done.returncode == 0, done
        return done.stdout

    def state(self) -> dict[str, object]:
        """Its running configuration, daemons and debug flags, and when and what its files hold."""
        shown = ("show running-config", "show daemons", "show debugging")
        files = [*self.folder.rglob("*"), *Path("/etc/frr").rglob("*")]
        return {command: self.run(command) for command in shown} | {
            str(file): (file.stat().st_mtime_ns, file.read_bytes())
            for file in files
            if file.is_file()
        }


@contextmanager
def running(logs: Path) -> Iterator[Router]:
    """Start a router whose configuration is not saved, so that saving it would show."""
    debian.require_programs()
    with ExitStack() as stack:
        # The daemons give up root, and could not reach a folder of pytest's.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mcpguard-frr-")))
        shutil.chown(folder, "frr", "frr")
        # The namespace ends with its processes, so a killed test run leaves none behind.
        hold = "ip link set lo up && echo ready >&2 && exec cat"
        holder = stack.enter_context(Process(logs, "unshare", "--net", "sh", "-c", hold))
        holder.wait_for_log("ready")
        inside = ["nsenter", f"--net=/proc/{holder.child.pid}/ns/net", "env", f"HOME={logs}"]

        for name in (*DAEMONS, "vtysh"):
            (folder / f"{name}.conf").write_text("hostname frr-1\n")
        for name in DAEMONS:
            stack.enter_context(_daemon(name, inside, folder, logs))
        router = Router(
            folder, [*inside, "vtysh", f"--vty_socket={folder}", f"--config_dir={folder}"]
        )
        router.run(*CONFIGURATION.split("\n"))
        until(lambda: "192.0.2.0/24" in router.run("show ip bgp"), "the route to reach BGP")
        yield router


@contextmanager
def _daemon(name: str, inside: list[str], folder: Path, logs: Path) -> Iterator[None]:
    options = {
        "vty_port": 0,
        "vty_socket": folder,
        "socket": folder / "zserv.api",
        "config_file": folder / f"{name}.conf",
        "pid_file": folder / f"{name}.pid",
    }
    words = [f"--{option}={value}" for option, value in options.items()]
    with Process(logs, *inside, f"/usr/lib/frr/{name}", *words) as daemon:
        socket = folder / f"{name}.vty"
        until(lambda: socket.exists() or daemon.child.poll() is not None, f"{name} to start")
        assert socket.exists(), daemon.log
        yield
