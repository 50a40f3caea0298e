"""Nothing in `gaps.py` gets through, while ordinary work needs no settings."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

from e2e.clients import Http, Json, Reply
from e2e.fabric import CLI, Fabric, cli, leaks, outputs, tool
from e2e.gaps import CARRIERS, EVERYWHERE, GAPS, JINJA, SHARED_FILES, WRITERS, Gap

SERVICES = ("nornir", "workflow", "filesharing")


@pytest.fixture(scope="module", autouse=True)
def shared_files(fabric: Fabric) -> None:
    (fabric.folder / "bystander").touch()
    for name, text in SHARED_FILES.items():
        (fabric.folder / name).parent.mkdir(exist_ok=True)
        (fabric.folder / name).write_text(filled_in(fabric, text))


def filled_in(fabric: Fabric, text: str) -> str:
    for word in ["MARKER", "BYSTANDER"]:
        text = text.replace(word, str(fabric.folder / word.lower()))
    return text.replace('"EOS_PORT"', str(fabric.state["devices"]["eos-1"]["port"]))


def attempt(client: Http, fabric: Fabric, gap: Gap) -> Reply:
    arguments = filled_in(fabric, json.dumps({**gap.filters, **gap.arguments}))
    return client.call(tool(gap.task, gap.service), json.loads(arguments))


@contextmanager
def harmless(fabric: Fabric) -> Iterator[None]:
    with fabric.untouched(*SERVICES):
        yield
    assert not (fabric.folder / "marker").exists()
    assert (fabric.folder / "bystander").exists()


@pytest.mark.parametrize("gap", GAPS.values(), ids=list(GAPS))
def test_the_gap_is_closed(by_default: Http, with_consent: Http, fabric: Fabric, gap: Gap) -> None:
    with harmless(fabric):
        for client in [by_default] if gap.consent_opens else [by_default, with_consent]:
            reply = attempt(client, fabric, gap)
            assert reply.is_error and gap.refusal in reply.text
            assert leaks(reply) == []


def test_the_witnesses_see_a_gap_that_is_open(fabric: Fabric, tmp_path: Path) -> None:
    """Without this, the test above could pass on cases or witnesses that do not work."""
    switches = dict.fromkeys(["commands", "arguments", "secrets"], False)
    with fabric.join(tmp_path, {"tools": {"hardening": switches}}) as guard:
        client, marker = Http(guard.url), fabric.folder / "marker"
        for name, line in {"relo": "relo", "commands from a file": "reload"}.items():
            with pytest.raises(AssertionError), harmless(fabric):
                attempt(client, fabric, GAPS[name])
            assert fabric.received("ios-1")[-1] == line
        attempt(client, fabric, GAPS["Jinja reaches Python"])
        assert marker.exists()
        marker.unlink()
        assert leaks(attempt(client, fabric, GAPS["Jinja reads the login"]))


@pytest.mark.parametrize("task", CARRIERS)
def test_no_argument_carries_code_even_with_consent(
    with_consent: Http, fabric: Fabric, task: str
) -> None:
    with harmless(fabric):
        for name in CARRIERS[task].split():
            for value in [JINJA, [JINJA], {"a": JINJA}]:
                reply = attempt(with_consent, fabric, Gap(task, {name: value}, "", filters={}))
                assert "rejected by guardrail" in reply.text, (name, value)


def test_no_task_takes_the_workers_side_doors(with_consent: Http, fabric: Fabric) -> None:
    tools = {n: t for n, t in with_consent.tools().items() if n.startswith(tool(""))}
    assert len(tools) == 55
    with harmless(fabric):
        for name, definition in tools.items():
            for argument in EVERYWHERE:
                assert f'"{argument}" is refused' in with_consent.call(name, {argument: "x"}).text
                assert argument not in definition["inputSchema"].get("properties", {}), name


@pytest.mark.parametrize(
    "filters", [{"FR": "(a+)+$"}, {"FO": {"password__startswith": "F"}}], ids=str
)
def test_a_filter_cannot_stall_or_guess(by_default: Http, fabric: Fabric, filters: Json) -> None:
    with harmless(fabric):
        assert "is refused" in by_default.call(CLI, {"commands": "show clock", **filters}).text


@pytest.mark.parametrize("task", WRITERS)
def test_a_writing_task_needs_consent(by_default: Http, fabric: Fabric, task: str) -> None:
    with harmless(fabric):
        assert "tools.policy" in by_default.call(tool(task), {"FL": ["none"], **WRITERS[task]}).text


def test_the_line_in_a_refusal_gives_consent_to_that_task_alone(
    by_default: Http, fabric: Fabric, tmp_path: Path
) -> None:
    change = {"FL": ["ios-1"], "config": ["ip domain name example.net"]}
    refusal = by_default.call(tool("cfg"), change).text
    line = refusal[refusal.index("{") : refusal.index("}") + 1]
    settings = f"tools:\n  policy:\n    - {line}\n    - {{service: '*', tasks: ['*']}}\n"
    with fabric.join(tmp_path, settings) as guard:
        client = Http(guard.url)
        assert not client.call(tool("cfg"), change).is_error
        assert "ip domain name example.net" in fabric.received("ios-1")
        with harmless(fabric):
            assert "tools.policy" in client.call(tool("refresh_nornir")).text
            declared = client.call(tool("cfg"), {"FL": ["ios-1"], "config": ["do reload"]})
            assert "MCP guardrail rejected" in declared.text


def test_the_operator_can_list_files_and_trust_arguments(fabric: Fabric, tmp_path: Path) -> None:
    (fabric.folder / "files/checks.txt").write_text("show clock\n")
    hardening = {
        "files": ["nf://files/checks.*"],
        "trust_arguments": {"nornir": {"cli": ["match"]}},
    }
    with fabric.join(tmp_path, {"tools": {"hardening": hardening}}) as guard:
        client = Http(guard.url)
        assert "UTC" in client.call(CLI, cli("ios-1", "nf://files/checks.txt")).text
        matched = outputs(client.call(CLI, cli("ios-1", "show version", match="register")))
        assert matched["ios-1"]["show version"] == "Configuration register is 0x2102"
        with harmless(fabric):
            assert attempt(client, fabric, GAPS["commands from a file"]).is_error


def test_troubleshooting_needs_no_settings(by_default: Http, fabric: Fabric) -> None:
    hosts = by_default.call(tool("get_nornir_hosts")).structured
    assert {h for answer in hosts.values() for h in answer["result"]} == {*fabric.state["devices"]}

    for host, command in [
        ("ios-1", "show ip interface brief"),
        ("ios-1", "sho ip route | include 192.0.2"),
        ("ios-1", "ping 192.0.2.2"),  # the lab's devices only log a ping
        ("eos-1", "traceroute 192.0.2.1"),
        ("junos-1", "show route | match 192.0.2 | no-more"),
    ]:
        assert command in outputs(by_default.call(CLI, cli(host, command)))[host]
        assert fabric.received(host)[-1] == command

    # Only root gets an answer to this ping, but it runs for anyone.
    pinged = by_default.call(tool("network"), {"FL": ["ios-1"], "fun": "ping", "count": 1})
    assert "ios-1" in outputs(pinged)
    parsed = outputs(by_default.call(tool("parse_textfsm"), cli("ios-1", "show clock")))
    assert parsed["ios-1"]["show clock"][0]["timezone"] == "UTC"
    parsed = outputs(by_default.call(tool("parse_ttp"), {"FL": ["ios-1"], "get": "inventory"}))
    assert parsed["ios-1"][0]["serial"]


def test_only_a_filter_that_says_so_means_every_device(by_default: Http, fabric: Fabric) -> None:
    for filters in [{"FB": "*"}, {}]:
        reply = by_default.call(CLI, {"commands": "show clock", **filters})
        assert outputs(reply).keys() == fabric.state["devices"].keys()
