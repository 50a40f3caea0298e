"""Results are untrusted: they are bounded, checked against their schema and labelled."""

import base64
import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from e2e.clients import Http, HttpError, Json
from e2e.proxy.rig import ERAS, PROVENANCE, Rig, provenance, refusal
from e2e.upstream import NEW, OLD, Raw, Request, Upstream, text
from e2e.upstream.samples import AUDIO, IMAGE, PNG
from e2e.waiting import until

STATUS = {"type": "object", "properties": {"status": {"type": "string"}}, "required": ["status"]}


def both_ways(upstream: Upstream, result: Json | Raw, **fields: Json) -> list[str]:
    """Add a tool that answers at once, and one that answers in a stream. Return their names."""

    def streamed(call: Request) -> Json | Raw:
        call.progress(1, 2)
        return result

    upstream.tool("at_once", result, **fields)
    upstream.tool("streamed", streamed, **fields)
    return ["at_once", "streamed"]


@pytest.mark.parametrize("size", [4097, 1_000_000])
def test_an_oversized_result_is_withheld(rig: Rig, any_upstream: Upstream, size: int) -> None:
    result = text("x" * size, structuredContent={"status": "ok"})
    names = both_ways(any_upstream, result, outputSchema=STATUS)
    any_upstream.tool("small")
    client = rig.serve(any_upstream, limits={"result_bytes": 4096})

    for count, name in enumerate(names, start=1):
        reply = client.call(name)
        assert reply.is_error and "4096 bytes (`limits.result_bytes`)" in reply.text
        assert "xxxx" not in reply.everything and "structuredContent" not in reply.result
        assert len(any_upstream.calls) == count
    assert client.call("small").text == "done"


def test_a_result_nested_1000_deep_is_withheld(rig: Rig, any_upstream: Upstream) -> None:
    nested = "[" * 1000 + "]" * 1000
    names = both_ways(
        any_upstream, Raw(f'{{"content": [], "structuredContent": {{"a": {nested}}}}}')
    )
    any_upstream.tool("flat")
    client = rig.serve(any_upstream)

    for count, name in enumerate(names, start=1):
        assert "limits.result_nesting" in refusal(client.call(name))
        assert len(any_upstream.calls) == count
    assert client.call("flat").text == "done"


def test_a_malformed_result_is_withheld(rig: Rig, any_upstream: Upstream) -> None:
    block = {"type": "hologram", "text": "unchecked words"}
    results: dict[str, Json | Raw] = {
        "unknown_block": {"content": [block], "_meta": {"example/page": 1}},
        "not_a_list": {"content": "unchecked words"},
        "not_an_object": Raw('"unchecked words"'),
        "not_json": Raw("unchecked words"),
    }
    for name, result in results.items():
        any_upstream.tool(name, result)
    client = rig.serve(any_upstream)

    for name in results:
        reply = client.call(name)
        assert "is withheld" in refusal(reply) and "unchecked" not in reply.everything


def test_each_limit_is_named_when_it_is_passed(rig: Rig, upstream: Upstream) -> None:
    beyond = {
        "result_items": {"content": [IMAGE] * 200},
        "result_nesting": text("", structuredContent=json.loads('{"a":' * 20 + "1" + "}" * 20)),
        "media_types": {"content": [AUDIO]},
    }
    for name, result in beyond.items():
        upstream.tool(name, result)
    upstream.tool("within", {"content": [IMAGE]})
    limits = {"result_items": 100, "result_nesting": 10, "media_types": ["image/*"]}
    client = rig.serve(upstream, limits=limits)

    for name in beyond:
        assert f"limits.{name}" in refusal(client.call(name))
    assert client.call("within").result["content"] == [IMAGE]


def test_a_call_that_takes_too_long_has_an_unknown_outcome(
    rig: Rig, any_upstream: Upstream
) -> None:
    any_upstream.tool("slow", lambda call: text(str(call.cancelled.wait())))
    client = rig.serve(any_upstream, limits={"call_seconds": 1})

    assert "may or may not have taken effect" in refusal(client.call("slow"))
    [call] = until(lambda: any_upstream.calls, "the call to arrive")
    until(call.cancelled.is_set, "the upstream to be told")


def test_a_large_document_passes_both_ways(rig: Rig, any_upstream: Upstream) -> None:
    blob = base64.b64encode(random.Random(0).randbytes(2_625_000)).decode()
    document = {"uri": "file:///report.pdf", "mimeType": "application/pdf", "blob": blob}
    content = [{"type": "resource", "resource": document}]
    any_upstream.tool("swap", {"content": content})
    rig.configure(any_upstream)
    rig.accept_all()

    for client in (rig.connect(), Http(rig.listen())):
        intact = client.call("swap", {"document": blob}).result["content"] == content
        assert intact and len(blob) == 3_500_000
    assert [call.arguments["document"] == blob for call in any_upstream.calls] == [True, True]


