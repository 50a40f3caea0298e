//! The command reader, through its public API.

mod allowances;
mod hints;
mod properties;
mod verdicts;

use nornir_cli_defaults::reader::{CommandGuard, Platform, Target};

const READ_ONLY: &str = include_str!("read_only.txt");
const DISRUPTIVE: &str = include_str!("disruptive.txt");

const IOS: Target = Target::Platform(Platform::CiscoIos);
const LINUX: Target = Target::Platform(Platform::Linux);

/// The commands of a file, each with the platform named in the `[heading]` above it.
fn cases(file: &'static str) -> Vec<(Platform, &'static str)> {
    let mut platform = None;
    let mut cases = Vec::new();
    for line in file
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        match line.strip_prefix('[') {
            Some(heading) => platform = Platform::from_name(heading.trim_end_matches(']')),
            None => cases.push((platform.expect("a platform's heading"), line)),
        }
    }
    cases
}

fn passes(command: &str, target: impl Into<Target>) -> bool {
    CommandGuard::default()
        .check(command, target.into())
        .is_ok()
}

fn any_of(platforms: &[Platform]) -> Target {
    Target::AnyOf(platforms.iter().copied().collect())
}
