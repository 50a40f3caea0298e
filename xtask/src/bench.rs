//! Builds what the benchmarks measure, and hands over to xtask/python/bench.

use crate::binary;
use crate::python::{self, Outcome, Venv};

/// Built by one cargo command, so that they share their dependencies.
const PROGRAMS: [[&str; 2]; 4] = [
    ["--package=mcpguard", "--bin=mcpguard"],
    ["--package=device-sim", "--example=fleet"],
    ["--package=host-wrapper", "--example=echo_server"],
    ["--package=nornir-cli-defaults", "--example=time_guards"],
];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Names of files in xtask/python/bench/groups, such as `worker` [default: all]
    groups: Vec<String>,
    /// The first of the 20 ports that the lab takes
    #[arg(long, default_value_t = 15500)]
    base_port: u16,
    /// Use an unoptimized build, to try out a benchmark
    #[arg(long)]
    debug: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let mut options = PROGRAMS.concat();
    options.extend((!arguments.debug).then_some("--release"));
    let target = binary::build_with(&options)?;
    let programs = target.join(if arguments.debug { "debug" } else { "release" });
    let mut bench = Venv::ensure("norfab")?.python();
    bench.args(["-m", "bench"]).arg(programs);
    bench.arg(arguments.base_port.to_string());
    python::run(bench.args(&arguments.groups))
}
