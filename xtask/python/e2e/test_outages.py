"""Workers, devices and the broker come and go. These tests have a lab of their own to disturb."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from e2e import official
from e2e.clients import Http
from e2e.fabric import CLI, Fabric, cli, outputs, running, tool
from e2e.process import Guard
from e2e.waiting import until

NAME = "fastmcp-outages"


@pytest.fixture(scope="module")
def fabric(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Fabric]:
    with running(tmp_path_factory.mktemp("lab")) as started:
        yield started


@pytest.fixture(scope="module")
def guard(fabric: Fabric, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Guard]:
    with fabric.join(tmp_path_factory.mktemp("outages"), name=NAME) as started:
        yield started


def wait_for_every_device(client: Http, fabric: Fabric) -> None:
    def all_answer() -> bool:
        reply = client.call(CLI, {"commands": "show clock", "on_failed": True})
        return not reply.is_error and outputs(reply).keys() == fabric.state["devices"].keys()

    until(all_answer, "every device to answer")


def wait_for_notification(client: official.Official, heard: int) -> None:
    until(lambda: client.tool_changes() > heard, "a notification")


def test_clients_are_told_when_a_service_comes_and_goes(
    fabric: Fabric, guard: Guard, tmp_path: Path
) -> None:
    late = tool("get_version", "workflow")
    with ExitStack() as stack:
        clients = [
            stack.enter_context(connection)
            for era in official.ERAS
            for connection in (
                official.over_http(era, tmp_path, guard.url),
                official.over_stdio(era, tmp_path, *fabric.worker(name=NAME), "--stdio"),
            )
        ]

        def all_hear_of(change: str, is_listed: bool) -> None:
            assert all((late in client.tools()) != is_listed for client in clients)
            heard = [client.tool_changes() for client in clients]
            getattr(fabric.lab, change)("workflow-worker-1")
            for client, before in zip(clients, heard, strict=True):
                wait_for_notification(client, before)
                assert (late in client.tools()) == is_listed

        all_hear_of("start", is_listed=True)
        assert not any(client.call(late).is_error for client in clients)
        all_hear_of("stop", is_listed=False)
    # The stdio processes had its name, and did not push it out.
    assert fabric.run_job("fastmcp", "get_status", [NAME])[NAME]["result"]["url"] == guard.url


def test_a_failed_job_keeps_the_other_results_and_a_skipped_host_is_named(
    fabric: Fabric, guard: Guard
) -> None:
    client = Http(guard.url)
    with fabric.stalling("ios-1") as stall:
        failed = client.call(CLI, {"FB": "ios-*", "commands": [stall], "read_timeout": 5})
    assert failed.is_error
    assert failed.structured["nornir-worker-1"]["failed"]
    assert "ReadTimeout" in failed.text and "Traceback" not in failed.everything
    assert outputs(failed)["ios-2"] == {stall: "done"}

    # NorFab now leaves the host out, and would call that a success.
    skipped = client.call(CLI, {"FL": ["ios-1", "eos-1"], "commands": ["show clock"]})
    assert skipped.is_error and list(outputs(skipped)) == ["eos-1"]
    assert "Host ios-1 was skipped" in skipped.structured["nornir-worker-1"]["errors"][0]
    assert "ios-1" in outputs(client.call(CLI, cli("ios-1", "show clock", on_failed=True)))
    fabric.run_job("nornir", "errdisabled_hosts_clear")


def test_a_worker_that_dies_in_a_job_is_named(fabric: Fabric, guard: Guard) -> None:
    client = Http(guard.url)
    with ThreadPoolExecutor() as callers, fabric.stalling("ios-2") as stall:
        call = callers.submit(client.call, CLI, {"FB": "ios-*", "commands": [stall]})
        fabric.wait_for_line("ios-2", stall)
        fabric.lab.kill("nornir-worker-2")
        reply = call.result()
    assert reply.is_error
    assert outputs(reply) == {"ios-1": {stall: "done"}}
    assert "Worker nornir-worker-2 went away" in reply.structured["nornir-worker-2"]["errors"][0]

    fabric.lab.start("nornir-worker-2")
    wait_for_every_device(client, fabric)
    assert fabric.received("ios-2").count(stall) == 1


def test_a_restarted_broker_is_rejoined_and_nothing_is_sent_late(
    fabric: Fabric, guard: Guard
) -> None:
    client, logged = Http(guard.url), len(guard.log)
    fabric.lab.kill("broker")
    until(lambda: "broker" in guard.log[logged:], "the loss to be noticed")
    refused = client.call(CLI, cli("ios-1", "show during outage"))
    assert refused.is_error and "was not sent" in refused.text
    assert client.call(CLI, cli("ios-1", "reload")).text.endswith("restart command.")

    fabric.lab.start("broker")
    wait_for_every_device(client, fabric)
    assert "show during outage" not in fabric.received()
    until(lambda: NAME in client.call(tool("get_status", "fastmcp")).text, "our own service")
