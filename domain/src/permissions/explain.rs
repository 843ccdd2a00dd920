//! What the model and the user are told about the sandbox.

use ports::{Mode, Sandbox, SandboxLevel};

const FILE_SIGNS: &[&str] =
    &["read-only file system", "permission denied", "operation not permitted", "resource busy", "erofs", "eacces"];
const NETWORK_SIGNS: &[&str] = &[
    "network is unreachable",
    "could not resolve",
    "couldn't resolve",
    "name resolution",
    "failed to connect",
    "couldn't connect",
    "cannot connect",
    "connection refused",
    "dial tcp",
    "eai_again",
    "enetunreach",
    "enotfound",
    "econnrefused",
];

/// A hint for the model, if a confined command's output looks as if the sandbox was in its way.
pub fn obstacle_in(output: &str, mode: Mode, has_network: bool) -> Option<&'static str> {
    let output = output.to_lowercase();
    let shows = |signs: &[&str]| signs.iter().any(|sign| output.contains(sign));
    if shows(NETWORK_SIGNS) && !has_network {
        Some(
            r#"[The sandbox has no outside network and no host sockets. If it needs them, run it again with access "network" or "outside", and a reason.]"#,
        )
    } else if shows(FILE_SIGNS) && mode == Mode::ReadOnly {
        Some("[The session is read-only: commands can write only in $TMPDIR.]")
    } else if shows(FILE_SIGNS) {
        Some(
            r#"[The sandbox allows writes only in the project and $TMPDIR, not in .git, and hides credentials. If that stopped it, run it again with a reason and access "network" (for downloads) or "outside".]"#,
        )
    } else if output.contains("/tmp/") && output.contains("no such file") {
        Some("[The sandbox has a /tmp of its own. The read tool can see the user's.]")
    } else {
        None
    }
}

pub fn mode_text(mode: Mode) -> &'static str {
    match mode {
        Mode::ReadOnly => "The session is now read-only: investigate and plan, and change nothing.",
        Mode::Ask => "The user now approves each change and command.",
        Mode::Workspace => "You may now change the project and run commands in the sandbox unasked.",
        Mode::Full => "There is now no sandbox, and nothing needs approval. Take care.",
    }
}

pub fn weakness(sandbox: &Sandbox) -> Option<String> {
    let obstacle = &sandbox.obstacle;
    match sandbox.level {
        SandboxLevel::Namespaces => None,
        SandboxLevel::Landlock => Some(format!(
            "the sandbox is the weaker one, Landlock alone ({obstacle}). A change to .git is reported but not stopped, and a \
             command must ask even for loopback. Allow user namespaces to get the stronger one."
        )),
        SandboxLevel::None => Some(format!(
            "there is no sandbox here ({obstacle}). Commands that are known only to read run unconfined, and all others need \
             approval. Allow those that you trust with `--allow RULE`, or all with `--permissions full`."
        )),
    }
}

/// The flags that give these rules.
pub(super) fn flags(rules: &[String]) -> String {
    let flag = |rule: &String| format!("--allow {}", shlex::try_quote(rule).unwrap_or_default());
    rules.iter().map(flag).collect::<Vec<_>>().join(" ")
}
