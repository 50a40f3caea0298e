//! `mcpguard worker`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastmcp_worker::{SERVICE, Settings, Worker};
use mcp_gate::{HttpServer, HttpSettings};
use norfab_inventory::Inventory;
use norfab_link::{Broker, Client};
use nornir_embedded::{EmbeddedNornir, HostKeyOptions, Options};
use task_metadata::TaskRunner;

use super::stop_signal;
use crate::failure::{Failure, Outcome};
use crate::state;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("mode").required(true))]
pub(crate) struct Arguments {
    /// Join the NorFab of this inventory.yaml
    #[arg(long, value_name = "FILE", group = "mode", requires = "name")]
    inventory: Option<PathBuf>,
    /// The worker's name in that inventory
    #[arg(long, conflicts_with = "hosts")]
    name: Option<String>,
    /// How long to wait for a broker that is not up yet
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 10,
        conflicts_with = "hosts"
    )]
    wait: u32,
    /// Talk SSH to the devices of this Nornir inventory, with no NorFab
    #[arg(long, value_name = "FILE", group = "mode")]
    hosts: Option<PathBuf>,
    /// Settings, in the form of a FastMCP worker's inventory
    #[arg(long, value_name = "FILE", conflicts_with = "inventory")]
    config: Option<PathBuf>,
    /// Trust and record the key of a device that has none on record; a changed key always refuses
    #[arg(long, conflicts_with = "inventory")]
    accept_new_host_keys: bool,
    /// Serve HTTP here, in place of the settings' host and port [default: 127.0.0.1:8001]
    #[arg(long, value_name = "ADDR")]
    listen: Option<Listen>,
    /// Serve one client on standard input and output
    #[arg(long, conflicts_with = "listen")]
    stdio: bool,
}

/// `HOST:PORT`, or a port alone on loopback.
#[derive(Clone)]
pub(super) struct Listen {
    host: String,
    port: u16,
}

impl Listen {
    pub(super) fn apply(self, http: &mut HttpSettings) {
        (http.host, http.port) = (self.host, self.port);
    }
}

impl std::str::FromStr for Listen {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
        let port = port
            .parse()
            .map_err(|_| "expected HOST:PORT, such as 127.0.0.1:8001")?;
        Ok(Self {
            host: if host.is_empty() {
                HttpSettings::default().host
            } else {
                host.to_owned()
            },
            port,
        })
    }
}

