//! The `cli` task: clear every command for every host, then run the hosts in parallel.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use nornir_cli_defaults::reader::{Cleared, Platform};
use nornir_cli_defaults::tasks::CliArguments;
use serde_json::json;
use task_metadata::{Job, JobUpdate, TaskResult, Updates};
use tokio::time::timeout;

use super::report::{self, Outcome};
use super::{EmbeddedNornir, Stop};
use crate::driver::Dialect;
use crate::inventory::Device;
use crate::ssh::{Destination, Pool, SshError};

/// The most output that one job keeps, from all its hosts.
const MAX_JOB_BYTES: usize = 256 << 20;

#[derive(Debug, thiserror::Error)]
enum HostError {
    #[error(transparent)]
    Ssh(#[from] SshError),
    #[error(
        "no prompt came within `read_timeout` ({0:?}); the command was sent, and may still run"
    )]
    ReadTimeout(Duration),
    #[error("the job timed out after {0:?}; the command was sent, and may still run")]
    TimedOutRunning(Duration),
    #[error("the job timed out after {0:?} before a session was ready; nothing was sent")]
    TimedOutWaiting(Duration),
    #[error("the job's output is over {} MiB; ask fewer hosts at once", MAX_JOB_BYTES >> 20)]
    JobTooLarge,
}

/// What the hosts of one job share.
struct Run<'a> {
    pool: &'a Pool,
    arguments: &'a CliArguments,
    time_allowed: Duration,
    output_bytes: AtomicUsize,
}

impl EmbeddedNornir {
    pub(super) async fn cli(
        &self,
        job: &Job,
        arguments: CliArguments,
        updates: Updates<'_>,
    ) -> Result<TaskResult, Stop> {
        let devices = self.select(&arguments.filters)?;
        if devices.is_empty() {
            let empty = if arguments.to_dict {
                json!({})
            } else {
                json!([])
            };
            return Ok(report::no_match(&self.name, job, empty));
        }
        let targets: Vec<_> = devices
            .into_iter()
            .map(|d| (d, self.platform_of(d)))
            .collect();
        let cleared = self.clear(&arguments.commands, &targets)?;

        let run = Run {
            pool: &self.pool,
            arguments: &arguments,
            // As in NorFab, a tenth is left for the answer to reach a caller who is still waiting.
            time_allowed: job.timeout - job.timeout / 10,
            output_bytes: AtomicUsize::new(0),
        };
        let (finished, total) = (AtomicUsize::new(0), targets.len());
        let outcomes = join_all(targets.iter().map(async |&(device, platform)| {
            let outcome = run.on_host(device, platform, &cleared[&platform]).await;
            if arguments.progress {
                let count = finished.fetch_add(1, Ordering::Relaxed) + 1;
                let verdict = if outcome.failure.is_some() {
                    "failed"
                } else {
                    "done"
                };
                updates(JobUpdate::Progress {
                    worker: self.name.clone(),
                    message: format!(
                        "{}: {verdict} ({count} of {total})",
                        outcome.host.escape_debug()
                    ),
                });
            }
            outcome
        }));
        Ok(report::cli(outcomes.await, &arguments))
    }

    /// The platform of the command line, which connection options may name more exactly.
    fn platform_of(&self, device: &Device) -> Option<Platform> {
        self.hardening.platform_of(&device.as_connected())
    }

    /// Clears the commands for each platform among the targets, or for none.
    fn clear(
        &self,
        commands: &[String],
        targets: &[(&Device, Option<Platform>)],
    ) -> Result<HashMap<Option<Platform>, Vec<Cleared>>, Stop> {
        let guard = self.hardening.command_guard();
        let mut cleared = HashMap::new();
        for &(device, platform) in targets {
            let Entry::Vacant(slot) = cleared.entry(platform) else {
                continue;
            };
            let verdicts = commands
                .iter()
                .map(|command| guard.clear(command, platform.into()));
            slot.insert(verdicts.collect::<Result<_, _>>().map_err(|refusal| {
                let host = &device.host.name;
                let mut cause =
                    format!("nothing was sent to any host; refused for {host:?}: {refusal}");
                if platform.is_none() {
                    cause = format!("{cause} ({})", unknown_platform(device));
                }
                Stop::Refused(cause)
            })?);
        }
        Ok(cleared)
    }
}

impl Run<'_> {
    async fn on_host(
        &self,
        device: &Device,
        platform: Option<Platform>,
        commands: &[Cleared],
    ) -> Outcome {
        let mut outcome = Outcome {
            host: device.host.name.clone(),
            remarks: Vec::from_iter(platform.is_none().then(|| unknown_platform(device))),
            ..Outcome::default()
        };
        if self.arguments.dry_run {
            let text = self.arguments.commands.join("\n");
            outcome.outputs.push(("dry_run".to_owned(), text));
            return outcome;
        }
        let connection = match &device.connection {
            Ok(connection) => connection,
            Err(fault) => {
                outcome.failure = Some(fault.to_string());
                return outcome;
            }
        };
        let destination = Destination {
            host: &device.host.name,
            connection,
            dialect: Dialect::of(platform),
            privileged: (self.arguments.enable).unwrap_or(connection.enable_secret.is_some()),
        };
        let sent = timeout(
            self.time_allowed,
            self.send(&destination, commands, &mut outcome),
        )
        .await;
        let sent = sent.unwrap_or(Err(match outcome.unanswered {
            Some(_) => HostError::TimedOutRunning(self.time_allowed),
            None => HostError::TimedOutWaiting(self.time_allowed),
        }));
        outcome.failure = sent.err().map(|error| error.to_string());
        outcome
    }

    /// Writes to `outcome` as it goes, so that a timeout keeps the earlier commands' output.
    async fn send(
        &self,
        destination: &Destination<'_>,
        commands: &[Cleared],
        outcome: &mut Outcome,
    ) -> Result<(), HostError> {
        let mut lease = self.pool.lease(destination).await?;
        let patience = self.arguments.read_timeout.unwrap_or(Duration::MAX);
        for command in commands {
            let name = command.text().trim();
            outcome.unanswered = Some(name.to_owned());
            let output = timeout(patience, lease.run(command)).await;
            let output = output.map_err(|_| HostError::ReadTimeout(patience))??;
            let before = self.output_bytes.fetch_add(output.len(), Ordering::Relaxed);
            if before + output.len() > MAX_JOB_BYTES {
                return Err(HostError::JobTooLarge);
            }
            if destination.dialect.is_rejection(&output) {
                let host = destination.host;
                outcome
                    .remarks
                    .push(format!("{host:?} did not accept {name:?}"));
            }
            outcome.unanswered = None;
            outcome.outputs.push((name.to_owned(), output));
        }
        lease.release();
        Ok(())
    }
}

fn unknown_platform(device: &Device) -> String {
    let fault = match device.as_connected().platform {
        Some(platform) => format!("the unknown platform {platform:?}"),
        None => "no platform".to_owned(),
    };
    format!(
        "{:?} has {fault}, so its commands are judged for every platform; \
         set its `platform` to one such as cisco_ios",
        device.host.name
    )
}
