"""Our worker beside NorFab's FastMCP worker, in one real NorFab."""

import json
import time
from collections.abc import Iterator
from functools import partial

from bench.client import Client, Json, WrongAnswer
from bench.rig import Rig, memory, norfab_client
from bench.table import BYTES, MB, SECONDS, Row, alternate
from lab import Lab

IDLE_SECONDS = 10


def run(rig: Rig) -> Iterator[Row]:
    with rig.lab() as lab:
        state = lab.state
        name = state["external_worker"]["name"]
        server = rig.serve("worker", "--inventory", state["inventory"], "--name", name)
        pids = server.process.pid, state["pids"]["fastmcp-python"]
        yield idle_memory("Idle memory", *pids)

        clients = [Client(server.url), Client(state["mcp_url"])]
        yield rejected_call(clients)
        yield from get_version(clients, lab)
        yield from list_tools(clients)
        yield idle_memory("Idle memory, after these calls", *pids)


def idle_memory(measure: str, ours: int, peer: int) -> Row:
    time.sleep(IDLE_SECONDS)
    return Row(measure, BYTES, memory(ours), memory(peer), bound=30 * MB)


def rejected_call(clients: list[Client]) -> Row:
    def is_rejected(result: Json) -> bool:
        return result["isError"] and "rejected by guardrail" in result["content"][0]["text"]

    arguments = {"commands": ["show version", "configure terminal"]}
    sides = [c.timer("service_nornir__task_cli", arguments, is_rejected) for c in clients]
    ours, peer = alternate(*sides, rounds=10, each=20)
    return Row("A rejected call", SECONDS, ours, peer, factor=100)


def get_version(clients: list[Client], lab: Lab) -> Iterator[Row]:
    def both_answered(results: Json) -> bool:
        return [result["failed"] for result in results.values()] == [False, False]

    def is_right(result: Json) -> bool:
        return not result["isError"] and both_answered(result["structuredContent"])

    def directly() -> float:
        started = time.perf_counter()
        if not both_answered(results := direct.run_job("nornir", "get_version", workers="all")):
            raise WrongAnswer(results)
        return time.perf_counter() - started

    sides = [c.timer("service_nornir__task_get_version", {}, is_right) for c in clients]
    with norfab_client(lab) as direct:
        ours, peer, floor = alternate(*sides, directly, rounds=10, each=10)
    yield Row("Nornir's `get_version`", SECONDS, ours, peer, factor=2)
    yield Row("The same, beside NorFab's client with no MCP", SECONDS, ours, floor)


def list_tools(clients: list[Client]) -> Iterator[Row]:
    def seconds(client: Client) -> float:
        return client.request("tools/list", {})[0]

    lists = [client.request("tools/list", {})[1]["tools"] for client in clients]
    counts = " and ".join(str(len(tools)) for tools in lists)
    ours, peer = alternate(*(partial(seconds, client) for client in clients), rounds=5, each=5)
    yield Row(f"`tools/list`, of {counts} tools", SECONDS, ours, peer)
    ours, peer = (len(json.dumps(tools, separators=(",", ":"))) for tools in lists)
    yield Row("Its size", BYTES, ours, peer)
