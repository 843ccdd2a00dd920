//! Holds the table in ARCHITECTURE.md against what cargo says.

use std::process::Command;

use serde_json::Value;

const ADAPTERS: &[&str] = &["storage", "workspace", "providers", "extensions", "cargo", "transport"];
const FRONTENDS: &[&str] = &["cli", "tui", "daemon"];
/// Libraries that do no I/O.
const PURE: &[&str] = &[
    "anstream",
    "async-lock",
    "async-trait",
    "base64",
    "crc32fast",
    "encoding_rs",
    "encoding_rs_io",
    "event-listener",
    "futures",
    "image",
    "imagesize",
    "jiff",
    "memchr",
    "mockall",
    "nucleo-matcher",
    "schemars",
    "semver",
    "serde",
    "serde_json",
    "serde_path_to_error",
    "shlex",
    "similar",
    "strsim",
    "thiserror",
    "url",
    "xxhash-rust",
];

fn may_use(name: &str) -> Vec<&'static str> {
    match name {
        "ports" => vec![],
        "domain" | "present" | "support" => vec!["ports"],
        "wiring" => [&["ports", "domain", "support"], ADAPTERS].concat(),
        "magi-agent" => [&["ports", "wiring"], FRONTENDS].concat(),
        name if ADAPTERS.contains(&name) => vec!["ports", "support"],
        name if FRONTENDS.contains(&name) => vec!["ports", "wiring", "present"],
        name => panic!("the crate {name} has no place in the table"),
    }
}

#[test]
fn each_crate_uses_only_what_its_layer_may() {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--no-deps", "--offline", "--format-version=1"])
        .output()
        .unwrap();
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    assert!(packages.len() >= 10);
    for package in packages {
        let name = package["name"].as_str().unwrap().trim_start_matches("magi-agent-");
        for dependency in package["dependencies"].as_array().unwrap() {
            let used = dependency["name"].as_str().unwrap();
            match used.strip_prefix("magi-agent-") {
                Some(ours) => assert!(may_use(name).contains(&ours), "{name} may not use {ours}"),
                None if matches!(name, "domain" | "ports") && dependency["kind"] != "dev" => {
                    assert!(PURE.contains(&used), "{name} may use only libraries that do no I/O; is {used} one?");
                }
                None => {}
            }
        }
    }
}
