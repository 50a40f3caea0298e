tasks:
  get_containerlab_status:
    does: says whether Containerlab is installed
    effect: reads

  get_running_labs:
    does: lists labs
    effect: reads
    arguments:
      timeout: &timeout !range [1, 600]

  inspect:
    does: lists the containers of labs
    effect: reads
    arguments:
      details: inert
      lab_name: &lab !pattern {regex: '^\w[\w.-]*$', expects: the name of a lab}
      timeout: *timeout

  get_nornir_inventory:
    does: builds a Nornir inventory from labs, without loading it
    effect: reads
    arguments:
      groups: inert
      lab_name: *lab
      timeout: *timeout
      use_default_credentials: inert

  run_containerlab_command:
    does: runs any program on the worker
    effect: changes
    arguments:
      args: !code is a command line for the worker to run
      timeout: *timeout
