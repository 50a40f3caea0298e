//! Tests against a fake broker on loopback.

mod connecting;
mod fake;
mod jobs;
mod serving;
