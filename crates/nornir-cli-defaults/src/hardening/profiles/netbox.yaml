# Only the reading tasks are profiled. Many of the others start Nornir jobs.
unprofiled:
  does: has no profile and may change NetBox
  effect: changes
  reach: service
  uses: [processors]

sets:
  netbox:
    instance: inert
    branch: !refused creates the branch in NetBox if it is missing

  # GraphQL tasks answer a dry run with the request, part of the API token included.
  dry_run:
    dry_run: !refused returns the request's headers

tasks:
  get_compatibility:
    does: says whether each NetBox version is supported
    effect: reads

  get_netbox_status:
    does: returns NetBox's status page
    effect: reads
    arguments:
      instance: inert

  cache_list:
    does: lists the worker's cached answers
    effect: reads
    arguments:
      details: inert
      keys: inert

  cache_get:
    does: returns cached answers
    effect: reads
    arguments:
      key: inert
      keys: inert
      raise_missing: inert

  get_devices:
    does: reads devices
    effect: reads
    uses: [netbox, dry_run]
    arguments:
      cache: inert
      devices: inert
      filters: inert

  get_interfaces:
    does: reads interfaces
    effect: reads
    uses: [netbox, dry_run]
    arguments:
      brief: inert
      cache: inert
      devices: inert
      interface_list: inert
      interface_regex: regex
      inventory_items: inert
      ip_addresses: inert
      raise_on_empty: inert

  get_connections:
    does: reads cables
    effect: reads
    uses: [netbox, dry_run]
    arguments:
      cache: inert
      devices: inert
      interface_regex: regex
      interfaces: inert

  get_circuits:
    does: reads circuits
    effect: reads
    uses: [netbox, dry_run]
    arguments:
      add_interface_details: inert
      cache: inert
      cid: inert
      devices: inert

  get_bgp_peerings:
    does: reads BGP sessions
    effect: reads
    uses: [netbox]
    arguments:
      cache: inert
      devices: inert

  get_topology:
    does: reads devices and the links between them
    effect: reads
    uses: [netbox, dry_run, filters]
    arguments:
      device_contains: inert
      device_regex: regex
      devices: inert
      manufacturers: inert
      platform: inert
      role: inert
      sites: inert
      status: inert
      timeout: &timeout !range [1, 600]

  get_nornir_inventory:
    does: builds a Nornir inventory from devices, without loading it
    effect: reads
    uses: [netbox]
    arguments:
      cache: inert
      devices: inert
      filters: inert
      nbdata: inert
      primary_ip: inert
      # As objects, these hold arguments for other tasks, `branch` among them.
      bgp_peerings: flag
      circuits: flag
      connections: flag
      interfaces: flag

  get_containerlab_inventory:
    does: builds a lab topology from devices, without deploying it
    effect: reads
    uses: [netbox]
    arguments:
      cache: inert
      devices: inert
      filters: inert
      image: inert
      # The worker lists every address and port in these.
      ipv4_subnet: !pattern
        regex: '^[0-9.]+/(1[6-9]|2[0-9]|3[0-2])$'
        expects: an IPv4 subnet no larger than a /16
      ports: !range [1, 65535]
      ports_map: inert
      lab_name: inert
      tenant: inert

  check_device_sync:
    does: reads devices through Nornir and compares them with NetBox
    effect: reads
    reach: service
    uses: [netbox]
    arguments:
      check_bgp_communities: inert
      check_bgp_peerings: inert
      check_interfaces: inert
      check_inventory: inert
      check_ip_addresses: inert
      check_mac_addresses: inert
      check_prefixes: inert
      check_vlans: inert
      check_vrfs: inert
      check_vrrp: inert
      devices: inert
      ignore_deletions: inert
      sync_kwargs: !code_file holds arguments for other tasks, templates among them
      timeout: *timeout
    undeclared:
      FB: filter
      FG: filter
      FL: filter

  crud_list_objects:
    does: lists object types
    effect: reads
    uses: [netbox]
    arguments:
      app_filter: inert
      include_metadata: inert

  crud_read:
    does: reads objects of one type
    effect: reads
    uses: [netbox]
    arguments:
      object_type: &no_accounts !without [users., secret]
      # A filter on a key tests it letter by letter.
      filters: &no_keys !without [auth_key, auth_psk, preshared_key]
      ordering: *no_keys
      brief: inert
      fields: inert
      limit: inert
      object_id: inert
      offset: inert

  crud_search:
    does: searches objects
    effect: reads
    uses: [netbox]
    arguments:
      object_types: *no_accounts
      brief: inert
      fields: inert
      limit: inert
      query: inert

  crud_get_changelogs:
    does: reads the change log
    effect: reads
    uses: [netbox]
    arguments:
      fields: inert
      filters: inert
      limit: inert
      offset: inert

  # NetBox's GraphQL API only reads, but an alias would return a key under a harmless name.
  graphql:
    does: sends a GraphQL query
    effect: reads
    uses: [dry_run]
    arguments:
      fields: &query !without [auth_key, auth_psk, preshared_key, mutation]
      filters: *query
      obj: *query
      queries: *query
      query_string: *query
      instance: inert

  netbox_graphql:
    does: sends a GraphQL query, page by page
    effect: reads
    uses: [netbox, dry_run]
    arguments:
      query: *query
      variables: *query
      limit: !range [1, 10000]
      offset: inert
