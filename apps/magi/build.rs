//! Unpacked, the executable's relocations are a megabyte that every start reads and then keeps in memory.

use std::process::Command;

/// The first that can load packed ones.
const GLIBC: [u32; 2] = [2, 36];

fn main() {
    println!("cargo::rerun-if-changed=apps/magi/build.rs");
    let said = Command::new("getconf").arg("GNU_LIBC_VERSION").output().map(|output| output.stdout).unwrap_or_default();
    let version: Vec<u32> =
        String::from_utf8_lossy(&said).split([' ', '.', '\n']).filter_map(|part| part.parse().ok()).collect();
    // Only this machine's C library is known.
    if std::env::var_os("HOST") == std::env::var_os("TARGET") && version[..] >= GLIBC[..] {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}
