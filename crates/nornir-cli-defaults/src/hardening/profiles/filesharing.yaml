# The shared folder usually holds the inventory and the broker's keys. Names and checksums are
# therefore given only for the files that the operator lists.

tasks:
  list_files: &listing
    does: lists a shared folder
    effect: reads
    arguments:
      url: folder
  walk: *listing

  file_details:
    does: returns the size and checksum of shared files
    effect: reads
    arguments:
      url: &shared_file !file is a path in the folder that holds the inventory and keys

  fetch_file:
    does: streams a shared file
    effect: reads
    arguments:
      url: *shared_file
      chunk_size: !range [1024, 16777216]
      chunk_timeout: !range [1, 60]
      offset: inert

  get_remotes:
    does: lists the Git remotes
    effect: reads
    arguments:
      name: inert

  get_status:
    does: says whether the worker is up
    effect: reads

  create_remote_git:
    does: publishes a Git repository among the shared files
    effect: changes
    arguments:
      url: !code is a repository whose files become templates and scripts for other workers
      mount: !refused is a path, whose files the repository replaces
      password: &credential !refused is a credential
      username: *credential
      auto_sync: inert
      branch: inert
      description: inert
      # It becomes the name of a folder.
      name: !pattern {regex: '^[A-Za-z0-9][\w.-]*$', expects: a plain name}
      sync_interval: inert
      type: inert

  delete_remote_git:
    does: removes a Git remote and its files
    effect: changes
    arguments:
      name: inert

  git_clone:
    does: replaces shared files with the latest from a Git remote
    effect: changes
    arguments:
      name: inert

  resolve_git_url:
    does: replaces shared files with the latest from a Git remote, then locates one
    effect: changes
    arguments:
      url: inert
