unprofiled:
  does: has no profile and may let a model call any task, past every guardrail
  effect: changes
  reach: service
  uses: [processors]

tasks:
  get_status:
    does: says whether the worker is up
    effect: reads
