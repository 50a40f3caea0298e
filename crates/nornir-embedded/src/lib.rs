//! A Nornir service in one process: inventory and SSH sessions.

pub mod inventory;
