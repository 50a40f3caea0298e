"""Runs the `mcpguard` binary, with its state and its log in a folder of the test's."""

import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from e2e.waiting import PATIENCE, until

BINARY = os.environ["MCPGUARD_BINARY"]  # set by `cargo xtask e2e`

Word = str | Path
Variables = Mapping[str, str] | None


def environment(folder: Path, env: Variables = None) -> dict[str, str]:
    """Processes that are given the same folder share their state."""
    return {**os.environ, "MCPGUARD_STATE_DIR": str(folder / "state"), **(env or {})}


def run(
    folder: Path, *words: Word, stdin: str = "", env: Variables = None
) -> subprocess.CompletedProcess[str]:
    """Run a command that ends by itself."""
    return subprocess.run(
        [BINARY, *words],
        input=stdin,
        env=environment(folder, env),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )


class Process:
    """A child with pipes, whose standard error goes to a file. `with` ends it."""

    def __init__(self, folder: Path, *command: Word, env: Variables = None) -> None:
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, suffix=".log", delete=False) as log:
            self._log = Path(log.name)
            self.child = subprocess.Popen(
                command,
                env=environment(folder, env),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    @property
    def log(self) -> str:
        """Its standard error so far."""
        return self._log.read_text(errors="replace")

    def wait_for_log(self, pattern: str) -> re.Match[str]:
        def found() -> re.Match[str] | None:
            status = self.child.poll()
            match = re.search(pattern, self.log)
            assert match or status is None, f"exit {status} before {pattern!r}:\n{self.log}"
            return match

        return until(found, f"{pattern!r} in {self._log}")

    def stop(self) -> int:
        """End it with SIGTERM, and return its exit status."""
        self.child.terminate()
        try:
            return self.child.wait(PATIENCE)
        finally:
            self.child.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class Guard(Process):
    """A running `mcpguard WORDS`. With `--listen 0` it takes a free port."""

    def __init__(self, folder: Path, *words: Word, env: Variables = None) -> None:
        super().__init__(folder, BINARY, *words, env=env)

    @property
    def url(self) -> str:
        """Where it serves MCP, as soon as it does."""
        return self.wait_for_log(r"serving MCP at (http://\S+)\s")[1]
