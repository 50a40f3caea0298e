//! A task's declaration.

use schemars::{JsonSchema, SchemaGenerator};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use crate::{Object, Prompt, TaskResult};

/// One entry of a worker's `list_tasks`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    /// The name that a job asks for.
    pub name: String,
    /// What the task does, for people and models.
    #[serde(default)]
    pub description: Option<String>,
    /// The JSON Schema of the keyword arguments.
    pub input_schema: Object,
    /// The JSON Schema of one worker's [`TaskResult`].
    pub output_schema: Object,
    /// Metadata for NorFab's REST worker; `false` hides the task there.
    #[serde(default)]
    pub fastapi: Value,
    /// Whether and how the task is published over MCP.
    #[serde(default)]
    pub mcp: Mcp,
    /// Metadata for NorFab's agent worker.
    #[serde(default)]
    pub agent: Value,
}

impl Task {
    /// Declares a task that takes `Input` as keyword arguments and puts `Output` in its result.
    pub fn new<Input: JsonSchema, Output: JsonSchema>(name: &str, description: &str) -> Self {
        let mut input_schema = schema_of::<Input>();
        input_schema.shift_remove("title");
        input_schema
            .entry("properties")
            .or_insert_with(|| json!({}));
        Self {
            name: name.to_owned(),
            description: Some(description.to_owned()),
            input_schema,
            output_schema: schema_of::<TaskResult<Output>>(),
            fastapi: json!({}),
            mcp: Mcp::default(),
            agent: json!({}),
        }
    }

    /// Replaces the MCP metadata.
    #[must_use]
    pub fn with_mcp(self, mcp: Mcp) -> Self {
        Self { mcp, ..self }
    }
}

fn schema_of<T: JsonSchema>() -> Object {
    let mut schema = SchemaGenerator::default().into_root_schema_for::<T>();
    let object = schema.ensure_object();
    object.shift_remove("$schema");
    std::mem::take(object)
}

/// A task's `mcp` value.
#[derive(Clone, Debug, PartialEq)]
pub enum Mcp {
    /// `false`: the task is not a tool.
    Hidden,
    /// An object, `null` or nothing: the task is a tool.
    Published(McpMetadata),
}

impl Default for Mcp {
    fn default() -> Self {
        Self::Published(McpMetadata::default())
    }
}

impl Serialize for Mcp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Hidden => serializer.serialize_bool(false),
            Self::Published(metadata) => metadata.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Mcp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Bool(false) => Ok(Self::Hidden),
            Value::Null => Ok(Self::default()),
            Value::Object(object) => McpMetadata::split(object)
                .map(Self::Published)
                .map_err(D::Error::custom),
            _ => Err(D::Error::custom("`mcp` must be false, null or an object")),
        }
    }
}

/// The `mcp` object, with NorFab's reserved keys split off from the fields of the MCP tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct McpMetadata {
    /// Fields of the MCP tool itself, such as `annotations`.
    #[serde(flatten)]
    pub tool: Object,
    /// Prompts published beside the tool.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub prompts: Vec<Prompt>,
    /// Rules on the arguments, not yet validated.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guardrails: Vec<Value>,
    /// Rules on the result, not yet validated.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub result_guardrails: Vec<Value>,
}

impl McpMetadata {
    fn split(mut tool: Object) -> Result<Self, String> {
        Ok(Self {
            prompts: take_list(&mut tool, "prompts")?,
            guardrails: take_list(&mut tool, "guardrails")?,
            result_guardrails: take_list(&mut tool, "result_guardrails")?,
            tool,
        })
    }
}

fn take_list<T: serde::de::DeserializeOwned>(
    tool: &mut Object,
    key: &str,
) -> Result<Vec<T>, String> {
    match tool.shift_remove(key) {
        None | Some(Value::Null) => Ok(Vec::new()),
        Some(list) => serde_json::from_value(list).map_err(|error| format!("mcp.{key}: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mcp_of(value: Option<Value>) -> Result<Mcp, serde_json::Error> {
        let mut task = json!({"name": "t", "inputSchema": {}, "outputSchema": {}});
        if let Some(value) = value {
            task["mcp"] = value;
        }
        serde_json::from_value::<Task>(task).map(|task| task.mcp)
    }

    #[test]
    fn absent_null_and_empty_metadata_publish_a_plain_tool() {
        for value in [
            None,
            Some(json!(null)),
            Some(json!({})),
            Some(json!({"guardrails": []})),
        ] {
            assert_eq!(mcp_of(value).unwrap(), Mcp::default());
        }
    }

    #[test]
    fn false_hides_the_task() {
        assert_eq!(mcp_of(Some(json!(false))).unwrap(), Mcp::Hidden);
    }

    #[test]
    fn reserved_keys_are_split_off_and_serialize_back() {
        let declared = json!({"annotations": {"title": "T"}, "guardrails": [{"type": "anything"}]});
        let mcp = mcp_of(Some(declared.clone())).unwrap();
        let Mcp::Published(metadata) = &mcp else {
            panic!("hidden")
        };
        assert_eq!(metadata.tool.keys().collect::<Vec<_>>(), ["annotations"]);
        assert_eq!(metadata.guardrails.len(), 1);
        assert_eq!(serde_json::to_value(&mcp).unwrap(), declared);
    }

    #[test]
    fn guardrails_that_are_not_a_list_are_an_error() {
        let error = mcp_of(Some(json!({"guardrails": {"field": "x"}}))).unwrap_err();
        assert!(
            error
                .to_string()
                .starts_with("mcp.guardrails: invalid type: map"),
            "{error}"
        );
    }

    #[test]
    fn a_declared_task_has_the_keys_of_list_tasks() {
        #[derive(JsonSchema)]
        struct Nothing {}
        let listed = serde_json::to_value(Task::new::<Nothing, Vec<String>>("t", "d")).unwrap();
        let keys: Vec<_> = listed.as_object().unwrap().keys().collect();
        assert_eq!(
            keys,
            [
                "name",
                "description",
                "inputSchema",
                "outputSchema",
                "fastapi",
                "mcp",
                "agent"
            ]
        );
        assert_eq!(
            listed["inputSchema"],
            json!({"type": "object", "properties": {}})
        );
        assert_eq!(
            listed["outputSchema"]["properties"]["result"]["type"],
            "array"
        );
        assert_eq!(listed["mcp"], json!({}));
    }
}
