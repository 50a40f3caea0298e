"""A worker of somebody's own service: `python -m e2e.plugin_worker INVENTORY NAME`.

It is built on NorFab's real worker class, and does what none of the lab's Nornir workers does.
"""

import sys
import threading
from typing import Any

import jsonschema
from norfab.core.inventory import NorFabInventory
from norfab.core.worker import Job, NFPWorker, Task
from norfab.models import Result
from pydantic import BaseModel, field_validator

from lab.configs import CONFIGS

INVENTORY, NAME = sys.argv[1:]
UNMARKED = "FAKE-unmarked"
"""A secret that only its absence can protect: no word or format marks it."""


def rule(kind: str, match: str) -> dict[str, Any]:
    return {"guardrails": [{"field": "text", "type": kind, "match": match}]}


class Count(Result):
    result: int


class Picky(BaseModel):
    word: str

    @field_validator("word")
    @classmethod
    def refuse(cls, word: str) -> str:
        raise ValueError(f"{word} will not do")


class PluginWorker(NFPWorker):
    @Task(mcp=rule("equals", NAME))
    def say(self, text: str) -> Result:
        """Each worker declares another rule: it rejects its own name."""
        return Result(result=text)

    @Task(mcp=rule("regex", "(unclosed"))
    def badly_guarded(self, text: str) -> Result:
        """Its rule does not compile."""
        return Result(result=text)

    @Task(mcp=False)
    def hidden(self) -> Result:
        """It is not for MCP."""
        return Result(result=True)

    @Task()
    def ask(self, job: Job) -> Result:
        """Asks its client a question."""
        return Result(result=job.request_input("Go ahead?", default=True, timeout=2))

    @Task()
    def spill(self, job: Job, platform: str) -> Result:
        """Puts a configuration into every place where a job can put text."""
        config = CONFIGS[platform]
        lines = config.splitlines()
        for message in [config, *lines]:
            job.event(message)
        places = {"text": config, "lines": lines, "keys": dict.fromkeys(lines)}
        return Result(result=places, messages=lines, errors=[config], diff=config)

    @Task()
    def crash(self, platform: str) -> Result:
        """Raises an error that quotes a configuration."""
        raise RuntimeError(f"cannot apply:\n{CONFIGS[platform]}")

    @Task(output=Count)
    def reject(self, validator: str) -> Result:
        """Has a value rejected that the caller never saw."""
        if validator == "jsonschema":
            jsonschema.validate({"word": UNMARKED}, {"properties": {"word": {"type": "integer"}}})
        if validator == "pydantic":
            Picky(word=UNMARKED)
        return Result(result=UNMARKED)  # which NorFab's check of the output rejects


if __name__ == "__main__":
    inventory = NorFabInventory(path=INVENTORY)
    endpoint = inventory.broker["endpoint"]
    PluginWorker(inventory, endpoint, b"plugin", NAME, threading.Event(), "WARNING").work()
