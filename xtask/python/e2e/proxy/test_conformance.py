"""The official conformance suite's required server scenarios, directly and through the proxy."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import pytest

from e2e.clients import Http
from e2e.proxy.rig import Rig
from e2e.upstream import NEW, Upstream
from e2e.upstream.conformance import furnish
from e2e.waiting import PATIENCE
from lab import venvs

BASELINE: dict[str, str] = {}
"""Checks that a guard must fail, each with the reason. docs/proxy.md lists them too."""

HURRIED = "server-stateless"
"""Gives some answers only half a second, which a loaded machine can miss."""
TRIES = 4


@pytest.fixture
def furnished(rig: Rig) -> Upstream:
    upstream = rig.upstream(NEW, "http")
    furnish(upstream)
    return upstream


def test_our_upstream_conforms(rig: Rig, furnished: Upstream) -> None:
    assert shortfalls(rig.folder, furnished.url) == {}


def test_the_proxy_conforms(rig: Rig, furnished: Upstream) -> None:
    rig.configure({"suite": {**furnished.entry, "sampling": True, "roots": True}})
    rig.accept_all()
    url = rig.listen()
    assert Http(url).tools().keys() == furnished.tools.keys()

    found = shortfalls(rig.folder, url)
    assert found.keys() == BASELINE.keys(), found


def shortfalls(folder: Path, url: str) -> dict[str, str]:
    """Every required check that failed, warned or was skipped, with the suite's message."""
    suite = venvs.node_peers() / "node_modules/@modelcontextprotocol/conformance"
    listing = (suite / f"requirements/{NEW}.yaml").read_text()
    required = re.findall(r"- (\S+)", listing.split("\nserver:")[1].split("\nclient:")[0])
    assert len(required) == 37

    def run(scenarios: list[str], *selection: str) -> dict[str, dict[str, str]]:
        output = Path(tempfile.mkdtemp(dir=folder))
        command = [venvs.node(), suite / "dist/index.js", "server", "--url", url, "-o", output]
        subprocess.run([*map(str, command), *selection], capture_output=True, timeout=PATIENCE)
        return {scenario: read_checks(output, scenario) for scenario in scenarios}

    found = run(required, "--requirements", NEW)
    for _ in range(TRIES - 1):
        if found[HURRIED].keys() - BASELINE.keys():
            found |= run([HURRIED], "--scenario", HURRIED, "--spec-version", NEW)
    return {check: why for checks in found.values() for check, why in checks.items()}


def read_checks(output: Path, scenario: str) -> dict[str, str]:
    [file] = output.glob(f"server-{scenario}-[0-9]*/checks.json")
    checks = json.loads(file.read_text())
    assert checks, f"{scenario} checked nothing"
    return {
        f"{scenario}:{check['id']}": f"{check['status']}: {check.get('errorMessage')}"
        for check in checks
        if check["status"] not in ("SUCCESS", "INFO")
    }
