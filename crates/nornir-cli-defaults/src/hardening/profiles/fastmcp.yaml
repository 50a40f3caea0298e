tasks:
  get_status:
    does: returns the server's address and its number of tools
    effect: reads

  get_tools: &catalog
    does: lists what the server publishes
    effect: reads
    arguments:
      brief: inert
      name: inert
      service: inert
  get_prompts: *catalog

  discover:
    does: changes the tools that every caller sees
    effect: changes
    arguments:
      progress: inert
      service: inert

  # NorFab hides these four. The profiles hold if a worker publishes them all the same.
  bearer_token_store:
    does: lets a new token in
    effect: changes
    arguments:
      expire: inert
      token: &token !refused is a credential
      username: inert
  bearer_token_delete:
    does: revokes tokens
    effect: changes
    arguments:
      token: *token
      username: inert
  bearer_token_check:
    does: tells whether a token is valid
    effect: exposes
    arguments:
      token: *token
  bearer_token_list:
    does: returns other callers' tokens
    effect: exposes
    arguments:
      username: inert
