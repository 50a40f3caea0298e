//! `mcpguard worker`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastmcp_worker::{SERVICE, Settings, Worker};
use gate_store::Store;
use mcp_gate::HttpServer;
use norfab_inventory::Inventory;
use norfab_link::{Broker, Client};
use nornir_embedded::{EmbeddedNornir, HostKeyOptions, Options};
use task_metadata::TaskRunner;

use super::serving::{Listen, Threads, serve};
use crate::failure::{Failure, Outcome};
use crate::state;

/// How long the start waits for the broker to list this worker.
const LISTING_PATIENCE: Duration = Duration::from_secs(3);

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
    let store = state::store()?;

    let host_keys = HostKeyOptions {
        state_file: Some(state::folder()?.join("known_hosts")),
        accept_new: arguments.accept_new_host_keys,
        ..HostKeyOptions::default()
    };
    let worker = embedded(inventory, host_keys, settings, store.clone());
    serve(worker.gate(), server, store.tokens(None), worker.start()).await
}

/// A worker that talks SSH to the devices itself.
pub(super) fn embedded(
    inventory: nornir_embedded::inventory::Inventory,
    host_keys: HostKeyOptions,
    settings: Settings,
    store: Store,
) -> Worker {
    let options = Options {
        host_keys,
        ..Options::default()
    };
    let nornir = EmbeddedNornir::new(inventory, settings.hardening.clone(), options);
    Worker::new(Arc::new(nornir), settings, store)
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
    let store = state::store()?;
    let tokens = store.tokens(Some(&format!("{name}@{}", broker.endpoint())));
    let worker = Worker::new(client.clone(), settings, store);

    // Each stdio client starts a process of its own, which must not push out the one that has the name.
    let membership = if server.is_none() && is_listed(&client, name).await {
        None
    } else {
        let url = server.as_ref().map_or("stdio".to_owned(), HttpServer::url);
        Some(norfab_link::serve(&broker, name, SERVICE, worker.service(url, tokens.clone())).await?)
    };
    // The broker acknowledges no worker. Until it lists us, discovery would miss our own tools.
    let joined = Instant::now();
    while !is_listed(&client, name).await && joined.elapsed() < LISTING_PATIENCE {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    tracing::info!("joined the NorFab at {} as {name:?}", broker.endpoint());

    let served = serve(worker.gate(), server, tokens, worker.start()).await;
    if let Some(membership) = membership {
        membership.leave().await;
    }
    served
}

async fn is_listed(client: &Client, name: &str) -> bool {
    let workers = client.workers().await;
    workers.is_ok_and(|workers| workers.iter().any(|worker| worker.name == name))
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
    /// In a fabric the other workers do the work. Alone, SSH to many devices needs every core.
    pub(crate) fn threads(&self) -> Threads {
        if self.inventory.is_some() {
            Threads::One
        } else {
            Threads::Many
        }
    }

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
