//! Simulated network devices that speak SSH.
