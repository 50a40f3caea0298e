//! Each platform's rules, read from the files in `grammars/` on first use.

use std::sync::OnceLock;

use super::lexer::{Joint, Stage, Syntax, Words};
use super::pattern::{Lists, Pattern, Style};
use super::platform::Platform;
use super::rules::{Role, Rule, Rules};

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("grammars/", $name, ".txt")))),*]
    };
}

/// A platform's grammar is the file that has its name.
const FILES: &[(&str, &str)] = files![
    "arista_eos",
    "aruba_aoscx",
    "aruba_os",
    "cisco_asa",
    "cisco_ios",
    "cisco_nxos",
    "cisco_xe",
    "cisco_xr",
    "cumulus_linux",
    "edgecore_sonic",
    "fortinet",
    "frr",
    "hp_comware",
    "hp_procurve",
    "huawei_vrp",
    "juniper_junos",
    "linux",
    "mikrotik_routeros",
    "nokia_srl",
    "nokia_sros",
    "paloalto_panos",
    "vyos",
    "shared/common",
    "shared/ios-like",
    "shared/linux-tools",
    "shared/secrets",
    "shared/show",
    "shared/text-tools",
    "shared/vrp-like",
];

/// Which unquoted `|` after a selecting filter can be part of its regular expression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum RegexPipes {
    #[default]
    None,
    Tight,
    All,
}

#[derive(Default)]
pub(super) struct Grammar {
    pub(super) syntax: Syntax,
    pub(super) regex_pipes: RegexPipes,
    /// What to suggest in place of a refused command.
    pub(super) example: &'static str,
    pub(super) commands: Rules,
    pub(super) filters: Rules,
    pub(super) sensitive: Rules,
    /// The files read so far; one that is used twice counts where it came first.
    files: Vec<&'static str>,
}

impl Grammar {
    pub(super) fn of(platform: Platform) -> &'static Self {
        static GRAMMARS: [OnceLock<Grammar>; Platform::ALL.len()] = [const { OnceLock::new() }; _];
        GRAMMARS[platform as usize].get_or_init(|| {
            Self::load(platform).expect("the grammars are compiled in, and a test loads each")
        })
    }

    /// The rule that decides a stage, if any, and how many of its leading words are wrappers.
    pub(super) fn find(&self, stage: &Stage, words: Words<'_>) -> (Option<&Rule>, usize) {
        if stage.joint == Joint::Command {
            return self.commands.find(words);
        }
        match self.filters.find(words) {
            // A shell runs any command after a pipe, so a disruptive one is as bad there.
            (None, _) if self.syntax == Syntax::Shell => {
                let (rule, wrappers) = self.commands.find(words);
                (
                    rule.filter(|rule| matches!(rule.role, Role::Refuse(_))),
                    wrappers,
                )
            }
            found => found,
        }
    }

    pub(super) fn pipes_reach_shell(&self) -> bool {
        matches!(self.syntax, Syntax::Shell | Syntax::CliThenShell)
    }

    fn load(platform: Platform) -> Result<Self, String> {
        let mut grammar = Self {
            example: "show ...",
            ..Self::default()
        };
        let mut lists = Lists::new();
        grammar.read_file(platform.name(), &mut lists)?;
        grammar.read_file("shared/secrets", &mut lists)?;
        Ok(grammar)
    }

    fn read_file(&mut self, name: &'static str, lists: &mut Lists) -> Result<(), String> {
        if self.files.contains(&name) {
            return Ok(());
        }
        self.files.push(name);
        let file = FILES.iter().find(|(file, _)| *file == name);
        let (_, text) = file.ok_or_else(|| format!("no grammar is named {name}"))?;
        let mut reader = FileReader {
            grammar: self,
            lists,
            section: None,
            abbreviated: true,
        };
        for (number, line) in (1..).zip(text.lines()) {
            reader
                .read(line)
                .map_err(|cause| format!("{name}.txt, line {number}: {cause}"))?;
        }
        Ok(())
    }
}

struct FileReader<'a> {
    grammar: &'a mut Grammar,
    lists: &'a mut Lists,
    section: Option<Section>,
    abbreviated: bool,
}

