"""The embedded worker against the lab's devices, beside a worker that reaches them by NorFab."""

import json
import re
from collections.abc import Iterator
from typing import Any

import pytest

from e2e import embedded
from e2e.clients import Http, Json, Reply
from e2e.fabric import CLI, Fabric, cli, tool
from lab.layout import HOST

HOSTS = tool("get_nornir_hosts")
CALLS = [
    (CLI, cli("ios-1", "show version", "show running-config")),
    (CLI, cli("eos-1", "show running-config", add_details=True)),
    (CLI, cli("junos-1", "show configuration", to_dict=False)),
    (CLI, cli("ios-2", "show version", to_dict=False, add_details=True)),
    (CLI, {"FB": "*os-1", "FX": "junos-*", "commands": "show lab config 4"}),
    (CLI, cli("ios-1", "show version", "show clock", dry_run=True)),
    (HOSTS, {"FM": "arista_*"}),
    (HOSTS, {"FL": ["junos-1"], "details": True}),
]


@pytest.fixture(scope="module")
def direct(fabric: Fabric, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Http]:
    login = {"hostname": HOST, **fabric.state["device_login"]}
    hosts = {
        name: {**login, "port": device["port"], "platform": device["platform"]}
        for name, device in fabric.state["devices"].items()
    }
    folder = tmp_path_factory.mktemp("direct")
    with embedded.serving(folder, hosts, "--accept-new-host-keys") as client:
        yield client


def without_redacted_lines(entries: Json) -> Json:
    """NorFab's task declares redactions of its own, which word the same lines differently."""
    return {
        key: re.sub(".*REDACTED.*", "REDACTED", value) if isinstance(value, str) else value
        for key, value in entries.items()
    }


def essence(reply: Reply) -> dict[str, Any]:
    """The Result of the one worker that had hosts, with types for what differs in every job."""
    assert not reply.is_error, reply.text
    answers = json.loads(reply.text, object_hook=without_redacted_lines)
    (answer,) = (answer for answer in answers.values() if answer["result"])
    passing = ("juuid", "task", "task_started", "task_completed")
    return {key: type(value) if key in passing else value for key, value in answer.items()}


@pytest.mark.parametrize(("name", "arguments"), CALLS)
def test_a_client_cannot_tell_the_modes_apart(
    direct: Http, by_default: Http, name: str, arguments: Json
) -> None:
    assert essence(direct.call(name, arguments)) == essence(by_default.call(name, arguments))


def test_each_device_answers_without_its_secrets(fabric: Fabric, direct: Http) -> None:
    reply = direct.call(CLI, {"commands": "show configuration"})
    for host in fabric.state["devices"]:
        output = embedded.outputs(reply, host)["show configuration"]
        assert host in output and "REDACTED" in output
        assert fabric.received(host)[-1] == "show configuration"
    assert "FAKE" not in reply.everything


@pytest.mark.parametrize("command", ["reload", "wr er", "show version | redirect flash:x"])
def test_refusals_are_alike_and_reach_no_device(
    fabric: Fabric, direct: Http, by_default: Http, command: str
) -> None:
    with fabric.untouched():
        ours, theirs = (c.call(CLI, cli("ios-1", command)) for c in (direct, by_default))
    assert ours.is_error and "rejected by guardrail" in ours.text
    assert ours.text == theirs.text
