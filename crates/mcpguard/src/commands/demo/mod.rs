//! `mcpguard demo`: simulated devices, the real worker, and a real client that tries it.

mod client;
mod tour;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use device_sim::{Device, Personality, Quirks};
use fastmcp_worker::{Settings, Worker};
use gate_store::Store;
use mcp_gate::{HttpServer, HttpSettings};
use nornir_embedded::HostKeyOptions;
use nornir_embedded::inventory::Inventory;

use self::tour::Setback;
use super::serving::{Listen, serve};
use super::worker;
use crate::failure::{FINDING, Failure, Outcome};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Exit after the tour, rather than keep serving
    #[arg(long)]
    once: bool,
    /// Serve here [default: 127.0.0.1:8001, or a free port if that is taken]
    #[arg(long, value_name = "ADDR")]
    listen: Option<Listen>,
}

pub(crate) async fn run(arguments: Arguments) -> Outcome {
    let settings = super::worker_settings(None)?;
    // This stream drops the colours unless it leads to a terminal.
    demonstrate(arguments, settings, &mut anstream::stdout()).await
}

async fn demonstrate(
    arguments: Arguments,
    mut settings: Settings,
    output: &mut impl Write,
) -> Outcome {
    let server = bind(arguments.listen, &mut settings.http).await?;
    let url = server.url();
    let devices = [
        Device::start("ios-1", Personality::Ios, Quirks::default()).await?,
        Device::start("eos-1", Personality::Eos, Quirks::default()).await?,
        Device::start("junos-1", Personality::Junos, Quirks::default()).await?,
    ];
    // All state goes here, so the user's state folder and known_hosts are never opened.
    let folder = tempfile::TempDir::with_prefix("mcpguard-demo-")?;
    let store = Store::in_memory()?;
    let tokens = store.tokens(None);
    let worker = guard(&devices, folder.path(), settings, store)?;

    let visit = async {
        tour::give(output, &url, &devices).await?;
        tour::invite(output, &url, arguments.once)?;
        output.flush()?;
        if !arguments.once {
            std::future::pending::<()>().await;
        }
        Ok(())
    };
    tokio::select! {
        served = serve(worker.gate(), Some(server), tokens, worker.start()) => served?,
        visited = visit => match visited {
            Ok(()) => {}
            Err(Setback::Output(error)) => return Err(error.into()),
            Err(setback) => {
                eprintln!("error: the demo failed: {setback}; run it with MCPGUARD_LOG=debug to see more");
                return Ok(ExitCode::from(FINDING));
            }
        },
    }
    Ok(ExitCode::SUCCESS)
}

async fn bind(listen: Option<Listen>, http: &mut HttpSettings) -> Result<HttpServer, Failure> {
    if let Some(listen) = listen {
        listen.apply(http);
    } else if let Ok(server) = HttpServer::bind(http.clone()).await {
        return Ok(server);
    } else {
        http.port = 0;
    }
    Ok(HttpServer::bind(http.clone()).await?)
}

/// The worker of `mcpguard worker --hosts`, which trusts these devices' keys and no others.
fn guard(
    devices: &[Device],
    folder: &Path,
    settings: Settings,
    store: Store,
) -> Result<Worker, Failure> {
    let (hosts, known_hosts) = (folder.join("worker.yaml"), folder.join("known_hosts"));
    write_hosts(devices, &hosts)?;
    let keys: String = devices.iter().map(Device::known_hosts).collect();
    std::fs::write(&known_hosts, keys)?;
    let host_keys = HostKeyOptions {
        known_hosts: vec![known_hosts],
        ..HostKeyOptions::default()
    };
    Ok(worker::embedded(
        Inventory::load(hosts)?,
        host_keys,
        settings,
        store,
    ))
}

/// Writes a NorFab worker's file: in Nornir's, the user's `NORNIR_PASSWORD` would replace ours.
fn write_hosts(devices: &[Device], path: &Path) -> io::Result<()> {
    let entries: String = devices.iter().map(Device::inventory_entry).collect();
    std::fs::write(path, format!("hosts:\n{entries}").replace('\n', "\n  "))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn a_guard_that_is_off_fails_the_demo_before_it_is_praised() {
        for (tools, last_shown, withheld) in [
            (
                json!({"hardening": {"secrets": false}}),
                "is answered",
                "is redacted",
            ),
            (
                json!({"hardening": {"commands": false}}),
                "is redacted",
                "never arrived",
            ),
        ] {
            let arguments = Arguments {
                once: true,
                listen: "0".parse().ok(),
            };
            let settings = Settings::parse(json!({"tools": tools})).unwrap();
            let mut output = Vec::new();
            let status = demonstrate(arguments, settings, &mut output).await.unwrap();
            let output = String::from_utf8(output).unwrap();
            assert_eq!(status, ExitCode::from(FINDING), "{output}");
            assert!(
                output.contains(last_shown) && !output.contains(withheld),
                "{output}"
            );
        }
    }
}
