"""With default settings no secret reaches the model, and no caller sees another's jobs."""

import json
import re
from pathlib import Path

import pytest

from e2e import process
from e2e.clients import Http, Json
from e2e.fabric import CLI, Fabric, cli, leaks, outputs, tool
from lab.configs import CONFIGS

CFG = tool("cfg")
SHOW_CONFIG = "show configuration"  # every lab device answers this
HOSTS = {"ios-1": "cisco_ios", "eos-1": "arista_eos", "junos-1": "juniper_junos"}


def test_a_configuration_loses_its_29_secrets_and_keeps_its_lines(
    by_default: Http, fabric: Fabric
) -> None:
    arguments = {"FL": list(HOSTS), "commands": [SHOW_CONFIG]}
    assert json.dumps(fabric.run_job("nornir", "cli", **arguments)).count("FAKE") == 29

    reply = by_default.call(CLI, arguments)
    assert leaks(reply) == []
    for host, platform in HOSTS.items():
        lines = CONFIGS[platform].replace("{name}", host).splitlines()
        for line, shown in zip(lines, outputs(reply)[host][SHOW_CONFIG].splitlines(), strict=True):
            if "FAKE" in line:
                assert "REDACTED" in shown and shown.split()[0] == line.split()[0]
            else:
                assert shown == line


@pytest.mark.parametrize("form", [{}, {"add_details": True}, {"to_dict": False}], ids=str)
def test_results_and_their_job_details(by_default: Http, form: Json) -> None:
    reply = by_default.call(CLI, {"commands": [SHOW_CONFIG], **form})
    job = reply.structured["nornir-worker-1"]["juuid"]
    details = by_default.call(tool("job_details"), {"uuid": job, "events": True})
    assert "key-string" in reply.text and "key-string" in details.text
    assert leaks(reply, details) == []


def test_a_large_configuration(by_default: Http) -> None:
    reply = by_default.call(CLI, cli("ios-1", "show lab config 500"))
    assert len(reply.text) > 500_000 and leaks(reply) == []


@pytest.mark.parametrize(
    "getter", ["bgp_asn", "bgp_communities", "bgp_neighbors", "interfaces", "netbox", "vrrp"]
)
def test_stock_parsers_that_read_the_configuration(
    by_default: Http, fabric: Fabric, getter: str
) -> None:
    reply = by_default.call(tool("parse_ttp"), {"FL": list(HOSTS), "get": getter})
    fabric.run_job("nornir", "errdisabled_hosts_clear")
    assert reply.structured and leaks(reply) == []


def test_inventories_hide_the_login_password(by_default: Http, with_consent: Http) -> None:
    replies = [
        by_default.call(tool("get_inventory")),
        with_consent.call(tool("runtime_inventory"), {"action": "read_inventory"}),
        with_consent.call(tool("runtime_inventory"), {"action": "read_host", "FL": ["ios-1"]}),
    ]
    for reply in replies:
        assert '"username":"labuser","password":"REDACTED_BY_MCPGUARD"' in reply.text
    assert leaks(*replies, by_default.call(tool("get_nornir_hosts"), {"details": True})) == []


@pytest.mark.parametrize("dry_run", [True, False])
@pytest.mark.parametrize("host", ["ios-1", "eos-1"])
def test_cfg_does_not_echo_the_secrets_that_it_was_given(
    with_consent: Http, fabric: Fabric, host: str, dry_run: bool
) -> None:
    lines = [line.strip() for line in CONFIGS[HOSTS[host]].splitlines() if "FAKE" in line]
    before = len(fabric.received(host))
    reply = with_consent.call(CFG, {"FL": [host], "config": lines, "dry_run": dry_run})
    job = reply.structured["nornir-worker-1"]["juuid"]
    details = with_consent.call(tool("job_details"), {"uuid": job, "events": True})
    assert reply.text.count("REDACTED") >= len(lines)
    assert leaks(reply, details, with_consent.call(tool("get_logs"))) == []
    arrived = [line for line in fabric.received(host)[before:] if "FAKE" in line]
    assert arrived == ([] if dry_run else lines)


def test_redacted_text_is_never_written_back(with_consent: Http, fabric: Fabric) -> None:
    shown = outputs(with_consent.call(CLI, cli("ios-1", SHOW_CONFIG)))["ios-1"][SHOW_CONFIG]
    assert set(re.findall(r"REDACTED\w*", shown)) == {"REDACTED", "REDACTED_BY_MCPGUARD"}
    with fabric.untouched():
        for line in filter(lambda line: "REDACTED" in line, shown.splitlines()):
            reply = with_consent.call(CFG, {"FL": ["ios-1"], "config": [line]})
            assert "could overwrite the real secret" in reply.text


def test_errors_have_no_traceback_and_no_rejected_value(by_default: Http) -> None:
    raised = by_default.call(tool("echo"), {"raise_error": "snmp-server community FAKE-raised"})
    errors = raised.structured["nornir-worker-1"]["errors"]
    assert errors == ["RuntimeError: snmp-server community REDACTED_BY_MCPGUARD"]
    ours = by_default.call(CLI, cli("ios-1", "show clock", add_details="FAKE-value"))
    assert "/add_details" in ours.text
    # JSON Schema takes 2.0 for an integer and pydantic does not, so the worker rejects this one.
    theirs = by_default.call(CLI, cli("ios-1", "show clock", repeat=2.0))
    assert "validation error" in theirs.text and "input_value" not in theirs.everything
    assert leaks(raised, ours, theirs) == []


def test_a_caller_sees_only_its_own_jobs(fabric: Fabric, tmp_path: Path) -> None:
    foreign = fabric.run_job("nornir", "echo", note="not through MCP")["nornir-worker-1"]["juuid"]
    with fabric.join(tmp_path, {"authentication_enabled": True}) as guard:
        ada, bob = (
            Http(guard.url, process.run(tmp_path, "token", "create", name).stdout.strip())
            for name in ["ada", "bob"]
        )
        job = ada.call(CLI, cli("ios-1", "show private")).structured["nornir-worker-1"]["juuid"]
        assert "show private" in ada.call(tool("job_details"), {"uuid": job}).text
        listed = ada.call(tool("job_list")).text
        assert job in listed and foreign not in listed

        for arguments in [{}, {"uuid": job}, {"task": "cli"}]:
            assert job not in bob.call(tool("job_list"), arguments).everything
        with fabric.untouched():
            for uuid in [job, job.upper(), foreign, "%"]:
                refused = bob.call(tool("job_details"), {"uuid": uuid})
                assert "one of your own recent calls" in refused.text
            assert "other callers' arguments" in bob.call(tool("get_logs")).text
        assert "show private" not in guard.log


def test_the_fastmcp_service_offers_no_jobs_logs_or_tokens(with_consent: Http) -> None:
    prefix = tool("", "fastmcp")
    tasks = {name.removeprefix(prefix) for name in with_consent.tools() if name.startswith(prefix)}
    assert "get_status" in tasks
    assert not [task for task in tasks if re.search("job|logs|token", task)]
