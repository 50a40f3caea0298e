//! The way of a result, from the backend to the model.

mod label;
mod limits;
mod media;
mod quarantine;
mod rewrite;

use std::sync::Arc;

use guardrail_core::ResultRules;
use rmcp::model::{CallToolResult, ContentBlock, ErrorData, ServerResult};
use serde_json::{Value, from_value};

pub use self::label::PROVENANCE_KEY;
use self::label::Trust;
pub use self::limits::ResultLimits;
pub(crate) use self::quarantine::Screen;
use crate::backend::Unanswered;
use crate::{Backend, Caller, Gate, Method, Refusal, Tool};

/// A result as the backend gave it. It cannot be read, printed or serialized.
pub struct Unscreened {
    value: Value,
    form: Form,
    inherited_rules: Option<Arc<ResultRules>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// NorFab's `{worker: Result}`, which becomes both text and structured content.
    Answers { failed: bool },
    /// An MCP result, or a request for input.
    Relayed,
    /// A JSON-RPC error object.
    Error,
}

impl Unscreened {
    /// Workers' answers to a job, and whether any of them reports a failure.
    pub fn new(answers: Value, failed: bool) -> Self {
        Self {
            value: answers,
            form: Form::Answers { failed },
            inherited_rules: None,
        }
    }

    /// Another MCP server's result.
    pub fn relayed(result: Value) -> Self {
        Self {
            value: result,
            form: Form::Relayed,
            inherited_rules: None,
        }
    }

    /// Another MCP server's error.
    pub fn error(error: &ErrorData) -> Self {
        Self {
            value: serde_json::json!(error),
            form: Form::Error,
            inherited_rules: None,
        }
    }

    /// Marks a result that quotes another tool's, whose result guardrails then apply too.
    #[must_use]
    pub fn quoting(self, rules: Arc<ResultRules>) -> Self {
        Self {
            inherited_rules: Some(rules),
            ..self
        }
    }
}

impl std::fmt::Debug for Unscreened {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Unscreened").finish_non_exhaustive()
    }
}

/// An answer that may be shown to the model. Only the gate can make one.
#[derive(Debug)]
pub struct Released(Result<ServerResult, ErrorData>);

impl Released {
    /// The result, the request for input, or the upstream's own error.
    pub fn into_answer(self) -> Result<ServerResult, ErrorData> {
        self.0
    }
}

impl<B: Backend> Gate<B> {
    pub(crate) fn release(
        &self,
        caller: &Caller,
        tool: &Tool<B::Route>,
        method: Method,
        result: Unscreened,
    ) -> Result<Released, Refusal> {
        let Unscreened {
            mut value,
            form,
            inherited_rules,
        } = result;
        let withheld = |rule, why: String| Refusal::of_result(rule, tool.name(), why);
        let malformed = |_| withheld("result_form", MALFORMED.to_owned());
        let mut unanswered = Unanswered(
            &self.backend,
            value["requestState"].as_str().map(str::to_owned),
        );
        let has_output_schema = form == Form::Relayed
            && method == Method::CallTool
            && !is_question(&value)
            && value["isError"] != true;

        if !matches!(form, Form::Answers { .. }) {
            self.limits
                .check(&value)
                .map_err(|why| withheld("result_limits", why))?;
            label::remove_forgeries(&mut value);
        }
        if has_output_schema {
            tool.validate_output(value.get("structuredContent"))
                .map_err(|why| withheld("output_schema", why))?;
        }
        let opaque = media::set_aside(&mut value, &self.limits, form)
            .map_err(|why| withheld("result_limits", why))?;

        let rules = inherited_rules.iter().chain([&tool.result_rules]);
        let changes = self.rewrite(
            rules.map(Arc::as_ref),
            tool.name(),
            form,
            &mut value,
            opaque.bytes(),
        )?;
        let notices = self.screen.quarantine(caller, tool, &mut value);
        let trust = if notices.is_empty() {
            Trust::Untrusted
        } else {
            Trust::Quarantined
        };

        let answer = match form {
            // Here and in a list, what stands beside a quarantined text is still of use.
            Form::Answers { failed: true } => Ok(CallToolResult::structured_error(value).into()),
            Form::Answers { failed: false } => Ok(CallToolResult::structured(value).into()),
            _ if trust == Trust::Quarantined && method != Method::ListResources => {
                notice(method, notices.join("\n"))
            }
            Form::Error => Err(from_value(value).map_err(malformed)?),
            Form::Relayed => {
                opaque.restore(&mut value);
                let breaks_schema = || {
                    tool.validate_output(value.get("structuredContent"))
                        .is_err()
                };
                if changes.withheld || (has_output_schema && changes.replaced && breaks_schema()) {
                    turn_into_error(&mut value);
                }
                let result = typed(method, value).map_err(malformed)?;
                unanswered.1 = None;
                Ok(result)
            }
        };
        Ok(Released(
            answer.map(|result| label::label(result, tool, trust)),
        ))
    }

    /// Screens text that reaches the model outside a result.
    pub(crate) fn release_text(
        &self,
        caller: &Caller,
        tool: &Tool<B::Route>,
        text: String,
    ) -> String {
        let mut value = Value::from_iter([("message", text)]);
        if let Err(refusal) = self.rewrite(
            [&*tool.result_rules],
            tool.name(),
            Form::Error,
            &mut value,
            0,
        ) {
            return refusal.to_string();
        }
        self.screen.quarantine(caller, tool, &mut value);
        value["message"].as_str().unwrap_or_default().to_owned()
    }
}

/// The parser's own words would quote the server.
const MALFORMED: &str = "It is not a valid MCP answer to this request.";

fn is_question(result: &Value) -> bool {
    result["resultType"] == "input_required"
}

/// A result that no longer fits its output schema can pass only as an error.
fn turn_into_error(result: &mut Value) {
    let Some(fields) = result.as_object_mut() else {
        return;
    };
    fields.insert("isError".to_owned(), true.into());
    if let Some(Value::String(notice)) = fields.shift_remove("structuredContent") {
        fields.insert(
            "content".to_owned(),
            serde_json::json!([ContentBlock::text(notice)]),
        );
    }
}

/// Our words in place of an answer.
fn notice(method: Method, text: String) -> Result<ServerResult, ErrorData> {
    match method {
        Method::CallTool => Ok(CallToolResult::error(vec![ContentBlock::text(text)]).into()),
        _ => Err(ErrorData::internal_error(text, None)),
    }
}

/// Only what the protocol defines for this method gets through.
fn typed(method: Method, value: Value) -> serde_json::Result<ServerResult> {
    Ok(match method {
        Method::CallTool | Method::GetPrompt | Method::ReadResource if is_question(&value) => {
            ServerResult::InputRequiredResult(from_value(value)?)
        }
        Method::CallTool => ServerResult::CallToolResult(from_value(value)?),
        Method::GetPrompt => ServerResult::GetPromptResult(from_value(value)?),
        Method::ReadResource => ServerResult::ReadResourceResult(from_value(value)?),
        Method::ListResources => ServerResult::ListResourcesResult(from_value(value)?),
        Method::Complete => ServerResult::CompleteResult(from_value(value)?),
        Method::Subscribe => ServerResult::empty(()),
    })
}
