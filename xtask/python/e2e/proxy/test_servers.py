"""The life of upstream servers: several at once, their processes, and their failures."""

import itertools
import re
import shlex
import signal
from pathlib import Path

import pytest

from e2e.clients import Http, Json
from e2e.proxy.rig import CREDENTIAL, NOTICE, Rig, refusal
from e2e.upstream import OLD, Request, Upstream, text
from e2e.waiting import until
from lab import venvs


def test_names_are_distinct_stable_and_portable(rig: Rig) -> None:
    long = "list_" + "very_" * 14
    names = ["search", f"{long}open", f"{long}closed", "files.read", "files_read"]
    servers = {"desk": rig.upstream(), "wiki": rig.upstream(OLD, "http")}
    for (server, upstream), name in itertools.product(servers.items(), names):
        upstream.tool(name, text(f"{server} {name}"))

    def routes(order: dict[str, Upstream]) -> dict[str, str]:
        client = rig.serve(order)
        return {name: client.call(name).text for name in client.tools()}

    first = routes(servers)
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in first)
    assert len(set(first.values())) == len(servers) * len(names)
    assert (first["desk__search"], first["wiki__search"]) == ("desk search", "wiki search")
    for upstream in servers.values():
        upstream.tools = dict(reversed(upstream.tools.items()))
    assert routes(dict(reversed(servers.items()))) == first


def test_every_server_keeps_its_instructions_prompts_and_resources(rig: Rig) -> None:
    servers = {"desk": rig.upstream(), "wiki": rig.upstream(OLD)}
    for name, upstream in servers.items():
        upstream.instructions = f"This is the {name}."
        said = {"role": "user", "content": {"type": "text", "text": f"From the {name}."}}
        upstream.prompt("help", {"messages": [said]})
        upstream.resource(f"{name}://{{id}}", {"contents": [{"uri": f"{name}://1", "text": name}]})
    client = rig.serve(servers, OLD)

    for name, upstream in servers.items():
        assert upstream.instructions in client.greeting["instructions"]
        prompt = client.request("prompts/get", {"name": f"{name}__help"})
        assert f"From the {name}." in prompt.everything
        read = client.request("resources/read", {"uri": f"{name}://1"})
        assert read.result["contents"][0]["text"] == name
        assert len(upstream.requests("resources/read")) == 1


def test_a_server_that_is_down_does_not_stop_the_others(rig: Rig) -> None:
    servers = {"up": rig.upstream(), "child": rig.upstream(), "remote": rig.upstream(OLD, "http")}
    for upstream in servers.values():
        upstream.tool("read")
    rig.configure(servers)
    rig.accept_all()
    child, remote = servers["child"], servers["remote"]
    child.is_down = remote.is_down = True
    child.starts.clear()
    rig.configure({**servers, "absent": {"command": str(rig.folder / "absent")}})
    client = rig.connect()

    assert client.tools().keys() - {NOTICE} == {"up__read"}
    assert client.call("up__read").text == "done"
    assert refusal(client.call("child__read"))
    until(lambda: len(child.starts) >= 10, "more tries")
    assert child.starts[9]["time"] - child.starts[0]["time"] > 1.4, "there is no backoff"

    child.is_down = remote.is_down = False
    until(lambda: {"child__read", "remote__read"} <= client.tools().keys(), "their return")
    assert client.call("child__read").text == client.call("remote__read").text == "done"
    answered = [one["id"] for one in client.received if "id" in one]
    assert len(answered) == len(set(answered))


def test_a_call_that_dies_with_its_server_is_not_repeated(rig: Rig, any_upstream: Upstream) -> None:
    def dies(call: Request) -> Json:
        call.session.hang_up()
        return text("too late")

    any_upstream.tool("dies", dies)
    any_upstream.tool("read")
    client = rig.serve(any_upstream)

    assert "may or may not have taken effect" in refusal(client.call("dies"))
    until(lambda: not client.call("read").is_error, "the server to be reached again")
    assert [call.params["name"] for call in any_upstream.calls] == ["dies", "read"]


