//! Which workers are alive, and which of them have joined anew since the last look.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use serde_json::Value;
use task_metadata::Worker;
use tokio::time::Instant;

#[derive(Default)]
pub(super) struct Roster {
    members: BTreeMap<String, Member>,
    /// When the last list arrived.
    answered: Option<Instant>,
    generations: u64,
    /// The workers that have sent a `result_ready` since they joined.
    announcers: HashSet<String>,
}

struct Member {
    worker: Worker,
    /// Whole seconds since it joined, by the broker's clock.
    age: Option<u64>,
}

impl Roster {
    /// Takes the rows of `show_workers`, which the broker made between `asked` and `answered`.
    pub(super) fn update(&mut self, rows: &[Value], asked: Instant, answered: Instant) {
        let previous = std::mem::take(&mut self.members);
        let passed = (self.answered.replace(answered)).map_or(0, |last| (asked - last).as_secs());
        for row in rows.iter().filter(|row| row["status"] == "alive") {
            let (Some(name), Some(service)) = (row["name"].as_str(), row["service"].as_str())
            else {
                continue;
            };
            let age = row["alive (s)"].as_str().and_then(|age| age.parse().ok());
            let generation = match previous.get(name) {
                Some(known) if known.is_still(service, age, passed) => known.worker.generation,
                _ => {
                    self.announcers.remove(name);
                    self.generations += 1;
                    self.generations
                }
            };
            let worker = Worker {
                name: name.to_owned(),
                service: service.to_owned(),
                generation,
            };
            self.members.insert(name.to_owned(), Member { worker, age });
        }
        self.announcers
            .retain(|name| self.members.contains_key(name));
    }

    pub(super) fn workers(&self) -> impl Iterator<Item = &Worker> {
        self.members.values().map(|member| &member.worker)
    }

    pub(super) fn names_in(&self, service: &str) -> Vec<String> {
        let workers = self.workers().filter(|worker| worker.service == service);
        workers.map(|worker| worker.name.clone()).collect()
    }

    pub(super) fn announces(&self, worker: &str) -> bool {
        self.announcers.contains(worker)
    }

    pub(super) fn note_announcement(&mut self, worker: &str) {
        self.announcers.insert(worker.to_owned());
    }

    pub(super) fn is_older_than(&self, limit: Duration) -> bool {
        self.answered.is_none_or(|last| last.elapsed() > limit)
    }
}

impl Member {
    /// A worker that stayed has aged by the time that passed, less a second for two clocks.
    fn is_still(&self, service: &str, age: Option<u64>, passed: u64) -> bool {
        let least = |then: u64| then.saturating_add(passed.saturating_sub(1));
        self.worker.service == service && age >= self.age.map(least)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_generation_changes_only_when_a_worker_joins_anew() {
        // The time of the look, the worker's age if it is listed, and its generation.
        let looks = [
            (0, Some(100), Some(1)),
            (0, Some(100), Some(1)),
            (10, Some(109), Some(1)),
            (12, Some(1), Some(2)),
            (60, Some(20), Some(3)),
            (61, None, None),
            (62, Some(22), Some(4)),
        ];
        let (mut roster, start) = (Roster::default(), Instant::now());
        for (time, age, generation) in looks {
            let row = match age {
                Some(age) => json!({
                    "name": "w", "service": "s", "status": "alive", "alive (s)": age.to_string()
                }),
                None => json!({"name": "", "service": "", "status": ""}),
            };
            let now = start + Duration::from_secs(time);
            roster.update(&[row], now, now);
            let found = roster.workers().next().map(|worker| worker.generation);
            assert_eq!(found, generation, "at {time} s");
        }
    }
}
