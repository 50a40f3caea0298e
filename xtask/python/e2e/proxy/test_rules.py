"""The worker's rules, with a server's name as `service` and a tool's as `task`."""

from e2e.clients import Json
from e2e.proxy.rig import Rig, refusal
from e2e.upstream import Upstream, text


def test_arguments_must_fit_the_reviewed_input_schema(rig: Rig, upstream: Upstream) -> None:
    schema = {"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]}
    upstream.tool("read", inputSchema=schema)
    client = rig.serve(upstream)

    assert "required" in refusal(client.call("read"))
    assert "integer" in refusal(client.call("read", {"id": "7"}))
    assert upstream.calls == []
    assert client.call("read", {"id": 7}).text == "done"
    assert [call.arguments for call in upstream.calls] == [{"id": 7}]


def test_policy_hides_a_tool_of_one_server(rig: Rig) -> None:
    servers = {"desk": rig.upstream(), "wiki": rig.upstream()}
    for upstream in servers.values():
        upstream.tool("read")
        upstream.tool("delete_all")
    policy = [{"service": "desk", "tasks": ["delete_*"], "action": "reject"}]
    client = rig.serve(servers, tools={"policy": policy})

    assert client.tools().keys() == {"desk__read", "wiki__read", "wiki__delete_all"}
    assert "not registered" in refusal(client.call("desk__delete_all"))
    assert servers["desk"].calls == []


def test_a_guardrail_stops_a_call_before_it_is_sent(rig: Rig, upstream: Upstream) -> None:
    upstream.tool("read")
    rule = {"field": "path", "type": "contains", "match": ".env", "message": "Not that file."}
    client = rig.serve(
        upstream, tools={"guardrails": [{"service": "desk", "task": "read", **rule}]}
    )

    assert "Not that file." in refusal(client.call("read", {"path": "app/.ENV"}))
    assert upstream.calls == []
    assert client.call("read", {"path": "app/main.py"}).text == "done"


def test_result_guardrails_cover_text_and_structure(rig: Rig, upstream: Upstream) -> None:
    words = "Badge 4711 opens the door."
    for name in ("replaced", "withheld", "limited", "free"):
        upstream.tool(name, text(words, structuredContent={"note": words}))
    rules: list[Json] = [
        {"task": "replaced", "type": "replace", "match": r"(Badge) \d+", "replace": r"\1 N"},
        {"task": "withheld", "type": "regex", "match": "opens the door"},
        {"task": "limited", "type": "limit", "limit": 10},
    ]
    scoped = [{"service": "desk", **rule} for rule in rules]
    client = rig.serve(upstream, tools={"result_guardrails": scoped})

    replaced = client.call("replaced")
    assert replaced.text == replaced.structured["note"] == "Badge N opens the door."
    assert "4711" not in client.call("withheld").everything
    assert "4711" not in client.call("limited").everything
    assert client.call("free").text == words


def test_a_misspelt_key_stops_the_proxy(rig: Rig, upstream: Upstream) -> None:
    rig.configure(upstream, tools={"guardrail": []})

    assert "did you mean `guardrails`" in rig.run("proxy", *rig.words, status=2).stderr
    assert upstream.starts == []
