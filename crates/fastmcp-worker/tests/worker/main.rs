//! The worker and its gate, in front of a fake fabric.

// These are test code, which lets their helpers unwrap.
#![cfg(test)]

mod discovery;
mod fabric;
mod guardrails;
mod http;
mod jobs;
mod prompts;
mod queue;
mod results;
mod rig;
mod service;
mod wire;
