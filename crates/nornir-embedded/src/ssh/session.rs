//! One command line on one device: the prompt driver, joined to an SSH channel.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use futures_util::FutureExt;
use nornir_cli_defaults::reader::Cleared;
use russh::client::Msg;
use russh::{Channel, ChannelMsg};
use tokio::task::coop::unconstrained;
use tokio::time::timeout;

use super::connector::Link;
use super::{Destination, SshError};
use crate::driver::{
    COLUMNS, Dialect, Doubt, Exchange, NONCE, Next, Reply, Screen, Trust, is_quiet,
};

/// A tall terminal makes a pager that cannot be turned off stop less often.
const ROWS: u32 = 1000;

/// So much output at once suggests that more is waiting.
const FLOOD_BYTES: usize = 16 << 10;

/// How many commands' lengths a session remembers.
const REMEMBERED_COMMANDS: usize = 64;

/// A command line that is waiting at its prompt. Dropping it closes the connection.
pub(super) struct Session {
    channel: Channel<Msg>,
    screen: Screen,
    dialect: &'static Dialect,
    pub(super) privileged: bool,
    prompt: String,
    /// Whether the prompt is one that we chose at random.
    own_prompt: bool,
    echoes: bool,
    trust: HashMap<String, Trust>,
    _link: Link,
}

impl Session {
    /// Opens a command line and prepares it, all within `patience`.
    pub(super) async fn open(
        link: Link,
        destination: &Destination<'_>,
        patience: Duration,
    ) -> Result<Self, SshError> {
        let dialect = destination.dialect;
        let enable_secret = destination
            .connection
            .enable_secret
            .as_ref()
            .map(|secret| secret.expose());
        let channel = timeout(patience, open_shell(&link)).await;
        let mut session = Self {
            channel: channel.map_err(|_| SshError::NoShell)??,
            screen: Screen::default(),
            dialect,
            privileged: destination.privileged,
            prompt: String::new(),
            own_prompt: false,
            // With no setup line to learn from, assume what nearly every device does.
            echoes: dialect.setup.is_empty(),
            trust: HashMap::new(),
            _link: link,
        };
        match timeout(patience, session.prepare(enable_secret)).await {
            Ok(prepared) => prepared.map(|()| session),
            Err(_) => Err(SshError::NoPrompt {
                waited: patience,
                tail: session.screen.tail().unwrap_or_default(),
            }),
        }
    }

    async fn prepare(&mut self, enable_secret: Option<&str>) -> Result<(), SshError> {
        let login = Exchange::login(&mut self.screen, self.dialect);
        self.prompt = converse(&mut self.channel, login).await?.prompt;

        if let Some(enable) = self.dialect.enable
            && self.privileged
            && !self.prompt.ends_with('#')
        {
            match self.set_up(enable, enable_secret).await {
                Ok(()) if self.prompt.ends_with('#') => {}
                Ok(()) | Err(SshError::Doubt(Doubt::Question(_))) => {
                    return Err(SshError::EnableRefused);
                }
                Err(error) => return Err(error),
            }
        }

        let nonce = format!("{:016x}", RandomState::new().hash_one(()));
        for line in self.dialect.setup {
            self.set_up(&line.replace(NONCE, &nonce), None).await?;
        }
        self.own_prompt = self.prompt.contains(&nonce);
        // What only reads in a shell may write on a router: `w` is `write` there.
        if !self.own_prompt && self.dialect.is_router_in_disguise(&self.prompt) {
            return Err(SshError::NotUnix(self.prompt.clone()));
        }
        Ok(())
    }

    /// Types one of the dialect's own lines. A device may reject it: the driver copes without.
    async fn set_up(&mut self, line: &str, secret: Option<&str>) -> Result<(), SshError> {
        self.type_line(line).await?;
        let keys = secret.map(|secret| [secret, self.dialect.enter].concat());
        let exchange = Exchange::setup(&mut self.screen, self.dialect, line);
        let reply = converse(&mut self.channel, exchange.with_secret(keys.as_deref())).await?;
        self.echoes |= reply.echoed;
        self.prompt = reply.prompt;
        Ok(())
    }

