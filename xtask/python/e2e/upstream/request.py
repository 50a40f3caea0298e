"""What a scripted tool, prompt or resource is given, and what it can answer."""

import itertools
import queue
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from e2e.waiting import PATIENCE

Json = dict[str, Any]
Send = Callable[[Json | str], None]
"""Writes one message. A string goes out as it is."""

OLD, NEW = "2025-11-25", "2026-07-28"
META = "io.modelcontextprotocol/"

_question_numbers = itertools.count(1)


class Raw(str):
    """A result that is already JSON text."""


class RpcError(Exception):
    """Answers the request with a JSON-RPC error."""

    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        self.error = {"code": code, "message": message, **({"data": data} if data else {})}


class InputRequired(Exception):
    """Ends a 2026-07-28 request with questions, for the client to answer in its next try."""

    def __init__(self, questions: Json, state: str | None) -> None:
        self.result = {"resultType": "input_required", "inputRequests": questions}
        if state:
            self.result["requestState"] = state


@dataclass(eq=False)
class Session:
    """A stdio connection, an HTTP session, or one stateless request."""

    push: Send | None = None
    hang_up: Callable[[], None] = lambda: None
    capabilities: Json | None = None
    """The client's, once there has been a handshake."""
    subscriptions: set[str] = field(default_factory=set)
    running: dict[int | str, "Request"] = field(default_factory=dict)
    questions: dict[str, queue.Queue[Json]] = field(default_factory=dict)


@dataclass(eq=False)
class Request:
    """A request or notification, as it was received."""

    message: Json
    session: Session
    send: Send
    headers: dict[str, str] = field(default_factory=dict)
    cancelled: threading.Event = field(default_factory=threading.Event)

    @property
    def method(self) -> str:
        return str(self.message.get("method", ""))

    @property
    def params(self) -> Json:
        return self.message.get("params") or {}

    @property
    def arguments(self) -> Json:
        return self.params.get("arguments") or {}

    @property
    def meta(self) -> Json:
        return self.params.get("_meta") or {}

    @property
    def capabilities(self) -> Json:
        return self.session.capabilities or self.meta.get(f"{META}clientCapabilities") or {}

    def notify(self, method: str, **params: Any) -> None:
        self.send(notification(method, params))

    def progress(self, done: float, total: float, message: str = "") -> None:
        if (token := self.meta.get("progressToken")) is not None:
            words = {"message": message} if message else {}
            self.notify("progress", progressToken=token, progress=done, total=total, **words)

    def ask(self, questions: Json, state: str | None = None) -> Json:
        """Return the client's answer to each question, asked in the way of the era."""
        if self.session.capabilities is not None:
            return {key: self._ask_in_session(question) for key, question in questions.items()}
        answers = self.params.get("inputResponses") or {}
        if not all(isinstance(answers.get(key), dict) for key in questions):
            raise InputRequired(questions, state)
        if state and self.params.get("requestState") != state:
            raise RpcError(-32602, "This is not the state that was handed out")
        return answers

    def _ask_in_session(self, question: Json) -> Json:
        name = f"question-{next(_question_numbers)}"
        answers = self.session.questions[name] = queue.Queue()
        self.send({"jsonrpc": "2.0", "id": name, **question})
        try:
            answer = answers.get(timeout=PATIENCE)
        except queue.Empty:
            raise RpcError(-32603, "The question got no answer") from None
        if "error" in answer:
            raise RpcError(-32603, f"The question was refused: {answer['error']['message']}")
        return dict(answer["result"])


def notification(method: str, params: Json) -> Json:
    return {"jsonrpc": "2.0", "method": f"notifications/{method}", "params": params}


def text(words: str, **fields: Any) -> Json:
    """A tool's result with one block of text."""
    return {"content": [{"type": "text", "text": words}], **fields}


def form(message: str, name: str = "name", kind: str = "string") -> Json:
    """A question for the user, with one field."""
    schema = {"type": "object", "properties": {name: {"type": kind}}, "required": [name]}
    params = {"message": message, "requestedSchema": schema}
    return {"method": "elicitation/create", "params": params}


def sampling(message: str) -> Json:
    """A question for the client's model."""
    messages = [{"role": "user", "content": {"type": "text", "text": message}}]
    return {"method": "sampling/createMessage", "params": {"messages": messages, "maxTokens": 20}}


ROOTS = {"method": "roots/list", "params": {}}
