"""One NorFab for all the tests that leave it as they found it."""

from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("e2e.fabric")

from e2e.clients import Http  # noqa: E402
from e2e.fabric import Fabric, running  # noqa: E402
from e2e.process import Guard  # noqa: E402


@pytest.fixture(scope="session")
def fabric(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Fabric]:
    with running(tmp_path_factory.mktemp("lab"), workflow=True) as started:
        yield started


@pytest.fixture(scope="session")
def default_worker(fabric: Fabric, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Guard]:
    """Our worker in that fabric, with no settings at all."""
    with fabric.join(tmp_path_factory.mktemp("default")) as guard:
        yield guard


@pytest.fixture(scope="session")
def by_default(default_worker: Guard) -> Http:
    return Http(default_worker.url)


@pytest.fixture(scope="session")
def with_consent(
    fabric: Fabric, by_default: Http, tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Http]:
    """A client of a worker whose operator has consented to every task, by its name."""
    tasks = sorted({name.partition("__task_")[2] for name in by_default.tools()})
    settings = {"tools": {"policy": [{"service": "*", "tasks": tasks, "action": "allow"}]}}
    with fabric.join(tmp_path_factory.mktemp("consent"), settings) as guard:
        yield Http(guard.url)
