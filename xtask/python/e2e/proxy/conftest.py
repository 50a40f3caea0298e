from collections.abc import Iterator
from pathlib import Path

import pytest

from e2e.proxy.rig import LINKS, Rig
from e2e.upstream import Upstream


@pytest.fixture
def rig(tmp_path: Path) -> Iterator[Rig]:
    with Rig(tmp_path) as rig:
        yield rig
    for log in tmp_path.glob("*.log"):
        print(log.read_text(errors="replace")[-4000:])  # shown when the test fails
        assert "panicked" not in log.read_text(errors="replace")


@pytest.fixture
def upstream(rig: Rig) -> Upstream:
    return rig.upstream()


@pytest.fixture(params=LINKS, ids="-".join)
def any_upstream(rig: Rig, request: pytest.FixtureRequest) -> Upstream:
    """Runs the test for each era and transport."""
    return rig.upstream(*request.param)
