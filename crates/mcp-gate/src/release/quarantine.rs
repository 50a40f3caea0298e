//! Replaces suspicious text with a notice, and keeps it for the operator.

use gate_store::{Store, Suspect};
use guardrail_core::screen;
use serde_json::Value;

use crate::{Caller, Tool};

/// Texts of one result that are kept. Further ones are only replaced.
const KEPT_PER_RESULT: usize = 16;

pub(crate) struct Screen {
    /// Absent when the operator has turned the screen off.
    pub(crate) store: Option<Store>,
}

impl Screen {
    /// Replaces each flagged string and key, and gives the notices that took their places.
    pub(super) fn quarantine<Route>(
        &self,
        caller: &Caller,
        tool: &Tool<Route>,
        value: &mut Value,
    ) -> Vec<String> {
        let Some(store) = self
            .store
            .as_ref()
            .filter(|_| screen::value(value).is_some())
        else {
            return Vec::new();
        };
        let mut notices = Vec::new();
        replace_texts(value, &mut |text| {
            let reason = screen::text(text)?.reason();
            let suspect = Suspect {
                server: &tool.service,
                tool: &tool.task,
                actor: caller.actor(),
                reason,
                text,
            };
            let id = suspect.id();
            if store.evidence().is_released(&id).unwrap_or(false) {
                return None;
            }
            let notice = format!(
                "[QUARANTINED by mcpguard, for {reason}. The operator can see it with `mcpguard evidence show {id}`.]"
            );
            if notices.len() < KEPT_PER_RESULT && !notices.contains(&notice) {
                tracing::warn!(
                    "quarantined part of a result of '{}' as {id}: {reason}",
                    tool.name()
                );
                if let Err(error) = store.evidence().keep(&suspect) {
                    tracing::error!("cannot keep the evidence: {error}");
                }
                notices.push(notice.clone());
            }
            Some(notice)
        });
        notices
    }
}

fn replace_texts(value: &mut Value, replace: &mut impl FnMut(&str) -> Option<String>) {
    match value {
        Value::String(text) => {
            if let Some(notice) = replace(text) {
                *text = notice;
            }
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| replace_texts(item, replace)),
        Value::Object(fields) => {
            for (key, mut value) in std::mem::take(fields) {
                replace_texts(&mut value, replace);
                fields.insert(replace(&key).unwrap_or(key), value);
            }
        }
        _ => {}
    }
}
