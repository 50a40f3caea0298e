//! One entry of the catalog, with its rules and schemas compiled.

use std::sync::{Arc, OnceLock};

use guardrail_core::definition::Digest;
use guardrail_core::{CallRules, Guardrail, ResultGuardrail, ResultRules, RuleError};
use jsonschema::Validator;
use rmcp::model::{self, JsonObject, Prompt, ResourceTemplate};
use serde_json::Value;

/// A tool, or something else that is asked for through the gate as a tool is.
#[derive(Debug)]
pub struct Tool<Route> {
    /// The `service` that rules and policy know it by.
    pub service: String,
    /// The `task` that rules and policy know it by.
    pub task: String,
    /// What it stands for.
    pub offer: Offer,
    /// What `tools/list` shows. It has no field for guardrails.
    pub definition: model::Tool,
    /// The digest under which it was reviewed.
    pub digest: Option<Digest>,
    /// The kinds of data that its results hold, as the host sees it.
    pub data_classes: Vec<String>,
    /// The prompts that are published, and withheld, with it.
    pub prompts: Vec<Prompt>,
    /// The effective guardrails.
    pub call_rules: CallRules,
    /// The effective result guardrails.
    pub result_rules: Arc<ResultRules>,
    /// The backend's own data.
    pub route: Route,
    /// Compiled again at the first call: most tools never get one, and validators are large.
    input: OnceLock<Option<Validator>>,
    output: Option<Validator>,
}

/// What an entry of the catalog stands for.
#[derive(Debug)]
pub enum Offer {
    /// A tool. Its prompts, if any, are filled in by [`Backend::render_prompt`](crate::Backend::render_prompt).
    Tool,
    /// Another server's prompt.
    Prompt,
    /// Another server's resources, with its templates.
    Resources(Vec<ResourceTemplate>),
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
    /// The named schema does not compile.
    #[error("{0}: {1}")]
    Schema(&'static str, String),
}

impl<Route> Tool<Route> {
    /// Compiles a tool.
    pub fn new(
        service: &str,
        task: &str,
        definition: model::Tool,
        guardrails: Vec<Guardrail>,
        result_guardrails: Vec<ResultGuardrail>,
        route: Route,
    ) -> Result<Self, ToolError> {
        let result_rules =
            ResultRules::new(result_guardrails).map_err(ToolError::ResultGuardrail)?;
        compile("inputSchema", &definition.input_schema)?;
        Ok(Self {
            service: service.to_owned(),
            task: task.to_owned(),
            offer: Offer::Tool,
            input: OnceLock::new(),
            output: None,
            definition,
            digest: None,
            data_classes: Vec::new(),
            prompts: Vec::new(),
            call_rules: CallRules::new(guardrails).map_err(ToolError::Guardrail)?,
            result_rules: Arc::new(result_rules),
            route,
        })
    }

    /// Holds relayed results to the output schema, if there is one.
    pub fn checking_output(mut self) -> Result<Self, ToolError> {
        let schema = self.definition.output_schema.as_ref();
        self.output = schema
            .map(|schema| compile("outputSchema", schema))
            .transpose()?;
        Ok(self)
    }

    /// The name that clients call.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// The error quotes no value, since one may be a secret.
    pub(crate) fn validate_input(&self, arguments: &Value) -> Result<(), String> {
        let input = self
            .input
            .get_or_init(|| compile("inputSchema", &self.definition.input_schema).ok());
        input
            .as_ref()
            .ok_or("the input schema does not compile")?
            .validate(arguments)
            .map_err(|error| match error.instance_path().as_str() {
                "" => error.masked_with("the arguments").to_string(),
                path => error
                    .masked_with(format!("the value at {path}"))
                    .to_string(),
            })
    }

    /// The error names a place in the reviewed schema, and nothing that the server has sent.
    pub(crate) fn validate_output(&self, structured: Option<&Value>) -> Result<(), String> {
        let Some(output) = &self.output else {
            return Ok(());
        };
        let structured =
            structured.ok_or("It lacks the structured content that its output schema promises.")?;
        let broken = |error: jsonschema::ValidationError<'_>| {
            format!(
                "It does not match the reviewed output schema, at {}.",
                error.schema_path()
            )
        };
        output.validate(structured).map_err(broken)
    }
}

/// A `$ref` to a file or a URL is an error: nothing is fetched.
fn compile(name: &'static str, schema: &JsonObject) -> Result<Validator, ToolError> {
    // Formats are annotations in the current draft, and servers on draft 7 treat them so too.
    let options = jsonschema::options()
        .offline()
        .should_validate_formats(false);
    options
        .build(&schema.clone().into())
        .map_err(|error| ToolError::Schema(name, error.to_string()))
}
