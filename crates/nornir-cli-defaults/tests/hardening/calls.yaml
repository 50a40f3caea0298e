# Each call is [task, arguments, outcome]. An outcome is `runs`, `consent` or the end of a rule's id,
# and after ` ~ ` words that the message must have.

- about: troubleshooting needs no settings
  undeclared: [count]
  calls:
    - [nornir.get_nornir_hosts, {details: true}, runs]
    - [nornir.get_inventory, {FG: core}, runs]
    - [nornir.cli, {commands: [show version, ping 192.0.2.1], FL: [ios, junos]}, runs]
    - [nornir.cli, {commands: show clock, FM: "cisco*"}, runs]
    - [nornir.cli, {commands: show clock, FT: core}, runs]
    - [nornir.cli, {commands: ping -c 1 192.0.2.1, FL: [server]}, runs]
    - [nornir.cli, {commands: show running-config, FL: [ios], enable: true, read_timeout: 60}, runs]
    - [nornir.cli, {commands: show clock, plugin: scrapli, strip_prompt: false, FL: [ios]}, runs]
    - [nornir.cli, {commands: show ip arp, use_textfsm: true, FL: [ios]}, runs]
    - [nornir.cli, {commands: show clock, FR: '^(ios|eos)-\d+$'}, runs]
    - [nornir.cli, {commands: show clock, FO: [{data__role__contains: core}, {platform: eos}]}, runs]
    - [nornir.network, {fun: ping, count: 3}, runs]
    - [nornir.parse_textfsm, {commands: [show ip interface brief], FL: [ios]}, runs]
    - [nornir.parse_ttp, {get: interfaces}, runs]
    - [nornir.parse_ttp, {template: "ttp://platform/cisco_ios_show_ip_arp.txt", commands: show ip arp, FL: [ios]}, runs]
    - [nornir.parse_napalm, {getters: [get_facts, interfaces]}, runs]
    - [nornir.snmp_walk, {oid: .1.3.6.1.2.1.2}, runs]
    - [nornir.netconf_get, {filter_subtree: "<interfaces/>"}, runs]
    - [nornir.netconf_get_config, {filter_xpath: "/if:interfaces/interface[name='e0']"}, runs]
    - [netbox.get_devices, {devices: [r1]}, runs]
    - [netbox.crud_read, {object_type: dcim.devices, filters: {site: ams}}, runs]
    - [containerlab.inspect, {lab_name: lab-1}, runs]
    - [fastmcp.get_tools, {brief: true}, runs]
    - [acme.get_version, {}, runs]

- about: commands are read
  calls:
    - [nornir.cli, {commands: relo, FL: [ios]}, commands]
    - [nornir.cli, {commands: [show clock, wr erase], FL: [ios]}, commands ~ write erase]
    - [nornir.cli, {commands: do reload, FL: [ios], dry_run: true}, commands]
    - [nornir.cli, {commands: "show clock | redirect flash:x", FL: [ios]}, commands]
    - [nornir.cli, {commands: req sys reboot, FL: [junos]}, commands]
    - [nornir.cli, {commands: "show clock\u2028reload", FL: [ios]}, commands]
    - [nornir.cli, {commands: show clock_br_reload, cmd_verify: false}, commands]
    - [nornir.cli, {commands: [[reload]]}, commands ~ list of strings]
    - [nornir.cli, {commands: {reload: 1}}, commands ~ list of strings]
    - [nornir.parse_textfsm, {commands: [reload]}, commands]
    - [nornir.parse_ttp, {commands: reload, get: inventory}, commands]

- about: commands are read for every host that they reach
  calls:
    - [nornir.cli, {commands: sh version, FL: [ios]}, runs]
    - [nornir.cli, {commands: sh version, FL: [ios, server]}, commands ~ several platforms]
    - [nornir.cli, {commands: sh version, FL: [odd]}, commands]
    - [nornir.cli, {commands: sh version, FL: [unseen]}, commands]
    - [nornir.cli, {commands: sh version, FL: [junos]}, runs]
    - [nornir.parse_textfsm, {commands: sh version, FL: [junos]}, commands]
    - [nornir.parse_textfsm, {commands: sh version, FL: [ios]}, runs]

- about: platforms can be pinned and assumed
  settings: {platforms: {"serv*": cisco_nxos, ios: linux}, assume_platforms: [cisco_ios]}
  calls:
    - [nornir.cli, {commands: sh version, FL: [server, odd]}, runs]
    - [nornir.cli, {commands: sh version, FL: [ios]}, commands]

