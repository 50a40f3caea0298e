"""The command line of `cargo xtask lab`."""

import argparse
import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import lab
from lab import NODES, Lab, LabError, Options

DEFAULT_FOLDER = Path(__file__).resolve().parents[3] / "target" / "lab"
NODE_COMMANDS = (Lab.start, Lab.stop, Lab.kill, Lab.restart, Lab.freeze, Lab.thaw)


def parse(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "cargo xtask lab", description=lab.__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--dir", type=Path, default=DEFAULT_FOLDER, help="default: target/lab")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    up = commands.add_parser("up", parents=[common], help="Start the lab. This is the default.")
    up.add_argument("--base-port", type=int, default=Options.base_port)
    up.add_argument("--norfab-version", default=Options.norfab_version)
    up.add_argument("--no-curve", action="store_true", help="turn ZeroMQ's encryption off")
    up.add_argument("--python-mcp", action="store_true", help="start NorFab's FastMCP worker")
    up.add_argument("--workflow", action="store_true", help="start a workflow worker")
    up.add_argument("--mcp-config", type=Path, help="YAML settings for both MCP workers")
    up.add_argument("--timeout", type=float, default=Options.timeout, help="seconds for each stage")
    up.add_argument("--json", action="store_true", help="print lab.json instead of directions")

    commands.add_parser("down", parents=[common], help=Lab.down.__doc__)
    for action in NODE_COMMANDS:
        command = commands.add_parser(action.__name__, parents=[common], help=action.__doc__)
        command.add_argument("nodes", nargs="+", choices=NODES)
        command.set_defaults(action=action)

    names_command = bool(words) and (words[0] in ("-h", "--help") or not words[0].startswith("-"))
    return parser.parse_args(words if names_command else ["up", *words])


def up(args: argparse.Namespace) -> None:
    options = Options(
        base_port=args.base_port,
        norfab_version=args.norfab_version,
        curve=not args.no_curve,
        python_mcp=args.python_mcp,
        workflow=args.workflow,
        mcp_config=args.mcp_config,
        timeout=args.timeout,
    )
    started = Lab.up(args.dir, options)
    print(json.dumps(started.state) if args.json else directions(started))


def directions(started: Lab) -> str:
    state = started.state
    inventory, worker = shlex.quote(state["inventory"]), state["external_worker"]
    nfcli = shlex.quote(str(Path(state["python"]).with_name("nfcli")))
    where = "" if started.folder == DEFAULT_FOLDER else f" --dir {shlex.quote(str(started.folder))}"
    rows = {
        "Join it": f"cargo run -- worker --inventory {inventory} --name {worker['name']}",
        "MCP is then at": worker["mcp_url"],
        "NorFab's own MCP": state["mcp_url"],
        "NorFab's shell": f"{nfcli} --client --inventory {inventory}",
        "Devices": ", ".join(state["devices"]),
        "What they receive": str(started.folder / "device-logs"),
        "End it": f"cargo xtask lab down{where}",
    }
    lines = [f"  {label:<19}{text}" for label, text in rows.items() if text]
    title = f"NorFab {state['norfab_version']} is running at {state['broker_endpoint']}."
    return "\n".join([title, "", *lines])


def main() -> None:
    args = parse(sys.argv[1:])
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that `up` cleans up
    try:
        if args.command == "up":
            up(args)
        elif args.command == "down":
            Lab(args.dir).down()
        else:
            args.action(Lab(args.dir), *args.nodes)
    except (LabError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"lab: {error}")


if __name__ == "__main__":
    main()
