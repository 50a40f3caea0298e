//! Reads a command as a device would, and passes it only if it is understood to be read-only.
//!
//! ```
//! use nornir_cli_defaults::reader::{CommandGuard, Platform, Target};
//!
//! let guard = CommandGuard::default();
//! let ios = Target::Platform(Platform::CiscoIos);
//! assert!(guard.check("sh ip int br | i up", ios).is_ok());
//!
//! let refusal = guard.check("wr er", ios).unwrap_err();
//! assert!(refusal.to_string().starts_with("`wr er` is `write erase` on cisco_ios"));
//! ```
//!
//! A line is split into stages and words (`lexer`), each stage is looked up in the platform's
//! list of rules (`grammar`, `rules`, `pattern`), and the platforms' verdicts are combined
//! (`judge`). What is known about each platform is data, in `grammars/`.

mod allowed;
mod grammar;
mod group;
mod guard;
mod hints;
mod judge;
mod lexer;
mod pattern;
mod platform;
mod refusal;
mod rules;
mod survey;

pub use allowed::{AllowedCommand, InvalidAllowance};
pub use guard::{Cleared, CommandGuard};
pub(crate) use hints::may_print_secrets;
pub use hints::{may_hide_secret_context, spell_out};
pub use platform::{Platform, PlatformSet, Target, UnknownPlatform};
pub use refusal::Refusal;
