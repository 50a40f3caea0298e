"""The worker in a real NorFab, as the official clients and an operator's settings meet it."""

import json
from collections.abc import Iterator
from pathlib import Path

import pytest

from e2e import official
from e2e.clients import Client, Http, HttpError, Json, message
from e2e.fabric import CLI, Fabric, cli, tool
from e2e.process import Guard

REJECTED = f"MCP tool call '{CLI}' rejected by guardrail\n"
TROUBLESHOOT = f"{CLI}__prompt_troubleshoot"

# Results of every outer shape. The official clients check each against the tool's outputSchema.
READING_CALLS: list[tuple[str, Json]] = [
    (CLI, {"commands": "show clock"}),
    (CLI, cli("ios-1", "show clock", to_dict=False, add_details=True)),
    (CLI, cli("ios-1", "show clock", dry_run=True)),
    (CLI, cli("no-such-host", "show clock")),
    (tool("parse_textfsm"), cli("ios-1", "show clock")),
    (tool("parse_ttp"), {"FL": ["ios-1"], "get": "inventory"}),
    (tool("get_nornir_hosts"), {}),
    (tool("get_nornir_hosts"), {"details": True}),
    (tool("list_tasks"), {"brief": True}),
    (tool("list_tasks"), {"name": "echo"}),
    (tool("get_remotes", "filesharing"), {}),
    (tool("get_tools", "fastmcp"), {"brief": True}),
    (tool("get_prompts", "fastmcp"), {}),
    *((tool(task), {}) for task in ["errdisabled_hosts_list", "get_watchdog_connections"]),
    *((tool("get_status", service), {}) for service in ["filesharing", "fastmcp"]),
    *(
        (tool(task, service), {})
        for service in ["nornir", "filesharing", "workflow"]
        for task in ["echo", "get_inventory", "get_stats", "get_worker_status", "job_list"]
    ),
    *((tool("get_version", service), {}) for service in ["workflow", "fastmcp"]),
]


@pytest.fixture(
    scope="module",
    params=[(era, transport) for era in official.ERAS for transport in ("http", "stdio")],
    ids="-".join,
)
def client(
    request: pytest.FixtureRequest,
    fabric: Fabric,
    default_worker: Guard,
    tmp_path_factory: pytest.TempPathFactory,
) -> Iterator[Client]:
    (era, transport), folder = request.param, tmp_path_factory.mktemp("client")
    if transport == "http":
        connection = official.over_http(era, folder, default_worker.url)
    else:
        connection = official.over_stdio(era, folder, *fabric.worker(), "--stdio")
    with connection as connected:
        yield connected


def test_a_safe_command_runs_and_reports_progress(client: Client) -> None:
    reply = client.call(CLI, cli("ios-1", "show version"))
    assert not reply.is_error
    assert "Cisco IOS" in reply.structured["nornir-worker-1"]["result"]["ios-1"]["show version"]
    assert json.loads(reply.text) == reply.structured
    assert any(step.startswith("nornir-worker-1: ") for step in reply.progress)
    assert any("show version" in step for step in reply.progress)


def test_the_declared_rules_reject_before_any_job(client: Client, fabric: Fabric) -> None:
    reboot = "MCP guardrail rejected a reboot, reload, or restart command."
    configure = "MCP guardrail rejected a configuration mode command."
    cases: list[tuple[Json, str]] = [
        ({"commands": ["reboot"]}, reboot),
        ({"commands": ["configure terminal"]}, configure),
        ({"commands": ["conf t"]}, configure),
        ({"commands": "conf t"}, configure),
        ({"commands": ["show version", "conf t"]}, configure),
        ({"commands": ["reboot"], "dry_run": True}, reboot),
    ]
    with fabric.untouched():
        for arguments, why in cases:
            reply = client.call(CLI, arguments)
            assert (reply.is_error, reply.text) == (True, REJECTED + why)


def test_results_fit_the_published_output_schemas(client: Client) -> None:
    tools = client.tools()
    for name, arguments in READING_CALLS:
        reply = client.call(name, arguments)
        assert "outputSchema" in tools[name]
        assert not reply.is_error, (name, reply.text)
        assert reply.structured


def test_tools_are_listed_without_their_guardrails(client: Client) -> None:
    tools = client.tools()
    assert tools[CLI]["annotations"]["title"] == "Run CLI Commands"
    assert "MCP guardrail rejected" not in json.dumps(tools)
    assert tool("run_shell_cmd") not in tools


def test_prompts_are_listed_and_filled_in(client: Client) -> None:
    assert TROUBLESHOOT in [p["name"] for p in client.request("prompts/list").result["prompts"]]
    arguments = {"symptom": "BGP is down {{ 6 * 7 }}"}
    filled = client.request("prompts/get", {"name": TROUBLESHOOT, "arguments": arguments})
    assert arguments["symptom"] in filled.result["messages"][0]["content"]["text"]
    unfilled = client.request("prompts/get", {"name": TROUBLESHOOT})
    assert "`symptom` is required" in unfilled.response["error"]["message"]


