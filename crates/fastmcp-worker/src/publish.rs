//! Turns what the workers of one service declare into tools.

use std::sync::Arc;

use indexmap::IndexMap;
use mcp_gate::settings::{SettingsError, nearest, parse};
use mcp_gate::{Tool, ToolError};
use nornir_cli_defaults::hardening::TaskGuard;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use task_metadata::{Mcp, McpMetadata, Prompt, Task};

use crate::skipped_hosts::LIST_SKIPPED;
use crate::{Settings, prompts, schema};

const RESERVED_KEYS: &[&str] = &["prompts", "guardrails", "result_guardrails"];

/// One worker's `list_tasks`: each task's name and its declaration.
///
/// The declarations stay JSON text, which takes a tenth of the memory of parsed values.
pub(crate) type TaskList = Vec<(String, Arc<str>)>;

/// What the worker keeps with each tool.
#[derive(Debug)]
pub struct Route {
    /// The workers whose rules the tool carries. A job goes to no other.
    pub(crate) workers: Vec<String>,
    /// Live workers of the service that have not listed their tasks.
    pub(crate) unread_workers: Vec<String>,
    /// Whether the service can tell which hosts it skips.
    pub(crate) lists_skipped_hosts: bool,
    pub(crate) guard: TaskGuard,
    /// The declarations behind the tool's prompts, in the same order.
    pub(crate) prompts: Vec<Prompt>,
    pub(crate) declaration: Arc<str>,
}

/// The tools of a service, and the names of all its tasks, published or not.
#[derive(Default)]
pub(crate) struct Published {
    pub(crate) tools: Vec<Arc<Tool<Route>>>,
    pub(crate) tasks: Vec<String>,
}

/// The workers that have a task, and the different ways in which they declare it.
#[derive(Default)]
struct Offer {
    workers: Vec<String>,
    declarations: Vec<Arc<str>>,
}

