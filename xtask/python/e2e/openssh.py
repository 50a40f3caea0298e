"""A real OpenSSH server on loopback, which lets root in with a key made for the test."""

import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from e2e import debian
from e2e.clients import Json
from e2e.process import Process
from lab.layout import HOST


@dataclass(frozen=True)
class Server:
    process: Process
    port: int
    key: Path

    def host(self, platform: str) -> Json:
        """Its entry in a Nornir inventory."""
        options = {"netmiko": {"extras": {"key_file": str(self.key)}}}
        return {**self.login, "platform": platform, "connection_options": options}

    @property
    def login(self) -> Json:
        return {"hostname": HOST, "port": self.port, "username": "root"}

    def trust(self, home: Path) -> None:
        """Add its key to a user's known_hosts, hashed as Debian's ssh would."""
        scan = ["ssh-keyscan", "-H", "-t", "ed25519", "-p", str(self.port), HOST]
        (home / ".ssh").mkdir(exist_ok=True)
        with open(home / ".ssh/known_hosts", "a") as known_hosts:
            subprocess.run(scan, stdout=known_hosts, stderr=subprocess.DEVNULL, check=True)


@contextmanager
def running(folder: Path, *settings: str, env: str = "") -> Iterator[Server]:
    """Start sshd with these further settings. Sessions get `env`, and `folder` as their home."""
    debian.require_programs()
    Path("/run/sshd").mkdir(exist_ok=True)
    folder.mkdir(exist_ok=True)
    for key in ("host_key", "user_key"):
        keygen = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key]
        subprocess.run(keygen, cwd=folder, check=True)
    with socket.create_server((HOST, 0)) as probe:
        port = probe.getsockname()[1]
    config = [
        f"ListenAddress {HOST}:{port}",
        f"HostKey {folder}/host_key",
        f"AuthorizedKeysFile {folder}/user_key.pub",
        f"SetEnv HOME={folder} {env}",
        "AuthenticationMethods publickey",
        "PidFile none",
        "StrictModes no",
        "UsePAM no",
        *settings,
    ]
    (folder / "sshd_config").write_text("\n".join(config) + "\n")
    with Process(folder, "/usr/sbin/sshd", "-D", "-e", "-f", folder / "sshd_config") as sshd:
        sshd.wait_for_log("Server listening")
        yield Server(sshd, port, folder / "user_key")
