//! Logs in. Each credential is tried once, since failures lock accounts.

use std::path::Path;
use std::sync::Arc;

use russh::client::{AuthResult, Handle, KeyboardInteractiveAuthResponse as Dialogue};
use russh::keys::agent::AgentIdentity;
use russh::keys::agent::client::{AgentClient, AgentStream};
use russh::keys::{HashAlg, PrivateKeyWithHashAlg, PublicKey, load_secret_key};
use russh::{MethodKind, MethodSet};

use super::SshError;
use super::connector::KeyChecker;
use crate::inventory::Login;

/// A server that asks more rounds of questions than this is not asking for a password.
const MAX_ROUNDS: usize = 8;

struct Attempt<'a> {
    handle: &'a mut Handle<KeyChecker>,
    user: &'a str,
    legacy: bool,
    /// The methods that the server will take next; `None` once we are in.
    wanted: Option<MethodSet>,
    tried: Vec<&'static str>,
}

/// Tries the key file, then the password, then the agent: what the inventory names comes first.
pub(super) async fn log_in(
    handle: &mut Handle<KeyChecker>,
    user: &str,
    login: &Login,
    agent_socket: Option<&Path>,
) -> Result<(), SshError> {
    let mut attempt = Attempt {
        wanted: wanted(handle.authenticate_none(user).await?),
        handle,
        user,
        legacy: login.danger_legacy_algorithms,
        tried: Vec::new(),
    };
    if let Some(path) = &login.key_file {
        let passphrase = login.passphrase.as_ref().map(|secret| secret.expose());
        attempt.with_key_file(path, passphrase).await?;
    }
    if let Some(password) = &login.password {
        attempt.with_password(password.expose()).await?;
    }
    if let Some(socket) = agent_socket.filter(|_| login.use_agent) {
        attempt.with_agent(socket).await?;
    }
    match attempt.wanted {
        None => Ok(()),
        Some(methods) if methods.is_empty() && attempt.tried.is_empty() => Err(SshError::Closed),
        Some(methods) => Err(SshError::LoginRefused {
            user: user.to_owned(),
            tried: list(attempt.tried),
            accepted: list(methods.iter().map(<&str>::from).collect()),
        }),
    }
}

impl Attempt<'_> {
    async fn with_key_file(
        &mut self,
        path: &Path,
        passphrase: Option<&str>,
    ) -> Result<(), SshError> {
        if !self.wants(MethodKind::PublicKey) {
            return Ok(());
        }
        let unusable = |cause: String| SshError::KeyFile {
            path: path.to_owned(),
            cause,
        };
        // Decrypting a key is slow by design.
        let (file, passphrase) = (path.to_owned(), passphrase.map(str::to_owned));
        let key = tokio::task::spawn_blocking(move || load_secret_key(file, passphrase.as_deref()))
            .await
            .map_err(|error| unusable(error.to_string()))?
            .map_err(|error| unusable(error.to_string()))?;
        let hash = self.hash_for(key.public_key()).await?;
        let key = PrivateKeyWithHashAlg::new(Arc::new(key), hash);
        self.tried.push("the key file");
        self.wanted = wanted(self.handle.authenticate_publickey(self.user, key).await?);
        Ok(())
    }

    async fn with_password(&mut self, password: &str) -> Result<(), SshError> {
        if self.wants(MethodKind::Password) {
            self.wanted = wanted(
                self.handle
                    .authenticate_password(self.user, password)
                    .await?,
            );
        } else if self.wants(MethodKind::KeyboardInteractive) {
            self.wanted = self.answer_questions(password).await?;
        } else {
            return Ok(());
        }
        self.tried.push("the password");
        Ok(())
    }

    /// Gives the password to the first hidden question, and no answer to any other.
    async fn answer_questions(&mut self, password: &str) -> Result<Option<MethodSet>, SshError> {
        let handle = &mut *self.handle;
        let mut password = Some(password.to_owned());
        let mut turn = handle
            .authenticate_keyboard_interactive_start(self.user, None)
            .await?;
        for _ in 0..MAX_ROUNDS {
            let questions = match turn {
                Dialogue::Success => return Ok(None),
                Dialogue::Failure {
                    remaining_methods, ..
                } => return Ok(Some(remaining_methods)),
                Dialogue::InfoRequest { prompts, .. } => prompts,
            };
            let mut answers = Vec::new();
            for question in questions {
                let asked: String = question.prompt.trim().chars().take(200).collect();
                match password.take_if(|_| !question.echo) {
                    Some(password) => answers.push(password),
                    // Some devices answer a wrong password by asking again.
                    None if asked.eq_ignore_ascii_case("password:") => {
                        return Ok(Some([MethodKind::KeyboardInteractive][..].into()));
                    }
                    None => return Err(SshError::LoginQuestion(asked)),
                }
            }
            turn = handle
                .authenticate_keyboard_interactive_respond(answers)
                .await?;
        }
        Err(SshError::Protocol(
            "the login's questions do not end".to_owned(),
        ))
    }

    async fn with_agent(&mut self, socket: &Path) -> Result<(), SshError> {
        if !self.wants(MethodKind::PublicKey) {
            return Ok(());
        }
        let Ok((mut agent, identities)) = open_agent(socket).await else {
            self.tried.push("the SSH agent, which did not answer");
            return Ok(());
        };
        self.tried.push("the SSH agent");
        for identity in identities {
            let user = self.user;
            let result = match identity {
                _ if !self.wants(MethodKind::PublicKey) => break,
                AgentIdentity::PublicKey { key, .. } => {
                    let hash = self.hash_for(&key).await?;
                    (self
                        .handle
                        .authenticate_publickey_with(user, key, hash, &mut agent))
                    .await
                }
                AgentIdentity::Certificate { certificate, .. } => {
                    let hash = self
                        .hash_for(&certificate.public_key().clone().into())
                        .await?;
                    (self
                        .handle
                        .authenticate_certificate_with(user, certificate, hash, &mut agent))
                    .await
                }
            };
            self.wanted = wanted(result.map_err(|error| SshError::Protocol(error.to_string()))?);
        }
        Ok(())
    }

    /// The hash that an RSA key signs with. `None` is SHA-1, and means nothing to other keys.
    async fn hash_for(&mut self, key: &PublicKey) -> Result<Option<HashAlg>, SshError> {
        if !key.algorithm().is_rsa() {
            return Ok(None);
        }
        let best = self.handle.best_supported_rsa_hash().await?.flatten();
        Ok(best.or((!self.legacy).then_some(HashAlg::Sha256)))
    }

    fn wants(&self, method: MethodKind) -> bool {
        self.wanted
            .as_ref()
            .is_some_and(|methods| methods.contains(&method))
    }
}

async fn open_agent(
    socket: &Path,
) -> Result<
    (
        AgentClient<impl AgentStream + Send + Unpin + use<>>,
        Vec<AgentIdentity>,
    ),
    russh::keys::Error,
> {
    #[cfg(unix)]
    let mut agent = AgentClient::connect_uds(socket).await?;
    #[cfg(windows)]
    let mut agent = AgentClient::connect_named_pipe(socket).await?;
    let identities = agent.request_identities().await?;
    Ok((agent, identities))
}

fn wanted(result: AuthResult) -> Option<MethodSet> {
    match result {
        AuthResult::Success => None,
        AuthResult::Failure {
            remaining_methods, ..
        } => Some(remaining_methods),
    }
}

fn list(words: Vec<&str>) -> String {
    if words.is_empty() {
        "nothing".to_owned()
    } else {
        words.join(", ")
    }
}
