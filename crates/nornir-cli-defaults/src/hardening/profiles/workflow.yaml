unprofiled:
  does: has no profile and may start jobs on any service
  effect: changes
  reach: service
  uses: [processors]

tasks:
  run:
    does: runs steps that call any task of any service, past every guardrail
    effect: changes
    reach: service
    changes_fleet: true
    arguments:
      workflow: !code_file can call any task, the worker's shell included
