//! The declarations of the `cli` and `get_nornir_hosts` tasks.
