//! The prompt driver: what a device's bytes mean, and what to type next. There is no I/O here.

mod dialect;
mod echo;
mod exchange;
mod screen;
#[cfg(test)]
mod tests;
mod transcript;

pub(crate) use dialect::{Dialect, NONCE};
pub(crate) use exchange::{Doubt, Exchange, Next, Reply, Trust, is_quiet};
pub(crate) use screen::{COLUMNS, Screen};
