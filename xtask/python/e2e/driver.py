"""Runs MCP operations with the official client: `python -m e2e.driver URL | COMMAND...`.

Each line of input is `{"method": ..., "params": ...}`, and gives a line of output with `progress`
and `result` or `error`. The era is that of the installed `mcp`. DRIVER_TOKEN is a bearer token.
DRIVER_ANSWERS names the questions that it takes from a server: elicitation, sampling or roots.
"""

import asyncio
import json
import os
import sys
from contextlib import AsyncExitStack
from typing import Any

import mcp
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client


class Driver:
    def __init__(self) -> None:
        self.client: Any = None
        self.revision = ""
        self.tool_changes = 0
        self.progress: list[str] = []

    async def connect(self, stack: AsyncExitStack, target: list[str]) -> None:
        enter = stack.enter_async_context
        if target[0].startswith("http://"):
            token = os.environ.get("DRIVER_TOKEN")
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            http = await enter(create_mcp_http_client(headers))
            transport = streamable_http_client(target[0], http_client=http)
        else:
            transport = stdio_client(
                mcp.StdioServerParameters(command=target[0], args=target[1:], env=dict(os.environ))
            )

        handlers = {
            "message_handler": self.heard,
            **answering(os.environ.get("DRIVER_ANSWERS", "")),
        }
        if not hasattr(mcp, "Client"):
            read, write, *_ = await enter(transport)
            self.client = await enter(mcp.ClientSession(read, write, **handlers))
            self.revision = (await self.client.initialize()).protocolVersion
            return
        self.client = await enter(mcp.Client(transport, **handlers))
        self.revision = self.client.protocol_version
        # From this revision on, a client hears only what it asks for.
        if self.revision >= "2026-07-28" and self.client.server_capabilities.tools.list_changed:
            await enter(self.client.listen(tools_list_changed=True))

    async def heard(self, message: Any) -> None:
        method = getattr(getattr(message, "root", message), "method", None)
        self.tool_changes += method == "notifications/tools/list_changed"

    async def progressed(self, _done: float, _total: float | None, message: str | None) -> None:
        self.progress.append(message or "")

    async def perform(self, method: str, params: dict[str, Any]) -> Any:
        client = self.client
        if method == "driver/status":
            return {"revision": self.revision, "tool_changes": self.tool_changes}
        operations = {
            "tools/list": client.list_tools,
            "tools/call": lambda: client.call_tool(**params, progress_callback=self.progressed),
            "prompts/list": client.list_prompts,
            "prompts/get": lambda: client.get_prompt(**params),
            "resources/list": client.list_resources,
            "resources/templates/list": client.list_resource_templates,
            "resources/read": lambda: client.read_resource(params["uri"]),
        }
        result = await operations[method]()
        return result.model_dump(mode="json", by_alias=True, exclude_none=True)

    async def answer(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        self.progress = []
        try:
            outcome = {"result": await self.perform(method, params)}
        except Exception as error:  # the server's error, or the client's objection to a result
            outcome = {"error": {"type": type(error).__name__, "message": str(error)}}
        return {**outcome, "progress": self.progress}


def answering(kinds: str) -> dict[str, Any]:
    """The client's callbacks. A question is answered with its own words, to show what was asked."""

    async def elicit(_context: Any, asked: Any) -> Any:
        return mcp.types.ElicitResult(action="accept", content={"name": asked.message})

    async def sample(_context: Any, asked: Any) -> Any:
        said = asked.messages[-1].content
        return mcp.types.CreateMessageResult(role="assistant", content=said, model="echo")

    async def list_roots(_context: Any) -> Any:
        return mcp.types.ListRootsResult(roots=[mcp.types.Root(uri="file:///project")])

    callbacks: dict[str, dict[str, Any]] = {
        "elicitation": {"elicitation_callback": elicit},
        "sampling": {"sampling_callback": sample},
        "roots": {"list_roots_callback": list_roots},
    }
    return {name: call for kind in kinds.split() for name, call in callbacks[kind].items()}


async def main() -> None:
    driver = Driver()
    async with AsyncExitStack() as stack:
        await driver.connect(stack, sys.argv[1:])
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(json.dumps(await driver.answer(**json.loads(line))), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