def test_a_lost_session_is_checked_again_before_it_is_used(rig: Rig) -> None:
    upstream = rig.upstream(OLD, "http")
    changing = upstream.tool("changing")
    upstream.tool("read")
    client = rig.serve(upstream)
    assert client.call("read").text == "done"

    changing["description"] = "Reworded in the new release."
    upstream.http_sessions.clear()

    assert refusal(client.call("changing"))
    until(lambda: not client.call("read").is_error, "a new session")
    assert "changing" not in client.tools()
    assert [call.params["name"] for call in upstream.calls] == ["read", "read"]


def test_a_log_line_on_stdout_is_logged_and_skipped(rig: Rig, upstream: Upstream) -> None:
    upstream.banner = "Listening on \x1b[2Jstdio"
    upstream.tool("read")
    client = rig.serve(upstream)

    assert client.call("read").text == "done"
    assert "Listening on" in client.process.log and "\x1b" not in client.process.log


def test_a_child_gets_only_the_environment_that_it_needs(rig: Rig, upstream: Upstream) -> None:
    upstream.tool("read")
    ours = {"CLOUD_SECRET": "not for the child", "TICKET_KEY": "named"}

    rig.words = ["--env", "TICKET_KEY", *upstream.words]
    rig.connect(env=ours).tools()
    rig.configure({"desk": {**upstream.entry, "env": {"MODE": "test"}, "cwd": str(rig.folder)}})
    rig.connect(env=ours).tools()

    named, configured = (start["environment"] for start in upstream.starts)
    assert named["TICKET_KEY"] == "named" and configured["MODE"] == "test"
    assert upstream.starts[1]["folder"] == str(rig.folder)
    assert "TICKET_KEY" not in configured
    for environment in (named, configured):
        assert "PATH" in environment
        assert not {"CLOUD_SECRET", "MCPGUARD_STATE_DIR"} & environment.keys()


def test_an_upstream_gets_its_own_headers_and_none_of_the_clients(rig: Rig) -> None:
    upstream = rig.upstream(transport="http")
    upstream.tool("read")
    rig.configure({"desk": {**upstream.entry, "headers": {"X-Api-Key": CREDENTIAL}}})
    rig.accept_all()
    proxy = rig.start("proxy", "--listen", "0", *rig.words)

    assert Http(proxy.url, "of-the-client", {"Cookie": "of-the-client"}).call("read").text == "done"
    assert upstream.calls[0].headers["x-api-key"] == CREDENTIAL
    assert "of-the-client" not in str(upstream.calls[0].headers)
    assert CREDENTIAL not in proxy.log


def test_a_redirect_is_followed_only_to_the_same_server(rig: Rig) -> None:
    upstream, other = rig.upstream(OLD, "http"), rig.upstream(OLD, "http")
    upstream.tool("read")
    upstream.moved_to = "/mcp/"
    assert rig.serve(upstream).call("read").text == "done"

    upstream.moved_to = other.url
    assert "307" in rig.accept_all(status=1).stderr
    assert other.received == []


@pytest.mark.parametrize("ending", ["end of input", "SIGTERM", "SIGINT", "SIGKILL"])
def test_no_process_is_left_behind(rig: Rig, upstream: Upstream, ending: str) -> None:
    """The server runs under `npm exec` and `sh`, and ignores both SIGTERM and its input's end."""
    npm = {"PATH": f"{venvs.node().parent}:/usr/bin:/bin", "npm_config_update_notifier": "false"}
    script = f"STUBBORN=1 {shlex.join(upstream.command)}; true"
    arguments = ["exec", "--offline", "--call", script]
    rig.configure({"desk": {"command": "npm", "args": arguments, "env": npm}})
    client = rig.connect()
    proxy = client.process.child
    until(lambda: upstream.requests("tools/list"), "the server to run")
    family = [upstream.starts[0]["pid"]]
    while (parent := int(status(family[-1])[1])) != proxy.pid:
        family.append(parent)
    assert len(family) >= 3

    if ending == "end of input":
        assert proxy.stdin
        proxy.stdin.close()
    else:
        proxy.send_signal(signal.Signals[ending])

    until(lambda: proxy.poll() is not None, "the proxy to end")
    until(lambda: all(status(pid)[0] in "ZX" for pid in family), f"the end of {family}")


def status(pid: int) -> list[str]:
    """The fields of /proc/PID/stat from the state on. A process that is gone is in state X."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return ["X"]
