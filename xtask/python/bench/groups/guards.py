"""The guards alone, beside NorFab's functions, under the rules of the installed `cli` task.

The commands are those that FakeNOS knows for IOS, and the secret-dense text is the lab's.
"""

import json
import logging
import random
import subprocess
import time
from collections.abc import Iterator
from functools import partial

from fakenos.core.nos import Nos
from fakenos.plugins.nos import nos_plugins
from norfab.core.worker import NORFAB_WORKER_TASKS
from norfab.workers.fastmcp_worker import fastmcp_worker as norfab
from norfab.workers.nornir_worker import cli_task  # noqa: F401 (declares the task)

from bench.client import Json, WrongAnswer
from bench.rig import Rig
from bench.table import BYTES_PER_SECOND, FACTOR, MB, SECONDS, Row, alternate
from lab.configs import CONFIGS

TASK = NORFAB_WORKER_TASKS["cli"]["schema"]
CALLS = 20_000
SIZE = 10 * MB
CUSTOMER = """\
!
interface TenGigabitEthernet0/1.{number}
 description Customer {name}, circuit {number}
 encapsulation dot1Q {number}
 vrf forwarding {name}
 ip address {net}.1 255.255.255.252
 ip access-group {name}-in in
 service-policy output shape-100m
!
ip access-list extended {name}-in
 10 permit tcp host {net}.2 host {net}.1 eq bgp
 20 deny ip any 192.0.2.0 0.0.0.255 log
 30 permit ip {net}.0 0.0.0.255 any
!
route-map {name}-in permit 10
 match ip address prefix-list {name}
 set community 64500:{number} additive
!
router bgp 64500
 address-family ipv4 vrf {name}
  neighbor {net}.2 remote-as 65001
  neighbor {net}.2 route-map {name}-in in
"""


class Guards:
    """Our guards, which time themselves in the `time_guards` example."""

    def __init__(self, rig: Rig) -> None:
        process = rig.start("examples/time_guards")
        assert process.stdin and process.stdout
        self._input, self._output = process.stdin, process.stdout
        print(json.dumps(TASK), file=self._input)

    def seconds(self, request: Json, least_count: int) -> float:
        print(json.dumps(request), file=self._input, flush=True)
        seconds, count = json.loads(self._output.readline())
        if count < least_count:
            raise WrongAnswer(f"the guards counted {count}, not {least_count} or more")
        return float(seconds)


def run(rig: Rig) -> Iterator[Row]:
    logging.disable(logging.WARNING)  # NorFab's functions would print each finding
    guards, stock = Guards(rig), Nos(filename=nos_plugins["cisco_ios"]).commands
    commands = [command for command in stock if command.startswith("show ")]
    commands = (commands * CALLS)[:CALLS]
    ordinary = configuration(SIZE)

    yield one_command(
        guards, "All guards on one command, for one host", commands, {"FL": ["cisco_ios"]}
    )
    yield one_command(guards, "The same, for hosts of three platforms", commands, {})
    yield throughput(guards, "Result rules and redaction, 10 MB of configuration", ordinary)
    dense = repeated("\n".join(CONFIGS.values()) + "\n", SIZE)
    yield throughput(guards, "The same, with a secret on every other line", dense)
    yield growth(guards, "Time for 8 times as many blank lines", "\n")
    yield growth(guards, "Time for one line 8 times as long", " ".join(ordinary[:MB].split()))

    rows = "".join(
        json.dumps({"command": c, "platform": "cisco_ios"}) + "\n" for c in commands * 10
    )
    seconds = command_seconds(rig, rows, "check", "--jsonl")
    yield Row("`mcpguard check --jsonl`, a row", SECONDS, seconds / rows.count("\n"))
    seconds = command_seconds(rig, ordinary, "redact")
    yield Row("`mcpguard redact`, 10 MB", BYTES_PER_SECOND, SIZE / seconds)


def configuration(size: int) -> str:
    """Make up a provider edge's configuration, in which one customer in five has a secret."""
    draw, customers = random.Random(1), []
    for number in range(size // len(CUSTOMER) * 2):
        net = f"10.{draw.randrange(256)}.{draw.randrange(256)}"
        name = "".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=draw.randrange(4, 12)))
        customers.append(CUSTOMER.format(number=number, net=net, name=name))
        if number % 5 == 0:
            customers.append(f"  neighbor {net}.2 password 7 {draw.getrandbits(96):024X}\n")
    return "".join(customers)[:size]


def repeated(text: str, size: int) -> str:
    return (text * (size // len(text) + 1))[:size]


def result_of(text: str) -> Json:
    return {"worker": {"result": {"host": {"show running-config": text}}, "diff": None}}


def one_command(guards: Guards, measure: str, commands: list[str], filters: Json) -> Row:
    calls = [{"commands": [command], **filters} for command in commands]
    details = {"hostname": "None", "port": "None", "groups": []}
    hosts = {"failed": False, "result": {name: {"platform": name, **details} for name in CONFIGS}}

    def in_norfab() -> float:
        rules, started = TASK["mcp"]["guardrails"], time.perf_counter()
        for call in calls:
            norfab.check_tool_call_guardrails("cli", "nornir", "cli", call, rules)
        return time.perf_counter() - started

    # A refusal may end early, so nearly all must pass.
    request = {"check": {"hosts": hosts, "calls": calls}}
    ours, peer = alternate(partial(guards.seconds, request, CALLS * 9 // 10), in_norfab, rounds=7)
    return Row(measure, SECONDS, ours / CALLS, peer / CALLS, bound=2e-6)


def throughput(guards: Guards, measure: str, text: str) -> Row:
    def in_norfab() -> float:
        rules, started = TASK["mcp"]["result_guardrails"], time.perf_counter()
        norfab.apply_task_result_guardrails("cli", "nornir", "cli", result_of(text), rules)
        return time.perf_counter() - started

    ours, peer = alternate(
        partial(guards.seconds, {"screen": result_of(text)}, 1), in_norfab, rounds=3
    )
    return Row(measure, BYTES_PER_SECOND, SIZE / ours, SIZE / peer, bound=100 * MB)


def growth(guards: Guards, measure: str, text: str) -> Row:
    requests = [{"screen": result_of(repeated(text, size))} for size in (MB, 8 * MB)]
    small, large = alternate(*(partial(guards.seconds, r, 0) for r in requests), rounds=5)
    return Row(f"{measure} (8 MB in {SECONDS.show(large)})", FACTOR, large / small, bound=12)


def command_seconds(rig: Rig, text: str, *words: str) -> float:
    """Time a whole run of the program, start included, with this text as its input."""
    path = rig.folder / "input"
    path.write_text(text)

    def once() -> float:
        with path.open() as stdin:
            started = time.perf_counter()
            if status := rig.start(
                "mcpguard", *words, stdin=stdin, stdout=subprocess.DEVNULL
            ).wait():
                raise WrongAnswer(f"mcpguard {words[0]} exited with {status}")
            return time.perf_counter() - started

    return alternate(once, rounds=3)[0]
