//! Turns one server's accepted definitions into entries of the catalog.

use std::sync::Arc;

use guardrail_core::definition::Kind;
use mcp_gate::mcp::{self, JsonObject};
use mcp_gate::{NOTICE_TOOL, Offer, Tool, ToolError, ToolRules};
use serde::Deserialize;

use crate::names;
use crate::sighting::Sighting;
use crate::supervisor::Upstream;
use crate::upstream::Connection;

/// The `task` under which rules know a server's resources.
const RESOURCES: &str = "resources/read";

/// What the proxy keeps with each entry.
#[derive(Clone)]
pub struct Route {
    pub(crate) upstream: Arc<Upstream>,
    /// The connection on which the definition was seen. A call goes over no other.
    pub(crate) connection: Arc<Connection>,
    /// The server's own name for the tool or prompt.
    pub(crate) name: String,
}

#[derive(Debug, thiserror::Error)]
enum Unusable {
    #[error(transparent)]
    Definition(#[from] serde_json::Error),
    #[error(transparent)]
    Tool(#[from] ToolError),
    #[error("its name is mcpguard's own")]
    Reserved,
}

/// The `task` that rules know a definition by, if it is something that can be asked for.
pub(crate) fn task(sighting: &Sighting) -> Option<String> {
    match sighting.kind {
        Kind::Tool => Some(sighting.name.clone()),
        Kind::Prompt => Some(format!("prompts/{}", sighting.name)),
        Kind::Resources => Some(RESOURCES.to_owned()),
        Kind::Instructions | Kind::ResourceTemplate => None,
    }
}

pub(crate) struct Builder<'a> {
    pub(crate) rules: &'a ToolRules,
    pub(crate) upstream: &'a Arc<Upstream>,
    pub(crate) connection: &'a Arc<Connection>,
    pub(crate) accepted: &'a [&'a Sighting],
    /// Whether other servers share the endpoint, so that names need the server's in front.
    pub(crate) is_shared: bool,
}

impl Builder<'_> {
    /// The entries, and whether any had to be left out.
    pub(crate) fn entries(&self) -> (Vec<Arc<Tool<Route>>>, bool) {
        let mut has_unusable = false;
        let server = &self.upstream.server.name;
        let entries = self.accepted.iter().filter_map(|sighting| {
            let task = task(sighting).filter(|task| self.rules.policy.allows(server, task))?;
            let withheld = |error: Unusable| {
                has_unusable = true;
                tracing::error!(
                    "{task:?} of server '{server}' is withheld: {}",
                    error.to_string().escape_debug()
                );
            };
            self.entry(sighting, &task).map_err(withheld).ok()
        });
        (entries.map(Arc::new).collect(), has_unusable)
    }

    fn entry(&self, sighting: &Sighting, task: &str) -> Result<Tool<Route>, Unusable> {
        let server = &self.upstream.server.name;
        let name = if self.is_shared {
            names::qualified(server, &sighting.name)
        } else {
            sighting.name.clone()
        };
        let stand_in = || {
            mcp::Tool::new(
                format!("{server}/{}", task.escape_debug()),
                "",
                JsonObject::new(),
            )
        };
        let (offer, definition, prompts) = match sighting.kind {
            Kind::Tool if name == NOTICE_TOOL => return Err(Unusable::Reserved),
            Kind::Tool => {
                let mut tool = mcp::Tool::deserialize(&sighting.fields)?;
                // Escaped, because the name goes into logs and refusals.
                tool.name = name.escape_debug().collect();
                (Offer::Tool, tool, Vec::new())
            }
            Kind::Prompt => {
                let mut prompt = mcp::Prompt::deserialize(&sighting.fields)?;
                prompt.name = name;
                (Offer::Prompt, stand_in(), vec![prompt])
            }
            _ => {
                let templates = self
                    .accepted
                    .iter()
                    .filter(|other| other.kind == Kind::ResourceTemplate);
                let templates =
                    templates.map(|template| mcp::ResourceTemplate::deserialize(&template.fields));
                (
                    Offer::Resources(templates.collect::<Result<_, _>>()?),
                    stand_in(),
                    Vec::new(),
                )
            }
        };

        let (upstream, connection) = (Arc::clone(self.upstream), Arc::clone(self.connection));
        let route = Route {
            upstream,
            connection,
            name: sighting.name.clone(),
        };
        let guardrails = self.rules.guardrails_for(server, task).collect();
        let result_guardrails = self.rules.result_guardrails_for(server, task).collect();
        let mut entry = Tool::new(
            server,
            task,
            definition,
            guardrails,
            result_guardrails,
            route,
        )?
        .checking_output()?;
        (entry.offer, entry.prompts, entry.digest) = (offer, prompts, Some(sighting.digest));
        entry.data_classes = vec!["unclassified".to_owned()];
        if sighting.kind == Kind::Tool {
            entry
                .unused_guardrails(&sighting.fields["inputSchema"])
                .for_each(|note| tracing::warn!("{note}"));
        }
        Ok(entry)
    }
}
