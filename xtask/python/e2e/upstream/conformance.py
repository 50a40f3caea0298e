"""The tools, prompts and resources that the official conformance suite looks for by name."""

from e2e.upstream.request import ROOTS, Json, Request, RpcError, form, sampling, text
from e2e.upstream.samples import AUDIO, IMAGE, PNG
from e2e.upstream.server import Answer, Server

ASKS = "test_input_required_result_"
EVERY_QUESTION = {"elicitation": form("Who?"), "sampling": sampling("Say hello."), "roots": ROOTS}


def furnish(server: Server) -> None:
    _tools(server)
    _questions(server)
    _prompts(server)
    server.resource("test://static-text", lambda read: {"contents": [_note(read.params["uri"])]})
    picture = {"uri": "test://static-binary", "mimeType": "image/png", "blob": PNG}
    server.resource(picture["uri"], {"contents": [picture]})
    server.resource(
        "test://template/{id}/data", lambda read: {"contents": [_note(read.params["uri"])]}
    )


def _tools(server: Server) -> None:
    def with_progress(call: Request) -> Json:
        for done in (0, 50, 100):
            call.progress(done, 100)
        return text("finished")

    def needs_sampling(call: Request) -> Json:
        if "sampling" not in call.capabilities:
            raise RpcError(-32021, "Sampling is needed", {"requiredCapabilities": {"sampling": {}}})
        return text("finished")

    embedded = {"type": "resource", "resource": _note("test://embedded-resource")}
    server.tool("test_simple_text")
    server.tool("test_logging_tool")
    server.tool("test_image_content", {"content": [IMAGE]})
    server.tool("test_audio_content", {"content": [AUDIO]})
    server.tool("test_embedded_resource", {"content": [embedded]})
    server.tool("test_multiple_content_types", {"content": [_words("Three:"), IMAGE, embedded]})
    server.tool("test_error_handling", text("It failed, as it should.", isError=True))
    server.tool("test_tool_with_progress", with_progress)
    server.tool("test_missing_capability", needs_sampling)

    server.tool("comes_and_goes")
    server.prompt("comes_and_goes", _messages(_words("Hello.")))
    server.tool("test_trigger_tool_change", _toggle(server, "tools", server.tools))
    server.tool("test_trigger_prompt_change", _toggle(server, "prompts", server.prompts))


def _toggle(server: Server, kind: str, listing: dict[str, Json]) -> Answer:
    """Withdraws or restores an entry that was there for review, so a guard passes the news on."""
    entry = listing["comes_and_goes"]

    def toggle(_: Request) -> Json:
        if not listing.pop(entry["name"], None):
            listing[entry["name"]] = entry
        server.announce(kind)
        return text("changed")

    return toggle


def _questions(server: Server) -> None:
    def asking(questions: Json, state: str | None = None) -> Answer:
        return lambda call: text(f"state-ok {call.ask(questions, state)}")

    def in_two_rounds(call: Request) -> Json:
        if call.params.get("requestState") != "second":
            call.ask({"step1": form("Who?")}, "first")
        return text(str(call.ask({"step2": form("Which colour?", "color")}, "second")))

    def what_the_client_can_answer(call: Request) -> Json:
        questions = {kind: ask for kind, ask in EVERY_QUESTION.items() if kind in call.capabilities}
        return text(str(call.ask(questions)))

    confirm = {"confirm": form("Go ahead?", "ok", "boolean")}
    server.tool("test_streaming_elicitation", asking(confirm))
    server.tool(f"{ASKS}elicitation", asking({"user_name": form("Who?")}))
    server.tool(f"{ASKS}sampling", asking({"capital_question": sampling("Name a capital.")}))
    server.tool(f"{ASKS}list_roots", asking({"client_roots": ROOTS}))
    server.tool(f"{ASKS}request_state", asking(confirm, "handed-out"))
    server.tool(f"{ASKS}tampered_state", asking(confirm, "handed-out"))
    server.tool(f"{ASKS}multiple_inputs", asking(EVERY_QUESTION, "handed-out"))
    server.tool(f"{ASKS}multi_round", in_two_rounds)
    server.tool(f"{ASKS}capabilities", what_the_client_can_answer)


def _prompts(server: Server) -> None:
    def required(*names: str) -> list[Json]:
        return [{"name": name, "required": True} for name in names]

    def embedding(get: Request) -> Json:
        return _messages({"type": "resource", "resource": _note(get.arguments["resourceUri"])})

    def asking(get: Request) -> Json:
        return _messages(_words(str(get.ask({"user_context": form("About what?", "context")}))))

    server.prompt("test_simple_prompt", _messages(_words("Hello.")))
    server.prompt("test_prompt_with_image", _messages(IMAGE, _words("What is this?")))
    server.prompt(
        "test_prompt_with_arguments",
        lambda get: _messages(_words(str(get.arguments))),
        arguments=required("arg1", "arg2"),
    )
    server.prompt(
        "test_prompt_with_embedded_resource", embedding, arguments=required("resourceUri")
    )
    server.prompt(f"{ASKS}prompt", asking)


def _words(words: str) -> Json:
    return {"type": "text", "text": words}


def _note(uri: str) -> Json:
    return {"uri": uri, "mimeType": "text/plain", "text": f"A note at {uri}"}


def _messages(*blocks: Json) -> Json:
    return {"messages": [{"role": "user", "content": block} for block in blocks]}
