//! What is on offer: an immutable snapshot, replaced whole.

use std::sync::Arc;

use indexmap::IndexMap;
use rmcp::model::{self, JsonObject, Prompt, ResourceTemplate};

use crate::{Offer, Tool};

/// The tool that carries [`Catalog::notice`], since a client shows nothing else of an empty list.
pub const NOTICE_TOOL: &str = "mcpguard_notice";

/// Everything on offer, in listing order.
#[derive(Debug)]
pub struct Catalog<Route> {
    tools: IndexMap<String, Arc<Tool<Route>>>,
    /// The entries that stand for a prompt, or for a server's resources.
    relays: Vec<Arc<Tool<Route>>>,
    /// What the model is told on connecting.
    pub instructions: Option<String>,
    /// Says, in our words only, why something is missing and what to do about it.
    pub notice: Option<String>,
    /// Whether the notice is listed as a tool.
    pub lists_notice: bool,
}

impl<Route> Catalog<Route> {
    /// Gathers entries. Of two tools with one name, the first stays.
    pub fn new(entries: impl IntoIterator<Item = Arc<Tool<Route>>>) -> Self {
        let (mut tools, mut relays) = (IndexMap::new(), Vec::new());
        for entry in entries {
            match entry.offer {
                Offer::Tool => _ = tools.entry(entry.name().to_owned()).or_insert(entry),
                Offer::Prompt | Offer::Resources(_) => relays.push(entry),
            }
        }
        Self {
            tools,
            relays,
            instructions: None,
            notice: None,
            lists_notice: false,
        }
    }

    /// The tool of this name.
    pub fn tool(&self, name: &str) -> Option<&Arc<Tool<Route>>> {
        self.tools.get(name)
    }

    /// All tools.
    pub fn tools(&self) -> impl Iterator<Item = &Tool<Route>> {
        self.tools.values().map(Arc::as_ref)
    }

    /// All prompts, each with the entry that it belongs to.
    pub fn prompts(&self) -> impl Iterator<Item = (&Tool<Route>, &Prompt)> {
        let entries = self.tools().chain(self.relays.iter().map(Arc::as_ref));
        entries.flat_map(|entry| entry.prompts.iter().map(move |prompt| (entry, prompt)))
    }

    /// The entry of each server that offers resources, with its templates.
    pub fn resources(&self) -> impl Iterator<Item = (&Tool<Route>, &[ResourceTemplate])> {
        self.relays.iter().filter_map(|entry| match &entry.offer {
            Offer::Resources(templates) => Some((entry.as_ref(), templates.as_slice())),
            Offer::Tool | Offer::Prompt => None,
        })
    }

    pub(crate) fn relay(&self, name: &str) -> Option<&Arc<Tool<Route>>> {
        self.relays.iter().find(|entry| entry.name() == name)
    }

    /// What `tools/list` shows.
    pub(crate) fn listing(&self) -> impl Iterator<Item = model::Tool> {
        let notice = self
            .notice
            .clone()
            .filter(|_| self.lists_notice)
            .map(|notice| {
                let no_arguments = JsonObject::from_iter([("type".to_owned(), "object".into())]);
                model::Tool::new(NOTICE_TOOL, notice, no_arguments)
            });
        self.tools()
            .map(|tool| tool.definition.clone())
            .chain(notice)
    }
}
