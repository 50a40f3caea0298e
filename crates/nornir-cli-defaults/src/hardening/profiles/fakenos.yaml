tasks:
  inspect_networks:
    does: lists simulated networks
    effect: reads
    arguments:
      details: inert
      network: inert

  get_nornir_inventory:
    does: builds a Nornir inventory from simulated networks, without loading it
    effect: reads
    arguments:
      groups: inert
      network: inert

  start:
    does: starts a simulated network
    effect: changes
    arguments:
      inventory: !code_file can name Python plugins for the worker to load
      network: inert
