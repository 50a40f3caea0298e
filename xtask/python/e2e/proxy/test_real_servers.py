"""The official clients get the same answers from real servers through the proxy as directly."""

import base64
import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from e2e import official
from e2e.clients import Client, Json
from e2e.proxy.rig import NOTICE, PROVENANCE, Rig
from e2e.upstream.request import META
from e2e.upstream.samples import PNG
from e2e.waiting import until
from lab import venvs

PROJECT = Path(__file__).parents[4]
Step = tuple[str, Json]


@dataclass
class Visit:
    """A server, and what to ask of it."""

    command: list[str | Path]
    steps: list[Step]
    env: dict[str, str] = field(default_factory=dict)


def call(tool: str, **arguments: object) -> Step:
    return "tools/call", {"name": tool, "arguments": arguments}


def node_server(name: str, *arguments: str | Path) -> list[str | Path]:
    package = venvs.node_peers() / f"node_modules/@modelcontextprotocol/server-{name}"
    return [venvs.node(), package / "dist/index.js", *arguments]


def filesystem(data: Path) -> Visit:
    (data / "dot.png").write_bytes(base64.b64decode(PNG))
    note = str(data / "note.md")
    steps = [
        call("write_file", path=note, content="# Café\r\n\tOne\n"),
        call("edit_file", path=note, edits=[{"oldText": "One", "newText": "Two"}]),
        call("read_text_file", path=note),
        call("read_media_file", path=str(data / "dot.png")),
        call("directory_tree", path=str(data)),
        call("read_text_file", path=str(data / "missing")),
    ]
    return Visit(node_server("filesystem", data), steps)


def memory(data: Path) -> Visit:
    router = {"name": "r1", "entityType": "router", "observations": ["Runs BGP"]}
    steps = [
        call("create_entities", entities=[router]),
        call("search_nodes", query="BGP"),
        call("delete_entities", entityNames=["r1"]),
        call("read_graph"),
    ]
    return Visit(node_server("memory"), steps, {"MEMORY_FILE_PATH": str(data / "memory.jsonl")})


def everything(_: Path) -> Visit:
    """Its gzip tool fetches a URL, and must never be called."""
    steps = [
        call("echo", message="Hello"),
        call("get-sum", a=1.5, b=2),
        call("get-tiny-image"),
        call("get-annotated-message", messageType="success", includeImage=True),
        call("get-resource-links", count=2),
        call("get-structured-content", location="Chicago"),
        call("trigger-long-running-operation", duration=0.2, steps=2),
        ("prompts/list", {}),
        ("prompts/get", {"name": "args-prompt", "arguments": {"city": "Oslo"}}),
        ("resources/list", {}),
        ("resources/templates/list", {}),
        ("resources/read", {"uri": "demo://resource/static/document/architecture.md"}),
    ]
    return Visit(node_server("everything", "stdio"), steps)


def git(data: Path) -> Visit:
    when = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2026-01-01T00:00:00Z")
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    (data / "a.txt").write_text("one\n")
    for words in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Add a file"]):
        subprocess.run(["git", *who, *words], cwd=data, env=os.environ | when, check=True)
    (data / "a.txt").write_text("two\n")
    steps = [
        *(call(f"git_{tool}", repo_path=str(data)) for tool in ("status", "diff_unstaged", "log")),
        call("git_show", repo_path=str(data), revision="HEAD"),
        call("git_show", repo_path=str(data), revision="missing"),
    ]
    return Visit([venvs.python_servers(), "-m", "mcp_server_git"], steps)


def time(_: Path) -> Visit:
    steps = [
        call("convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Tokyo"),
        call("get_current_time", timezone="Nowhere/Land"),
    ]
    return Visit([venvs.python_servers(), "-m", "mcp_server_time", "--local-timezone=UTC"], steps)


