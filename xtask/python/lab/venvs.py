"""Virtual environments, each built on first use and cached between runs."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

NORFAB_VERSION = "0.25.0"
NORFAB_EXTRAS = "nornirservice,fastmcpservice,fakenosservice,nfcli"
OLD_NORFAB_VERSION = "0.22.7"
MCP_CLIENTS = ("1.30.0", "2.4.0")
PYTEST = "9.2.0"
RUFF = "0.17.8"
MYPY = "2.5.0"


def ensure(name: str, *requirements: str) -> Path:
    """Return the venv's python. The name is the cache key, so put the versions in it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "norfab-lab"
    venv = cache / f"{name}-py{sys.version_info.major}.{sys.version_info.minor}"
    python, complete = venv / "bin/python", venv / "complete"
    if complete.exists():
        return python
    cache.mkdir(parents=True, exist_ok=True)
    with open(cache / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"installing {' '.join(requirements)} into {venv}", file=sys.stderr)
            create = [sys.executable, "-m", "venv", "--clear", str(venv)]
            install = [str(python), "-m", "pip", "install", "-q", "--disable-pip-version-check"]
            for command in (create, [*install, *requirements]):
                subprocess.run(command, check=True, stdout=sys.stderr)
            complete.touch()
    return python


def norfab(version: str = NORFAB_VERSION) -> Path:
    """Return a python that has this NorFab release."""
    return ensure(f"norfab-{version}", f"norfab[{NORFAB_EXTRAS}]=={version}")


def linters() -> Path:
    """Return a python that has ruff and mypy."""
    return ensure(f"ruff-{RUFF}-mypy-{MYPY}", f"ruff=={RUFF}", f"mypy=={MYPY}")


def mcp_client(version: str) -> Path:
    """Return a python that has this release of the official MCP client."""
    return ensure(f"mcp-{version}", f"mcp=={version}")


def e2e() -> Path:
    """Return a python that has pytest. Installs the peers too, so that no test waits for pip."""
    for version in (NORFAB_VERSION, OLD_NORFAB_VERSION):
        norfab(version)
    for version in MCP_CLIENTS:
        mcp_client(version)
    return ensure(f"pytest-{PYTEST}", f"pytest=={PYTEST}")
