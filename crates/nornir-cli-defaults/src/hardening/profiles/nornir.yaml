unprofiled:
  does: has no profile and may change devices
  effect: changes
  reach: service
  changes_fleet: true
  uses: [filters, processors]

sets:
  job_data:
    job_data: !file feeds templates

tasks:
  cli:
    does: sends commands to devices
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors, job_data]
    arguments:
      commands: commands
      plugin: &cli_plugin !one_of [netmiko, scrapli, napalm]
      dry_run: flag
      interval: !range [0, 10]
      # A plugin fails on an option of another plugin, and later callers then find the host marked
      # as failed. A read that ends early leaves the rest of the output to the next caller.
      cmd_verify: &netmiko_flag !only_with {argument: plugin, values: [netmiko], kind: flag}
      enable: *netmiko_flag
      strip_command: *netmiko_flag
      use_timing: *netmiko_flag
      read_timeout: &read_timeout
        !only_with {argument: plugin, values: [netmiko], kind: !range [1, 600]}
      strip_prompt: &stream_flag !only_with {argument: plugin, values: [netmiko, scrapli], kind: flag}
      repeat: &repeats !only_with {argument: plugin, values: [netmiko, scrapli], kind: !range [1, 10]}
      repeat_interval: *repeats
      return_last: *repeats
      use_textfsm: !only_with {argument: plugin, values: [netmiko], kind: parser}
      use_genie: !refused marks the host as failed where Genie is not installed
      ntfsm: parser
      new_line_char: separator
      normalize: &joins !refused can join commands into one that was never checked
      split_lines: *joins
      auto_find_prompt: &cuts_short !refused can leave output unread for the next caller
      expect_string: *cuts_short
      use_ps: *cuts_short
      failed_when_contains: &probes !refused tests the output before secrets are removed
      stop_pattern: *probes
      textfsm_template: !refused is a path that the worker opens
      ttp_template: !code is a TTP template, which can hold Python

  parse_textfsm:
    does: sends commands to devices and parses the output
    effect: reads
    # It uses the filters only to see whether a worker has any such host.
    reach: hosts_of_matching_workers
    parses: true
    uses: [filters, results, processors]
    arguments:
      commands: commands
      template: !file is a path that the worker opens; without it the stock template is used

  parse_ttp:
    does: sends the commands that a template names and parses the output
    effect: reads
    reach: filtered_hosts
    parses: true
    uses: [filters, results, processors]
    arguments:
      commands: commands
      get: stock_getter
      template: stock_template
      plugin: *cli_plugin
      strict: inert
      structure: inert
      FM: &replaced !refused does not hold here, as the template sets its own platform filter
      FN: *replaced

  parse_napalm:
    does: calls NAPALM getters
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      # Left out: get_snmp_information returns communities as keys, where nothing marks them as
      # secret; `ping`, `traceroute` and `is_alive` are no getters and mark the host as failed.
      getters: !pattern
        regex: >-
          (?x)^(get_)?(arp_table|bgp_config|bgp_neighbors|bgp_neighbors_detail|config|environment
          |facts|firewall_policies|interfaces|interfaces_counters|interfaces_ip|ipv6_neighbors_table
          |lldp_neighbors|lldp_neighbors_detail|mac_address_table|network_instances|ntp_peers
          |ntp_servers|ntp_stats|optics|probes_config|probes_results|route_to|users|vlans)$
        expects: a getter such as get_facts, other than get_snmp_information

  network:
    does: pings hosts or resolves their names, from the worker
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      fun: !one_of [ping, resolve_dns]
    undeclared:
      use_host_name: flag
      timeout: !range [1, 10]
      count: !only_with {argument: fun, values: [ping], kind: !range [1, 20]}
      size: !only_with {argument: fun, values: [ping], kind: !range [1, 9216]}
      df: !only_with {argument: fun, values: [ping], kind: flag}
      ipv4: &record_type !only_with {argument: fun, values: [resolve_dns], kind: flag}
      ipv6: *record_type

  cfg:
    does: changes the configuration of devices
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, job_data]
    arguments:
      config: text
      plugin: *cli_plugin
      dry_run: flag
      # As an object, its values are typed into the device after the configuration.
      commit: flag
      commit_confirm: inert
      commit_confirm_delay: inert
      commit_final_delay: !range [0, 300]
      batch: inert
      cmd_verify: *netmiko_flag
      enable: *netmiko_flag
      exit_config_mode: *netmiko_flag
      strip_command: *netmiko_flag
      read_timeout: *read_timeout
      strip_prompt: *stream_flag
      eager: inert
      stop_on_failed: inert
      replace: inert
      revert_in: inert
      commit_comment: &typed !refused is typed into the device, past the rules on `config`
      config_mode_command: *typed
      enter_config_mode: !refused sends `config` as operational commands
      bypass_commands: &expression !refused is an expression that the worker evaluates
      error_pattern: *expression
      terminator: *expression

  file_copy:
    does: copies a file to or from devices
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      source_file: !file is a path
      dest_file: &device_path !refused is a path, which is also typed into the device
      file_system: *device_path
      # `get` writes to the worker's disk.
      direction: !one_of [put]
      plugin: !one_of [netmiko]
      dry_run: flag
      inline_transfer: inert
      overwrite_file: inert
      socket_timeout: !range [1, 600]
      verify_file: inert

  task:
    does: runs any Python function as a Nornir task
    effect: changes
    reach: service
    changes_fleet: true
    uses: [filters, results, processors]
    arguments:
      plugin: !code_file names Python code for the worker to run

  test:
    does: runs a test suite, whose steps can send any command or configuration
    effect: changes
    reach: service
    uses: [filters, results, processors, job_data]
    arguments:
      suite: !code_file is a template that can hold commands, configuration and Python
      dry_run: flag
      extensive: inert
      failed_only: inert
      groups: inert
      remove_tasks: inert
      return_tests_suite: inert
      subset: inert