- about: side doors are shut
  calls:
    - [nornir.cli, {commands: [config t, x], expect_string: "#"}, arguments ~ expect_string]
    - [nornir.cli, {commands: show clock;reload, new_line_char: ;}, arguments ~ splits one command]
    - [nornir.cli, {commands: show clock, normalize: false}, arguments ~ join commands]
    - [nornir.cli, {commands: "{{ 'rel' ~ 'oad' }}", dry_run: true}, code ~ Jinja]
    - [nornir.cli, {commands: "{##}reload"}, code ~ Jinja]
    - [nornir.cli, {commands: "show {{ host.password }}"}, code ~ Jinja]
    - [nornir.cli, {job_data: {c: reload}}, arguments ~ feeds templates]
    - [nornir.cli, {commands: "nf://inventory.yaml", dry_run: true}, code ~ tools.hardening.files]
    - [nornir.cli, {commands: ["git://remote/x"]}, code ~ tools.hardening.files]
    - [nornir.cli, {run_ttp: "<macro/>"}, code ~ TTP template]
    - [nornir.cli, {ttp_template: "<macro/>"}, code ~ TTP template]
    - [nornir.cli, {tests: [{task: reload}]}, code ~ Python expressions]
    - [nornir.cli, {tf: ../../x}, arguments ~ writes files]
    - [nornir.cli, {diff: x}, arguments ~ other callers]
    - [nornir.cli, {textfsm_template: /etc/passwd}, arguments ~ path]
    - [nornir.cli, {run_creds_retry: [{username: a}]}, arguments ~ credentials]
    - [nornir.cli, {iplkp: dns}, arguments ~ DNS]
    - [nornir.cli, {added_in_a_later_release: 1}, arguments ~ not known to be harmless]
    - [nornir.parse_textfsm, {template: /etc/passwd}, arguments ~ path]
    - [nornir.parse_ttp, {template: "<input>commands = ['reload']</input>"}, arguments ~ stock template]
    - [nornir.parse_ttp, {template: "ttp://../../x.txt"}, arguments ~ stock template]
    - [nornir.parse_ttp, {get: ping}, arguments ~ other than ping]
    - [nornir.parse_ttp, {get: arp, FM: eos}, arguments ~ own platform filter]
    - [nornir.netconf_get, {filter_subtree: "<a>{{ 1 }}</a>"}, code ~ Jinja]
    - [nornir.netconf_get, {filter_subtree: "<a><!-- ]]>]]> --></a>"}, arguments ~ plain XML]
    - [nornir.netconf_get_config, {filter_xpath: "/{{ 1 }}"}, arguments ~ plain path]
    - [nornir.network, {fun: anything}, "arguments ~ one of ping, resolve_dns"]
    - [filesharing.fetch_file, {url: "nf://inventory.yaml"}, arguments ~ tools.hardening.files]
    - [filesharing.walk, {url: "nf://"}, arguments ~ tools.hardening.files]
    - [netbox.get_devices, {branch: new}, arguments ~ creates the branch]
    - [netbox.get_nornir_inventory, {interfaces: {branch: new}}, arguments ~ true or false]

- about: undeclared arguments are refused
  undeclared: [dry-run, command_string, tests, servers, FT]
  calls:
    - [nornir.cli, {commands: show clock, FT: core}, arguments ~ would select every device]
    - [nornir.a_new_task, {FT: core}, arguments ~ would select every device]
    - [nornir.cli, {dry_run: true, dry-run: true}, arguments ~ Spell it dry_run]
    - [nornir.cli, {command_string: reload}, arguments ~ does not declare it]
    - [nornir.snmp_get, {tests: [{test: eval}]}, code]
    - [nornir.network, {fun: resolve_dns, servers: 192.0.2.1}, arguments ~ does not declare it]

- about: one caller cannot stall a worker or get a host marked as failed
  calls:
    - [nornir.echo, {sleep: 1}, runs]
    - [nornir.echo, {sleep: 99999}, arguments ~ a number from 0 to 30]
    - [nornir.cli, {read_timeout: 0}, arguments ~ a number from 1 to 600]
    - [nornir.cli, {read_timeout: "60"}, arguments ~ a number]
    - [nornir.cli, {repeat: 100000}, arguments ~ a number]
    - [nornir.cli, {plugin: napalm, enable: true}, arguments ~ only when plugin is netmiko]
    - [nornir.network, {fun: resolve_dns, count: 1}, arguments ~ only when fun is ping]
    - [nornir.parse_napalm, {getters: is_alive}, arguments ~ a getter]
    - [nornir.cli, {FR: "(.*)*x"}, arguments ~ regular expression]
    - [nornir.cli, {FR: "(?x)(.*) *x"}, arguments ~ regular expression]

