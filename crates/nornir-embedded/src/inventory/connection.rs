//! Turns a host's layers into a device.

use std::path::{Path, PathBuf};

use norfab_inventory::Environment;
use nornir_cli_defaults::hosts::Host;
use serde_json::Value;

use super::layers::{Layer, Stack};
use super::plugins::{Plugin, Settings};
use super::{Connection, Device, Login, Secret, Unreachable};

pub(super) struct Resolver<'a> {
    pub(super) environment: &'a Environment,
    /// Where relative key files are.
    pub(super) folder: &'a Path,
    /// Whether `NORNIR_USERNAME` and `NORNIR_PASSWORD` replace the inventory's values, as in
    /// nornir-utils, or only fill gaps. NorFab does not read them, so they never change its files.
    pub(super) login_variables_win: bool,
}

impl<'a> Resolver<'a> {
    pub(super) fn device(&self, name: &str, stack: &Stack<'_, 'a>) -> Device {
        let attributes = self.attributes(stack);
        let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect();
        Device {
            host: Host {
                name: name.to_owned(),
                hostname: attributes.hostname.map(str::to_owned),
                port: attributes.port,
                platform: attributes.platform.map(str::to_owned),
                groups: owned(&stack.layers[0].groups),
                all_groups: Some(owned(&stack.groups)),
                tags: tags(stack.find(|layer| layer.tags).unwrap_or(&Value::Null)),
            },
            username: attributes.username.map(str::to_owned),
            connection: self.connection(stack, attributes),
        }
    }

    fn attributes(&self, stack: &Stack<'_, 'a>) -> Settings<'a> {
        let layers = stack.layers.iter().map(|layer| layer.attributes);
        let inherited = layers.fold(Settings::default(), Settings::or);
        let variables = Settings {
            username: self.variable("NORNIR_USERNAME"),
            password: self.variable("NORNIR_PASSWORD"),
            ..Settings::default()
        };
        if self.login_variables_win {
            variables.or(inherited)
        } else {
            inherited.or(variables)
        }
    }

    fn connection(
        &self,
        stack: &Stack<'_, 'a>,
        attributes: Settings<'a>,
    ) -> Result<Connection, Unreachable> {
        let options = plugin_options(stack, attributes.platform);
        let settings = self.named_credentials(stack)?.or(options).or(attributes);
        let not_ssh = |name: &&str| name.ends_with("telnet") || name.ends_with("_serial");
        if let Some(name) = settings
            .platform
            .into_iter()
            .chain(settings.transport)
            .find(not_ssh)
        {
            return Err(Unreachable::NotSsh(name.to_owned()));
        }
        let legacy_algorithms = stack.find(|layer| layer.legacy_algorithms).unwrap_or(false);
        let jump_host = stack.find(|layer| layer.jump_host).flatten().map(|jump| {
            self.login(jump.settings, jump.legacy_algorithms)
                .ok_or(Unreachable::NoJumpHostname)
        });
        Ok(Connection {
            login: self
                .login(settings, legacy_algorithms)
                .ok_or(Unreachable::NoHostname)?,
            jump_host: jump_host.transpose()?,
            enable_secret: filled(settings.secret).map(Secret::from),
            platform: filled(settings.platform).map(str::to_owned),
        })
    }

    /// The credentials that `mcpguard_env` names. A value written in a nearer layer hides the name.
    fn named_credentials(&self, stack: &Stack<'_, 'a>) -> Result<Settings<'a>, Unreachable> {
        let named = |key, field: fn(&Settings<'a>) -> Option<&'a str>| {
            let nearest = stack.find(|layer| match field(&layer.variables) {
                Some(name) => Some(Some(name)),
                None => written(layer)
                    .any(|settings| field(settings).is_some())
                    .then_some(None),
            });
            let value = |name| self.variable(name).ok_or(Unreachable::UnsetVariable(key));
            nearest.flatten().map(value).transpose()
        };
        Ok(Settings {
            username: named("username", |settings| settings.username)?,
            password: named("password", |settings| settings.password)?,
            secret: named("secret", |settings| settings.secret)?,
            passphrase: named("passphrase", |settings| settings.passphrase)?,
            ..Settings::default()
        })
    }

    /// `None` without an address.
    fn login(&self, settings: Settings<'_>, danger_legacy_algorithms: bool) -> Option<Login> {
        let password = filled(settings.password).map(Secret::from);
        let key_file = filled(settings.key_file).map(|file| self.key_path(file));
        Some(Login {
            address: filled(settings.hostname.map(str::trim))?.to_owned(),
            port: settings.port.unwrap_or(22),
            username: filled(settings.username).map(str::to_owned),
            use_agent: settings
                .allow_agent
                .unwrap_or(password.is_none() && key_file.is_none()),
            password,
            key_file,
            passphrase: filled(settings.passphrase).map(Secret::from),
            danger_legacy_algorithms,
            connect_timeout: settings.connect_timeout,
        })
    }

    /// An MCP client starts the worker in a folder of its own choosing, so that one is not used.
    fn key_path(&self, file: &str) -> PathBuf {
        let in_home = file
            .strip_prefix("~/")
            .and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        in_home.unwrap_or_else(|| self.folder.join(file))
    }

    fn variable(&self, name: &str) -> Option<&'a str> {
        filled(self.environment.get(name))
    }
}

/// The options of one plugin, never a mixture: each may be for another port and account.
fn plugin_options<'a>(stack: &Stack<'_, 'a>, platform: Option<&'a str>) -> Settings<'a> {
    let first = Plugin::ALL
        .into_iter()
        .find_map(|plugin| Some((plugin, stack.options(plugin)?)));
    let (plugin, options) = first.unwrap_or((Plugin::Netmiko, Settings::default()));
    // NAPALM's other drivers use HTTPS or NETCONF, whose port is not the command line's.
    let uses_cli = matches!(
        options.platform.or(platform),
        Some("ios" | "nxos_ssh" | "iosxr")
    );
    if plugin == Plugin::Napalm && !uses_cli {
        return Settings {
            port: None,
            ..options
        };
    }
    options
}

/// All the settings that a layer spells out.
fn written<'s, 'a>(layer: &'s Layer<'a>) -> impl Iterator<Item = &'s Settings<'a>> {
    let options = layer.options.iter();
    let options = options.flat_map(|options| options.extras.iter().chain([&options.attributes]));
    options.chain([&layer.attributes])
}

/// Python's `set(tags)`, which is what `FT` looks in. `None` where Python fails.
fn tags(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Null => Some(Vec::new()),
        Value::Array(tags) => {
            let tags = tags.iter().filter(|tag| !tag.is_null());
            tags.map(|tag| tag.as_str().map(str::to_owned)).collect()
        }
        Value::Object(tags) => Some(tags.keys().cloned().collect()),
        text => Some(text.as_str()?.chars().map(String::from).collect()),
    }
}

/// An unset variable leaves empty text in a template.
fn filled(text: Option<&str>) -> Option<&str> {
    text.filter(|text| !text.is_empty())
}
