//! Why the broker cannot be used.

/// Why the broker cannot be used, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum LinkError {
    #[error("the broker's endpoint {0:?} is not usable; write it as tcp://HOST:PORT")]
    BadEndpoint(String),

    #[error(
        "the broker's public key is not 40 characters of Z85; \
         copy the text between the quotes of `public-key` in its broker.key"
    )]
    BadKey,

    #[error("the name {0:?} is not usable; give 1 to 200 bytes without control characters")]
    BadName(String),

    #[error(
        "no NorFab broker can be reached at {endpoint} ({cause}); \
         start the broker, or correct `broker.endpoint`"
    )]
    Absent { endpoint: String, cause: String },

    #[error(
        "something listens at {endpoint} but does not answer as a NorFab broker; \
         check that the broker is running, and that `broker.endpoint` names it"
    )]
    Silent { endpoint: String },

    #[error("what listens at {endpoint} is not a NorFab broker; correct `broker.endpoint`")]
    NotABroker { endpoint: String },

    #[error(
        "the broker at {endpoint} does not accept this key; \
         use the public key in its broker.key, or set `broker.shared_key` to it"
    )]
    WrongKey { endpoint: String },

    #[error(
        "the broker at {endpoint} turns this machine away; \
         add its address to the broker's `broker.ip_allowlist`"
    )]
    Denied { endpoint: String },

    #[error(
        "the broker at {endpoint} requires CURVE encryption, and no key was given; \
         remove `broker.zmq_auth: false` and supply the broker's public key"
    )]
    KeyRequired { endpoint: String },

    #[error(
        "the broker at {endpoint} runs without CURVE encryption, but a key was given; \
         give `broker.zmq_auth` the same value here as on the broker"
    )]
    KeyUnexpected { endpoint: String },

    #[error(
        "the broker sent no inventory for {worker:?}; it stays silent when a file listed under \
         `workers` is missing or invalid, or has a key that is not text (such as a bare `on:`), \
         so see the broker's log"
    )]
    NoInventory { worker: String },
}

impl LinkError {
    /// Whether the broker is merely not there, so that trying again later may succeed.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent { .. } | Self::Silent { .. })
    }
}
