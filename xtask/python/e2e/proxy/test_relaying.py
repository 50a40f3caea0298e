"""What passes between a client and a server of any era, besides a call and its result."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

from e2e.clients import Http, Json, message
from e2e.proxy.rig import ERAS, Rig, refusal
from e2e.upstream import OLD, Request, RpcError, Upstream, text
from e2e.waiting import PATIENCE, until

URI = "test://notes/1"
NOTE = {"contents": [{"uri": URI, "mimeType": "text/plain", "text": "A note."}]}


@pytest.mark.parametrize("era", ERAS)
def test_prompts_resources_and_completion(rig: Rig, any_upstream: Upstream, era: str) -> None:
    def messages(name: str) -> list[Json]:
        return [{"role": "user", "content": {"type": "text", "text": f"Greet {name}."}}]

    any_upstream.instructions = "Notes are numbered."
    any_upstream.prompt(
        "greet",
        lambda get: {"messages": messages(get.arguments["name"])},
        arguments=[{"name": "name"}],
    )
    any_upstream.resource("test://index", NOTE)
    any_upstream.resource("test://notes/{number}", NOTE)
    client = rig.serve(any_upstream, era)

    assert "Notes are numbered." in client.greeting["instructions"]
    greeting = client.request("prompts/get", {"name": "greet", "arguments": {"name": "Ada"}})
    assert greeting.result["messages"] == messages("Ada")
    resources = client.request("resources/list").result["resources"]
    assert resources == [*any_upstream.resources.values()]
    templates = client.request("resources/templates/list").result["resourceTemplates"]
    assert templates == [*any_upstream.templates.values()]
    assert client.request("resources/read", {"uri": URI}).result["contents"] == NOTE["contents"]
    missing = client.request("resources/read", {"uri": "test://missing"}).response["error"]
    assert missing["code"] == (-32002 if era == OLD else -32602)
    for ref in (
        {"type": "ref/prompt", "name": "greet"},
        {"type": "ref/resource", "uri": "test://notes/{number}"},
    ):
        asked = {"ref": ref, "argument": {"name": "name", "value": "A"}}
        completion = client.request("completion/complete", asked).result["completion"]
        assert completion["values"] == ["A-completed"]


@pytest.mark.parametrize("era", ERAS)
def test_progress_comes_in_order_before_the_result(
    rig: Rig, any_upstream: Upstream, era: str
) -> None:
    def steps(call: Request) -> Json:
        for step in range(1, 51):
            call.progress(step * 2, 100, f"step {step}")
        return text("done")

    any_upstream.tool("work", steps)
    client = rig.serve(any_upstream, era)

    assert client.call("work").progress == [f"step {step}" for step in range(1, 51)]
    figures = [(step["progress"], step["total"]) for step in client.heard("progress")]
    assert figures == [(step * 2, 100) for step in range(1, 51)]


@pytest.mark.parametrize("era", ERAS)
def test_cancelling_tells_the_upstream(rig: Rig, any_upstream: Upstream, era: str) -> None:
    any_upstream.tool("slow", lambda call: text(str(call.cancelled.wait())))
    any_upstream.tool("quick")
    client = rig.serve(any_upstream, era)
    number = client.begin("tools/call", {"name": "slow"})
    [call] = until(lambda: any_upstream.calls, "the call to arrive")

    client.notify("cancelled", requestId=number)

    until(call.cancelled.is_set, "the upstream to be told")
    client.process.wait_for_log(r"(?i)slow.*unknown|unknown.*slow")
    assert client.call("quick").text == "done"
    assert len(any_upstream.calls) == 2


def test_hanging_up_on_http_tells_the_upstream(rig: Rig, upstream: Upstream) -> None:
    upstream.tool("slow", lambda call: text(str(call.cancelled.wait())))
    rig.configure(upstream)
    rig.accept_all()
    client = Http(rig.listen())
    headers = client.headers | {"Mcp-Method": "tools/call", "Mcp-Name": "slow"}
    body = json.dumps(message("tools/call", {"name": "slow"}))

    with closing(HTTPConnection(client.url.netloc)) as connection:
        connection.request("POST", client.url.path, body, headers)
        [call] = until(lambda: upstream.calls, "the call to arrive")

    until(call.cancelled.is_set, "the upstream to be told")


@pytest.mark.parametrize("era", ERAS)
def test_a_subscriber_hears_of_its_resource_alone(
    rig: Rig, any_upstream: Upstream, era: str
) -> None:
    any_upstream.resource(URI, NOTE)
    client = rig.serve(any_upstream, era)
    client.listen(URI)
    until(lambda: any_upstream.is_heard(URI), "the proxy to subscribe")

    any_upstream.announce_update("test://notes/2")
    any_upstream.announce_update(URI)

    updates = until(lambda: client.heard("resources/updated"), "the update")
    assert [update["uri"] for update in updates] == [URI]
    until(any_upstream.is_heard, "the proxy to listen")
    any_upstream.resource("test://notes/2", NOTE)
    any_upstream.announce("resources")
    until(lambda: client.heard("resources/list_changed"), "news of the list")


def test_answers_never_cross_when_every_id_is_1(rig: Rig, any_upstream: Upstream) -> None:
    names = [f"client {number}" for number in range(24)]
    all_arrived = threading.Barrier(len(names))

    def echo(call: Request) -> Json:
        all_arrived.wait(PATIENCE)
        call.progress(1, 1, call.arguments["name"])
        return text(call.arguments["name"])

    any_upstream.tool("echo", echo)
    rig.configure(any_upstream)
    rig.accept_all()
    client = Http(rig.listen())

    def ask(name: str) -> tuple[int, str, list[str]]:
        params = {"name": "echo", "arguments": {"name": name}, "_meta": {"progressToken": 1}}
        body = json.dumps({**message("tools/call", params), "id": 1})
        reply = client.post(body, "tools/call", "echo")
        return reply.response["id"], reply.text, reply.progress

    with ThreadPoolExecutor(len(names)) as pool:
        assert list(pool.map(ask, names)) == [(1, name, [name]) for name in names]


@pytest.mark.parametrize("era", ERAS)
def test_a_method_that_cannot_be_guarded_is_refused(rig: Rig, upstream: Upstream, era: str) -> None:
    upstream.tool("read")
    upstream.overrides["example/run"] = text("ran")
    client = rig.serve(upstream, era)

    assert client.request("example/run").response["error"]["code"] == -32601
    assert upstream.requests("example/run") == []


def test_a_protocol_error_gets_through(rig: Rig, any_upstream: Upstream) -> None:
    def fails(_: Request) -> Json:
        raise RpcError(-32602, "There is no ticket 7")

    any_upstream.tool("read", fails)

    assert "There is no ticket 7" in refusal(rig.serve(any_upstream).call("read"))
    assert len(any_upstream.calls) == 1


def test_arguments_that_belong_in_headers_are_put_there(rig: Rig) -> None:
    upstream = rig.upstream(transport="http")
    region = {"type": "string", "x-mcp-header": "Region"}
    upstream.tool("query", inputSchema={"type": "object", "properties": {"region": region}})

    assert rig.serve(upstream, OLD).call("query", {"region": "north"}).text == "done"
    assert upstream.calls[0].headers["mcp-param-region"] == "north"


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_older_server_is_not_taken_for_a_new_one(rig: Rig, transport: str) -> None:
    upstream = rig.upstream("2025-06-18", transport)
    upstream.needs_handshake = False
    upstream.tool("read")

    assert rig.serve(upstream).call("read").text == "done"
    assert upstream.received[0].method == "server/discover"
    assert upstream.calls[0].session.capabilities is not None, "the call had no handshake"


def test_a_new_server_that_starts_slowly_is_not_taken_for_an_older_one(
    rig: Rig, upstream: Upstream
) -> None:
    def after_the_proxy_gives_up(_: Request) -> Json:
        del upstream.overrides["server/discover"]
        until(lambda: upstream.requests("initialize"), "the older handshake")
        return {"supportedVersions": [upstream.era], "capabilities": {}}

    upstream.overrides["server/discover"] = after_the_proxy_gives_up
    upstream.tool("read")

    assert rig.serve(upstream).call("read").text == "done"
