//! Results in the shape that NorFab's Nornir worker gives them.

use nornir_cli_defaults::hosts::FILTER_NAMES;
use nornir_cli_defaults::tasks::CliArguments;
use serde_json::{Value, json};
use task_metadata::{Job, Object, Status, TaskResult};

/// The name under which NorFab reports the failure of a host as a whole.
const PARENT_TASK: &str = "netmiko_send_commands";

/// What came of a job on one host.
#[derive(Default)]
pub(super) struct Outcome {
    pub(super) host: String,
    /// Each answered command, and its output.
    pub(super) outputs: Vec<(String, String)>,
    /// The command that was sent last, if it has no output.
    pub(super) unanswered: Option<String>,
    pub(super) failure: Option<String>,
    pub(super) remarks: Vec<String>,
}

/// One of Nornir's results.
struct Record {
    name: String,
    text: String,
    failed: bool,
}

pub(super) fn no_match(worker: &str, job: &Job, result: Value) -> TaskResult {
    let mut filters = job.arguments.clone();
    filters.retain(|name, _| FILTER_NAMES.contains(&name.as_str()));
    let filters = Value::Object(filters);
    TaskResult {
        status: Status::NoMatch,
        messages: vec![format!(
            "{worker} - nothing to do, no hosts matched by filters '{filters}'"
        )],
        ..TaskResult::completed(result)
    }
}

pub(super) fn cli(outcomes: Vec<Outcome>, arguments: &CliArguments) -> TaskResult {
    let mut answer = TaskResult::default();
    let (mut by_host, mut listed) = (Object::new(), Vec::new());
    for mut outcome in outcomes {
        let host = std::mem::take(&mut outcome.host);
        answer.messages.append(&mut outcome.remarks);
        if outcome.failure.is_some() {
            answer.resources_failed.push(host.clone());
        }
        let records = outcome.into_records();
        if arguments.to_dict {
            let keyed = records.map(|record| record.keyed(arguments.add_details));
            by_host.insert(host.clone(), keyed.collect());
        } else {
            listed.extend(records.map(|record| record.listed(&host, arguments.add_details)));
        }
        answer.resources.push(host);
    }
    answer.resources.sort();
    answer.resources_failed.sort();
    TaskResult {
        result: if arguments.to_dict {
            by_host.into()
        } else {
            listed.into()
        },
        failed: !answer.resources_failed.is_empty(),
        dry_run: arguments.dry_run,
        ..answer
    }
}

impl Outcome {
    fn into_records(self) -> impl Iterator<Item = Record> {
        let record = |failed| move |(name, text)| Record { name, text, failed };
        let (parent, last) = match (self.failure, self.unanswered) {
            (Some(cause), Some(name)) => (
                Some(format!("Subtask: {name} (failed)\n")),
                Some((name, cause)),
            ),
            (cause, _) => (cause, None),
        };
        let parent = parent.map(|text| (PARENT_TASK.to_owned(), text));
        (parent.into_iter().map(record(true)))
            .chain(self.outputs.into_iter().map(record(false)))
            .chain(last.map(record(true)))
    }
}

impl Record {
    fn keyed(self, add_details: bool) -> (String, Value) {
        let name = self.name.clone();
        (
            name,
            if add_details {
                self.details()
            } else {
                self.text.into()
            },
        )
    }

    fn listed(self, host: &str, add_details: bool) -> Value {
        let (name, value) = self.keyed(add_details);
        let mut record = match value {
            Value::Object(details) => details,
            text => Object::from_iter([("result".to_owned(), text)]),
        };
        record.shift_insert(0, "name".to_owned(), name.into());
        record.shift_insert(0, "host".to_owned(), host.into());
        record.into()
    }

    fn details(self) -> Value {
        let mut details = json!({
            "result": null,
            "changed": false,
            "diff": "",
            "failed": self.failed,
            "exception": self.failed.then_some(&self.text),
            "connection_retry": 0,
            "task_retry": 0,
        });
        details["result"] = self.text.into();
        details
    }
}
