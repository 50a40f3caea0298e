"""In NorFab, jobs that overlap on a host swap their commands. Through us none overlap."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from e2e.clients import Http, Json
from e2e.fabric import CLI, Fabric, cli, outputs, tool
from e2e.waiting import until

CALLERS = 16


def test_each_concurrent_caller_gets_its_own_answer(by_default: Http, fabric: Fabric) -> None:
    # The same host by different filters, and overlapping sets of hosts.
    targets: list[tuple[Json, list[str]]] = [
        ({"FL": ["ios-1"]}, ["ios-1"]),
        ({"FB": "ios-*"}, ["ios-1", "ios-2"]),
        ({"FR": "os-1"}, ["eos-1", "ios-1", "junos-1"]),
        ({"FL": ["ios-2"]}, ["ios-2"]),
    ]

    def call(number: int) -> None:
        (filters, hosts), command = targets[number % len(targets)], f"show caller {number}"
        reply = by_default.call(CLI, {"commands": [command], **filters})
        assert outputs(reply) == {h: {command: f"logged, not executed: {command}"} for h in hosts}
        assert fabric.received().count(command) == len(hosts)

    with ThreadPoolExecutor(CALLERS) as callers:
        list(callers.map(call, range(CALLERS)))


def test_a_concurrent_dry_run_never_reaches_a_device(by_default: Http, fabric: Fabric) -> None:
    commands = [f"show {kind} {n}" for n in range(CALLERS // 2) for kind in ("real", "rehearsal")]

    def call(command: str) -> None:
        reply = by_default.call(CLI, cli("ios-1", command, dry_run="rehearsal" in command))
        assert not reply.is_error and command in reply.text

    before = len(fabric.received("ios-1"))
    with ThreadPoolExecutor(CALLERS) as callers:
        list(callers.map(call, commands))
    arrived = [line for line in fabric.received("ios-1")[before:] if line.startswith("show")]
    assert sorted(arrived) == commands[::2]


def test_a_busy_host_holds_up_nothing_else(by_default: Http, fabric: Fabric) -> None:
    with ThreadPoolExecutor() as callers, fabric.stalling("ios-1") as stall:
        slow = callers.submit(by_default.call, CLI, cli("ios-1", stall))
        fabric.wait_for_line("ios-1", stall)
        assert "ios-2" in outputs(by_default.call(CLI, cli("ios-2", "show clock")))
        assert not by_default.call(tool("get_nornir_hosts")).is_error
        assert not slow.done()
    assert not slow.result().is_error


def test_a_host_stays_taken_after_a_timeout(fabric: Fabric, tmp_path: Path) -> None:
    with fabric.join(tmp_path, {"job_timeout": 4}) as guard:
        client = Http(guard.url)
        with fabric.stalling("ios-1") as stall:
            # Without a `read_timeout` of its own, the job would soon give up too.
            timed_out = client.call(CLI, cli("ios-1", stall, read_timeout=600))
            assert timed_out.is_error
            answer = timed_out.structured["nornir-worker-1"]
            assert answer["status"] == "timeout"
            assert "may still be running" in answer["errors"][0]

            fabric.wait_for_line("ios-1", stall)
            with fabric.untouched():
                assert "Nothing was sent" in client.call(CLI, cli("ios-1", "show second")).text

        def third() -> Json | None:
            reply = client.call(CLI, cli("ios-1", "show third"))
            return None if reply.is_error else outputs(reply)

        answered = until(third, "the host to be free")
        assert answered == {"ios-1": {"show third": "logged, not executed: show third"}}
    assert fabric.received("ios-1").count(stall) == 1
    assert "show second" not in fabric.received("ios-1")
