"""The protocol, apart from any transport."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from e2e.upstream.request import (
    META,
    NEW,
    InputRequired,
    Json,
    Raw,
    Request,
    RpcError,
    Session,
    notification,
    text,
)

Answer = Json | Raw | Callable[[Request], Json | Raw]

DONE = text("done")
IDENTITY = {"name": "scripted", "version": "1"}
CAPABILITIES = {
    "tools": {"listChanged": True},
    "prompts": {"listChanged": True},
    "completions": {},
}
RESOURCES = {"resources": {"listChanged": True, "subscribe": True}}


class Server:
    """Tests change the public fields at any time. Nothing is announced until they say so."""

    def __init__(self, era: str) -> None:
        self.era = era
        self.instructions = ""
        self.tools: dict[str, Json] = {}
        self.prompts: dict[str, Json] = {}
        self.resources: dict[str, Json] = {}
        self.templates: dict[str, Json] = {}
        self.page_size = 1000
        self.needs_handshake = True
        self.overrides: dict[str, Answer] = {}
        """Answers by method, in place of the proper ones."""
        self.received: list[Request] = []
        self.sessions: set[Session] = set()
        self.listeners: set[Request] = set()
        self._answers: dict[tuple[str, str], Answer] = {}

    def tool(self, name: str, answer: Answer = DONE, /, **fields: Any) -> Json:
        """Add a tool, and return its definition. A field that is None is left out."""
        fields = {"description": "A tool for tests.", "inputSchema": {"type": "object"}, **fields}
        self._answers["tool", name] = answer
        self.tools[name] = {"name": name} | {k: v for k, v in fields.items() if v is not None}
        return self.tools[name]

    def prompt(self, name: str, answer: Answer, /, **fields: Any) -> None:
        self._answers["prompt", name] = answer
        self.prompts[name] = {"name": name, "description": "A prompt for tests.", **fields}

    def resource(self, uri: str, answer: Answer, /, **fields: Any) -> None:
        """Add a resource or, if the URI has braces, a template."""
        self._answers["resource", uri] = answer
        listing, key = (self.templates, "uriTemplate") if "{" in uri else (self.resources, "uri")
        listing[uri] = {key: uri, "name": "sample", "description": "Data for tests.", **fields}

    def requests(self, method: str) -> list[Request]:
        return [request for request in self.received if request.method == method]

    @property
    def calls(self) -> list[Request]:
        return self.requests("tools/call")

    def is_heard(self, uri: str | None = None) -> bool:
        """Whether a change to the tools, or to this resource, would now reach anyone."""
        return bool(self._audience("tools", uri))

    def announce(self, kind: str = "tools") -> None:
        self._broadcast(kind, None, f"{kind}/list_changed", {})

    def announce_update(self, uri: str) -> None:
        self._broadcast("resources", uri, "resources/updated", {"uri": uri})

    def _audience(self, kind: str, uri: str | None) -> list[Request | Session]:
        def wants(asked: Json) -> bool:
            if uri:
                return uri in asked.get("resourceSubscriptions", [])
            return bool(asked.get(f"{kind}ListChanged"))

        listeners = [one for one in self.listeners.copy() if wants(one.params["notifications"])]
        sessions = [one for one in self.sessions.copy() if one.capabilities is not None]
        return [*listeners, *(s for s in sessions if s.push and uri in {None, *s.subscriptions})]

    def _broadcast(self, kind: str, uri: str | None, method: str, params: Json) -> None:
        for hearer in self._audience(kind, uri):
            if isinstance(hearer, Request):
                hearer.notify(method, **params, _meta=_subscription(hearer))
            elif push := hearer.push:
                push(notification(method, params))

    def accept(self, request: Request) -> bool:
        """Take in a message, in order of arrival. Return whether it needs a response."""
        session, message = request.session, request.message
        if not request.method:
            session.questions.pop(message["id"]).put(message)
            return False
        self.received.append(request)
        if request.method == "notifications/cancelled":
            with suppress(KeyError):
                session.running[request.params["requestId"]].cancelled.set()
        if "id" in message:
            session.running[message["id"]] = request
        return "id" in message

    def respond(self, request: Request) -> Json | str:
        envelope = {"jsonrpc": "2.0", "id": request.message["id"]}
        try:
            result = self._result(request)
        except RpcError as refusal:
            return {**envelope, "error": refusal.error}
        except InputRequired as questions:
            result = questions.result
        finally:
            request.session.running.pop(request.message["id"], None)
        if isinstance(result, Raw):
            return f'{json.dumps(envelope)[:-1]}, "result": {result}}}'
        if self.era == NEW:
            cacheable = request.method.endswith(("/list", "/read", "/discover"))
            hints = {"ttlMs": 0, "cacheScope": "private"} if cacheable else {}
            result = {"resultType": "complete", **hints, **result}
        return {**envelope, "result": result}

    def _result(self, request: Request) -> Json | Raw:
        if request.method in self.overrides:
            return _evaluate(self.overrides[request.method], request)
        if self.era == NEW:
            _check_meta(request)
        params = request.params
        about = {
            "capabilities": CAPABILITIES | (RESOURCES if self.resources | self.templates else {})
        }
        instructions = {"instructions": self.instructions} if self.instructions else {}

        match request.method, self.era == NEW:
            case "server/discover", True:
                meta = {f"{META}serverInfo": IDENTITY}
                return {"supportedVersions": [NEW], **about, **instructions, "_meta": meta}
            case "subscriptions/listen", True:
                return self._listen(request)
            case "initialize", False:
                request.session.capabilities = params["capabilities"]
                opening = {"protocolVersion": self.era, "serverInfo": IDENTITY}
                return {**opening, **about, **instructions}
            case _, False if self.needs_handshake and request.session.capabilities is None:
                raise RpcError(-32600, "The session has not been initialized")
            case "ping", False:
                return {}
            case "resources/subscribe", False:
                request.session.subscriptions.add(params["uri"])
                return {}
            case "resources/unsubscribe", False:
                request.session.subscriptions.discard(params["uri"])
                return {}
            case "tools/list", _:
                return self._page(request, "tools", self.tools)
            case "prompts/list", _:
                return self._page(request, "prompts", self.prompts)
            case "resources/list", _:
                return self._page(request, "resources", self.resources)
            case "resources/templates/list", _:
                return self._page(request, "resourceTemplates", self.templates)
            case "tools/call", _ if params["name"] in self.tools:
                return _evaluate(self._answers["tool", params["name"]], request)
            case "prompts/get", _ if params["name"] in self.prompts:
                return _evaluate(self._answers["prompt", params["name"]], request)
            case "tools/call" | "prompts/get", _:
                raise RpcError(-32602, "There is nothing of that name")
            case "resources/read", _:
                return self._read(request)
            case "completion/complete", _:
                return {"completion": {"values": [params["argument"]["value"] + "-completed"]}}
        raise RpcError(-32601, "Method not found")

    def _page(self, request: Request, key: str, listing: dict[str, Json]) -> Json:
        start = int(request.params.get("cursor") or 0)
        end = start + self.page_size
        more = {"nextCursor": str(end)} if end < len(listing) else {}
        return {key: list(listing.values())[start:end], **more}

    def _read(self, request: Request) -> Json | Raw:
        uri = request.params["uri"]
        for known in (*self.resources, *self.templates):
            if re.fullmatch("[^/]+".join(map(re.escape, re.split(r"{\w+}", known))), uri):
                return _evaluate(self._answers["resource", known], request)
        raise RpcError(-32602 if self.era == NEW else -32002, "No such resource", {"uri": uri})

    def _listen(self, request: Request) -> Json:
        asked, meta = request.params["notifications"], _subscription(request)
        request.notify("subscriptions/acknowledged", notifications=asked, _meta=meta)
        self.listeners.add(request)
        request.cancelled.wait()
        self.listeners.discard(request)
        return {"_meta": meta}


def _evaluate(answer: Answer, request: Request) -> Json | Raw:
    return answer(request) if callable(answer) else answer


def _subscription(listener: Request) -> Json:
    return {f"{META}subscriptionId": listener.message["id"]}


def _check_meta(request: Request) -> None:
    revision = request.meta.get(f"{META}protocolVersion")
    if revision is None or f"{META}clientCapabilities" not in request.meta:
        raise RpcError(-32602, "_meta must have the revision and the client's capabilities")
    if request.headers:
        routing = request.headers.get("mcp-protocol-version"), request.headers.get("mcp-method")
        if routing != (revision, request.method):
            raise RpcError(-32020, "The headers disagree with the body")
    if revision != NEW:
        raise RpcError(-32022, "Unsupported revision", {"supported": [NEW], "requested": revision})
