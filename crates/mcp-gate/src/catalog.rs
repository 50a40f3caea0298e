//! The tools on offer: an immutable snapshot, replaced whole.

use std::sync::Arc;

use guardrail_core::{CallRules, Guardrail, ResultGuardrail, ResultRules, RuleError};
use indexmap::IndexMap;
use rmcp::model::{self, JsonObject, Prompt};
use serde_json::Value;

/// A tool with its rules and input schema compiled.
#[derive(Debug)]
pub struct Tool<Route> {
    /// The `service` that rules and policy know it by.
    pub service: String,
    /// The `task` that rules and policy know it by.
    pub task: String,
    /// What `tools/list` shows. It has no field for guardrails.
    pub definition: model::Tool,
    /// The prompts that are published, and withheld, with it.
    pub prompts: Vec<Prompt>,
    /// The effective guardrails.
    pub call_rules: CallRules,
    /// The effective result guardrails.
    pub result_rules: Arc<ResultRules>,
    /// The backend's own data.
    pub route: Route,
    input: jsonschema::Validator,
}

/// Why a tool cannot be offered.
#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    /// A guardrail does not compile.
    #[error("guardrails: {0}")]
    Guardrail(RuleError),
    /// A result guardrail does not compile.
    #[error("result_guardrails: {0}")]
    ResultGuardrail(RuleError),
    /// The input schema does not compile.
    #[error("inputSchema: {0}")]
    Schema(String),
}

impl<Route> Tool<Route> {
    /// Compiles a tool. A `$ref` to a file or a URL is an error: nothing is fetched.
    pub fn new(
        service: &str,
        task: &str,
        definition: model::Tool,
        guardrails: Vec<Guardrail>,
        result_guardrails: Vec<ResultGuardrail>,
        route: Route,
    ) -> Result<Self, ToolError> {
        let schema = Value::Object(JsonObject::clone(&definition.input_schema));
        let input = jsonschema::options().offline().build(&schema);
        let result_rules =
            ResultRules::new(result_guardrails).map_err(ToolError::ResultGuardrail)?;
        Ok(Self {
            service: service.to_owned(),
            task: task.to_owned(),
            input: input.map_err(|error| ToolError::Schema(error.to_string()))?,
            definition,
            prompts: Vec::new(),
            call_rules: CallRules::new(guardrails).map_err(ToolError::Guardrail)?,
            result_rules: Arc::new(result_rules),
            route,
        })
    }

    /// The name that clients call.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// Validates arguments. The error quotes no value, since one may be a secret.
    pub(crate) fn validate_input(&self, arguments: &Value) -> Result<(), String> {
        self.input
            .validate(arguments)
            .map_err(|error| match error.instance_path().as_str() {
                "" => error.masked_with("the arguments").to_string(),
                path => error
                    .masked_with(format!("the value at {path}"))
                    .to_string(),
            })
    }
}

/// Every tool on offer, in listing order.
#[derive(Debug)]
pub struct Catalog<Route> {
    tools: IndexMap<String, Arc<Tool<Route>>>,
}

impl<Route> Catalog<Route> {
    /// Gathers tools. Of two with one name, the first stays.
    pub fn new(tools: impl IntoIterator<Item = Arc<Tool<Route>>>) -> Self {
        let mut by_name = IndexMap::new();
        for tool in tools {
            by_name.entry(tool.name().to_owned()).or_insert(tool);
        }
        Self { tools: by_name }
    }

    /// The tool of this name.
    pub fn tool(&self, name: &str) -> Option<&Arc<Tool<Route>>> {
        self.tools.get(name)
    }

    /// All tools.
    pub fn tools(&self) -> impl Iterator<Item = &Tool<Route>> {
        self.tools.values().map(Arc::as_ref)
    }

    /// All prompts, each with its tool.
    pub fn prompts(&self) -> impl Iterator<Item = (&Tool<Route>, &Prompt)> {
        self.tools()
            .flat_map(|tool| tool.prompts.iter().map(move |prompt| (tool, prompt)))
    }
}
