"""`mcpguard worker --hosts`, beside NorFab's MCP and Nornir workers on the same devices."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import yaml
from nornir.plugins.inventory.simple import SimpleInventory

from bench.client import Client, Json, WrongAnswer
from bench.rig import Rig, Server, memory, norfab_client
from bench.table import BYTES, MB, SECONDS, Row, alternate

FLEET = 200
INVENTORY = 10_000


def run(rig: Rig) -> Iterator[Row]:
    yield from one_device(rig)
    yield from many_devices(rig)
    yield large_inventory(rig)


def one_device(rig: Rig) -> Iterator[Row]:
    [simulated] = yaml.safe_load(start_devices(rig, count=1, delay_ms=0).read_text()).values()
    with rig.lab() as lab:
        with norfab_client(lab) as direct:
            host = {"action": "create_host", "name": "sim", **simulated}
            direct.run_job("nornir", "runtime_inventory", workers=["nornir-worker-1"], kwargs=host)
        port = lab.state["devices"]["ios-1"]["port"]
        hosts = {
            "sim": simulated,
            "ios-1": {**simulated, **lab.state["device_login"], "port": port},
        }
        server = serve(rig, write_hosts(rig, hosts))

        clients = [Client(server.url), Client(lab.state["mcp_url"])]
        for name, kind in [("sim", "`device-sim`"), ("ios-1", "FakeNOS")]:
            sides = [show_version(client, 1, {"FL": [name]}) for client in clients]
            ours, peer = alternate(*sides, rounds=5, each=4)
            yield Row(f"A warm `show version` on {kind}", SECONDS, ours, peer, factor=10)


def many_devices(rig: Rig) -> Iterator[Row]:
    server = serve(rig, start_devices(rig, count=FLEET, delay_ms=100))
    [seconds] = alternate(show_version(Client(server.url), FLEET, {}), rounds=9)
    yield Row(f"The same on {FLEET} devices that each take 100 ms", SECONDS, seconds, bound=1)
    yield Row("Peak memory for those", BYTES, memory(server.process.pid, "VmHWM"), bound=150 * MB)


def large_inventory(rig: Rig) -> Row:
    def host(number: int) -> Json:
        login = {"username": "netops", "password": f"FAKE-{number}"}
        data = {"site": f"site-{number % 97}", "tags": ["edge", f"rack-{number % 41}"]}
        return {"hostname": f"r{number}.example", "platform": "ios", **login, "data": data}

    path = write_hosts(rig, {f"r{number}": host(number) for number in range(INVENTORY)})

    def until_listed() -> float:
        started = time.perf_counter()
        client = Client(serve(rig, path).url)
        client.timer(
            "service_nornir__task_get_nornir_hosts", {}, lambda r: len(hosts_in(r)) == INVENTORY
        )
        return time.perf_counter() - started

    [ours] = alternate(until_listed, rounds=3)
    # Nornir's own loader runs once, as it takes many seconds.
    started, absent = time.perf_counter(), str(rig.folder / "absent.yaml")
    if len(SimpleInventory(str(path), absent, absent).load().hosts) != INVENTORY:
        raise WrongAnswer("Nornir did not load every host")
    peer = time.perf_counter() - started
    return Row(f"Start and list {INVENTORY:,} hosts", SECONDS, ours, peer, bound=1)


def start_devices(rig: Rig, count: int, delay_ms: int) -> Path:
    """Return the inventory of some newly started `device-sim` devices."""
    folder = rig.folder / f"devices-{count}"
    fleet = rig.start("examples/fleet", "--count", count, "--delay-ms", delay_ms, "--dir", folder)
    if not (fleet.stdout and fleet.stdout.readline().startswith("ready")):
        raise RuntimeError("the simulated devices did not start")
    return folder / "hosts.yaml"


def write_hosts(rig: Rig, hosts: Json) -> Path:
    path = rig.folder / f"hosts-{len(hosts)}.yaml"
    path.write_text(yaml.safe_dump(hosts))
    return path


def serve(rig: Rig, hosts: Path) -> Server:
    return rig.serve("worker", "--hosts", hosts, "--accept-new-host-keys")


def hosts_in(result: Json) -> list[str]:
    """Return the hosts that a result is about, unless it reports a failure."""
    answers = result.get("structuredContent", {}).values()
    return [host for answer in answers if not answer["failed"] for host in answer["result"]]


def show_version(client: Client, hosts: int, filters: Json) -> Callable[[], float]:
    def is_right(result: Json) -> bool:
        return len(hosts_in(result)) == hosts and "Cisco IOS" in result["content"][0]["text"]

    return client.timer(
        "service_nornir__task_cli", {"commands": "show version", **filters}, is_right
    )
