"""The system programs that the OpenSSH and FRR tests run, and installing them."""

import os
import shutil
import subprocess
from pathlib import Path

PACKAGES = {
    "/usr/sbin/sshd": "openssh-server",
    "/usr/lib/frr/zebra": "frr",
    "/bin/ip": "iproute2",
    "/bin/ping": "iputils-ping",
    "/bin/journalctl": "systemd",
    "/usr/bin/less": "less",
    "/usr/bin/sudo": "sudo",
}
SERVICE_POLICY = Path("/usr/sbin/policy-rc.d")


def require_programs() -> None:
    """Install what is missing, without starting any service."""
    if os.geteuid() != 0 or not shutil.which("apt-get"):
        raise RuntimeError(
            "these tests need root on Debian or Ubuntu, for sshd and a network namespace; "
            "run them in a container, or leave them out with -k 'not openssh and not frr'"
        )
    missing = [package for program, package in PACKAGES.items() if not Path(program).exists()]
    if not missing:
        return
    has_policy = SERVICE_POLICY.exists()
    try:
        if not has_policy:
            SERVICE_POLICY.write_text("#!/bin/sh\nexit 101\n")  # "do not start it"
            SERVICE_POLICY.chmod(0o755)
        env = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        for words in (["update"], ["install", "--yes", "--no-install-recommends", *missing]):
            subprocess.run(["apt-get", *words], env=env, check=True)
    finally:
        if not has_policy:
            SERVICE_POLICY.unlink(missing_ok=True)
