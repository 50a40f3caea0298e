//! Hosts, and the filters that select them.
