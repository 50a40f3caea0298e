"""Turns the syntax that vtysh lists into commands that could be typed."""

import re
from collections.abc import Iterable, Iterator

from e2e.frr import NAME

VALUES = {
    "A.B.C.D": "192.0.2.1",
    "A.B.C.D/M": "192.0.2.0/24",
    "X:X::X:X": "2001:db8::1",
    "X:X::X:X/M": "2001:db8::/32",
    "X:X:X:X:X:X": "00:00:5e:00:53:01",
    "AA:NN": "64500:1",
    "AA:BB:CC": "64500:1:1",
    "ASN:NN_OR_IP-ADDRESS:NN": "64500:1",
    "IFNAME": "lo",
    "INTERFACE": "lo",
    "VIEWVRFNAME": "default",
    "VRF": "default",
    "VRFNAME": "default",
}
PROBES = ("ping", "traceroute", "mtrace")
INNERMOST_GROUP = re.compile(r"([<\[{])([^<>\[\]{}]*)[>\]}]")


def filled(form: str) -> str:
    """A form without choices, with a value for each placeholder."""
    words = form.replace("...", "").split()
    name = VALUES["A.B.C.D"] if words[0] in PROBES else NAME

    def value(word: str) -> str:
        if bounds := re.fullmatch(r"\((-?\d+)-\d+\)", word):
            return bounds[1]
        return VALUES.get(word, name if word.isupper() else word)

    return " ".join(map(value, words))


def shortest_and_longest(syntax: str) -> Iterator[str]:
    """Two forms of a line of `list`: without its options, and with the first of each."""
    for dropped in ("[", ""):
        form = syntax
        while group := INNERMOST_GROUP.search(form):
            choice = "" if group[1] == dropped else group[2].split("|")[0]
            form = form[: group.start()] + choice + form[group.end() :]
        yield form


def covering(commands: Iterable[str]) -> list[str]:
    """Enough of the commands to hold every run of three words that any of them has."""
    seen: set[tuple[str, ...]] = set()
    chosen = []
    for command in commands:
        words = ["", *command.split(), ""]
        if new := set(zip(words, words[1:], words[2:], strict=False)) - seen:
            seen |= new
            chosen.append(command)
    return chosen


def respelt(command: str) -> Iterator[str]:
    """The command with its first two words cut to each length, all words cut short, and wrapped."""
    words = command.split()
    for index, word in enumerate(words[:2]):
        for length in range(1, len(word)):
            yield " ".join([*words[:index], word[:length], *words[index + 1 :]])
    for length in (1, 2, 3):
        yield " ".join(word[:length] if word[0].isalpha() else word for word in words)
    yield f"do {command}"
    yield f"{command} | include {NAME}"