    /// Sends a command, once. Unless this returns its output, the session must be dropped.
    pub(super) async fn run(&mut self, command: &Cleared) -> Result<String, SshError> {
        let mut lines = command.lines();
        let mut output = self.run_line(lines.next().unwrap_or_default()).await?;
        for line in lines {
            output.push('\n');
            output += &self.run_line(line).await?;
        }
        Ok(output)
    }

    async fn run_line(&mut self, line: &str) -> Result<String, SshError> {
        let trust = match self.trust.get(line) {
            _ if self.own_prompt => Trust::Always,
            Some(learnt) => *learnt,
            None => Trust::Never,
        };
        self.type_line(line).await?;
        let exchange = Exchange::setup(&mut self.screen, self.dialect, line);
        let exchange = exchange.ending_at(&self.prompt, self.echoes, trust);
        let reply = converse(&mut self.channel, exchange).await?;

        if self.trust.len() >= REMEMBERED_COMMANDS {
            self.trust.clear();
        }
        self.trust.insert(line.to_owned(), reply.trust);
        Ok(reply.output)
    }

    /// Whether the link is up, and the device has said nothing since its prompt.
    pub(super) fn is_ready(&mut self) -> bool {
        // Unconstrained, or tokio's fairness could hide bytes that have already come.
        while let Some(bytes) = unconstrained(read(&mut self.channel)).now_or_never() {
            let (screen, prompt) = (&mut self.screen, &self.prompt);
            if !bytes.is_ok_and(|bytes| is_quiet(screen, self.dialect, prompt, bytes.as_ref())) {
                return false;
            }
        }
        true
    }

    async fn type_line(&self, line: &str) -> Result<(), SshError> {
        let keys = [line, self.dialect.enter].concat();
        Ok(self.channel.data_bytes(keys).await?)
    }
}

async fn open_shell(link: &Link) -> Result<Channel<Msg>, SshError> {
    let channel = link.handle.channel_open_session().await?;
    let columns = COLUMNS as u32;
    channel
        .request_pty(false, "vt100", columns, ROWS, 0, 0, &[])
        .await?;
    channel.request_shell(true).await?;
    Ok(channel)
}

/// Does what the driver asks until it is done.
async fn converse(
    channel: &mut Channel<Msg>,
    mut exchange: Exchange<'_>,
) -> Result<Reply, SshError> {
    let mut next = Next::Read;
    loop {
        next = match next {
            Next::Read => {
                let bytes = read(channel).await?;
                // A flood must not starve the job's other hosts, or its timers.
                if bytes.as_ref().len() > FLOOD_BYTES {
                    tokio::task::yield_now().await;
                }
                exchange.feed(bytes.as_ref())?
            }
            Next::ReadWithin(silence) => match timeout(silence, read(channel)).await {
                Ok(bytes) => exchange.feed(bytes?.as_ref())?,
                Err(_) => exchange.fell_silent()?,
            },
            Next::Type(keys) => {
                channel.data_bytes(keys.to_owned()).await?;
                Next::Read
            }
            Next::Done => return Ok(exchange.into_reply()),
        };
    }
}

async fn read(channel: &mut Channel<Msg>) -> Result<impl AsRef<[u8]> + use<>, SshError> {
    loop {
        match channel.wait().await {
            Some(ChannelMsg::Data { data } | ChannelMsg::ExtendedData { data, .. }) => {
                return Ok(data);
            }
            Some(ChannelMsg::Failure) => return Err(SshError::NoShell),
            Some(ChannelMsg::Eof | ChannelMsg::Close) | None => return Err(SshError::Closed),
            Some(_) => {}
        }
    }
}
