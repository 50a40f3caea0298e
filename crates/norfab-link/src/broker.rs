//! Where the broker is, and the key that it wants.

use std::fmt;

use omq_tokio::{CurvePublicKey, Endpoint};

use crate::LinkError;
use crate::limits::Limits;

/// A NorFab broker's address and, unless CURVE is off, its public key.
///
/// That key is the fabric's only credential, so `Debug` hides it.
#[derive(Clone)]
pub struct Broker {
    endpoint: String,
    pub(crate) public_key: Option<CurvePublicKey>,
    pub(crate) limits: Limits,
}

impl Broker {
    /// Takes an endpoint such as `tcp://127.0.0.1:5555`, and a key as 40 characters of Z85.
    pub fn new(endpoint: &str, public_key: Option<&str>) -> Result<Self, LinkError> {
        let endpoint = endpoint.trim();
        let is_tcp = matches!(endpoint.parse(), Ok(Endpoint::Tcp { port: 1.., .. }));
        if !is_tcp || !endpoint.bytes().all(|b| b.is_ascii_graphic() && b != b'*') {
            return Err(LinkError::BadEndpoint(endpoint.to_owned()));
        }
        let public_key = public_key.map(|key| CurvePublicKey::from_z85(key.trim()));
        Ok(Self {
            endpoint: endpoint.to_owned(),
            public_key: public_key.transpose().map_err(|_| LinkError::BadKey)?,
            limits: Limits::DEFAULT,
        })
    }

    /// The broker's address, as `tcp://HOST:PORT`.
    pub fn endpoint(&self) -> &str {
        &self.endpoint
    }
}

impl fmt::Debug for Broker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Broker")
            .field("endpoint", &self.endpoint)
            .field("curve", &self.public_key.is_some())
            .finish()
    }
}
