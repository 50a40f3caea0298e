//! Development tasks: the lab, end-to-end tests, fixtures and benchmarks.

fn main() {}
