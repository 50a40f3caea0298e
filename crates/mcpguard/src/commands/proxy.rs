//! `mcpguard proxy`

use std::process::ExitCode;

use host_wrapper::Proxy;
use mcp_gate::HttpServer;

use super::servers::Servers;
use super::serving::{Listen, Threads, block_on, serve};
use crate::failure::Outcome;
use crate::state;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Serve HTTP here, in place of standard input and output
    #[arg(long, value_name = "ADDR")]
    listen: Option<Listen>,
    #[command(flatten)]
    servers: Servers,
}

pub(crate) fn run(arguments: Arguments) -> Outcome {
    let mut settings = arguments.servers.required()?;
    let store = state::store()?;
    let threads = if arguments.listen.is_some() {
        Threads::Many
    } else {
        Threads::One
    };
    block_on(threads, async {
        let mut server = None;
        if let Some(listen) = arguments.listen {
            listen.apply(&mut settings.http);
            server = Some(HttpServer::bind(settings.http.clone()).await?);
        }
        let how_to_review = format!(
            "To review them, run this in a terminal: {}",
            review_command()?
        );
        let proxy = Proxy::start(settings, store.clone(), &how_to_review);
        serve(proxy.gate(), server, store.tokens(None), async {}).await?;
        Ok(ExitCode::SUCCESS)
    })
}

/// It needs no server, since the proxy records what it holds, so none of a server's arguments,
/// which may be secret, reach the model. An editor has its own `PATH` and environment.
fn review_command() -> std::io::Result<String> {
    let quoted = |path: std::path::PathBuf| {
        shlex::try_quote(&path.to_string_lossy())
            .unwrap_or_default()
            .into_owned()
    };
    let chosen_folder = state::chosen_folder()
        .map(std::path::absolute)
        .transpose()?;
    let state = chosen_folder.map(|folder| format!("MCPGUARD_STATE_DIR={} ", quoted(folder)));
    Ok(format!(
        "{}{} review",
        state.unwrap_or_default(),
        quoted(std::env::current_exe()?)
    ))
}