@pytest.mark.parametrize("era", official.ERAS)
@pytest.mark.parametrize("server", [filesystem, memory, everything, git, time])
def test_answers_are_the_same_as_direct(
    rig: Rig, server: Callable[[Path], Visit], era: str
) -> None:
    def fresh() -> Visit:
        shutil.rmtree(data := rig.folder / "data", ignore_errors=True)
        data.mkdir()
        return server(data)

    visit = fresh()
    env = {**visit.env, "DRIVER_ANSWERS": "elicitation"}
    with official.direct(era, rig.folder, *visit.command, env=env) as client:
        direct = answers(client, visit)
    assert sum("result" in one and not one["result"].get("isError") for one in direct) >= 2

    fresh()
    rig.words = [*(f"--env={name}" for name in visit.env), "--", *visit.command]
    rig.run("review", "--accept-all", *rig.words, env=visit.env)
    with official.over_stdio(era, rig.folder, "proxy", *rig.words, env=env) as client:
        until(lambda: NOTICE not in client.tools(), "the server to start")
        for proxied, expected in zip(answers(client, visit), direct, strict=True):
            assert proxied == expected


def answers(client: Client, visit: Visit) -> list[Json]:
    """What each step gives, without provenance, the server's own name, and today's date."""
    seen = []
    for method, params in [("tools/list", {}), *visit.steps]:
        reply = client.request(method, params)
        result = reply.response.get("result", {})
        for tool in result.get("tools", []):
            tool.pop("execution", None)  # about tasks, which are not relayed
        meta = result.pop("_meta", {})
        kept = {key: meta[key] for key in meta.keys() - {PROVENANCE, f"{META}serverInfo"}}
        whole = json.dumps({**reply.response, "meta": kept, "progress": reply.progress})
        seen.append(json.loads(re.sub(r"\d{4}-\d\d-\d\dT|\w+day\b", "", whole)))
    return seen


SAMPLES_ON_PURPOSE = (
    "crates/guardrail-core/src/redaction/mod.rs",
    "crates/guardrail-core/src/screen/mod.rs",
    "crates/guardrail-core/src/screen/rules/languages.rs",
    "crates/guardrail-core/src/screen/tests.rs",
    "crates/guardrail-core/tests/redaction.rs",
    "crates/host-wrapper/src/server.rs",
    "crates/host-wrapper/tests/host.rs",
    "crates/nornir-cli-defaults/tests/reader/verdicts.rs",
    "docs/screen.md",
    "xtask/python/e2e/proxy/rig.py",
    "xtask/python/e2e/proxy/test_screen.py",
)
"""Files that hold credentials or injected instructions, to describe or test the screen."""


def test_ordinary_files_come_back_unchanged(rig: Rig) -> None:
    log = rig.folder / "service.log"
    log.write_bytes(
        b"2026-03-01T10:00:01Z \x1b[32mINFO\x1b[0m token refreshed for user=ada ttl=3600\r\n"
        b"Mar  1 10:00:02 gw sshd[812]: Failed password for invalid user admin from 192.0.2.7\n"
        b'192.0.2.9 - - [01/Mar/2026:10:00:03 +0000] "GET /login?next=/keys HTTP/1.1" 302 0\n'
        b"WARN ignoring previous configuration: system prompt timed out after 30s\n"
        b"\x1b[1;31mERROR\x1b[0m trace=4bf92f3577b34da6a3ce929d0e0e4736 secret not found\n"
    )
    patterns = ["*.md", "docs/**/*.md", "crates/**/*.rs", "xtask/src/*.rs", "xtask/python/**/*.py"]
    files = [file for pattern in patterns for file in PROJECT.glob(pattern)]
    assert len(files) > 100
    rig.words = ["--", *node_server("filesystem", PROJECT, rig.folder)]
    rig.accept_all()
    client = rig.connect()
    until(lambda: NOTICE not in client.tools(), "the server to start")

    changed = [
        str(file).removeprefix(f"{PROJECT}/")
        for file in [log, *files]
        if client.call("read_text_file", {"path": str(file)}).text != file.read_bytes().decode()
    ]

    unexpected = [name for name in changed if name not in SAMPLES_ON_PURPOSE]
    assert not unexpected, f"false alarms, or else samples for SAMPLES_ON_PURPOSE: {unexpected}"
