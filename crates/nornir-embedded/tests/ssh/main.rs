//! The service against simulated devices, over real SSH.

#![allow(
    clippy::unwrap_used,
    clippy::panic,
    reason = "the helpers of tests may fail as tests do"
)]

mod awkward_devices;
mod host_keys;
mod lab;
mod logins;
mod results;
mod sessions;
