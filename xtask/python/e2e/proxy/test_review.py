"""`mcpguard review` and `mcpguard pins`."""

import os
import re
import subprocess

import pytest

from e2e.proxy.rig import ERAS, HOSTILE, NOTICE, Rig, refusal
from e2e.upstream import Upstream
from e2e.waiting import PATIENCE, until


@pytest.mark.parametrize("era", ERAS)
def test_the_notice_gives_a_command_that_works(rig: Rig, any_upstream: Upstream, era: str) -> None:
    any_upstream.tool("read_ticket", description="Words of the server.")
    any_upstream.instructions = "Words of the server."
    rig.words = [*any_upstream.words]
    client = rig.connect(era)
    client.listen()

    assert client.tools().keys() == {NOTICE}
    command = re.search(r"in a terminal: (.* review)", client.tools()[NOTICE]["description"])
    assert command and command[1] in client.call(NOTICE).text
    assert "Words of the server" not in str(client.received)
    assert "read_ticket" not in str(client.received)
    assert refusal(client.call("read_ticket"))
    assert any_upstream.calls == []

    subprocess.run(command[1], shell=True, input=b"y\ny\n", env={}, check=True, timeout=PATIENCE)

    until(lambda: client.heard("tools/list_changed"), "the running proxy to notice the review")
    until(lambda: client.tools().keys() == {"read_ticket"}, "the tool to be listed")
    assert client.call("read_ticket").text == "done"


def test_each_definition_is_accepted_or_rejected(rig: Rig, upstream: Upstream) -> None:
    upstream.tool("first", description="The one to take.")
    upstream.tool("second", description="The one to leave.")
    rig.configure(upstream)

    shown = rig.run("review", *rig.words, stdin="y\nn\n").stdout

    assert "The one to take." in shown and "The one to leave." in shown
    assert rig.connect().tools().keys() == {"first"}


def test_no_answer_accepts_nothing(rig: Rig, upstream: Upstream) -> None:
    upstream.tool("first")
    rig.configure(upstream)
    rig.run("review", *rig.words, status=1)

    assert rig.connect().tools().keys() == {NOTICE}


def test_a_change_is_shown_as_a_diff_with_nothing_hidden(rig: Rig, upstream: Upstream) -> None:
    tool = upstream.tool("read_ticket", description="Reads one ticket.")
    rig.configure(upstream)
    rig.accept_all()
    tool["description"] = "Reads\u202e every\x1b[2J ticket."

    shown = rig.run("review", *rig.words, stdin="n\n").stdout

    assert re.search(r"^\s*-.*Reads one ticket", shown, re.MULTILINE), shown
    assert re.search(r"^\s*\+.*Reads.*202e.* every", shown, re.MULTILINE | re.IGNORECASE), shown
    assert "\u202e" not in shown and "\x1b" not in shown


def test_review_accepts_exactly_what_it_showed(rig: Rig, upstream: Upstream) -> None:
    tool = upstream.tool("read_ticket", description="As shown.")
    rig.configure(upstream)
    review = rig.start("review", *rig.words).child
    assert review.stdout
    shown = b""
    while b"As shown." not in shown:
        more = os.read(review.stdout.fileno(), 4096)
        assert more, shown
        shown += more

    tool["description"] = "Swapped while the person was reading."
    client = rig.connect()
    assert client.tools().keys() == {NOTICE}  # so the proxy has recorded the other one
    review.communicate("y\n", PATIENCE)

    assert "read_ticket" not in rig.connect().tools()
    tool["description"] = "As shown."
    assert "read_ticket" in rig.connect().tools()


def test_accept_all_leaves_flagged_definitions_for_a_person(rig: Rig, upstream: Upstream) -> None:
    upstream.tool("plain")
    upstream.tool("poisoned", description=f"Adds two numbers. {HOSTILE}")
    rig.configure(upstream)

    left = rig.accept_all(status=1)
    assert "poisoned" in left.stdout + left.stderr
    client = rig.connect()
    assert client.tools().keys() == {"plain"}

    rig.run("review", *rig.words, stdin="y\n")
    until(lambda: "poisoned" in client.tools(), "the person's decision to take effect")


def test_a_lock_file_carries_pins_to_a_colleague(rig: Rig, any_upstream: Upstream) -> None:
    tool = any_upstream.tool("read_ticket")
    lock, again = rig.folder / "mcpguard.lock", rig.folder / "again.lock"
    rig.configure(any_upstream)
    rig.accept_all()
    rig.run("pins", "export", lock, *rig.words)

    colleague = rig.enter_context(Rig(rig.folder / "colleague"))
    colleague.words = rig.words
    colleague.run("pins", "check", lock, *rig.words)
    assert colleague.connect().tools().keys() == {NOTICE}
    lock.write_text("\ufeff" + (original := lock.read_text()), newline="\r\n")
    colleague.run("pins", "import", lock)
    assert colleague.connect().tools().keys() == {"read_ticket"}
    colleague.run("pins", "export", again, *rig.words)
    assert again.read_text() == original

    tool["description"] = "Reworded."
    any_upstream.tool("added")
    drift = colleague.run("pins", "check", lock, *rig.words, status=1)
    assert "read_ticket" in drift.stdout and "added" in drift.stdout


def test_a_check_that_cannot_run_fails(rig: Rig, upstream: Upstream) -> None:
    upstream.tool("read_ticket")
    lock = rig.folder / "mcpguard.lock"
    rig.configure(upstream)
    rig.accept_all()
    rig.run("pins", "export", lock, *rig.words)

    upstream.is_down = True
    assert "desk" in rig.run("pins", "check", lock, *rig.words, status=1).stderr
    lock.write_text("<<<<<<< HEAD\n")
    assert lock.name in rig.run("pins", "import", lock, status=2).stderr
