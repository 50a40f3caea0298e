"""End-to-end tests of the `mcpguard` binary, run by `cargo xtask e2e [PYTEST ARGUMENTS]`.

    with Guard(tmp_path, "worker", "--hosts", hosts, "--listen", "0") as guard:
        reply = Http(guard.url).call("service_nornir__task_cli", {"commands": ["reload"]})
    assert reply.is_error and "rejected" in guard.log

`process` runs the binary. `clients` has quick raw MCP clients, and `official` the official ones
behind the same interface. `fabric` is a real NorFab. Tests wait with `waiting.until`, never sleep.
"""
