//! Serves many devices until standard input closes.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use clap::Parser;
use device_sim::{Device, Personality, Quirks, write_inventory};

/// Serves simulated devices on loopback until standard input closes.
#[derive(Parser)]
struct Arguments {
    /// How many devices to start.
    #[arg(long, default_value_t = 3)]
    count: usize,
    /// How long each takes to answer a line.
    #[arg(long, default_value_t = 0)]
    delay_ms: u64,
    /// Where to write hosts.yaml and known_hosts.
    #[arg(long)]
    dir: PathBuf,
}

fn main() -> io::Result<()> {
    let arguments = Arguments::parse();
    let runtime = tokio::runtime::Runtime::new()?;
    let quirks = Quirks {
        delay: Duration::from_millis(arguments.delay_ms),
        ..Quirks::default()
    };
    let kinds = [
        ("ios", Personality::Ios),
        ("eos", Personality::Eos),
        ("junos", Personality::Junos),
    ];
    let mut devices = Vec::new();
    for (number, (kind, personality)) in (1..=arguments.count).zip(kinds.into_iter().cycle()) {
        let name = format!("{kind}-{number}");
        devices.push(runtime.block_on(Device::start(&name, personality, quirks.clone()))?);
    }
    write_inventory(&devices, &arguments.dir)?;
    println!("ready: {} devices", devices.len());
    io::copy(&mut io::stdin(), &mut io::sink()).map(drop)
}
