tasks:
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
