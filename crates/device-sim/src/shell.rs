//! A device's command line.

use std::io;
use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

use crate::device::State;
use crate::personality::Action;
use crate::{Personality, Step, USERNAME};

const PAGE_LINES: usize = 12;
const MAX_LINE_BYTES: usize = 64 * 1024;

pub(crate) struct Shell<S> {
    stream: BufReader<S>,
    state: Arc<State>,
    privileged: bool,
    configuring: bool,
    paging: bool,
    after_return: bool,
    /// Output that leaves, in one packet, when the shell next waits.
    unsent: Vec<u8>,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Shell<S> {
    pub(crate) fn new(stream: S, state: Arc<State>) -> Self {
        Self {
            stream: BufReader::with_capacity(512, stream),
            privileged: state.quirks.enable_password.is_none(),
            configuring: false,
            paging: true,
            after_return: false,
            unsent: Vec::new(),
            state,
        }
    }

    /// Serves commands until the link ends, which is always reported as an error.
    pub(crate) async fn run(mut self) -> io::Result<()> {
        let state = self.state.clone();
        self.play(&state.quirks.banner).await?;
        loop {
            let line = self.read_line(true).await?;
            let command = line.trim();
            if !command.is_empty() {
                state.log().push(line.clone());
            }
            if !state.quirks.delay.is_zero() {
                tokio::time::sleep(state.quirks.delay).await;
            }
            match (state.quirks.scripts.iter()).find(|(name, _)| name == command) {
                Some((_, steps)) => self.play(steps).await?,
                None if command.is_empty() => self.prompt(),
                None => {
                    self.execute(command).await?;
                    self.prompt();
                }
            }
        }
    }

    async fn play(&mut self, steps: &[Step]) -> io::Result<()> {
        for step in steps {
            match step {
                Step::Send(bytes) => self.unsent.extend(bytes),
                Step::Prompt => self.prompt(),
                Step::Pause(time) => {
                    self.flush().await?;
                    tokio::time::sleep(*time).await;
                }
                Step::Ask(question) => _ = self.ask(question).await?,
                Step::HangUp => return self.hang_up().await,
            }
        }
        if !steps.contains(&Step::Prompt) {
            self.prompt();
        }
        Ok(())
    }

    async fn execute(&mut self, line: &str) -> io::Result<()> {
        let personality = self.state.personality;
        let (command, filter) = line.split_once('|').unwrap_or((line, ""));
        match personality.action(command) {
            Some(Action::Print(text)) => self.print(text, filter).await?,
            Some(Action::PrintPrivileged(text)) if self.privileged => {
                self.print(text, filter).await?;
            }
            Some(Action::PagerOff) if !self.state.quirks.stubborn_pager => self.paging = false,
            Some(Action::Enable) => self.enable().await?,
            Some(Action::Configure) if self.privileged => self.configuring = true,
            Some(Action::Exit) if self.configuring => self.configuring = false,
            Some(Action::Exit) => self.hang_up().await?,
            Some(Action::Reboot(question)) if self.privileged => {
                if matches!(self.ask(question).await?, b'y' | b'\n') {
                    self.hang_up().await?;
                }
            }
            _ if self.configuring => {}
            _ => self.write(personality.rejection()),
        }
        Ok(())
    }

    /// Prints through the pager. The one filter is `include TEXT`, or `match TEXT`.
    async fn print(&mut self, text: &str, filter: &str) -> io::Result<()> {
        let wanted = match filter.trim().split_once(' ') {
            Some((verb, wanted)) if "include".starts_with(verb) || verb == "match" => wanted,
            _ => "",
        };
        let text = text.replace("{name}", &self.state.name);
        let lines = text.lines().filter(|line| line.contains(wanted));
        for (index, line) in lines.enumerate() {
            if self.paging && index > 0 && index % PAGE_LINES == 0 && !self.turn_page().await? {
                break;
            }
            self.write_coloured(line);
            self.write("\n");
        }
        Ok(())
    }

    async fn turn_page(&mut self) -> io::Result<bool> {
        let mark = self.state.personality.pager_mark();
        self.write(mark);
        let key = self.read_key().await?;
        for eraser in ["\x08", " ", "\x08"] {
            self.write(&eraser.repeat(mark.len()));
        }
        Ok(key != b'q')
    }

    async fn enable(&mut self) -> io::Result<()> {
        for _ in 0..3 {
            if self.privileged {
                return Ok(());
            }
            self.write("Password: ");
            let given = self.read_line(false).await?;
            self.privileged = Some(given) == self.state.quirks.enable_password;
        }
        Ok(())
    }

    async fn ask(&mut self, question: &str) -> io::Result<u8> {
        self.write(question);
        let key = self.read_key().await?;
        let entry = format!("answer: {}", key.escape_ascii());
        self.state.log().push(entry);
        self.write("\n");
        Ok(key)
    }

    async fn hang_up(&mut self) -> io::Result<()> {
        self.flush().await?;
        Err(io::ErrorKind::ConnectionAborted.into())
    }

    fn prompt(&mut self) {
        let name = &self.state.name;
        let prompt = match (self.state.personality, self.configuring, self.privileged) {
            (Personality::Junos, true, _) => format!("\n[edit]\n{USERNAME}@{name}# "),
            (Personality::Junos, false, _) => format!("\n{{master:0}}\n{USERNAME}@{name}> "),
            (_, true, _) => format!("{name}(config)#"),
            (_, false, true) => format!("{name}#"),
            (_, false, false) => format!("{name}>"),
        };
        self.write_coloured(&prompt);
    }

    async fn read_line(&mut self, echo: bool) -> io::Result<String> {
        let mut line = Vec::new();
        while line.len() < MAX_LINE_BYTES {
            match self.read_key().await? {
                b'\n' => break,
                0x08 | 0x7f => {
                    if line.pop().is_some() && echo {
                        self.write("\x08 \x08");
                    }
                }
                key => {
                    line.push(key);
                    self.unsent.extend(echo.then_some(key));
                    let wrap = self.state.quirks.wrap_echo_at;
                    if wrap.is_some_and(|column| line.len().is_multiple_of(column)) {
                        self.write(" \r");
                    }
                }
            }
        }
        self.write("\n");
        Ok(String::from_utf8_lossy(&line).into_owned())
    }

    /// The next key, with CR, LF and CR LF all read as LF.
    async fn read_key(&mut self) -> io::Result<u8> {
        loop {
            if self.stream.buffer().is_empty() {
                self.flush().await?;
            }
            let key = self.stream.read_u8().await?;
            let after_return = std::mem::replace(&mut self.after_return, key == b'\r');
            match key {
                b'\n' if after_return => {}
                b'\r' => return Ok(b'\n'),
                key => return Ok(key),
            }
        }
    }

    fn write_coloured(&mut self, text: &str) {
        if self.state.quirks.ansi {
            self.write(&format!("\x1b]0;title\x07\x1b[1;32m{text}\x1b[0m\x1b[K"));
        } else {
            self.write(text);
        }
    }

    fn write(&mut self, text: &str) {
        self.unsent.extend(text.replace('\n', "\r\n").bytes());
    }

    async fn flush(&mut self) -> io::Result<()> {
        let unsent = std::mem::take(&mut self.unsent);
        for packet in unsent.chunks(self.state.quirks.trickle.unwrap_or(usize::MAX).max(1)) {
            self.stream.write_all(packet).await?;
            tokio::task::yield_now().await;
        }
        Ok(())
    }
}
