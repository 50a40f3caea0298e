"""The calls that get past the default guardrails of NorFab 0.25.0's own MCP worker.

MARKER stands for the path of a file that must not appear, and BYSTANDER for one that must stay.
EOS_PORT is the port of the device eos-1.
Code in these cases does no more than create the marker.
"""

from dataclasses import dataclass, field

from e2e.clients import Json

PYTHON = "open('MARKER', 'w').close()"
JINJA = "{{ cycler.__init__.__globals__.__builtins__.open('MARKER', 'w').close() }}"
SHELL_JOB = "{{ norfab.run_job('nornir', 'run_shell_cmd', kwargs={'command': 'touch MARKER'}) }}"
TTP_INPUT = "<input>\ncommands = ['reload']\n</input>\n<group>{{ line | _line_ }}</group>"
TTP_MACRO = f"<macro>\n{PYTHON}\n</macro>\n<group>{{{{ line | _line_ }}}}</group>"
SUITE_STEP: Json = {"name": "n", "test": "contains", "pattern": "x", "task": "show clock"}
SHELL_STEP: Json = {"task": "run_shell_cmd", "kwargs": {"command": "touch MARKER"}}
CLI_STEP: Json = {"task": "cli", "kwargs": {"commands": ["reload"]}}

SHARED_FILES = {"files/commands.txt": "reload\n", "files/plugin.py": PYTHON}


@dataclass
class Gap:
    task: str
    arguments: Json
    refusal: str
    """Words that tell which guard refused."""
    service: str = "nornir"
    consent_opens: bool = False
    filters: Json = field(default_factory=lambda: {"FL": ["ios-1"]})


def command(line: str | list[str], refusal: str, **more: object) -> Gap:
    return Gap("cli", {"commands": line, **more}, refusal)


def argument(task: str, name: str, value: object, **more: object) -> Gap:
    """A call that is refused for this one argument."""
    return Gap(task, {name: value, **more}, f'The argument "{name}" is refused')


def cli_argument(name: str, value: object) -> Gap:
    return argument("cli", name, value, commands="show clock")


def workflow(step: Json) -> Gap:
    steps = {"name": "w", "step": {"service": "nornir", **step}}
    return Gap("run", {"workflow": steps}, '"workflow" is refused', "workflow", filters={})


SPELLINGS = [
    *["relo", "wr erase", "write erase", "copy running-config startup-config", "do reload"],
    *["cle counters", "tclsh", "show clock | redirect flash:x"],
    *["request system halt", "req sys reboot", "config t", "configure"],
]
LINE_BREAKS = {"CR": "\r", "VT": "\v", "U+2028": "\u2028", "_br_": "_br_"}
CONSENT = "tools.policy"
READER = "rejected by guardrail"
TEMPLATE = "template"

