"""A raw stdio client of either era, which shows every message and can overlap its requests."""

import json
import threading

from e2e.clients import Client, Json, Reply, message
from e2e.process import Process
from e2e.upstream import NEW
from e2e.upstream.request import META
from e2e.waiting import PATIENCE


class Wire(Client):
    def __init__(self, process: Process, era: str, capabilities: Json) -> None:
        self.process, self.era, self.capabilities = process, era, capabilities
        self.received: list[Json] = []
        self._arrival = threading.Condition()
        self._ended = False
        threading.Thread(target=self._read, daemon=True).start()
        if era == NEW:
            self.greeting = self.request("server/discover").result
            return
        client = {"name": "e2e", "version": "0"}
        opening = {"protocolVersion": era, "capabilities": capabilities, "clientInfo": client}
        self.greeting = self.request("initialize", opening).result
        self.notify("initialized")

    def request(self, method: str, params: Json | None = None) -> Reply:
        return self.finish(self.begin(method, params))

    def begin(self, method: str, params: Json | None = None) -> int:
        """Send a request, and return its id."""
        sent = message(method, params)
        meta = sent["params"]["_meta"]
        meta[f"{META}clientCapabilities"] = self.capabilities
        if self.era != NEW:
            sent["params"]["_meta"] = {key: meta[key] for key in meta if not key.startswith(META)}
        self.send(sent)
        return int(sent["id"])

    def finish(self, number: int) -> Reply:
        """Wait for a response. The progress is what came ahead of it."""
        with self._arrival:
            self._arrival.wait_for(lambda: self.responses(number) or self._ended, PATIENCE)
        assert self.responses(number), f"request {number} got no response:\n{self.process.log}"
        response = self.responses(number)[0]
        earlier = self.received[: self.received.index(response)]
        steps = [one["params"] for one in earlier if one.get("method") == "notifications/progress"]
        words = [step.get("message", "") for step in steps if step["progressToken"] == number]
        return Reply(response, words)

    def responses(self, number: int) -> list[Json]:
        return [one for one in self.received if one.get("id") == number and "method" not in one]

    def heard(self, notification: str) -> list[Json]:
        """The parameters of each such notification so far."""
        method = f"notifications/{notification}"
        return [one.get("params", {}) for one in self.received if one.get("method") == method]

    def listen(self, *uris: str) -> None:
        """Ask, in the way of the era, to hear of changed lists and of these resources."""
        if self.era != NEW:
            for uri in uris:
                assert "result" in self.request("resources/subscribe", {"uri": uri}).response
            return
        lists = {f"{kind}ListChanged": True for kind in ("tools", "prompts", "resources")}
        asked = {**lists, **({"resourceSubscriptions": uris} if uris else {})}
        self.begin("subscriptions/listen", {"notifications": asked})
        with self._arrival:
            assert self._arrival.wait_for(
                lambda: self.heard("subscriptions/acknowledged"), PATIENCE
            ), self.received

    def notify(self, notification: str, **params: object) -> None:
        self.send({"jsonrpc": "2.0", "method": f"notifications/{notification}", "params": params})

    def send(self, sent: Json) -> None:
        print(json.dumps(sent), file=self.process.child.stdin, flush=True)

    def _read(self) -> None:
        for line in self.process.child.stdout or ():
            with self._arrival:
                self.received.append(json.loads(line))
                self._arrival.notify_all()
        with self._arrival:
            self._ended = True
            self._arrival.notify_all()
