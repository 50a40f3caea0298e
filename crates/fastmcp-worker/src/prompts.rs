//! A task's prompts, as MCP prompts.

use mcp_gate::Tool;
use mcp_gate::mcp::{self, GetPromptResult, PromptMessage};
use minijinja::Environment;
use serde_json::Value;
use task_metadata::{Object, Prompt, PromptContent, Role};

use crate::publish::Route;

/// Bounds the work of a template, which comes from another worker.
const RENDER_FUEL: u64 = 100_000;

/// The prompt as `prompts/list` shows it, provided that its templates compile.
pub(crate) fn publish(
    service: &str,
    task: &str,
    prompt: &Prompt,
) -> Result<mcp::Prompt, minijinja::Error> {
    for message in &prompt.messages {
        let PromptContent::Text { text } = &message.content;
        Environment::new().template_from_str(text)?;
    }
    let arguments = prompt.arguments.iter().map(|argument| {
        mcp::PromptArgument::new(&argument.name)
            .with_description(&argument.description)
            .with_required(argument.required)
    });
    let name = format!("service_{service}__task_{task}__prompt_{}", prompt.name);
    Ok(
        mcp::Prompt::new(name, Some(&prompt.description), Some(arguments.collect()))
            .with_title(&prompt.title),
    )
}

/// The published prompts of a tool, each with its declaration.
pub(crate) fn of(tool: &Tool<Route>) -> impl Iterator<Item = (&mcp::Prompt, &Prompt)> {
    tool.prompts.iter().zip(&tool.route.prompts)
}

/// Fills in a prompt. The arguments are data: they are never rendered themselves.
pub(crate) fn render(
    tool: &Tool<Route>,
    prompt: &mcp::Prompt,
    arguments: Object,
) -> Result<GetPromptResult, String> {
    let name = &prompt.name;
    let (_, declared) = of(tool)
        .find(|(published, _)| published.name == *name)
        .ok_or_else(|| format!("MCP prompt '{name}' is not registered"))?;
    let context = context(declared, arguments)
        .map_err(|why| format!("Invalid arguments for prompt '{name}': {why}"))?;

    let mut environment = Environment::new();
    environment.set_fuel(Some(RENDER_FUEL));
    let mut messages = Vec::new();
    for message in &declared.messages {
        let PromptContent::Text { text } = &message.content;
        let text = environment
            .render_str(text, &context)
            .map_err(|error| format!("MCP prompt '{name}' cannot be rendered: {error}"))?;
        let role = match message.role {
            Role::User => mcp::Role::User,
            Role::Assistant => mcp::Role::Assistant,
        };
        messages.push(PromptMessage::new_text(role, text));
    }
    Ok(GetPromptResult::new(messages).with_description(&declared.description))
}

fn context(prompt: &Prompt, mut given: Object) -> Result<minijinja::Value, String> {
    let mut context = std::collections::BTreeMap::new();
    for argument in &prompt.arguments {
        let name = &argument.name;
        let text = match given.shift_remove(name) {
            Some(Value::String(text)) => text,
            Some(_) => return Err(format!("`{name}` must be a string")),
            None if argument.required => return Err(format!("`{name}` is required")),
            None => String::new(),
        };
        context.insert(name.clone(), text);
    }
    match given.keys().next() {
        Some(unknown) => Err(format!("there is no argument {unknown:?}")),
        None => Ok(context.into()),
    }
}
