"""An MCP server of either era, which a test scripts while it runs.

    with Upstream(OLD, "stdio") as upstream:
        upstream.tool("greet", lambda call: text(f"Hello, {call.arguments['name']}"))
        ...  # start a proxy with `upstream.words`, and call the tool
        assert len(upstream.calls) == 1

It lives in the test's process. Over stdio the proxy's child is `bridge.py`, which only copies
bytes, so that both transports are scripted with plain functions.
"""

from e2e.upstream.request import NEW, OLD, Raw, Request, RpcError, text
from e2e.upstream.transports import Upstream

__all__ = ["NEW", "OLD", "Raw", "Request", "RpcError", "Upstream", "text"]
