//! The arguments that say which MCP servers a command is about.

use std::path::{Path, PathBuf};

use host_wrapper::{Server, ServerSettings, Settings, Text};

use crate::failure::Failure;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("one_server"))]
pub(crate) struct Servers {
    /// The proxy's settings: servers, rules and limits
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A Streamable HTTP server
    #[arg(long, group = "one_server")]
    url: Option<String>,
    /// What rules call that server [default: the one service that they name, or "server"]
    #[arg(long, requires = "one_server")]
    name: Option<String>,
    /// Pass this environment variable on to the command
    #[arg(long, value_name = "NAME", requires = "command")]
    env: Vec<String>,
    /// Let that server ask the client's model for completions
    #[arg(long, requires = "one_server")]
    allow_sampling: bool,
    /// Let that server ask for the client's folders
    #[arg(long, requires = "one_server")]
    allow_roots: bool,
    /// A server that speaks MCP on its standard input and output
    #[arg(last = true, group = "one_server")]
    command: Vec<String>,
}

impl Servers {
    /// The settings, which may name no server.
    pub(crate) fn settings(&self) -> Result<Settings, Failure> {
        let folder = self
            .config
            .as_deref()
            .and_then(Path::parent)
            .filter(|folder| *folder != "");
        let parse = |source| Settings::parse(source, folder.unwrap_or(Path::new(".")));
        let mut settings = super::read_settings(self.config.as_deref(), parse)?;
        if self.url.is_none() && self.command.is_empty() {
            return Ok(settings);
        }
        if !settings.servers.is_empty() {
            return Err(Failure::Usage(
                "give servers either in the settings or on the command line".to_owned(),
            ));
        }
        let server = Server::new(self.name(&settings)?, self.entry()?);
        settings
            .servers
            .push(server.map_err(|error| Failure::Usage(error.to_string()))?);
        Ok(settings)
    }

    /// The settings, for a command that needs a server.
    pub(crate) fn required(&self) -> Result<Settings, Failure> {
        let settings = self.settings()?;
        if settings.servers.is_empty() {
            let remedy =
                "name a server: `-- COMMAND...`, `--url URL`, or `servers` in `--config FILE`";
            return Err(Failure::Usage(remedy.to_owned()));
        }
        Ok(settings)
    }

    /// Never the name that the server gives itself, which it could change to shed its rules.
    fn name<'a>(&'a self, settings: &'a Settings) -> Result<&'a str, Failure> {
        let mut services = settings.services_in_rules().into_iter();
        match (&self.name, services.next(), services.next()) {
            (Some(name), ..) => Ok(name),
            (None, only, None) => Ok(only.unwrap_or("server")),
            _ => Err(Failure::Usage(
                "the rules name several services; say which this is with --name".to_owned(),
            )),
        }
    }

    fn entry(&self) -> Result<ServerSettings, Failure> {
        let variable = |name: &String| {
            // What follows `=` would be a secret.
            let shown = name.split('=').next().unwrap_or_default();
            let unset = |_| {
                Failure::Usage(format!(
                    "--env takes the name of a variable that is set; check {shown:?}"
                ))
            };
            Ok((name.clone(), Text(std::env::var(name).map_err(unset)?)))
        };
        Ok(ServerSettings {
            command: self.command.first().cloned(),
            args: self.command.iter().skip(1).cloned().map(Text).collect(),
            env: self
                .env
                .iter()
                .map(variable)
                .collect::<Result<_, Failure>>()?,
            url: self.url.clone(),
            sampling: self.allow_sampling,
            roots: self.allow_roots,
            ..ServerSettings::default()
        })
    }
}
