//! Which addresses belong to this machine or to a private network.

use std::net::{IpAddr, Ipv4Addr};

pub fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => match address.octets() {
            [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] => true,
            _ => address.is_private() || address.is_loopback() || address.is_link_local(),
        },
        IpAddr::V6(address) => {
            let inner = |high: u16, low: u16| is_private(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low)).into());
            match address.segments() {
                // NAT64 and 6to4 carry an IPv4 address.
                [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => inner(high, low),
                [0x2001, 0, ..] => true,
                [first, ..] => !(0x2000..0x4000).contains(&first),
            }
        }
    }
}

/// Whether whoever allows this host knows that it is not out on the internet.
pub fn is_plainly_local(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
}
