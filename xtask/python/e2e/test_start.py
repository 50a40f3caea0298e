"""The worker starts on the inventories and releases that people have, or says why it cannot."""

import json
from pathlib import Path

import pytest

from e2e import official, process
from e2e.clients import Http, Json
from e2e.fabric import CLI, Fabric, cli, free_ports, outputs, running, tool
from e2e.process import Guard
from lab.venvs import NORFAB_VERSION, OLD_NORFAB_VERSION

RULE = {"service": "nornir", "task": "cli", "field": "commands", "type": "regex", "match": "x"}
ANOTHER_KEY = "rq:rM>}U?@Lns47E1%kR.o@n%FcmmsL/@{H8]yf7"


def refusal_to_start(folder: Path, *words: process.Word) -> str:
    ended = process.run(folder, *words, "--listen", "0", "--wait", "1")
    assert (ended.returncode, ended.stdout) == (2, ""), ended.stderr
    return ended.stderr


@pytest.mark.parametrize(
    ("settings", "place"),
    [
        ({"tools": {"guardrails": [RULE, {**RULE, "match": "(open"}]}}, "tools.guardrails[1]"),
        ({"tools": {"guardrails": [{**RULE, "type": "glob"}]}}, "tools.guardrails[0]"),
        ({"tools": {"guardrail": [RULE]}}, "did you mean `guardrails`?"),
        ({"tools": {"policy": [{"action": "deny"}]}}, "tools.policy[0].action"),
        ("tools: [unclosed", "fastmcp.yaml"),
    ],
)
def test_bad_settings_stop_the_start(
    fabric: Fabric, tmp_path: Path, settings: Json | str, place: str
) -> None:
    assert place in refusal_to_start(tmp_path, *fabric.worker(settings))


@pytest.mark.parametrize(
    ("broker", "why"),
    [
        ({"shared_key": ANOTHER_KEY}, "does not accept this key"),
        ({"zmq_auth": False}, "requires CURVE encryption"),
        ({"zmq_auth": False, "endpoint": None}, "no NorFab broker can be reached"),
    ],
)
def test_a_wrong_key_or_an_absent_broker_is_named(
    fabric: Fabric, tmp_path: Path, broker: Json, why: str
) -> None:
    broker = {"endpoint": fabric.state["broker_endpoint"], **broker}
    broker["endpoint"] = broker["endpoint"] or f"tcp://127.0.0.1:{free_ports()}"
    inventory = tmp_path / "inventory.yaml"
    inventory.write_text(json.dumps({"broker": broker}))
    said = refusal_to_start(tmp_path, "worker", "--inventory", inventory, "--name", "fastmcp-lost")
    assert why in said and broker["endpoint"] in said


def test_dotenv_and_jinja_on_another_machine(fabric: Fabric, tmp_path: Path) -> None:
    """The folder has no key files, and the broker's inventory has no such worker."""
    (tmp_path / ".env").write_text(
        f"ENDPOINT={fabric.state['broker_endpoint']}\n"
        f"KEY='{fabric.state['broker_public_key']}'\n"
        "FORBIDDEN=clock,users\n"
    )
    (tmp_path / "inventory.yaml").write_text(
        "broker:\n"
        "  endpoint: {{ env.ENDPOINT }}\n"
        "  shared_key: '{{ env.get('KEY') }}'\n"
        "workers:\n"
        "  remote-*: [mcp.yaml]\n"
    )
    (tmp_path / "mcp.yaml").write_text(
        "service: fastmcp\n"
        "port: {{ env.MCP_PORT | default(0) }}\n"
        "tools:\n"
        "  guardrails:\n"
        "{% for word in env.FORBIDDEN.split(',') %}\n"
        "    - {service: nornir, task: cli, field: commands, type: contains, match: {{ word }} }\n"
        "{% endfor %}\n"
    )
    words = ["worker", "--inventory", str(tmp_path / "inventory.yaml"), "--name", "remote-1"]
    with Guard(tmp_path, *words, env={"FORBIDDEN": "version"}) as guard:  # the file wins
        client = Http(guard.url)
        for command, is_rejected in {"clock": True, "users": True, "version": False}.items():
            assert client.call(CLI, cli("ios-1", f"show {command}")).is_error == is_rejected


def test_it_has_its_own_tools_from_the_start_and_leaves_when_stopped(
    fabric: Fabric, tmp_path: Path
) -> None:
    with fabric.join(tmp_path, name="fastmcp-brief") as guard:
        assert "fastmcp-brief" in Http(guard.url).call(tool("get_status", "fastmcp")).structured
        assert guard.stop() == 0
    assert "fastmcp-brief" not in (fabric.run_job("fastmcp", "get_status") or {})


@pytest.mark.parametrize(
    ("version", "curve"), [(NORFAB_VERSION, False), (OLD_NORFAB_VERSION, True)]
)
def test_other_fabrics(tmp_path: Path, version: str, curve: bool) -> None:
    with (
        running(tmp_path / "lab", norfab_version=version, curve=curve) as fabric,
        fabric.join(tmp_path, name="fastmcp-ours") as guard,
        official.over_http(official.ERAS[-1], tmp_path, guard.url) as client,
    ):
        reply = client.call(CLI, {"commands": ["show version", "show configuration"]})
        assert outputs(reply).keys() == fabric.state["devices"].keys()
        assert reply.progress
        assert "REDACTED" in reply.text and "FAKE" not in reply.everything
        with fabric.untouched():
            for command in ["conf t", "relo", "{{ 'reload' }}"]:
                assert "rejected by guardrail" in client.call(CLI, cli("ios-1", command)).text
        assert guard.url in fabric.nfcli("show fastmcp status")
        assert " is withheld" not in guard.log
