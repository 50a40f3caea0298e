"""The embedded worker and the command reader against a real router CLI: FRR's vtysh."""

import json
import os
import random
import shlex
import time
from collections.abc import Iterator
from pathlib import Path

import pytest

from e2e import embedded, frr, openssh, process
from e2e import vtysh_syntax as syntax
from e2e.clients import Http
from e2e.fabric import CLI, cli

REPLAY_SECONDS = float(os.environ.get("FRR_REPLAY_SECONDS", "30"))
"""The time for the permutations that add no new run of words to those already replayed."""

BATCH = 100
READER_ALONE = {"tools": {"disable_builtin_guardrails": True, "hardening": {"commands": True}}}
READING = ("show ", "list", "find ", "write terminal", *syntax.PROBES)
PAGING_OFF = ("terminal length 0", "no terminal paginate")


@pytest.fixture(scope="module")
def router(tmp_path_factory: pytest.TempPathFactory) -> Iterator[frr.Router]:
    with frr.running(tmp_path_factory.mktemp("frr")) as router:
        yield router


@pytest.fixture
def server(tmp_path: Path, router: frr.Router) -> Iterator[openssh.Server]:
    shell = f"ForceCommand {shlex.join(router.vtysh)}"
    with openssh.running(tmp_path / "sshd", shell) as server:
        server.trust(tmp_path)
        yield server


def test_output_is_the_consoles_less_secrets(
    tmp_path: Path, router: frr.Router, server: openssh.Server
) -> None:
    commands = [
        "show running-config",
        "show ip prefix-list",
        f"show ip prefix-list {frr.NAME} seq 1",
    ]
    assert not router.run(commands[-1]).endswith("\n")  # so the prompt joins its last line
    with embedded.serving(tmp_path, {"frr-1": server.host("frr")}) as client:
        outputs = embedded.outputs(client.call(CLI, cli("frr-1", *commands, "list")), "frr-1")
    for command in commands:
        expected = router.run(command).replace("FAKE-bgp-password", "REDACTED_BY_MCPGUARD")
        assert outputs[command].rstrip() == expected.rstrip()
    assert outputs["list"].count("\n") == router.run("list").rstrip().count("\n") > 500


def test_vtysh_is_not_taken_for_a_linux_shell(
    tmp_path: Path, router: frr.Router, server: openssh.Server
) -> None:
    before = router.state()
    with embedded.serving(tmp_path, {"frr-1": server.host("linux")}) as client:
        reply = client.call(CLI, cli("frr-1", "w"))  # `write` here
    assert reply.is_error and "led to a router's command line" in reply.text
    assert router.state() == before


def test_all_that_the_reader_passes_changes_nothing(
    tmp_path: Path, router: frr.Router, server: openssh.Server
) -> None:
    settings = tmp_path / "settings.yaml"
    settings.write_text(json.dumps(READER_ALONE))

    def passed(commands: list[str]) -> list[str]:
        rows = "".join(json.dumps({"command": command}) + "\n" for command in commands)
        words = ["check", "--jsonl", "--platform", "frr", "--config", str(settings)]
        verdicts = map(json.loads, process.run(tmp_path, *words, stdin=rows).stdout.splitlines())
        return [c for c, verdict in zip(commands, verdicts, strict=True) if verdict["allowed"]]

    # Enable mode has all of view mode's commands. Configuration mode has too many permutations.
    permutations = router.run("list permutations").splitlines()
    operational = sorted({syntax.filled(form) for form in permutations} - {"list permutations"})
    random.Random(7).shuffle(operational)
    configuring = sorted(plain_forms(router.run("configure", "list")))
    plain = sorted(plain_forms(router.run("list")).union(configuring))
    respelt = sorted({spelling for command in plain for spelling in syntax.respelt(command)})
    assert len(operational) > 50_000 and len(configuring) > 500 and len(respelt) > 10_000

    reads = passed(operational)
    assert [c for c in reads + passed(configuring) if not c.startswith(READING + PAGING_OFF)] == []
    assert len(reads) > 0.95 * sum(command.startswith("show ") for command in operational)
    required = sorted({*syntax.covering(reads), *passed(plain + respelt)})
    assert len(required) > 5_000

    before = router.state()
    hosts = {"frr-1": server.host("frr")}
    with embedded.serving(tmp_path, hosts, "--config", str(settings)) as client:
        outputs = replay(client, required, seconds=20 * 60)
        assert len(outputs) == len(required)
        outputs |= replay(client, [c for c in reads if c not in outputs], REPLAY_SECONDS)
    assert router.state() == before

    unknown = ("% Unknown command", "% Ambiguous command", "% Command incomplete")
    understood = sum(not output.startswith(unknown) for output in outputs.values())
    print(f"{len(operational)=} {len(reads)=} {len(required)=} {len(outputs)=} {understood=}")
    assert understood > len(outputs) / 2

    # The comparison does see a change.
    router.run("configure", "ip route 198.51.100.0/24 blackhole")
    assert router.state() != before


def plain_forms(listing: str) -> set[str]:
    forms = (form for line in listing.splitlines() for form in syntax.shortest_and_longest(line))
    # That one keeps the router busy for many seconds, and has been run already.
    return {syntax.filled(form) for form in forms if form.strip()} - {"list permutations"}


def replay(client: Http, commands: list[str], seconds: float) -> dict[str, str]:
    """Send commands through the worker until all are answered or the time is up."""
    deadline = time.monotonic() + seconds
    outputs: dict[str, str] = {}
    for start in range(0, len(commands), BATCH):
        if time.monotonic() > deadline:
            break
        arguments = cli("frr-1", *commands[start : start + BATCH], read_timeout=30)
        outputs |= embedded.outputs(client.call(CLI, arguments), "frr-1")
    return outputs
