"""A real NorFab fabric with simulated SSH devices, all on 127.0.0.1.

    lab = Lab.up(Path("target/lab"), Options(base_port=15100))
    lab.kill("broker")
    lab.start("broker")
    lab.down()

Ports count from the base: +0 the broker, +1 NorFab's MCP worker, +2 kept free for ours, and from
+10 the devices. The inventory describes the worker `fastmcp-external` but the lab never starts it:
join under that name. Both MCP workers take their settings from DIR/fastmcp.yaml, which the broker
reads afresh whenever a worker asks for it. Every line that a device receives is appended to
DIR/device-logs/NAME.jsonl, and DIR/lab.json describes the running lab.

Needs Linux and Python 3.11 or 3.12, the range that FakeNOS supports.
"""

from lab.control import NODES, Lab, LabError
from lab.layout import Options

__all__ = ["NODES", "Lab", "LabError", "Options"]
