"""What `cargo xtask bench` runs in NorFab's venv: `-m bench PROGRAMS BASE_PORT [GROUP...]`."""

import importlib
import os
import pkgutil
import platform
import re
import shutil
import signal
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from bench import groups, table
from bench.rig import Rig


def machine(programs: Path) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores, processor = len(os.sched_getaffinity(0)), model[1] if model else platform.machine()
    return (
        f"A {programs.name} build on {cores} cores of {processor}, with Python"
        f" {platform.python_version()} and a load average of {os.getloadavg()[0]:.1f} at the start."
    )


def main(programs: Path, base_port: int, names: list[str]) -> None:
    known = [module.name for module in pkgutil.iter_modules(groups.__path__)]
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"bench: there is no group {unknown[0]!r}; choose from {', '.join(known)}")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that the processes are ended

    print(machine(programs), "", table.HEADING, sep="\n", flush=True)
    for name in names or known:
        # After a failure the folder stays, for its logs.
        folder = Path(tempfile.mkdtemp(prefix=f"bench-{name}-"))
        with ExitStack() as cleanup:
            group = importlib.import_module(f"bench.groups.{name}")
            for row in group.run(Rig(programs, folder, base_port, cleanup)):
                print(row.markdown(name), flush=True)
        shutil.rmtree(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
