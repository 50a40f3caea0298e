unprofiled:
  does: has no profile and may change devices
  effect: changes
  reach: service
  changes_fleet: true
  uses: [filters, processors]

sets:
  job_data:
    job_data: !file feeds templates

  netconf:
    plugin: !one_of [ncclient, scrapli]
    # Keeps the element names, by which secrets are recognised.
    xmltodict: inert

tasks:
  # Commands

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

  # NETCONF

  netconf:
    does: makes any NETCONF call
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, netconf]
    arguments:
      # Any other name is looked up on the connection object and called.
      call: !one_of [get, get_config, get_schema, server_capabilities, edit_config, transaction,
                     validate, commit, discard_changes, lock, unlock]
      data: text
    undeclared:
      config: text
      source: &datastore !one_of [running, candidate, startup]
      target: *datastore

  netconf_get:
    does: reads state and configuration over NETCONF
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors, job_data, netconf]
    arguments:
      filter_subtree: subtree
      # Functions such as starts-with() would test a secret letter by letter.
      filter_xpath: &xpath !pattern
        regex: '^(/{1,2}([\w.-]+:)?[\w.*-]+(\[[\w:.-]+ ?= ?(''[\w :./-]*''|"[\w :./-]*")\])*)+$'
        expects: a plain path such as /interfaces/interface[name='eth0']
      ietf_hardware: inert
      ietf_interfaces: inert
      ietf_routing: inert
      openconfig_bgp: inert
      openconfig_interfaces: inert
      openconfig_lldp: inert
      openconfig_system: inert

  netconf_get_config:
    does: reads a datastore over NETCONF
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors, job_data, netconf]
    arguments:
      filter_subtree: subtree
      filter_xpath: *xpath
      source: *datastore

  netconf_get_capabilities:
    does: lists the NETCONF capabilities of devices
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      plugin: &netconf_plugin !one_of [ncclient, scrapli]
      capab_filter: inert

  netconf_get_schema:
    does: reads a YANG module from devices
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors, netconf]
    arguments:
      format: inert
      identifier: inert
      version: inert

  netconf_validate:
    does: asks devices to check a datastore
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors, netconf]
    arguments:
      source: *datastore

  netconf_edit_config:
    does: changes a datastore over NETCONF
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, job_data, netconf]
    arguments:
      config: text
      target: *datastore

  netconf_transaction:
    does: changes and commits a datastore over NETCONF
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, job_data]
    arguments:
      plugin: *netconf_plugin
      config: text
      target: *datastore
      commit_final_delay: !range [0, 300]
      confirm_delay: inert
      confirmed: inert
      validate: inert
      edit_rpc: !one_of [edit_config, load_configuration]
      commit_arg: &passed_on !refused is passed unchecked to the NETCONF library
      edit_arg: *passed_on

  netconf_commit:
    does: commits the candidate datastore
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, netconf]
    arguments:
      confirm_delay: inert
      confirmed: inert
      persist: inert
      persist_id: inert

  netconf_cancel_commit:
    does: rolls back a confirmed commit
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, netconf]
    arguments:
      persist_id: inert

  netconf_discard_changes:
    does: discards the candidate datastore, other people's edits included
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, netconf]

  netconf_lock: &lock
    does: locks or unlocks a datastore
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, netconf]
    arguments:
      target: *datastore
  netconf_unlock: *lock

  netconf_copy_config:
    does: overwrites one datastore with another
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, netconf]
    arguments:
      source: *datastore
      target: *datastore

  netconf_delete_config:
    does: erases a datastore
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, netconf]
    arguments:
      target: *datastore

  netconf_rpc:
    does: sends any NETCONF operation, a reboot included
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors, job_data, netconf]
    arguments:
      rpc: text

  # SNMP

  snmp_get: &snmp_read
    does: reads values over SNMP
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      oid: oid
  snmp_getnext: *snmp_read
  snmp_table: *snmp_read

  snmp_multiget: &snmp_read_many
    does: reads values over SNMP
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      oids: oid
  snmp_multiwalk: *snmp_read_many

  snmp_walk:
    does: reads a subtree over SNMP
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      oid: oid
      errors: inert

  snmp_bulkget:
    does: reads values over SNMP
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      repeating_oids: !refused reads on into tables that hold communities, which snmp_bulkwalk does not
      scalar_oids: oid
      max_list_size: &bulk !range [1, 100]

  snmp_bulkwalk:
    does: reads subtrees over SNMP
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      oids: oid
      bulk_size: *bulk

  snmp_bulktable:
    does: reads a table over SNMP
    effect: reads
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      oid: oid
      bulk_size: *bulk

  snmp_set:
    does: writes a value over SNMP
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      oid: inert
      value: inert

  snmp_multiset:
    does: writes values over SNMP
    effect: changes
    reach: filtered_hosts
    uses: [filters, results, processors]
    arguments:
      mappings: inert

  # The inventory and the worker's state

  get_inventory:
    does: returns hosts, groups and defaults
    effect: reads
    uses: [filters]

  get_nornir_hosts:
    does: lists hosts
    effect: reads
    uses: [filters]
    arguments:
      details: inert

  get_watchdog_connections:
    does: lists open connections
    effect: reads

  errdisabled_hosts_list:
    does: lists the hosts that are skipped after a failure
    effect: reads

  errdisabled_hosts_clear:
    does: makes the worker try its failed hosts again
    effect: changes

  refresh_nornir:
    does: reloads the inventory and closes every connection
    effect: changes
    reach: service
    changes_fleet: true
    arguments:
      progress: inert

  nornir_inventory_load_netbox:
    does: merges hosts from NetBox into the inventory
    effect: changes
    reach: service
    changes_fleet: true
    arguments:
      progress: inert

  nornir_inventory_load_containerlab:
    does: merges the hosts of a lab into the inventory
    effect: changes
    reach: service
    changes_fleet: true
    arguments:
      clab_workers: inert
      dry_run: flag
      groups: inert
      lab_name: inert
      progress: inert
      re_init_nornir: inert
      use_default_credentials: inert
      # As an object, it holds arguments for a NetBox task.
      load_netbox: flag
      load_netbox_branch: !refused creates the branch in NetBox if it is missing
      load_netbox_instance: inert

  create_host_from_netbox:
    does: adds or replaces hosts with devices from NetBox
    effect: changes
    reach: service
    changes_fleet: true
    arguments:
      cache: inert
      devices: inert
      dry_run: flag
      groups: inert
      instance: inert
      nbdata: inert
      netbox_workers: inert
      primary_ip: inert
      progress: inert
      replace: inert
      timeout: !range [1, 600]
      # As objects, these hold arguments for NetBox tasks.
      bgp_peerings: flag
      circuits: flag
      connections: flag
      interfaces: flag

  runtime_inventory:
    does: edits the inventory, and so decides where the worker logs in
    effect: changes
    reach: service
    changes_fleet: true
    arguments:
      # `load` is left out: it nests further actions, with arguments that are refused below.
      action: !one_of [create, create_host, delete, delete_host, list_hosts, list_hosts_platforms,
                       read, read_host, read_host_data, read_inventory, update, update_host,
                       update_defaults]
      progress: inert
      connection_options: !code can name a proxy command for the worker to run
      password: &credential !refused is a credential
      username: *credential
    undeclared:
      FB: filter
      FL: filter
      data: text
      groups: inert
      groups_action: inert
      hostname: inert
      keys: inert
      name: inert
      platform: inert
      port: inert