- about: an empty filter does not mean every device
  calls:
    - [nornir.cli, {commands: show clock, FB: ""}, arguments ~ FB is empty]
    - [nornir.cli, {commands: show clock, FC: "a,"}, arguments ~ FC is empty]
    - [nornir.cli, {commands: show clock, FO: [{}]}, arguments ~ FO]
    - [nornir.cfg, {config: x, FL: [], FN: true}, arguments ~ FL is empty]
    - [nornir.cli, {commands: show clock, FB: "*", FX: server}, runs]

- about: secrets stay recognisable
  settings: {platforms: {server: cisco_nxos, odd: mikrotik_routeros}}
  calls:
    - [nornir.cli, {commands: show running-config, match: secret}, arguments ~ part a secret]
    - [nornir.parse_napalm, {jmespath: "*.password"}, arguments ~ part a secret]
    - [nornir.cli, {commands: "show running-config | cut -f 5", FL: [server]}, secrets ~ cuts up]
    - [nornir.cli, {commands: sh run, use_textfsm: true, FL: [ios]}, secrets ~ without a parser]
    - [nornir.cli, {commands: 'show version | include "a|b"', use_textfsm: true, FL: [ios]}, runs]
    - [nornir.cli, {commands: "show clock ; show run", use_textfsm: true, FL: [server]}, secrets ~ without a parser]
    - [nornir.cli, {commands: /ip address print, use_textfsm: true, FL: [odd]}, runs]
    - [nornir.cli, {commands: /ppp secret print, use_textfsm: true, FL: [odd]}, secrets ~ without a parser]
    - [nornir.cli, {commands: /ip export, use_textfsm: true, FL: [odd]}, secrets ~ without a parser]
    - [nornir.cli, {commands: sh run, use_textfsm: false, FL: [ios]}, runs]
    - [nornir.parse_textfsm, {commands: show snmp community, FL: [ios]}, secrets ~ without a parser]
    - [nornir.parse_ttp, {commands: show running-config, template: "ttp://platform/cisco_ios_show_ip_arp.txt", FL: [ios]}, secrets]
    - - nornir.parse_ttp
      - commands: show running-config | section interface
        template: ttp://platform/cisco_ios_show_running_config_pipe_section_interface.txt
        FL: [ios]
      - runs
    - [nornir.parse_napalm, {getters: [facts, snmp_information]}, arguments ~ a getter]
    - [nornir.snmp_bulkget, {repeating_oids: [1.3.6.1.5]}, arguments ~ snmp_bulkwalk]
    - [nornir.snmp_walk, {oid: 1.3.6.1.6.3.18}, arguments ~ communities]
    - [nornir.snmp_multiwalk, {oids: [1.3.6.1.2.1.1, 1.3.6]}, arguments ~ communities]
    - [nornir.get_nornir_hosts, {FO: {password__startswith: a}}, arguments ~ credentials]
    - [nornir.get_nornir_hosts, {FO: {data__pop: site}}, arguments ~ credentials]
    - [nornir.netconf_get, {filter_xpath: "//user[starts-with(password,'a')]"}, arguments ~ plain path]
    - [netbox.crud_read, {object_type: users.tokens}, arguments]
    - [netbox.graphql, {query_string: "{ wireless_lan_list { x: auth_psk } }"}, arguments]
    - [nornir.cfg, {config: [enable secret REDACTED_BY_MCPGUARD]}, secrets ~ overwrite the real secret]

- about: changes need consent
  calls:
    - - nornir.cfg
      - {config: [no router bgp 64500], dry_run: true}
      - "consent ~ - {service: nornir, tasks: [cfg], action: allow}"
    - [nornir.runtime_inventory, {action: update_host, name: ios, port: 2222}, consent]
    - [nornir.snmp_set, {oid: "1.3", value: x}, consent]
    - [nornir.netconf, {call: get}, consent]
    - [nornir.get_unheard_of, {}, consent ~ no profile]
    - [fastmcp.get_logs, {}, consent ~ other callers]
    - [fastmcp.bearer_token_list, {}, consent ~ tokens]
    - [netbox.crud_delete, {object_id: 1}, consent]
    - [acme.get_things, {}, consent]
    # Nobody is asked about a call that would be refused anyway.
    - [nornir.cfg, {config: "{{ 1 }}"}, code]
    - [nornir.task, {plugin: os.system}, code]

