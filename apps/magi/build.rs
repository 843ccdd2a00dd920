//! Linker options that make the executable start sooner and keep less of itself in memory.

use std::env::{var, var_os};
use std::path::Path;
use std::process::{Command, Stdio};

/// The first that can load packed relocations.
const GLIBC: [u32; 2] = [2, 36];

fn main() {
    println!("cargo::rerun-if-changed=apps/magi/build.rs");
    println!("cargo::rerun-if-changed=apps/magi/layout.ld");
    // Unpacked, they are a megabyte that every start reads.
    if loads_packed_relocations() {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    // The kernel maps code 64 KiB at a time, so 2 MB of scattered functions would take 10 MB.
    let layout = concat!("-T", env!("CARGO_MANIFEST_DIR"), "/apps/magi/layout.ld");
    if var("PROFILE").is_ok_and(|profile| profile == "release") && linker_takes(layout) == Some(true) {
        println!("cargo::rustc-link-arg-bins={layout}");
    }
}

fn loads_packed_relocations() -> bool {
    let said = Command::new("getconf").arg("GNU_LIBC_VERSION").output().map_or_default(|output| output.stdout);
    let version: Vec<u32> =
        String::from_utf8_lossy(&said).split([' ', '.', '\n']).filter_map(|part| part.parse().ok()).collect();
    // Only this machine's C library is known.
    var_os("HOST") == var_os("TARGET") && version[..] >= GLIBC[..]
}

/// Links an empty program with it. Apple's linker and mold read no scripts.
fn linker_takes(argument: &str) -> Option<bool> {
    let folder = var_os("OUT_DIR")?;
    std::fs::write(Path::new(&folder).join("probe.rs"), "fn main() {}").ok()?;
    let mut rustc = Command::new(var_os("RUSTC")?);
    rustc.arg(Path::new(&folder).join("probe.rs")).arg("--out-dir").arg(&folder).arg("--target").arg(var_os("TARGET")?);
    rustc.args(var("CARGO_ENCODED_RUSTFLAGS").ok()?.split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Some(rustc.arg(format!("-Clink-arg={argument}")).stderr(Stdio::null()).status().ok()?.success())
}
