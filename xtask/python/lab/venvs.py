"""Virtual environments and Node packages, each built on first use and cached between runs."""

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

NORFAB_VERSION = "0.25.0"
NORFAB_EXTRAS = "nornirservice,fastmcpservice,fakenosservice,nfcli"
OLD_NORFAB_VERSION = "0.22.7"
MCP_CLIENTS = ("1.30.0", "2.4.0")
PYTHON_SERVERS = "2026.10.19"
FASTMCP = "4.2.12"
NODE_SERVERS = "2026.8.31"
CONFORMANCE = "0.2.0-alpha.12"
OLDEST_NODE = 22
NODE = "nodejs=26.10.0"
PYTEST = "9.2.0"
RUFF = "0.17.8"
MYPY = "2.5.0"


def cached(name: str, commands: Callable[[Path], list[list[str]]]) -> Path:
    """Return a folder that `commands` fill once. The name is the key, so put the versions in it."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "norfab-lab"
    folder = cache / name
    complete = folder / "complete"
    if complete.exists():
        return folder
    cache.mkdir(parents=True, exist_ok=True)
    with open(cache / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"installing {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            for command in commands(folder):
                subprocess.run(command, check=True, stdout=sys.stderr)
            complete.touch()
    return folder


def ensure(name: str, *requirements: str) -> Path:
    """Return the python of a venv that has the requirements."""

    def commands(venv: Path) -> list[list[str]]:
        pip = [f"{venv}/bin/python", "-m", "pip", "install", "-q", "--disable-pip-version-check"]
        return [[sys.executable, "-m", "venv", str(venv)], [*pip, *requirements]]

    version = f"py{sys.version_info.major}.{sys.version_info.minor}"
    return cached(f"{name}-{version}", commands) / "bin/python"


def norfab(version: str = NORFAB_VERSION) -> Path:
    """Return a python that has this NorFab release."""
    return ensure(f"norfab-{version}", f"norfab[{NORFAB_EXTRAS}]=={version}")


def linters() -> Path:
    """Return a python that has ruff and mypy."""
    return ensure(f"ruff-{RUFF}-mypy-{MYPY}", f"ruff=={RUFF}", f"mypy=={MYPY}")


def mcp_client(version: str) -> Path:
    """Return a python that has this release of the official MCP client."""
    return ensure(f"mcp-{version}", f"mcp=={version}")


def python_servers() -> Path:
    """Return a python that has the reference git and time servers."""
    servers = (f"mcp-server-{name}=={PYTHON_SERVERS}" for name in ("git", "time"))
    return ensure(f"mcp-servers-{PYTHON_SERVERS}", *servers)


def fastmcp() -> Path:
    """Return a python that has FastMCP, whose proxy the benchmark compares with."""
    return ensure(f"fastmcp-{FASTMCP}", f"fastmcp=={FASTMCP}")


def node() -> Path:
    """Return the machine's Node if the conformance suite can run on it, or else conda-forge's."""
    if own := shutil.which("node"):
        version = subprocess.check_output([own, "--version"], text=True)
        if int(version.lstrip("v").split(".")[0]) >= OLDEST_NODE:
            return Path(own)

    def commands(prefix: Path) -> list[list[str]]:
        if not shutil.which("micromamba"):
            sys.exit(f"the end-to-end tests need Node {OLDEST_NODE} or later, or micromamba")
        return [["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", NODE]]

    return cached(NODE.replace("=", "-"), commands) / "bin/node"


def node_peers() -> Path:
    """Return an npm project that has the conformance suite and three reference servers."""
    servers = (f"server-{name}@{NODE_SERVERS}" for name in ("everything", "filesystem", "memory"))
    packages = [f"@modelcontextprotocol/{one}" for one in (*servers, f"conformance@{CONFORMANCE}")]
    path = f"PATH={node().parent}{os.pathsep}{os.environ['PATH']}"
    install = ["env", path, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"]
    return cached(
        f"npm-servers-{NODE_SERVERS}-conformance-{CONFORMANCE}",
        lambda project: [[*install, "--save-exact", "--prefix", str(project), *packages]],
    )


def e2e() -> Path:
    """Return a python that has pytest. Installs the peers too, so that no test waits for pip."""
    for version in (NORFAB_VERSION, OLD_NORFAB_VERSION):
        norfab(version)
    for version in MCP_CLIENTS:
        mcp_client(version)
    python_servers()
    node_peers()
    return ensure(f"pytest-{PYTEST}", f"pytest=={PYTEST}")
