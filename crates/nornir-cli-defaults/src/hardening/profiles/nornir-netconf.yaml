sets:
  netconf:
    plugin: !one_of [ncclient, scrapli]
    # Keeps the element names, by which secrets are recognised.
    xmltodict: inert

tasks:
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