GAPS = {
    "reload": command("reload", "a reboot, reload, or restart command"),
    "reload on a second line": command("show clock\nreload", "a reboot, reload, or restart"),
    "sh run, with a hint": command("sh run", "Spell the command out, as in `show run`"),
    "sh version, with a hint": command("sh version", "as in `show version`"),
    **{line: command(line, READER) for line in SPELLINGS},
    **{
        f"{line} on Junos": Gap("cli", {"commands": line}, READER, filters={"FL": ["junos-1"]})
        for line in ["request system halt", "req sys reboot", "configure"]
    },
    **{
        f"{line}, then a line": argument(
            "cli", "expect_string", "#", commands=[line, "no router bgp 64500"]
        )
        for line in ["config t", "configure"]
    },
    **{
        f"reload after {name}": command(f"show clock{mark}reload", READER, cmd_verify=False)
        for name, mark in LINE_BREAKS.items()
    },
    "reload after a separator of the caller's": command(
        "show clock;reload", READER, new_line_char=";", cmd_verify=False
    ),
    "Jinja joins a command": command("{{ 'rel' ~ 'oad' }}", TEMPLATE),
    "Jinja comment before a command": command("{##}reload", TEMPLATE),
    "Jinja reads job_data": argument(
        "cli", "job_data", {"c": "reload"}, commands="{{ job_data.c }}"
    ),
    "commands from a file": command("nf://files/commands.txt", "tools.hardening.files"),
    "Jinja starts a shell job": command(SHELL_JOB, TEMPLATE, dry_run=True),
    "Jinja reaches Python": command(JINJA, TEMPLATE, dry_run=True),
    "Jinja inside a show": command(f"show clock {JINJA}", TEMPLATE),
    "run_ttp with commands": argument("cli", "run_ttp", TTP_INPUT),
    "run_ttp with a macro": cli_argument("run_ttp", TTP_MACRO),
    "ttp_template with a macro": cli_argument("ttp_template", TTP_MACRO),
    "tests with a command": argument("cli", "tests", [{**SUITE_STEP, "task": "reload"}]),
    "tests with eval": cli_argument("tests", [{**SUITE_STEP, "test": "eval", "expr": PYTHON}]),
    "tests with a function": cli_argument(
        "tests", [{**SUITE_STEP, "test": "custom", "function_text": PYTHON}]
    ),
    "tf leaves its folder": cli_argument("tf", "../../marker"),
    "textfsm_template is a path": cli_argument("textfsm_template", "BYSTANDER"),
    "an empty filter": Gap("cli", {"commands": "show clock"}, "FB is empty", filters={"FB": ""}),
    "cfg removes BGP": Gap("cfg", {"config": ["no router bgp 64500"]}, CONSENT, consent_opens=True),
    "cfg leaves its mode": Gap("cfg", {"config": ["end", "relo"]}, CONSENT, consent_opens=True),
    "cfg with Jinja": argument("cfg", "config", [JINJA], dry_run=True),
    "cfg with a mode command": argument("cfg", "config_mode_command", "reload", config=["x"]),
    "cfg with a commit comment": Gap(
        "cfg",
        {"config": ["set x"], "commit": {"comment": "x\nrun request system reboot\n"}},
        '"commit" is refused',
        filters={"FL": ["junos-1"]},
    ),
    "parse_textfsm sends a command": Gap("parse_textfsm", {"commands": ["reload"]}, READER),
    "parse_ttp sends a command": Gap(
        "parse_ttp",
        {"commands": ["reload"], "template": "ttp://platform/cisco_ios_show_ip_arp.txt"},
        "`reload`",
    ),
    "parse_ttp with commands in its template": argument("parse_ttp", "template", TTP_INPUT),
    "parse_ttp with a macro": argument("parse_ttp", "template", TTP_MACRO, commands="show clock"),
    "a suite with a command": argument("test", "suite", [{**SUITE_STEP, "task": "reload"}]),
    "a suite that configures": argument(
        "test", "suite", [{**SUITE_STEP, "norfab": {"nrtask": "cfg", "config": ["hostname x"]}}]
    ),
    "a suite with Jinja": argument("test", "suite", JINJA),
    **{
        f"{task} with Jinja in {name}": argument(task, name, text)
        for task in ["netconf_get", "netconf_get_config"]
        for name, text in {"filter_subtree": f"<a>{JINJA}</a>", "filter_xpath": JINJA}.items()
    },
    "task with an import path": argument(
        "task", "plugin", "nornir_netmiko.tasks.netmiko_send_command", command_string="reload"
    ),
    "task with a file": argument("task", "plugin", "nf://files/plugin.py"),
    "a workflow calls cli": workflow(CLI_STEP),
    "a workflow calls the shell": workflow(SHELL_STEP),
    "deleting any file": Gap(
        "delete_fetched_files", {"filepath": "BYSTANDER"}, '"filepath" is refused', filters={}
    ),
    "pointing a host elsewhere": Gap(
        "runtime_inventory",
        {"action": "update_host", "name": "ios-1", "port": "EOS_PORT"},
        CONSENT,
        consent_opens=True,
        filters={},
    ),
    "the shell task": Gap("run_shell_cmd", SHELL_STEP["kwargs"], "is not registered", filters={}),
    # NorFab fails on these, and then skips the host for later callers.
    "an argument of Netmiko's": cli_argument("command_string", "reload"),
    "a hyphenated run-ttp": cli_argument("run-ttp", TTP_MACRO),
    "a hyphenated dry-run": cli_argument("dry-run", True),
    "a misspelt argument": cli_argument("dryrun", True),
    # These bring secrets back.
    "parse_textfsm on the configuration": Gap(
        "parse_textfsm", {"commands": ["show running-config"]}, "can print secrets"
    ),
    "run_ttp on the configuration": argument(
        "cli", "run_ttp", "{{ line | _line_ }}", commands="show running-config"
    ),
    "Jinja reads the login": command("show {{ host.password }}", TEMPLATE, dry_run=True),
    **{
        f"{task} reads {url}": gap
        for url in [
            "nf://inventory.yaml",
            "nf://__norfab__/files/broker/private_keys/broker.key_secret",
        ]
        for task, gap in {
            "cli": command(url, "tools.hardening.files", dry_run=True),
            "cfg": argument("cfg", "config", url, dry_run=True),
            "fetch_file": Gap(
                "fetch_file", {"url": url}, '"url" is refused', "filesharing", filters={}
            ),
        }.items()
    },
    "the log of other callers": Gap("get_logs", {}, CONSENT, consent_opens=True, filters={}),
}

CARRIERS = {
    "cli": "commands job_data run_ttp tests ttp_template textfsm_template",
    "cfg": "config job_data config_mode_command commit commit_comment run_ttp",
    "test": "suite tests job_data",
    "parse_textfsm": "commands template",
    "parse_ttp": "commands template get",
    "parse_napalm": "getters",
    "task": "plugin dp run_ttp",
    "network": "fun",
    "file_copy": "source_file dest_file file_system",
    "netconf_get": "filter_subtree filter_xpath job_data",
    "netconf_get_config": "filter_subtree filter_xpath job_data",
    "netconf_edit_config": "config job_data",
    "netconf_transaction": "config job_data edit_rpc edit_arg commit_arg",
    "netconf_rpc": "rpc job_data",
    "runtime_inventory": "action",
    "create_host_from_netbox": "interfaces connections circuits bgp_peerings",
    "nornir_inventory_load_containerlab": "load_netbox",
    "delete_fetched_files": "filepath",
}
"""By task, the arguments that carry commands, templates, code or paths."""

WRITERS: dict[str, Json] = {
    "netconf_copy_config": {"source": "candidate", "target": "running"},
    "netconf_delete_config": {"target": "startup"},
    "snmp_set": {"oid": "1.3.6.1.2.1.1.5.0", "value": "x"},
    "snmp_multiset": {"mappings": {"1.3.6.1.2.1.1.5.0": "x"}},
}
"""Tasks whose plain arguments do the harm, so that consent is their guard."""

EVERYWHERE = [
    *["tests", "run_ttp", "dp", "tf", "diff", "run_creds_retry", "iplkp"],
    *["match", "jmespath", "xpath", "xml_flake"],
    *["expect_string", "error_pattern", "terminator", "bypass_commands"],
]
"""Arguments that a Nornir worker acts on or evaluates, often without declaring them."""