pub(crate) async fn run(arguments: Arguments) -> Outcome {
    match (&arguments.inventory, &arguments.name, &arguments.hosts) {
        (Some(inventory), Some(name), None) => join_fabric(&arguments, inventory, name).await?,
        (None, None, Some(hosts)) => stand_alone(&arguments, hosts).await?,
        _ => {
            return Err(Failure::Usage(
                "give --inventory with --name, or --hosts".to_owned(),
            ));
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn stand_alone(arguments: &Arguments, hosts: &Path) -> Result<(), Failure> {
    let mut settings = super::worker_settings(arguments.config.as_deref())?;
    let inventory = nornir_embedded::inventory::Inventory::load(hosts)?;
    let server = arguments.bind(&mut settings).await?;
    let tokens = state::store()?.tokens(None);

    let host_keys = HostKeyOptions {
        state_file: Some(state::folder()?.join("known_hosts")),
        accept_new: arguments.accept_new_host_keys,
        ..HostKeyOptions::default()
    };
    serve(&embedded(inventory, host_keys, settings), server, tokens).await
}

/// A worker that talks SSH to the devices itself.
pub(super) fn embedded(
    inventory: nornir_embedded::inventory::Inventory,
    host_keys: HostKeyOptions,
    settings: Settings,
) -> Worker {
    let options = Options {
        host_keys,
        ..Options::default()
    };
    let nornir = EmbeddedNornir::new(inventory, settings.hardening.clone(), options);
    Worker::new(Arc::new(nornir), settings)
}

async fn join_fabric(arguments: &Arguments, path: &Path, name: &str) -> Result<(), Failure> {
    let inventory = Inventory::load(path)?;
    let broker = Broker::new(
        inventory.endpoint(),
        inventory.broker_public_key()?.as_deref(),
    )?;
    let client =
        Arc::new(connect(&broker, name, Duration::from_secs(arguments.wait.into())).await?);
    let mut settings = fabric_settings(&client, &inventory, path, name).await?;

    let server = arguments.bind(&mut settings).await?;
    let tokens = state::store()?.tokens(Some(&format!("{name}@{}", broker.endpoint())));
    let worker = Worker::new(client.clone(), settings);

    // Each stdio client starts a process of its own, which must not push out the one that has the name.
    let is_taken = client
        .workers()
        .await
        .is_ok_and(|workers| workers.iter().any(|worker| worker.name == name));
    let membership = if is_taken && server.is_none() {
        None
    } else {
        let url = server.as_ref().map_or("stdio".to_owned(), HttpServer::url);
        Some(norfab_link::serve(&broker, name, SERVICE, worker.service(url, tokens.clone())).await?)
    };
    tracing::info!("joined the NorFab at {} as {name:?}", broker.endpoint());

    let served = serve(&worker, server, tokens).await;
    if let Some(membership) = membership {
        membership.leave().await;
    }
    served
}

async fn connect(broker: &Broker, name: &str, patience: Duration) -> Result<Client, Failure> {
    let (started, mut has_warned) = (Instant::now(), false);
    loop {
        match Client::connect(broker, name).await {
            Err(error) if error.is_absent() && started.elapsed() < patience => {
                if !std::mem::replace(&mut has_warned, true) {
                    tracing::warn!("{error} (trying for {patience:?})");
                }
                tokio::time::sleep(Duration::from_millis(250)).await;
            }
            connected => return Ok(connected?),
        }
    }
}

/// As for any NorFab worker, the broker's inventory counts. The local one serves if it has none.
async fn fabric_settings(
    client: &Client,
    local: &Inventory,
    path: &Path,
    name: &str,
) -> Result<Settings, Failure> {
    let (origin, source) = match client.inventory(name).await {
        Ok(Some(source)) => ("the broker's inventory".to_owned(), Some(source)),
        Ok(None) => (path.display().to_string(), local.worker(name)?),
        // The broker keeps silent about a file that it cannot read; reading ours may tell why.
        Err(silence) => {
            return Err(local
                .worker(name)
                .map_or_else(Failure::from, |_| silence.into()));
        }
    };
    let source = source.ok_or_else(|| {
        Failure::Usage(format!(
            "neither the broker's inventory nor {origin} has a worker {name:?}; add it under `workers`, or check --name"
        ))
    })?;
    let origin = format!("worker {name:?} in {origin}");
    Settings::parse(source).map_err(|source| Failure::Settings { origin, source })
}

impl Arguments {
    /// Takes the port early, so that a bad address stops the start before anything else happens.
    async fn bind(&self, settings: &mut Settings) -> Result<Option<HttpServer>, Failure> {
        if self.stdio {
            return Ok(None);
        }
        if let Some(listen) = self.listen.clone() {
            listen.apply(&mut settings.http);
        }
        Ok(Some(HttpServer::bind(settings.http.clone()).await?))
    }
}

/// Serves over HTTP, or on stdio if there is no server, until told to stop.
pub(super) async fn serve(
    worker: &Worker,
    server: Option<HttpServer>,
    tokens: gate_store::Tokens,
) -> Result<(), Failure> {
    let serving = async {
        worker.start().await;
        let Some(server) = server else {
            return mcp_gate::serve_stdio(worker.gate()).await;
        };
        tracing::info!("serving MCP at {}", server.url());
        match server.serve(worker.gate(), tokens).await {}
    };
    tokio::select! {
        served = serving => Ok(served?),
        signalled = stop_signal() => Ok(signalled?),
    }
}
