//! This process's use of the machine, where Linux's `/proc` tells it.

use std::fs::read_to_string;
use std::time::Instant;

use serde_json::{Value, json};

pub(super) struct Process {
    joined: Instant,
    /// When CPU time was last read, and how much it was.
    last_sample: (Instant, u64),
}

impl Process {
    pub(super) fn new() -> Self {
        let now = Instant::now();
        Self {
            joined: now,
            last_sample: (now, cpu_centiseconds().unwrap_or_default()),
        }
    }

    /// The `process` part of `get_stats`. nfcli wants all of its figures or none.
    pub(super) fn sample(&mut self) -> Option<Value> {
        let status = read_to_string("/proc/self/status").ok()?;
        let number = |label: &str| -> Option<u64> {
            let rest = status.lines().find_map(|line| line.strip_prefix(label))?;
            rest.split_whitespace().next()?.parse().ok()
        };
        let (now, cpu) = (Instant::now(), cpu_centiseconds()?);
        let (then, cpu_then) = std::mem::replace(&mut self.last_sample, (now, cpu));
        // Over less than a second, a single clock tick would look like a large share.
        let seconds = (now - then).as_secs_f64().max(1.0);
        let tenths = |figure: f64| (figure * 10.0).round() / 10.0;
        Some(json!({
            "cpu_percent": tenths(cpu.saturating_sub(cpu_then) as f64 / seconds),
            "memory_rss_mbyte": tenths(number("VmRSS:")? as f64 / 1024.0),
            "uptime_seconds": self.joined.elapsed().as_secs(),
            "threads": number("Threads:")?,
        }))
    }
}

/// `utime` plus `stime`: the 12th and 13th fields after the program's name.
fn cpu_centiseconds() -> Option<u64> {
    let stat = read_to_string("/proc/self/stat").ok()?;
    let fields = stat.rsplit_once(')')?.1.split_whitespace();
    fields
        .skip(11)
        .take(2)
        .map(|ticks| ticks.parse::<u64>().ok())
        .sum()
}
