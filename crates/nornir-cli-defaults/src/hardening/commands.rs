//! Takes operational commands through the reader, and keeps their secrets recognisable.

use super::Layers;
use super::platforms::Readings;
use super::refusal::Cause;
use super::values::{is_template, is_url};
use crate::reader::{may_hide_secret_context, may_print_secrets, spell_out};

/// One call's commands, and what happens to their output.
pub(super) struct Commands<'a> {
    pub(super) layers: &'a Layers,
    pub(super) readings: Readings,
    /// Whether the operator lets them be templates and files, which cannot be read.
    pub(super) trusted: bool,
    /// The caller's own stand-in for a line break.
    pub(super) separator: Option<&'a str>,
    pub(super) parsed: bool,
    /// The TTP template that parses them.
    pub(super) template: Option<&'a str>,
}

impl Commands<'_> {
    pub(super) fn check(&self, command: &str) -> Result<(), Cause> {
        if self.trusted && (is_template(command) || is_url(command)) {
            return Ok(());
        }
        if is_url(command) {
            let passes = !self.layers.commands || self.layers.files.allows(command);
            return if passes {
                Ok(())
            } else {
                Err(Cause::CommandFile)
            };
        }
        match self.separator {
            Some(separator) => self.read(&command.replace(separator, "\n")),
            None => self.read(command),
        }
    }

    fn read(&self, text: &str) -> Result<(), Cause> {
        let reader = &self.layers.command_guard;
        let verdicts = || self.readings.iter().map(|t| reader.check(text, t));
        match verdicts().find_map(Result::err) {
            Some(refusal) if verdicts().any(|verdict| verdict.is_ok()) => {
                return Err(Cause::CommandOnSome(refusal));
            }
            Some(refusal) => return Err(Cause::Command(refusal)),
            None => {}
        }
        if !self.layers.secrets {
            return Ok(());
        }
        if self
            .readings
            .iter()
            .any(|t| may_hide_secret_context(text, t))
        {
            return Err(Cause::Reshaped);
        }
        let is_exposed = |line: &str| {
            self.readings.iter().any(|t| may_print_secrets(line, t)) && !self.has_own_template(line)
        };
        if self.parsed && text.lines().any(is_exposed) {
            return Err(Cause::Parsed);
        }
        Ok(())
    }

    /// Whether the stock template was written for this very command. Such a template skips
    /// secrets or names them as such, where another might split any line into nameless columns.
    fn has_own_template(&self, command: &str) -> bool {
        let name = command.trim().to_lowercase().replace('|', "pipe");
        let ending = format!("_{}.txt", name.replace([' ', '-'], "_"));
        let stock = self
            .template
            .and_then(|t| t.strip_prefix("ttp://platform/"));
        stock.is_some_and(|template| template.ends_with(&ending))
    }
}

/// The command with its verb in full, if it is a harmless short form wherever it would go.
pub(super) fn spelt_out(command: &str, readings: Readings) -> Option<String> {
    let mut spellings = readings.iter().map(|target| spell_out(command, target));
    let first = spellings.next()??;
    spellings
        .all(|other| other.as_ref() == Some(&first))
        .then_some(first)
}