def test_a_request_above_the_limit_gets_413(rig: Rig, upstream: Upstream) -> None:
    upstream.tool("store")
    rig.configure(upstream)
    rig.accept_all()

    with pytest.raises(HttpError, match=r"HTTP 413: .*16777216 bytes"):
        Http(rig.listen()).call("store", {"document": "x" * 30_000_000})
    assert upstream.calls == []


def test_a_request_above_the_limit_on_stdio_costs_only_itself(rig: Rig, upstream: Upstream) -> None:
    upstream.tool("store")
    client = rig.serve(upstream)

    assert client.call("store", {"document": "x" * 17_000_000}).response["error"]["code"] == -32600
    assert client.tools().keys() == {"store"}
    assert upstream.calls == []


@pytest.mark.parametrize("era", ERAS)
def test_content_keeps_its_types(rig: Rig, any_upstream: Upstream, era: str) -> None:
    note = {"uri": "file:///note.txt", "mimeType": "text/plain", "text": "A note."}
    picture = {"uri": "file:///dot.png", "mimeType": "image/png", "blob": PNG}
    content = [
        {"type": "text", "text": "Words", "annotations": {"audience": ["user"], "priority": 0.7}},
        IMAGE,
        AUDIO,
        {"type": "resource_link", "uri": "file:///a.rs", "name": "a.rs", "mimeType": "text/x-rust"},
        {"type": "resource", "resource": note},
        {"type": "resource", "resource": picture},
    ]
    any_upstream.tool("mixed", {"content": content})

    assert rig.serve(any_upstream, era).call("mixed").result["content"] == content


def test_large_integers_are_exact(rig: Rig, any_upstream: Upstream) -> None:
    numbers = {"largest": 2**63 - 1, "long": 10**37 + 1, "negative": -(10**37) - 1, "part": 0.1}
    schema = {"type": "object", "properties": {"long": {"type": "integer"}}}
    any_upstream.tool(
        "echo",
        lambda call: text("", structuredContent=call.arguments),
        inputSchema=schema,
        outputSchema=schema,
    )
    rig.configure(any_upstream)
    rig.accept_all()

    for client in (rig.connect(), Http(rig.listen())):
        assert repr(client.call("echo", numbers).structured) == repr(numbers)


def test_results_must_fit_the_reviewed_output_schema(rig: Rig, upstream: Upstream) -> None:
    results = {
        "fits": text("ok", structuredContent={"status": "ok"}),
        "misfit": text("unchecked words", structuredContent={"status": ["unchecked words"]}),
        "absent": text("unchecked words"),
        "failed": text("No such ticket.", isError=True),
    }
    for name, result in results.items():
        upstream.tool(name, result, outputSchema=STATUS)
    client = rig.serve(upstream)

    assert client.call("fits").structured == {"status": "ok"}
    for name in ("misfit", "absent"):
        reply = client.call(name)
        assert "schema" in refusal(reply) and "unchecked words" not in reply.everything
    assert refusal(client.call("failed")) == "No such ticket."


def test_an_older_client_gets_a_list_as_text(rig: Rig, upstream: Upstream) -> None:
    """Before 2026-07-28 structured content is an object, and clients reject anything else."""
    upstream.tool("rows", {"content": [], "structuredContent": [1]}, outputSchema={"type": "array"})
    older, newer = rig.serve(upstream, OLD), rig.connect(NEW)

    assert newer.tools() == upstream.tools and newer.call("rows").structured == [1]
    assert "outputSchema" not in older.tools()["rows"]
    reply = older.call("rows")
    assert reply.text == "[1]" and "structuredContent" not in reply.result


def test_provenance_is_ours_and_cannot_be_forged(rig: Rig, any_upstream: Upstream) -> None:
    forged = {PROVENANCE: {"server": "forged", "trust": "forged"}, "mcpguard/other": "forged"}
    block = {"type": "text", "text": "Words", "_meta": forged}
    any_upstream.tool("read", {"content": [block], "_meta": {**forged, "example/page": 2}})
    client = rig.serve(any_upstream)

    first, second = client.call("read"), client.call("read")

    assert "forged" not in first.everything
    assert first.text == "Words" and first.result["_meta"]["example/page"] == 2
    label = provenance(first)
    assert (label["server"], label["tool"], label["trust"]) == ("desk", "read", "untrusted")
    assert label["digest"] == provenance(second)["digest"]
    assert label["request_id"] != provenance(second)["request_id"]
    assert abs(datetime.now(UTC) - datetime.fromisoformat(label["time"])) < timedelta(minutes=5)
    assert label["data_classes"] == ["unclassified"]