- about: consent opens the task, and none of its side doors
  policy: [{tasks: ["[a-z]*"]}]
  calls:
    - [nornir.cfg, {config: [no router bgp 64500], commit: false}, runs]
    - [nornir.cfg, {config: ["x", "{% set a = 1 %}"]}, code ~ Jinja]
    - [nornir.cfg, {config: "nf://x"}, code ~ tools.hardening.files]
    - [nornir.cfg, {config: x, config_mode_command: reload}, arguments ~ typed into the device]
    - [nornir.cfg, {config: x, commit: {comment: "x\nrun request system reboot"}}, arguments ~ true or false]
    - [nornir.test, {suite: [{task: reload}]}, code]
    - [nornir.task, {plugin: "nf://x.py"}, code]
    - [nornir.run_shell_cmd, {command: id}, code]
    - [nornir.file_copy, {source_file: /etc/passwd}, arguments]
    - [nornir.runtime_inventory, {action: update_host, name: ios, port: 2222}, runs]
    - [nornir.runtime_inventory, {action: update_host, password: x}, arguments ~ credential]
    - [nornir.runtime_inventory, {action: load}, arguments]
    - [nornir.delete_fetched_files, {filepath: "templates/*"}, runs]
    - [nornir.delete_fetched_files, {filepath: /etc/hosts}, arguments ~ relative path]
    - [nornir.delete_fetched_files, {filepath: a/../../b}, arguments ~ relative path]
    - [workflow.run, {workflow: {step: {service: nornir, task: run_shell_cmd}}}, code]
    - [containerlab.run_containerlab_command, {args: [id]}, code]
    - [nornir.a_new_task, {x: {y: plain}}, runs]
    - [nornir.a_new_task, {run_ttp: x}, code]
    - [netbox.sync_all, {x: {y: "{{ 1 }}"}}, code]
    - [acme.render, {x: "{{ 1 }}"}, runs]

- about: listed files pass
  settings: {files: ["nf://ok/*", "nf://__norfab__/*"]}
  policy: [{tasks: [run]}]
  calls:
    - [nornir.cli, {commands: "nf://ok/show.txt", job_data: "nf://ok/data.yaml"}, runs]
    - [nornir.cli, {commands: "nf://ok/show.txt", job_data: {c: reload}}, arguments]
    - [nornir.cli, {commands: ["nf://ok/show.txt", reload]}, commands]
    - [nornir.cli, {commands: "nf://ok/../inventory.yaml"}, code]
    - [nornir.cli, {commands: 'nf://ok/a\..\..\inventory.yaml'}, code]
    - [nornir.cli, {commands: "nf://ok/{{ 1 }}"}, code]
    - [nornir.cli, {commands: "nf://__norfab__/key"}, code]
    - [nornir.parse_ttp, {template: "nf://ok/t.txt"}, runs]
    - [workflow.run, {workflow: "nf://ok/flow.yaml"}, runs]
    - [nornir.test, {suite: "nf://ok/suite.yaml"}, consent]
    - [filesharing.list_files, {url: "nf://ok"}, runs]
    - [filesharing.list_files, {url: "nf://"}, arguments]
    - [filesharing.file_details, {url: ["nf://ok/a", "nf://b"]}, arguments]

- about: trust is by service, task and name
  settings: {trust_arguments: {nornir: {cli: [match, commands, new_line_char]}}}
  calls:
    - [nornir.cli, {commands: show clock, match: UTC, FL: [ios]}, runs]
    - [nornir.cli, {commands: "show {{ host.name }}"}, runs]
    - [nornir.cli, {commands: reload}, commands]
    - [nornir.cli, {commands: show clockXreload, new_line_char: X}, commands]
    - [nornir.cli, {commands: show clock, tf: x}, arguments ~ trust_arguments.nornir.cli]
    - [nornir.cfg, {match: UTC}, arguments]

- about: with `arguments` off, commands are still read
  settings: {arguments: false, allow_commands: [clear counters]}
  calls:
    - [nornir.cfg, {config: "{{ 1 }}", tf: x, FB: ""}, runs]
    - [nornir.parse_textfsm, {commands: reload}, commands]
    - [nornir.cli, {commands: "show {{ 1 }}"}, commands ~ Jinja]
    - [nornir.cli, {commands: "nf://x"}, commands ~ URL of a file]
    - [nornir.cli, {commands: clear counters, FL: [ios]}, runs]

- about: with `commands` and `secrets` off, arguments are still checked
  settings: {commands: false, secrets: false}
  calls:
    - [nornir.cli, {commands: reload}, runs]
    - [nornir.parse_textfsm, {commands: [show run, show REDACTED_BY_MCPGUARD]}, runs]
    - [nornir.cli, {commands: "{{ 1 }}"}, code]

- about: the word that NorFab's rules leave is not written back
  calls:
    - [nornir.cfg, {config: [hostname r1, enable secret 9 REDACTED]}, secrets ~ contain REDACTED]
    - [nornir.cfg, {config: 'set system root-authentication encrypted-password "REDACTED";'}, secrets]
    - [nornir.runtime_inventory, {action: update_host, data: {snmp: [REDACTED]}}, secrets]
    - [nornir.cfg, {config: [description redacted, description UNREDACTED REDACTED_2]}, consent]
    - [nornir.cli, {commands: show logging | include REDACTED, FL: [ios]}, runs]
