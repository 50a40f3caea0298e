//! SSH sessions, pooled. The only way to a device is `Lease::run`, which takes a `Cleared`.

mod algorithms;
mod auth;
mod connector;
mod error;
mod host_keys;
mod pool;
mod session;
mod tether;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use error::SshError;
pub(crate) use pool::{Destination, Pool};

/// Locks data that every holder leaves consistent, so that poisoning means nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
