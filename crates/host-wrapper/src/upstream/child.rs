//! A server that is a child process, and its descendants.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use mcp_gate::lines::{Line, LineReader, LineWriter};
use tokio::process::{Child, ChildStderr};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::UpstreamError;
use super::lines::LineTransport;
use crate::Server;

/// What programs need to run, and nothing that is usually a secret.
const INHERITED: &[&str] = &[
    "HOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
    "LOGNAME",
    "PATH",
    "SHELL",
    "TERM",
    "TMPDIR",
    "TZ",
    "USER",
    "NODE_EXTRA_CA_CERTS",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "APPDATA",
    "LOCALAPPDATA",
    "PATHEXT",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "USERPROFILE",
];

const MAX_LOG_LINE: usize = 16 * 1024;
/// Time to read what a server wrote just before it ended.
const LAST_WORDS: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(crate) struct Command {
    pub(crate) program: String,
    pub(crate) args: Vec<String>,
    pub(crate) env: Vec<(String, String)>,
    pub(crate) cwd: Option<PathBuf>,
}

/// Keeps a server's processes alive.
pub(super) struct Group {
    _server: AbortOnDropHandle<()>,
    #[cfg(unix)]
    _watchdog: Child,
}

impl Command {
    /// Starts the server. `closed` is cancelled when it ends, even if a descendant keeps its pipes open.
    pub(super) fn start(
        &self,
        server: &Server,
        max_bytes: usize,
        closed: CancellationToken,
    ) -> Result<(LineTransport, Group), UpstreamError> {
        let failed = |source| UpstreamError::Start {
            program: self.program.clone(),
            source,
        };
        let inherited = INHERITED
            .iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = tokio::process::Command::new(&self.program);
        command
            .args(&self.args)
            .env_clear()
            .envs(inherited)
            .envs(self.env.iter().cloned());
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(folder) = &self.cwd {
            command.current_dir(folder);
        }

        #[cfg(unix)]
        let watchdog = watchdog(&mut command).map_err(failed)?;
        #[cfg(not(unix))]
        command.kill_on_drop(true);

        let mut child = command.spawn().map_err(failed)?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(failed(std::io::ErrorKind::BrokenPipe.into()));
        };
        tokio::spawn(log_lines(server.clone(), errors));
        let until_it_ends = tokio::spawn(async move {
            _ = child.wait().await;
            tokio::time::sleep(LAST_WORDS).await;
            closed.cancel();
        });
        let group = Group {
            _server: AbortOnDropHandle::new(until_it_ends),
            #[cfg(unix)]
            _watchdog: watchdog,
        };
        let (output, input) = (LineReader::new(output, max_bytes), LineWriter::new(input));
        Ok((
            LineTransport {
                server: server.clone(),
                output,
                input,
            },
            group,
        ))
    }
}

/// Starts a shell that leads the server's process group, and ends the group when its input closes.
///
/// The kernel closes that pipe however we end, SIGKILL included, and the group takes in the
/// grandchildren of a launcher such as `npm exec`. The server's own input closes at the same time,
/// and it has a second to end by itself.
#[cfg(unix)]
fn watchdog(server: &mut tokio::process::Command) -> std::io::Result<Child> {
    let watchdog = tokio::process::Command::new("/bin/sh")
        .args([
            "-c",
            "trap '' TERM; read -r line; sleep 1; kill -s TERM 0; sleep 1; kill -s KILL 0",
        ])
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()?;
    let group = watchdog
        .id()
        .and_then(|id| id.try_into().ok())
        .ok_or(std::io::ErrorKind::NotFound)?;
    server.process_group(group);
    Ok(watchdog)
}

/// Through our log, so that a server cannot write to the operator's terminal as it likes.
async fn log_lines(server: Server, errors: ChildStderr) {
    let mut lines = LineReader::new(errors, MAX_LOG_LINE);
    while let Some(line) = lines.next().await {
        if !matches!(line, Line::End(_)) {
            tracing::info!(
                "[{}] {}",
                server.name,
                server.printable(&String::from_utf8_lossy(line.text()))
            );
        }
    }
}