def test_a_rejection_is_logged_without_its_arguments(default_worker: Guard) -> None:
    assert Http(default_worker.url).call(CLI, {"commands": ["reload in 4242"]}).is_error
    assert "service='nornir', task='cli', field='commands', type='regex'" in default_worker.log
    assert "reload in 4242" not in default_worker.log


@pytest.mark.parametrize("disable_builtin", [False, True])
def test_inventory_rules_add_to_the_declared_ones(
    fabric: Fabric, tmp_path: Path, disable_builtin: bool
) -> None:
    ours = {"service": "nornir", "task": "cli", "field": "commands", "type": "contains"}
    rules = [{**ours, "match": "TECH", "message": "Too slow."}, {**ours, "task": "x", "match": "x"}]
    settings = {"tools": {"guardrails": rules, "disable_builtin_guardrails": disable_builtin}}
    with fabric.join(tmp_path, settings) as guard:
        client = Http(guard.url)
        with fabric.untouched():
            assert client.call(CLI, cli("ios-1", "show tech")).text == REJECTED + "Too slow."
        assert client.call(CLI, cli("ios-1", "reload", dry_run=True)).is_error != disable_builtin
        assert "guardrails[1]" in guard.log  # it matches no task


def test_policy_hides_tools_and_prompts_before_guardrails(fabric: Fabric, tmp_path: Path) -> None:
    policy = [
        {"service": "nornir", "tasks": ["get_nornir_hosts"], "action": "allow"},
        {"service": "*", "tasks": ["*"], "action": "reject"},
    ]
    with fabric.join(tmp_path, {"tools": {"policy": policy}}) as guard, fabric.untouched():
        client = Http(guard.url)
        assert list(client.tools()) == [tool("get_nornir_hosts")]
        assert client.request("prompts/list").result["prompts"] == []
        assert "error" in client.request("prompts/get", {"name": TROUBLESHOOT}).response
        for command in ["show version", "reload"]:
            assert "is not registered" in client.call(CLI, cli("ios-1", command)).text


@pytest.mark.parametrize("era", official.ERAS)
def test_result_guardrails_replace_withhold_and_limit(
    fabric: Fabric, tmp_path: Path, era: str
) -> None:
    rules: list[Json] = [
        {"type": "limit", "limit": 20_000},
        {"type": "replace", "match": r"(\d) UTC", "replace": r"\1Z"},
        {"type": "regex", "match": "Configuration register", "message": "Not for you."},
    ]
    scoped = [{"service": "nornir", "task": "cli", **rule} for rule in rules]
    worker = fabric.worker({"tools": {"result_guardrails": scoped}})
    with official.over_stdio(era, tmp_path, *worker, "--stdio") as client:
        assert ".000Z" in client.call(CLI, cli("ios-1", "show clock")).text

        withheld = client.call(CLI, cli("ios-1", "show version")).structured["nornir-worker-1"]
        assert withheld["result"] == "Not for you."
        details = client.call(tool("job_details"), {"uuid": withheld["juuid"]})
        assert "Configuration register" not in details.everything

        omitted = client.call(CLI, cli("ios-1", "show lab config 40"))
        assert "a guardrail allows 20000" in omitted.text
        assert "hostname" not in omitted.everything


@pytest.mark.parametrize(
    ("value", "why"),
    [
        ("1e999", "too large for a 64-bit float"),
        ("1" + "0" * 30, "does not fit in 64 bits"),
        ("[" * 100 + "]" * 100, "levels deep"),
        ("[" * 5000 + "]" * 5000, "recursion limit"),
    ],
    ids=["infinite", "huge", "deep", "deeper"],
)
def test_json_that_would_stop_a_worker_is_refused(
    by_default: Http, fabric: Fabric, value: str, why: str
) -> None:
    echo = tool("echo")
    call = message("tools/call", {"name": echo, "arguments": {"raise_error": "VALUE"}})
    with fabric.untouched():
        try:
            answer = by_default.post(json.dumps(call).replace('"VALUE"', value), "tools/call", echo)
            assert why in answer.everything
        except HttpError as error:
            assert why in str(error)
    assert not by_default.call(echo).is_error


@pytest.mark.parametrize("header", [{"Origin": "http://example.net"}, {"Host": "example.net"}])
def test_a_foreign_origin_or_host_is_turned_away(default_worker: Guard, header: Json) -> None:
    with pytest.raises(HttpError, match="HTTP 403"):
        Http(default_worker.url, headers=header).tools()
