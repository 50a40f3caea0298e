//! IP prefixes as Python's `ipaddress.ip_network` reads them.

use std::net::{IpAddr, Ipv4Addr};

#[derive(Clone, Copy, Debug)]
pub(super) struct Prefix {
    network: IpAddr,
    host_bits: u32,
}

impl Prefix {
    /// `None` for what Python refuses, which includes a prefix with host bits set.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (address, length) = text
            .split_once('/')
            .map_or((text, None), |(a, l)| (a, Some(l)));
        let network = parse_address(address)?;
        let width: u32 = if network.is_ipv4() { 32 } else { 128 };
        let length = match length {
            None => width,
            Some(digits) if digits.bytes().all(|b| b.is_ascii_digit()) => digits.parse().ok()?,
            Some(mask) if network.is_ipv4() => mask_length(mask.parse().ok()?)?,
            Some(_) => return None,
        };
        let host_bits = width.checked_sub(length)?;
        (bits(network).trailing_zeros() >= host_bits).then_some(Self { network, host_bits })
    }

    pub(super) fn contains(self, address: IpAddr) -> bool {
        let differing = bits(address) ^ bits(self.network);
        address.is_ipv4() == self.network.is_ipv4()
            && differing.checked_shr(self.host_bits).unwrap_or(0) == 0
    }
}

/// An IP address. The zone of an IPv6 address (`%eth0`) plays no part in matching.
pub(super) fn parse_address(text: &str) -> Option<IpAddr> {
    match text.split_once('%') {
        None => text.parse().ok(),
        Some((_, zone)) if zone.is_empty() || zone.contains(['%', '/']) => None,
        Some((address, _)) => address.parse().ok().map(IpAddr::V6),
    }
}

/// The length of a netmask (`255.255.255.0`) or, failing that, a wildcard mask (`0.0.0.255`).
fn mask_length(mask: Ipv4Addr) -> Option<u32> {
    [mask.to_bits(), !mask.to_bits()]
        .into_iter()
        .find(|mask| mask.leading_ones() == mask.count_ones())
        .map(u32::count_ones)
}

fn bits(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}
