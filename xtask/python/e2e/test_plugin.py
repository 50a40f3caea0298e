"""A service of somebody's own: what it declares, what it asks, and the secrets that it spills."""

from collections.abc import Iterator

import pytest

from e2e.clients import Http
from e2e.fabric import Fabric, leaks, tool
from e2e.process import Guard
from e2e.waiting import until
from lab.configs import CONFIGS

WORKERS = ["plugin-1", "plugin-2"]
SAY = tool("say", "plugin")


@pytest.fixture(scope="module")
def guard(fabric: Fabric, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Guard]:
    policy = [{"service": "plugin", "tasks": ["*"], "action": "allow"}]
    with (
        fabric.peer("e2e.plugin_worker", WORKERS[0]),
        fabric.peer("e2e.plugin_worker", WORKERS[1]),
        fabric.join(tmp_path_factory.mktemp("plugin"), {"tools": {"policy": policy}}) as started,
    ):

        def both_answer() -> bool:
            reply = Http(started.url).call(SAY, {"text": "hello"})
            return not reply.is_error and list(reply.structured) == WORKERS

        until(both_answer, "both workers")
        yield started


@pytest.fixture
def client(guard: Guard) -> Http:
    return Http(guard.url)


def test_a_bad_rule_withholds_its_tool_alone(guard: Guard, client: Http) -> None:
    tools = client.tools()
    assert SAY in tools
    for task in ["badly_guarded", "hidden"]:
        assert tool(task, "plugin") not in tools
        assert "is not registered" in client.call(tool(task, "plugin")).text
    assert 'task "badly_guarded" of service "plugin" is withheld' in guard.log


def test_the_rules_of_workers_that_disagree_all_apply(fabric: Fabric, client: Http) -> None:
    with fabric.untouched("plugin"):
        for worker in WORKERS:
            assert "rejected by guardrail" in client.call(SAY, {"text": worker}).text


def test_a_task_without_a_profile_needs_consent(
    fabric: Fabric, guard: Guard, by_default: Http
) -> None:
    until(lambda: SAY in by_default.tools(), "the service to be noticed")
    with fabric.untouched("plugin"):
        assert "tools.policy" in by_default.call(SAY, {"text": "hello"}).text


def test_a_question_is_not_answered_on_the_callers_behalf(client: Http) -> None:
    reply = client.call(tool("ask", "plugin"))
    assert any("asks for input" in step and "Go ahead?" in step for step in reply.progress)
    assert reply.is_error and "Client input timed out" in reply.text


@pytest.mark.parametrize("platform", CONFIGS)
@pytest.mark.parametrize("task", ["spill", "crash"])
def test_no_secret_leaves_by_any_path(client: Http, task: str, platform: str) -> None:
    reply = client.call(tool(task, "plugin"), {"platform": platform})
    assert "REDACTED" in reply.text
    if task == "spill":
        assert any("REDACTED" in step for step in reply.progress)
    job = reply.structured[WORKERS[0]]["juuid"]
    details = client.call(tool("job_details", "plugin"), {"uuid": job, "events": True})
    assert "REDACTED" in details.text
    assert leaks(reply, details) == []


@pytest.mark.parametrize("validator", ["output", "pydantic", "jsonschema"])
def test_a_validation_error_does_not_echo_the_value(client: Http, validator: str) -> None:
    reply = client.call(tool("reject", "plugin"), {"validator": validator})
    answer = reply.structured[WORKERS[0]]
    assert reply.is_error and answer["errors"][0].startswith("ValidationError: ")
    details = client.call(tool("job_details", "plugin"), {"uuid": answer["juuid"], "events": True})
    assert "ValidationError" in details.text
    assert leaks(reply, details) == []
    assert ".py" not in reply.everything + details.everything
