"""NorFab's own shell inspects the worker and manages its tokens."""

import hashlib
from collections.abc import Iterator

import pytest

from e2e import official
from e2e.clients import Http, HttpError
from e2e.fabric import CLI, Fabric, cli, tool
from e2e.process import Guard

NAME = "fastmcp-nfcli"
TOKEN = "a-token-made-in-nfcli"
RULE = {"field": "commands", "type": "equals", "match": "show tech", "message": "Too-slow"}


@pytest.fixture(scope="module")
def guard(fabric: Fabric, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Guard]:
    rules = [{"service": "nornir", "task": "cli", **RULE}]
    settings = {"authentication_enabled": True, "tools": {"guardrails": rules}}
    with fabric.join(tmp_path_factory.mktemp("nfcli"), settings, NAME) as started:
        yield started


def results(fabric: Fabric, *commands: str) -> list[str]:
    """What the shell prints as each command's result, which leaves out its echo."""
    output = fabric.nfcli(*commands)
    printed = [part.partition("nf#")[0] for part in output.split("Job Results")[1:]]
    assert len(printed) == len(commands), output
    return printed


def test_show_and_discover(fabric: Fabric, guard: Guard) -> None:
    expected = {
        f"show fastmcp status workers {NAME}": [guard.url, "tools_count"],
        "show fastmcp version": [NAME, "mcpguard"],
        f"show fastmcp inventory workers {NAME}": ["authentication_enabled: true"],
        f"show fastmcp tools brief service nornir workers {NAME}": [CLI, tool("cfg")],
        f"show fastmcp tools name *task_cli workers {NAME}": ["inputSchema", "Too-slow"],
        f"show fastmcp guardrails name *task_cli workers {NAME}": ["reboot|reload", "Too-slow"],
        f"show fastmcp prompts brief workers {NAME}": [f"{CLI}__prompt_troubleshoot"],
        f"fastmcp discover service workflow workers {NAME}": [tool("run", "workflow")],
    }
    for printed, phrases in zip(results(fabric, *expected), expected.values(), strict=True):
        assert all(phrase in printed for phrase in phrases), (phrases, printed)


def test_effective_guardrails_end_with_the_inventorys(fabric: Fabric, guard: Guard) -> None:
    tools = fabric.run_job("fastmcp", "get_tools", [NAME], name=CLI)[NAME]["result"]
    *declared, last = tools[CLI]["guardrails"]
    assert len(declared) == 6
    assert RULE.items() <= last.items()


def test_a_token_opens_http_until_it_is_deleted(
    fabric: Fabric, guard: Guard, tmp_path_factory: pytest.TempPathFactory
) -> None:
    holder = Http(guard.url, TOKEN)
    for stranger in [Http(guard.url), holder]:
        with pytest.raises(HttpError, match="HTTP 401"):
            stranger.tools()

    _, listed, checked = results(
        fabric,
        f"fastmcp auth create-token username ada token {TOKEN} workers {NAME}",
        f"fastmcp auth list-tokens workers {NAME}",
        f"fastmcp auth check-token token {TOKEN} workers {NAME}",
    )
    assert "ada" in listed and TOKEN not in listed
    assert f"sha256:{hashlib.sha256(TOKEN.encode()).hexdigest()[:12]}" in listed
    assert "True" in checked
    for era in official.ERAS:
        with official.over_http(era, tmp_path_factory.mktemp("client"), guard.url, TOKEN) as client:
            assert not client.call(CLI, cli("ios-1", "show clock")).is_error

    jobs = fabric.run_job("fastmcp", "job_list", [NAME])[NAME]["result"]
    token_jobs = [job for job in jobs if job["task"].startswith("bearer_token")]
    assert len(token_jobs) == 3
    for job in token_jobs:
        details = fabric.run_job("fastmcp", "job_details", [NAME], uuid=job["uuid"])
        assert job["task"] in str(details) and TOKEN not in str(details)
    stored = [path for path in guard.folder.rglob("*") if path.is_file()]  # its state and its log
    assert len(stored) > 1 and not any(TOKEN.encode() in path.read_bytes() for path in stored)

    results(fabric, f"fastmcp auth delete-token username ada workers {NAME}")
    with pytest.raises(HttpError, match="HTTP 401"):
        holder.tools()


def test_the_workers_shell_task_refuses(fabric: Fabric, guard: Guard) -> None:
    marker = guard.folder / "marker"
    answer = fabric.run_job("fastmcp", "run_shell_cmd", [NAME], command=f"touch {marker}")
    assert answer[NAME]["failed"]
    assert not marker.exists()
