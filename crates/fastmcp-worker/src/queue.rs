//! Keeps jobs for one host apart.
//!
//! A Nornir worker keeps a job's commands on the shared host object. Two jobs that overlap on a
//! host swap commands and answers, and a dry run can reach the device.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard, RwLock};

/// What a job needs to itself: for each worker, some hosts or (`None`) all of them.
///
/// It is sorted, so all jobs take their locks in one order and cannot deadlock.
pub(crate) type Claim = BTreeMap<String, Option<BTreeSet<String>>>;

/// A worker, and one of its hosts or (`None`) the worker as a whole.
type LockName = (String, Option<String>);

/// A fair lock for each worker and each of its hosts, alive only while in use.
#[derive(Debug, Default)]
pub(crate) struct HostQueue {
    locks: Mutex<HashMap<LockName, Weak<RwLock<()>>>>,
}

/// A granted claim.
#[derive(Debug, Default)]
pub(crate) struct Held(Mutex<HashMap<String, Guards>>);

#[derive(Debug, Default)]
struct Guards {
    shared: Option<OwnedRwLockReadGuard<()>>,
    exclusive: Vec<OwnedRwLockWriteGuard<()>>,
}

impl HostQueue {
    /// Waits until the whole claim is granted.
    pub(crate) async fn hold(&self, claim: &Claim) -> Held {
        let mut held = HashMap::new();
        for (worker, hosts) in claim {
            let (whole, mut guards) = (self.lock_of(worker, None), Guards::default());
            match hosts {
                None => guards.exclusive.push(whole.write_owned().await),
                Some(_) => guards.shared = Some(whole.read_owned().await),
            }
            for host in hosts.iter().flatten() {
                guards
                    .exclusive
                    .push(self.lock_of(worker, Some(host)).write_owned().await);
            }
            held.insert(worker.clone(), guards);
        }
        Held(Mutex::new(held))
    }

    fn lock_of(&self, worker: &str, host: Option<&String>) -> Arc<RwLock<()>> {
        let mut locks = self.locks.lock().unwrap_or_else(PoisonError::into_inner);
        if locks.len() == locks.capacity() {
            locks.retain(|_, lock| lock.strong_count() > 0);
            let live = locks.len();
            locks.reserve(live);
        }
        let slot = locks.entry((worker.to_owned(), host.cloned())).or_default();
        slot.upgrade().unwrap_or_else(|| {
            let lock = Arc::default();
            *slot = Arc::downgrade(&lock);
            lock
        })
    }
}

impl Held {
    /// Frees the hosts of a worker that is done, while others may still be at work.
    pub(crate) fn release(&self, worker: &str) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .remove(worker);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    fn claim(parts: &[(&str, &[&str])]) -> Claim {
        let hosts = |names: &[&str]| {
            (!names.is_empty()).then(|| names.iter().map(|&name| name.into()).collect())
        };
        parts
            .iter()
            .map(|(worker, names)| ((*worker).to_owned(), hosts(names)))
            .collect()
    }

    #[test]
    fn only_claims_that_overlap_wait() {
        let queue = HostQueue::default();
        let is_free = |parts| queue.hold(&claim(parts)).now_or_never().is_some();
        let held = queue
            .hold(&claim(&[("w1", &["a"]), ("w2", &[])]))
            .now_or_never()
            .unwrap();

        assert!(is_free(&[("w1", &["b"])]));
        assert!(is_free(&[("w3", &[])]));
        assert!(!is_free(&[("w1", &["a", "b"])]));
        assert!(!is_free(&[("w1", &[])]));
        assert!(!is_free(&[("w2", &["c"])]));

        held.release("w2");
        assert!(is_free(&[("w2", &["c"])]));
        assert!(!is_free(&[("w1", &["a"])]));
        drop(held);
        assert!(is_free(&[("w1", &[])]));
    }
}
