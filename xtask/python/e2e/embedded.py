"""The worker that talks SSH itself."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from e2e.clients import Http, Json, Reply
from e2e.process import Guard


@contextmanager
def serving(folder: Path, hosts: Json, *flags: str) -> Iterator[Http]:
    """Serve these Nornir hosts. `folder` is the worker's home, where it looks for known_hosts."""
    (folder / "hosts.yaml").write_text(json.dumps(hosts))
    words = ["worker", "--hosts", str(folder / "hosts.yaml"), "--listen", "0", *flags]
    env = dict.fromkeys(["SSH_AUTH_SOCK", "NORNIR_USERNAME", "NORNIR_PASSWORD"], "")
    with Guard(folder, *words, env={**env, "HOME": str(folder)}) as guard:
        yield Http(guard.url)


def outputs(reply: Reply, host: str) -> dict[str, str]:
    """What one host answered to each command, in a call that must have succeeded."""
    assert not reply.is_error, reply.text
    (answer,) = reply.structured.values()
    return dict(answer["result"][host])