#[derive(Debug, thiserror::Error)]
enum Invalid {
    #[error("{0}")]
    Metadata(#[from] SettingsError),
    #[error("{0}")]
    Declaration(#[from] serde_json::Error),
    #[error("{0}")]
    Tool(#[from] ToolError),
}

/// Publishes a service. `None` stands for a worker whose tasks could not be listed.
pub(crate) fn service(
    settings: &Settings,
    service: &str,
    workers: &[(String, Option<Arc<TaskList>>)],
) -> Published {
    let mut offers = IndexMap::<&str, Offer>::new();
    let mut unread_workers = Vec::new();
    for (worker, tasks) in workers {
        let Some(tasks) = tasks else {
            unread_workers.push(worker.clone());
            continue;
        };
        for (task, declaration) in tasks.iter() {
            let offer = offers.entry(task).or_default();
            offer.workers.push(worker.clone());
            if !offer.declarations.contains(declaration) {
                offer.declarations.push(Arc::clone(declaration));
            }
        }
    }

    let lists_skipped_hosts = offers.contains_key(LIST_SKIPPED);
    let mut published = Published::default();
    for (task, offer) in offers {
        published.tasks.push(task.to_owned());
        if !settings.rules.policy.allows(service, task) {
            continue;
        }
        match tool(
            settings,
            service,
            offer,
            &unread_workers,
            lists_skipped_hosts,
        ) {
            Ok(tool) => published.tools.extend(tool.map(Arc::new)),
            Err(invalid) => {
                let cause = invalid.to_string();
                tracing::error!(
                    "task {task:?} of service {service:?} is withheld: {}",
                    cause.escape_debug()
                );
            }
        }
    }
    published
}

/// Where workers disagree, the first one's description stands, and every one's rules apply.
fn tool(
    settings: &Settings,
    service: &str,
    offer: Offer,
    unread_workers: &[String],
    lists_skipped_hosts: bool,
) -> Result<Option<Tool<Route>>, Invalid> {
    let mut declared = Vec::new();
    for declaration in &offer.declarations {
        let mut task: Task = serde_json::from_str(declaration)?;
        let Mcp::Published(metadata) = std::mem::take(&mut task.mcp) else {
            return Ok(None);
        };
        refuse_misspelt_keys(&metadata)?;
        declared.push((task, metadata, declaration));
    }

    let (mut guardrails, mut result_guardrails) = (Vec::new(), Vec::new());
    for (_, metadata, _) in declared
        .iter()
        .filter(|_| !settings.disable_builtin_guardrails)
    {
        add_new(&mut guardrails, "mcp.guardrails", &metadata.guardrails)?;
        add_new(
            &mut result_guardrails,
            "mcp.result_guardrails",
            &metadata.result_guardrails,
        )?;
    }
    let Some((task, metadata, declaration)) = declared.into_iter().next() else {
        return Ok(None);
    };
    guardrails.extend(settings.rules.guardrails_for(service, &task.name));
    result_guardrails.extend(settings.rules.result_guardrails_for(service, &task.name));

    let guard = settings
        .hardening
        .task(service, &task, &settings.rules.policy);
    let definition = definition(service, &task, &guard, metadata.tool)?;
    let (listed_prompts, prompts) = usable_prompts(service, &task.name, metadata.prompts);
    let route = Route {
        workers: offer.workers,
        unread_workers: unread_workers.to_vec(),
        lists_skipped_hosts,
        guard,
        prompts,
        declaration: Arc::clone(declaration),
    };
    let mut tool = Tool::new(
        service,
        &task.name,
        definition,
        guardrails,
        result_guardrails,
        route,
    )?;
    tool.prompts = listed_prompts;
    tool.data_classes = vec!["private".to_owned()];
    Ok(Some(tool))
}

/// As a field of the tool, `guardrail` would be dropped, and the task left unguarded.
fn refuse_misspelt_keys(metadata: &McpMetadata) -> Result<(), SettingsError> {
    for key in metadata.tool.keys() {
        if let Some(reserved) = nearest(key, RESERVED_KEYS) {
            let cause = format!("unknown key; did you mean `{reserved}`?");
            return Err(SettingsError {
                place: format!("mcp.{key}"),
                cause,
            });
        }
    }
    Ok(())
}

/// Adds one worker's rules, less those that an earlier worker declared.
fn add_new<Rule: DeserializeOwned + PartialEq>(
    rules: &mut Vec<Rule>,
    place: &str,
    declared: &[Value],
) -> Result<(), SettingsError> {
    let mut parsed: Vec<Rule> = parse(place, declared.into())?;
    parsed.retain(|rule| !rules.contains(rule));
    rules.extend(parsed);
    Ok(())
}

fn definition(
    service: &str,
    task: &Task,
    guard: &TaskGuard,
    overrides: task_metadata::Object,
) -> Result<mcp_gate::mcp::Tool, SettingsError> {
    let mut fields = json!({"name": task.name, "description": task.description});
    fields["inputSchema"] = guard.published_schema(task).into();
    for (key, value) in overrides {
        fields[key] = value;
    }
    fields["outputSchema"] = schema::tool_output(&task.output_schema).into();
    let mut tool: mcp_gate::mcp::Tool = parse("mcp", fields)?;
    // Escaped, because the name goes into logs and refusals.
    tool.name = format!("service_{service}__task_{}", tool.name)
        .escape_debug()
        .collect();
    Ok(tool)
}

fn usable_prompts(
    service: &str,
    task: &str,
    declared: Vec<Prompt>,
) -> (Vec<mcp_gate::mcp::Prompt>, Vec<Prompt>) {
    let usable =
        declared
            .into_iter()
            .filter_map(|prompt| match prompts::publish(service, task, &prompt) {
                Ok(listed) => Some((listed, prompt)),
                Err(error) => {
                    tracing::error!(
                        "prompt {:?} of task {task:?} is withheld: {error}",
                        prompt.name
                    );
                    None
                }
            });
    usable.unzip()
}
