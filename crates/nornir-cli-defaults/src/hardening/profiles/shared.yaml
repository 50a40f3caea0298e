# What all services share. Profiles record what the source of NorFab 0.22.7 to 0.25.0 does, whatever
# a task's annotations say. docs/task-profiles.md explains the format.

# Arguments that many tasks take. A profile names these under `uses`.
sets:
  filters:
    FB: filter
    FC: filter
    FG: filter
    FH: filter
    FL: filter
    FM: filter
    FP: filter
    FT: filter
    FX: filter
    FN: flag
    FO: query_filter
    FR: regex_filter

  results:
    add_details: inert
    on_failed: inert
    progress: inert
    to_dict: inert

  # A Nornir worker acts on these in every device task, whether or not the task declares them.
  processors:
    dp: !code names functions for the worker to run
    tests: !code holds commands and Python expressions
    run_ttp: !code is a TTP template, which can hold commands and Python
    tf: !refused writes files on the worker
    diff: !refused reads files that other callers saved on the worker
    iplkp: !refused sends DNS queries or rewrites the output
    match: &reshapes !refused can part a secret from the words that mark it; read the whole output
    jmespath: *reshapes
    xml_flake: *reshapes
    xpath: *reshapes
    run_creds_retry: !refused carries credentials and connection settings

# The tasks that every worker has.
tasks:
  delete_fetched_files:
    does: deletes files on the worker
    effect: changes
    arguments:
      # Joined to the download folder unchecked, so an absolute path or `..` leaves it.
      filepath: !pattern
        regex: '^[\w*][\w*.-]*(/[\w*][\w*.-]*)*$'
        expects: a relative path or glob inside the worker's download folder
  echo:
    does: returns its arguments
    effect: reads
    arguments:
      job: internal
      raise_error: inert
      sleep: !range [0, 30]
  get_inventory:
    does: returns the worker's settings
    effect: reads
  get_logs:
    does: returns the worker's log, which holds other callers' arguments
    effect: exposes
    arguments:
      last: !range [1, 10000]
      level: inert
      logger: inert
      since: inert
      until: inert
  get_stats: &statistics
    does: returns the worker's counters
    effect: reads
  get_version:
    does: lists library versions
    effect: reads
  get_watchdog_configuration:
    does: returns the watchdog's intervals
    effect: reads
  get_watchdog_stats: *statistics
  get_worker_status: *statistics
  job_details:
    does: returns one job's arguments and result
    effect: reads
    jobs: details
    arguments:
      events: inert
      result: inert
      uuid: inert
  job_list:
    does: lists the worker's jobs
    effect: reads
    jobs: list
    arguments:
      client: inert
      completed: inert
      last: inert
      pending: inert
      task: inert
      uuid: inert
  list_tasks:
    does: returns the worker's task declarations
    effect: reads
    arguments:
      brief: inert
      name: inert
  run_shell_cmd:
    does: runs a shell command on the worker
    effect: changes
    arguments:
      command: !code is run by the worker's shell
      timeout: !range [1, 600]
