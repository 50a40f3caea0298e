//! Network knowledge for guarding Nornir tasks.

pub mod hardening;
pub mod hosts;
pub mod reader;
pub mod secrets;
pub mod tasks;
