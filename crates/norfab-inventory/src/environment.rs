//! The process environment under a `.env` file, read as python-dotenv reads it.
//!
//! dotenvy would not do: it expands `$name`, which changes passwords, refuses spaces in bare
//! values, and lets the process win over the file in `${name}`.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::{Error, Source};

/// `${NAME}` can double a value on each line.
const MAX_EXPANDED_BYTES: usize = 16 << 20;

/// A comment or an assignment, to the end of its line.
static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?x) \A (?: export [^\S\n]+ )?
        (?:
            (?: ' (?<quoted_name> [^']+ ) ' | (?<name> [^=\#\s'] [^=\#\s]* ) ) [^\S\n]*
            (?: = (?<only_comment> [^\S\n]+ \# .* ) | = [^\S\n]* (?:
                ' (?<single> (?s: \\. | [^'\\] )* ) '
                | " (?<double> (?s: \\. | [^"\\] )* ) "
                | (?<bare> [^\s'"] .* | )
            ) )?
        )?
        [^\S\n]* (?: \# .* )? (?: \n | \z )"#,
    )
});
static TRAILING_COMMENT: LazyLock<Regex> = LazyLock::new(|| compile(r"\s+#.*"));
static SINGLE_ESCAPE: LazyLock<Regex> = LazyLock::new(|| compile(r"\\([\\'])"));
static DOUBLE_ESCAPE: LazyLock<Regex> = LazyLock::new(|| compile(r#"\\([\\'"abfnrtv])"#));
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| compile(r"\$\{([^}:]*)(?::-([^}]*))?\}"));

fn compile(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// Environment variables. Loading them does not change the process's own.
#[derive(Clone, Default)]
pub struct Environment {
    pub(crate) variables: BTreeMap<String, String>,
}

impl Environment {
    /// The process environment, overridden by the `.env` in the folder of `file`, if there is one.
    pub fn beside(file: &Path) -> Result<Self, Error> {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()))
            .collect();
        let mut environment = Self { variables };
        let path = file.with_file_name(".env");
        // A Python virtual environment is often a folder of this name.
        if path.is_file() {
            environment.load(&path)?;
        }
        Ok(environment)
    }

    /// The value of a variable.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(String::as_str)
    }

    fn load(&mut self, path: &Path) -> Result<(), Error> {
        let source = Source::read(path)?;
        let text = source.text();
        let mut budget = MAX_EXPANDED_BYTES;
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            let fault = |problem| {
                let line = text[..text.len() - rest.len()].split('\n').count();
                Error::at_line(path, line, problem)
            };
            // python-dotenv skips such a line, and with it whatever the line was meant to set.
            let statement = STATEMENT
                .captures(rest)
                .ok_or_else(|| fault("expected NAME=value, with any quotes closed"))?;
            let name = statement.name("name").or(statement.name("quoted_name"));
            if let Some((name, value)) = name.zip(value_of(&statement)) {
                let value = self.expand(&value, &mut budget);
                let value = value.ok_or_else(|| fault("${...} expands to more than 16 MiB"))?;
                self.variables.insert(name.as_str().to_owned(), value);
            }
            rest = rest[statement[0].len()..].trim_start();
        }
        Ok(())
    }

    /// Replaces `${NAME}` and `${NAME:-default}`. `None` if that overspends the budget.
    fn expand(&self, value: &str, budget: &mut usize) -> Option<String> {
        let mut expanded = String::new();
        let mut done = 0;
        for reference in REFERENCE.captures_iter(value) {
            let default = reference.get(2).map_or("", |default| default.as_str());
            let replacement = self.get(&reference[1]).unwrap_or(default);
            *budget = budget.checked_sub(replacement.len())?;
            let whole = reference.get_match();
            expanded.extend([&value[done..whole.start()], replacement]);
            done = whole.end();
        }
        Some(expanded + &value[done..])
    }
}

fn value_of(statement: &Captures<'_>) -> Option<String> {
    let unescape = |escape: &Captures<'_>| {
        match &escape[1] {
            "a" => "\x07",
            "b" => "\x08",
            "f" => "\x0c",
            "n" => "\n",
            "r" => "\r",
            "t" => "\t",
            "v" => "\x0b",
            itself => itself,
        }
        .to_owned()
    };
    for (group, escapes) in [("single", &SINGLE_ESCAPE), ("double", &DOUBLE_ESCAPE)] {
        if let Some(quoted) = statement.name(group) {
            return Some(escapes.replace_all(quoted.as_str(), unescape).into_owned());
        }
    }
    let bare = statement.name("bare").or(statement.name("only_comment"));
    Some(
        TRAILING_COMMENT
            .replace(bare?.as_str(), "")
            .trim_end()
            .to_owned(),
    )
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Environment").finish_non_exhaustive()
    }
}
