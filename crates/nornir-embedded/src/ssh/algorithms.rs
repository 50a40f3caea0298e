//! The algorithms that we offer.

use std::time::Duration;

use russh::client::{Config, GexParams};
use russh::keys::{Algorithm, EcdsaCurve, HashAlg};
use russh::{Preferred, cipher, kex, mac};

const KEY_EXCHANGES: &[kex::Name] = &[
    kex::CURVE25519,
    kex::CURVE25519_PRE_RFC_8731,
    kex::ECDH_SHA2_NISTP256,
    kex::ECDH_SHA2_NISTP384,
    kex::ECDH_SHA2_NISTP521,
    kex::DH_G14_SHA256,
    kex::DH_GEX_SHA256,
    kex::DH_G16_SHA512,
    kex::EXTENSION_SUPPORT_AS_CLIENT,
    kex::EXTENSION_OPENSSH_STRICT_KEX_AS_CLIENT,
];
const LEGACY_KEY_EXCHANGES: &[kex::Name] = &[kex::DH_G14_SHA1, kex::DH_GEX_SHA1, kex::DH_G1_SHA1];

#[rustfmt::skip]
const HOST_KEYS: &[Algorithm] = &[
    Algorithm::Ed25519,
    Algorithm::Ecdsa { curve: EcdsaCurve::NistP256 },
    Algorithm::Ecdsa { curve: EcdsaCurve::NistP384 },
    Algorithm::Ecdsa { curve: EcdsaCurve::NistP521 },
    Algorithm::Rsa { hash: Some(HashAlg::Sha512) },
    Algorithm::Rsa { hash: Some(HashAlg::Sha256) },
];
const LEGACY_HOST_KEYS: &[Algorithm] = &[Algorithm::Rsa { hash: None }];

const CIPHERS: &[cipher::Name] = &[
    cipher::AES_256_GCM,
    cipher::AES_128_GCM,
    cipher::CHACHA20_POLY1305,
    cipher::AES_256_CTR,
    cipher::AES_192_CTR,
    cipher::AES_128_CTR,
];
const LEGACY_CIPHERS: &[cipher::Name] = &[
    cipher::AES_256_CBC,
    cipher::AES_192_CBC,
    cipher::AES_128_CBC,
    cipher::TRIPLE_DES_CBC,
];

const MACS: &[mac::Name] = &[
    mac::HMAC_SHA256_ETM,
    mac::HMAC_SHA512_ETM,
    mac::HMAC_SHA256,
    mac::HMAC_SHA512,
];
const LEGACY_MACS: &[mac::Name] = &[mac::HMAC_SHA1_ETM, mac::HMAC_SHA1];

/// The settings for one host. Host key types in `known` come first, as only they can be checked.
pub(super) fn config(legacy: bool, known: &[Algorithm]) -> Result<Config, russh::Error> {
    let mut host_keys = offer(HOST_KEYS, LEGACY_HOST_KEYS, legacy);
    host_keys.sort_by_key(|offered| !known.iter().any(|known| is_same_type(known, offered)));

    let mut config = Config::default();
    config.preferred = Preferred {
        kex: offer(KEY_EXCHANGES, LEGACY_KEY_EXCHANGES, legacy).into(),
        key: host_keys.into(),
        cipher: offer(CIPHERS, LEGACY_CIPHERS, legacy).into(),
        mac: offer(MACS, LEGACY_MACS, legacy).into(),
        ..Preferred::DEFAULT
    };
    // Many devices have no group over 2,048 bits, and take seconds over the largest.
    config.gex = GexParams::new(2048, 3072, 8192)?;
    // This bounds what a device can make us hold while no one is reading.
    config.window_size = 512 << 10;
    config.keepalive_interval = Some(Duration::from_secs(30));
    Ok(config)
}

/// Whether opting in would give us one of these algorithms.
pub(super) fn any_is_legacy(names: &[String]) -> bool {
    let legacy = (LEGACY_KEY_EXCHANGES.iter().map(AsRef::as_ref))
        .chain(LEGACY_HOST_KEYS.iter().map(Algorithm::as_str))
        .chain(LEGACY_CIPHERS.iter().map(AsRef::as_ref))
        .chain(LEGACY_MACS.iter().map(AsRef::as_ref));
    legacy
        .into_iter()
        .any(|ours: &str| names.iter().any(|name| name == ours))
}

fn offer<T: Clone>(modern: &[T], old: &[T], legacy: bool) -> Vec<T> {
    [modern, if legacy { old } else { &[] }].concat()
}

fn is_same_type(a: &Algorithm, b: &Algorithm) -> bool {
    a == b || matches!((a, b), (Algorithm::Rsa { .. }, Algorithm::Rsa { .. }))
}
