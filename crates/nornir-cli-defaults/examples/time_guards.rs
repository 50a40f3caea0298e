//! Times the guards for `cargo xtask bench guards`.
//!
//! The first line of standard input declares the `cli` task. Each further line is a JSON request,
//! answered by one line: the seconds that the work took, and a count that shows it was done.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use guardrail_core::{CallRules, Policy, ResultRules, check_arguments_shape, norfab_fields};
use nornir_cli_defaults::hardening::Hardening;
use nornir_cli_defaults::hosts::Fleet;
use nornir_cli_defaults::secrets;
use serde::Deserialize;
use serde_json::{Value, from_str, from_value, json};
use task_metadata::Object;

// The allocator of the `mcpguard` binary.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// Check these calls, given this answer to `get_nornir_hosts`, and count those that pass.
    Check { hosts: Value, calls: Vec<Object> },
    /// Screen this result, and count its redactions.
    Screen(Value),
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut lines = std::io::stdin().lines();
    let task: Value = from_str(&lines.next().ok_or("no task was declared")??)?;
    let call_rules = CallRules::new(from_value(task["mcp"]["guardrails"].clone())?)?;
    let result_rules = ResultRules::new(from_value(task["mcp"]["result_guardrails"].clone())?)?;
    let guard = Hardening::default().task("nornir", &from_value(task)?, &Policy::default());

    for line in lines {
        let (elapsed, count) = match from_str(&line?)? {
            Request::Check { hosts, calls } => {
                let mut fleet = Fleet::default();
                fleet.insert("worker", &hosts)?;
                let passes = |call: &&Object| {
                    check_arguments_shape(call).is_ok()
                        && call_rules.check(call).is_ok()
                        && guard.check(call, &fleet).is_ok()
                };
                let started = Instant::now();
                let passed = black_box(calls.iter().filter(passes).count());
                (started.elapsed(), passed)
            }
            Request::Screen(mut result) => {
                let started = Instant::now();
                let found = secrets::find(&result);
                _ = result_rules.apply("cli", &mut result, norfab_fields)?;
                found.remove(&mut result);
                let elapsed = started.elapsed();
                (elapsed, result.to_string().matches("REDACTED").count())
            }
        };
        println!("{}", json!([elapsed.as_secs_f64(), count]));
    }
    Ok(())
}
