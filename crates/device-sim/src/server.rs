//! The SSH side of a device: algorithms, logins, channels.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use russh::keys::{Algorithm, EcdsaCurve, PrivateKey, ssh_key};
use russh::server::{
    Auth, ChannelOpenHandle, Config, Handler, Msg, Response, Session, VerifiedPublicKey,
};
use russh::{Channel, ChannelId, MethodKind, Pty, cipher, kex, mac};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::device::State;
use crate::shell::Shell;
use crate::{Login, PASSWORD, Quirks, USERNAME};

pub(crate) fn config(quirks: &Quirks) -> Result<Config, ssh_key::Error> {
    let mut config = Config::default();
    config.auth_rejection_time = Duration::ZERO;
    config.inactivity_timeout = None;
    config.methods = [method(&quirks.login)][..].into();
    config.keys = vec![PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519)?];
    if quirks.second_host_key {
        let curve = EcdsaCurve::NistP256;
        let key = PrivateKey::random(&mut rand::rng(), Algorithm::Ecdsa { curve })?;
        config.keys.push(key);
    }
    if quirks.legacy_only {
        config.preferred.kex = vec![kex::DH_G14_SHA1].into();
        config.preferred.cipher = vec![cipher::AES_128_CBC].into();
        config.preferred.mac = vec![mac::HMAC_SHA1].into();
    }
    Ok(config)
}

fn method(login: &Login) -> MethodKind {
    match login {
        Login::Password => MethodKind::Password,
        Login::KeyboardInteractive => MethodKind::KeyboardInteractive,
        Login::Key(_) => MethodKind::PublicKey,
    }
}

/// Serves until it is aborted, which ends the connections too.
pub(crate) async fn serve(socket: TcpListener, config: Arc<Config>, state: Arc<State>) {
    let mut connections = JoinSet::new();
    while let Ok((stream, _)) = socket.accept().await {
        while connections.try_join_next().is_some() {}
        state.accepted.fetch_add(1, Ordering::SeqCst);
        state.open.fetch_add(1, Ordering::SeqCst);
        let (config, state) = (config.clone(), state.clone());
        connections.spawn(async move {
            tokio::select! {
                _ = converse(stream, config, state.clone()) => {}
                () = state.hang_up.notified() => {}
            }
            state.open.fetch_sub(1, Ordering::SeqCst);
        });
    }
}

async fn converse(
    stream: TcpStream,
    config: Arc<Config>,
    state: Arc<State>,
) -> Result<(), russh::Error> {
    stream.set_nodelay(true)?;
    let connection = Connection {
        state,
        opened: None,
        channels: JoinSet::new(),
    };
    let (_, session) = russh::server::start_stream(config, stream, connection).await?;
    session.await
}

struct Connection {
    state: Arc<State>,
    /// A session channel that has not yet asked for its shell.
    opened: Option<Channel<Msg>>,
    channels: JoinSet<()>,
}

impl Connection {
    fn verdict(&self, user: &str, used: MethodKind, correct: bool) -> Auth {
        let accepted = method(&self.state.quirks.login);
        if user == USERNAME && used == accepted && correct {
            return Auth::Accept;
        }
        Auth::Reject {
            proceed_with_methods: Some([accepted][..].into()),
            partial_success: false,
        }
    }
}

impl Handler for Connection {
    type Error = russh::Error;

    async fn auth_password(&mut self, user: &str, password: &str) -> Result<Auth, Self::Error> {
        Ok(self.verdict(user, MethodKind::Password, password == PASSWORD))
    }

    async fn auth_publickey(
        &mut self,
        user: &str,
        offered: VerifiedPublicKey<'_>,
    ) -> Result<Auth, Self::Error> {
        let correct = matches!(
            &self.state.quirks.login,
            Login::Key(key) if key.key_data() == offered.public_key.key_data()
        );
        Ok(self.verdict(user, MethodKind::PublicKey, correct))
    }

    async fn auth_keyboard_interactive<'a>(
        &'a mut self,
        user: &str,
        _submethods: &str,
        response: Option<Response<'a>>,
    ) -> Result<Auth, Self::Error> {
        let Some(mut answers) = response else {
            return Ok(Auth::Partial {
                name: "".into(),
                instructions: "".into(),
                prompts: vec![("Password: ".into(), false)].into(),
            });
        };
        let correct = answers.next().is_some_and(|answer| answer == PASSWORD);
        Ok(self.verdict(user, MethodKind::KeyboardInteractive, correct))
    }

    async fn channel_open_session(
        &mut self,
        channel: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        self.opened = Some(channel);
        reply.accept().await;
        Ok(())
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        _term: &str,
        _columns: u32,
        _rows: u32,
        _width: u32,
        _height: u32,
        _modes: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        session.channel_success(channel)
    }

    async fn shell_request(
        &mut self,
        id: ChannelId,
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        let Some(channel) = self.opened.take() else {
            return session.channel_failure(id);
        };
        let shell = Shell::new(channel.into_stream(), self.state.clone());
        self.channels.spawn(async {
            // However the shell ends, dropping it closes the channel.
            let _ = shell.run().await;
        });
        session.channel_success(id)
    }

    async fn exec_request(
        &mut self,
        id: ChannelId,
        command: &[u8],
        session: &mut Session,
    ) -> Result<(), Self::Error> {
        let command = String::from_utf8_lossy(command).into_owned();
        self.state.log().push(command);
        session.channel_failure(id)
    }

    async fn channel_open_direct_tcpip(
        &mut self,
        channel: Channel<Msg>,
        host: &str,
        port: u32,
        _origin: &str,
        _origin_port: u32,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Self::Error> {
        let allowed = self.state.quirks.jump_host && matches!(host, "127.0.0.1" | "localhost");
        // Dropping `reply` refuses the channel.
        let (true, Ok(port)) = (allowed, u16::try_from(port)) else {
            return Ok(());
        };
        let Ok(mut onward) = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await else {
            return Ok(());
        };
        onward.set_nodelay(true)?;
        reply.accept().await;
        self.channels.spawn(async move {
            let _ = tokio::io::copy_bidirectional(&mut channel.into_stream(), &mut onward).await;
        });
        Ok(())
    }
}
