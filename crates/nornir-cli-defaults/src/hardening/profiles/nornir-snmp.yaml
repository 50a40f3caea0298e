tasks:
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
