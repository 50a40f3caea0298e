"""The benchmarks. Each file in groups/ has a `run(rig)` that yields rows of the one table."""
