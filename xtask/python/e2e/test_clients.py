"""Every kind of client connects over each transport."""

from pathlib import Path

import pytest

from e2e import official
from e2e.clients import Client, Http, Stdio
from e2e.process import Guard, Word

CLI = "service_nornir__task_cli"
REVISIONS = list(zip(official.ERAS, ["2025-11-25", "2026-07-28"], strict=True))


@pytest.fixture
def worker(tmp_path: Path) -> list[Word]:
    hosts = tmp_path / "hosts.yaml"
    hosts.write_text("r1: {hostname: 127.0.0.1, platform: cisco_ios, username: u, password: p}")
    return ["worker", "--hosts", hosts]


def check(client: Client) -> None:
    assert CLI in client.tools()
    assert '"r1"' in client.call("service_nornir__task_get_nornir_hosts").text
    assert client.call(CLI, {"commands": ["reload"], "dry_run": True}).is_error


def test_raw_clients(tmp_path: Path, worker: list[Word]) -> None:
    with Guard(tmp_path, *worker, "--listen", "0") as guard:
        check(Http(guard.url))
    with Guard(tmp_path, *worker, "--stdio") as guard:
        check(Stdio(guard))


@pytest.mark.parametrize(("era", "revision"), REVISIONS)
def test_official_clients(tmp_path: Path, worker: list[Word], era: str, revision: str) -> None:
    with (
        Guard(tmp_path, *worker, "--listen", "0") as guard,
        official.over_http(era, tmp_path, guard.url) as over_http,
        official.over_stdio(era, tmp_path, *worker, "--stdio") as over_stdio,
    ):
        for client in (over_http, over_stdio):
            assert client.revision() == revision
            check(client)
