//! Runs the built binary as a user would. It is one crate because linking is slow.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod check;
mod demo;
mod redact;
mod token;
mod usage;
mod user;
mod worker;
