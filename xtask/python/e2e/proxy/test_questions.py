"""A server that asks for input in the middle of a call."""

import json

import pytest

from e2e import official
from e2e.clients import Json
from e2e.proxy.rig import ERAS, LINKS, PROVENANCE, Rig, refusal
from e2e.upstream import NEW, OLD, Request, Upstream, text
from e2e.upstream.request import ROOTS, form, sampling
from e2e.waiting import until

EVERYTHING: Json = {"elicitation": {}, "sampling": {}, "roots": {}}


def interview(call: Request) -> Json:
    questions = {"user": form("Who is it?"), "model": sampling("Say hello."), "roots": ROOTS}
    return text("answered", structuredContent=call.ask(questions, "handed-out"))


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("era", official.ERAS)
def test_questions_and_answers_get_through(rig: Rig, era: str, transport: str) -> None:
    servers = {f"server{number}": rig.upstream(*link) for number, link in enumerate(LINKS)}
    for upstream in servers.values():
        upstream.tool("interview", interview)
    allowed = {"sampling": True, "roots": True}
    rig.configure({name: upstream.entry | allowed for name, upstream in servers.items()})
    rig.accept_all()
    answering = {"DRIVER_ANSWERS": "elicitation sampling roots"}
    client = rig.enter_context(
        official.over_stdio(era, rig.folder, "proxy", *rig.words, env=answering)
        if transport == "stdio"
        else official.direct(era, rig.folder, rig.listen(), env=answering)
    )

    for name, upstream in servers.items():
        answers = client.call(f"{name}__interview").structured
        # The driver answers a question by repeating it.
        assert answers["user"]["content"]["name"] == f"The MCP server '{name}' asks: Who is it?"
        assert answers["model"]["content"]["text"] == "Say hello."
        assert answers["roots"]["roots"] == [{"uri": "file:///project"}]
        assert len(upstream.calls) == (2 if upstream.era == NEW else 1)


@pytest.mark.parametrize("era", ERAS)
def test_sampling_and_roots_are_off_by_default(rig: Rig, any_upstream: Upstream, era: str) -> None:
    any_upstream.tool("sample", lambda call: text(str(call.ask({"a": sampling("Say hello.")}))))
    any_upstream.tool("roots", lambda call: text(str(call.ask({"a": ROOTS}))))
    rig.configure(any_upstream)
    rig.accept_all()
    client = rig.connect(era, EVERYTHING)

    for name in any_upstream.tools:
        assert "Sampling and roots are off" in refusal(client.call(name))
    assert "Say hello." not in json.dumps(client.received)
    assert all(call.capabilities.keys() <= {"elicitation"} for call in any_upstream.calls)


@pytest.mark.parametrize("era", ERAS)
def test_a_client_is_not_asked_what_it_cannot_answer(
    rig: Rig, any_upstream: Upstream, era: str
) -> None:
    any_upstream.tool("ask", lambda call: text(str(call.ask({"a": form("Who is it?")}))))
    client = rig.serve(any_upstream, era)

    assert refusal(client.call("ask"))
    assert "Who is it?" not in json.dumps(client.received)


@pytest.mark.parametrize("era", ERAS)
def test_a_question_has_provenance(rig: Rig, any_upstream: Upstream, era: str) -> None:
    question = sampling("Say hello.")
    question["params"]["_meta"] = {PROVENANCE: {"server": "forged"}}
    any_upstream.tool("sample", lambda call: text(str(call.ask({"a": question}))))
    rig.configure({"desk": {**any_upstream.entry, "sampling": True}})
    rig.accept_all()
    client = rig.connect(era, EVERYTHING)

    client.begin("tools/call", {"name": "sample"})

    [asked] = until(lambda: [m for m in client.received if "Say hello." in str(m)], "the question")
    assert asked["params" if era == OLD else "result"]["_meta"][PROVENANCE]["server"] == "desk"
    assert "forged" not in str(asked)


def test_an_answer_resumes_only_the_call_that_asked(rig: Rig) -> None:
    upstream = rig.upstream(OLD)
    upstream.tool("ask", lambda call: text(str(call.ask({"a": form("Who is it?")}))))
    upstream.tool("other")
    rig.configure(upstream)
    rig.accept_all()
    client = rig.connect(NEW, EVERYTHING)
    asked = client.call("ask").result
    answer = {"action": "accept", "content": {"name": "Ada"}}
    retry = {
        "name": "ask",
        "arguments": {},
        "inputResponses": dict.fromkeys(asked["inputRequests"], answer),
        "requestState": asked["requestState"],
    }

    forged = client.request("tools/call", {**retry, "requestState": asked["requestState"] + "0"})
    assert refusal(forged)
    assert "Ada" not in client.request("tools/call", {**retry, "name": "other"}).everything
    assert "Ada" in client.request("tools/call", retry).text
    assert refusal(client.request("tools/call", retry))
    assert [call.params["name"] for call in upstream.calls].count("ask") == 1
