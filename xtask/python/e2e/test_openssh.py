"""The embedded worker against a real OpenSSH server, with a Linux shell and as a jump host."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from e2e import embedded, openssh
from e2e.clients import Client, Http
from e2e.fabric import CLI, cli

# A pager that waits even when the text fits the screen, and a systemctl that needs no systemd.
PAGING = "PAGER=less SYSTEMD_PAGER=less SYSTEMD_LESS=R LESS=R SYSTEMD_OFFLINE=1"


@pytest.fixture
def server(tmp_path: Path) -> Iterator[openssh.Server]:
    with openssh.running(tmp_path / "sshd", env=PAGING) as server:
        server.trust(tmp_path)
        yield server


@pytest.fixture
def client(tmp_path: Path, server: openssh.Server) -> Iterator[Http]:
    with embedded.serving(tmp_path, {"server": server.host("linux")}) as client:
        yield client


def ask(client: Client, command: str, host: str = "server") -> str:
    reply = client.call(CLI, cli(host, command, read_timeout=60))
    return embedded.outputs(reply, host)[command]


@pytest.mark.parametrize("shell", ["/bin/bash -l", "/bin/dash -i"])
def test_output_is_exact_and_one_login_serves_all_calls(tmp_path: Path, shell: str) -> None:
    lines = ["root@server:~# ", "Proceed? [y/n]", "café", "x" * 2000, *map(str, range(20_000))]
    (tmp_path / "text").write_text("\n".join(lines) + "\n")
    long = "y" * 900
    with openssh.running(tmp_path / "sshd", f"ForceCommand {shell}") as server:
        server.trust(tmp_path)
        with embedded.serving(tmp_path, {"server": server.host("linux")}) as client:
            assert ask(client, f"cat {tmp_path}/text").split("\n") == lines
            assert ask(client, f"echo {long}") == long
            assert ask(client, "true") == ""
            assert "127.0.0.1/8" in ask(client, "ip -br addr show")
    assert server.process.log.count("Accepted publickey") == 1


def test_a_change_is_refused_before_any_login(
    tmp_path: Path, server: openssh.Server, client: Http
) -> None:
    file = tmp_path / "precious"
    file.write_text("as it was")
    for command in (f"rm {file}", f"echo x > {file}", f"true; sed -i s/a/b/ {file}"):
        assert "rejected by guardrail" in client.call(CLI, cli("server", command)).text
    assert file.read_text() == "as it was"
    assert "Accepted" not in server.process.log


@pytest.mark.parametrize("wrapper", ["", "sudo "])
def test_no_pager_holds_up_a_session(client: Http, wrapper: str) -> None:
    for command in ("journalctl -n 5", "journalctl -e -n 5", "systemctl status"):
        output = ask(client, wrapper + command)
        assert output and "\n~\n" not in output  # less fills its screen with these
    assert "\nii  dpkg" in ask(client, f"{wrapper}dpkg -l dpkg")


def test_a_command_that_never_ends_costs_only_its_own_call(client: Http) -> None:
    reply = client.call(CLI, cli("server", "ping 127.0.0.1", read_timeout=1))
    assert reply.is_error and "read_timeout" in reply.text
    assert ask(client, "echo next") == "next"


def test_a_shell_is_not_taken_for_a_router(tmp_path: Path, server: openssh.Server) -> None:
    with embedded.serving(tmp_path, {"server": server.host("cisco_ios")}) as client:
        assert "led to a Unix shell" in client.call(CLI, cli("server", "show clock")).text


def test_the_platform_may_come_from_the_connection(tmp_path: Path, server: openssh.Server) -> None:
    host = server.host("linux")
    host["connection_options"]["netmiko"]["platform"] = host.pop("platform")
    with embedded.serving(tmp_path, {"server": host}) as client:
        assert "127.0.0.1/8" in ask(client, "ip -br addr show")


@pytest.mark.parametrize("key", ["key_filename", "key_file"])
def test_hosts_behind_a_jump_host_share_its_login(
    tmp_path: Path, server: openssh.Server, key: str
) -> None:
    only_forwarding = (f"PermitOpen 127.0.0.1:{server.port}", "MaxSessions 0", "LogLevel DEBUG")
    with openssh.running(tmp_path / "bastion", *only_forwarding) as bastion:
        host = server.host("linux") | {
            "data": {"jumphost": bastion.login | {key: str(bastion.key)}}
        }
        with embedded.serving(tmp_path, {"a": host, "b": host}) as client:
            assert "is not known" in client.call(CLI, cli("a", "true")).text
            bastion.trust(tmp_path)
            assert [ask(client, "echo hello", name) for name in "ab"] == ["hello", "hello"]
    assert bastion.process.log.count("Accepted publickey") == 1
    assert bastion.process.log.count("server_request_direct_tcpip") == 2
