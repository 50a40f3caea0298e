//! A server that is a child process, and its descendants.

use std::path::PathBuf;
use std::process::Stdio;

use tokio::io::BufReader;
use tokio::process::{Child, ChildStderr};

use super::lines::{Line, LineReader, LineTransport};
use super::{UpstreamError, printable};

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

#[derive(Clone)]
pub(crate) struct Command {
    pub(crate) program: String,
    pub(crate) args: Vec<String>,
    pub(crate) env: Vec<(String, String)>,
    pub(crate) cwd: Option<PathBuf>,
}

/// Keeps a server's processes alive.
pub(super) struct Group {
    _server: Child,
    #[cfg(unix)]
    _watchdog: Child,
}

impl Command {
    pub(super) fn start(
        &self,
        name: &str,
        max_bytes: usize,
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

        let mut server = command.spawn().map_err(failed)?;
        let (Some(input), Some(output), Some(errors)) = (
            server.stdin.take(),
            server.stdout.take(),
            server.stderr.take(),
        ) else {
            return Err(failed(std::io::ErrorKind::BrokenPipe.into()));
        };
        tokio::spawn(log_lines(name.to_owned(), errors));
        let group = Group {
            _server: server,
            #[cfg(unix)]
            _watchdog: watchdog,
        };
        Ok((LineTransport::new(name, output, input, max_bytes), group))
    }
}

/// Starts a shell that leads the server's process group, and ends the group when its input closes.
///
/// The kernel closes that pipe however we end, SIGKILL included, and the group takes in the
/// grandchildren of a launcher such as `npm exec`.
#[cfg(unix)]
fn watchdog(server: &mut tokio::process::Command) -> std::io::Result<Child> {
    let watchdog = tokio::process::Command::new("/bin/sh")
        .args([
            "-c",
            "trap '' TERM; read -r line; kill -s TERM 0; sleep 1; kill -s KILL 0",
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
async fn log_lines(name: String, errors: ChildStderr) {
    let mut lines = LineReader::new(BufReader::new(errors), MAX_LOG_LINE);
    while let Some(line) = lines.next().await {
        if let Line::Whole(text) | Line::Start(text) = line {
            tracing::info!(
                "[{name}] {}",
                printable(&String::from_utf8_lossy(text.trim_ascii_end()))
            );
        }
    }
}