#[derive(Clone, Copy)]
enum Section {
    List(&'static str),
    Rules(Role),
}

impl FileReader<'_> {
    fn read(&mut self, line: &'static str) -> Result<(), String> {
        let text = line.trim_ascii();
        if text.is_empty() || text.starts_with('#') {
            return Ok(());
        }
        if !line.starts_with([' ', '\t']) {
            self.section = text.strip_suffix(':').map(section).transpose()?;
            return if self.section.is_some() {
                Ok(())
            } else {
                self.setting(text)
            };
        }
        match self
            .section
            .ok_or("an indented line needs a heading such as `read:`")?
        {
            Section::List(name) => {
                self.lists
                    .entry(name)
                    .or_default()
                    .extend(text.split_ascii_whitespace());
                Ok(())
            }
            Section::Rules(role) => self.rule(role, text),
        }
    }

    fn setting(&mut self, text: &'static str) -> Result<(), String> {
        match text.split_once(' ').unwrap_or((text, "")) {
            ("use", name) => self.grammar.read_file(name, self.lists)?,
            ("example", command) => self.grammar.example = command,
            ("keywords", "exact") => self.abbreviated = false,
            ("keywords", "abbreviated") => self.abbreviated = true,
            ("syntax", "shell") => self.grammar.syntax = Syntax::Shell,
            ("syntax", "cli-then-shell") => self.grammar.syntax = Syntax::CliThenShell,
            ("syntax", "routeros") => self.grammar.syntax = Syntax::RouterOs,
            ("regex-pipes", "tight") => self.grammar.regex_pipes = RegexPipes::Tight,
            ("regex-pipes", "all") => self.grammar.regex_pipes = RegexPipes::All,
            _ => return Err(format!("`{text}` is not a setting")),
        }
        Ok(())
    }

    fn rule(&mut self, role: Role, text: &'static str) -> Result<(), String> {
        let wary = matches!(
            role,
            Role::Refuse(_) | Role::Doubt(_) | Role::Secrets | Role::Keys
        );
        let style = Style {
            abbreviated: self.abbreviated,
            wary,
        };
        let in_shell = self.grammar.syntax == Syntax::Shell;
        let Grammar {
            commands,
            filters,
            sensitive,
            ..
        } = &mut *self.grammar;
        let add = |rules: &mut Rules, text| {
            Pattern::parse(text, style, self.lists).map(|pattern| {
                rules.push(Rule {
                    role,
                    pattern,
                    source: text,
                })
            })
        };
        match text.split_once(' ') {
            _ if matches!(role, Role::Secrets | Role::Keys) => add(sensitive, text),
            Some(("|", text)) => add(filters, text),
            // Such a program is a command only where the command line is a shell.
            Some(("|?", text)) if !in_shell => add(filters, text),
            Some(("|?", text)) => add(filters, text).and_then(|()| add(commands, text)),
            _ => add(commands, text),
        }
    }
}

fn section(heading: &'static str) -> Result<Section, String> {
    let (kind, detail) = heading.split_once(' ').unwrap_or((heading, ""));
    Ok(Section::Rules(match (kind, detail.trim_matches('"')) {
        ("list", name) if name.starts_with('$') => return Ok(Section::List(name)),
        ("read", "") => Role::Read,
        ("select", "") => Role::Select,
        ("reshape", "") => Role::Reshape,
        ("wrap", "") => Role::Wrap,
        ("secrets", "") => Role::Secrets,
        ("keys", "") => Role::Keys,
        ("refuse", effect) if !effect.is_empty() => Role::Refuse(effect),
        ("doubt", reason) if !reason.is_empty() => Role::Doubt(reason),
        _ => return Err(format!("`{heading}:` is not a heading")),
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reader::pattern::compile;

    #[test]
    fn every_grammar_loads() {
        for platform in Platform::ALL {
            assert_eq!(Grammar::load(platform).err(), None);
        }
    }

    #[test]
    fn every_regular_expression_compiles() {
        let lines = FILES.iter().flat_map(|(_, text)| text.lines());
        // In a list an expression has a line to itself, and can contain `|`.
        let choices = lines
            .map(str::trim)
            .flat_map(|line| line.split(move |c| !line.starts_with('~') && matches!(c, ' ' | '|')));
        for source in choices.filter_map(|choice| choice.strip_prefix('~')) {
            assert_eq!(compile(source).err(), None);
        }
    }
}
