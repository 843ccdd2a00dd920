//! The language servers that need only be named.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::settings::LanguageServerSettings;

/// A name, its extensions, and commands of which the first that is installed is used.
const PRESETS: &[(&str, &str, &[&str])] = &[
    ("rust", "rs", &["rust-analyzer"]),
    (
        "python",
        "py pyi",
        &["ty server", "basedpyright-langserver --stdio", "pyright-langserver --stdio", "ruff server"],
    ),
    (
        "typescript",
        "ts tsx mts cts js jsx mjs cjs",
        &["tsgo --lsp --stdio", "tsc --lsp --stdio", "typescript-language-server --stdio"],
    ),
    ("go", "go", &["gopls"]),
];
/// Where a project keeps its own tools.
const SEARCH_PATH: &str = r#"PATH="$PWD/node_modules/.bin:$PWD/.venv/bin:$PATH""#;

pub struct Language {
    pub name: String,
    /// The protocol's name for it.
    pub id: String,
    pub script: String,
    pub options: Value,
    pub patience: Duration,
}

impl Language {
    pub fn serving(name: &str, settings: &LanguageServerSettings, path: &Path) -> Option<Self> {
        let name = name.to_lowercase();
        let (_, extensions, commands) =
            PRESETS.iter().find(|(preset, ..)| *preset == name).copied().unwrap_or_default();
        let extension = path.extension()?.to_str()?.to_lowercase();
        let is_served = match &settings.extensions {
            Some(listed) => {
                listed.iter().any(|listed| listed.trim_start_matches(['*', '.']).eq_ignore_ascii_case(&extension))
            }
            None => extensions.split(' ').any(|listed| listed == extension),
        };
        let id = match &*extension {
            "tsx" => "typescriptreact",
            "jsx" => "javascriptreact",
            "js" | "mjs" | "cjs" => "javascript",
            _ => &name,
        };
        // `cargo check` in the background would hold the lock that the model's own builds wait for. Without it, an unknown
        // name counts as an experimental error.
        let of_rust = json!({"checkOnSave": false, "cachePriming": {"enable": false}, "diagnostics": {"experimental": {"enable": true}}});
        let usual = if name == "rust" { of_rust } else { json!({}) };
        is_served.then(|| Self {
            id: id.to_owned(),
            script: settings.command.clone().unwrap_or_else(|| first_installed(commands)),
            options: settings.options.clone().unwrap_or(usual),
            patience: settings.timeout.duration(),
            name: name.clone(),
        })
    }
}

fn first_installed(commands: &[&str]) -> String {
    let programs: Vec<_> = commands.iter().filter_map(|command| command.split(' ').next()).collect();
    let attempt = |(command, program): (&&str, &&str)| match *program {
        // It has been a language server since version 7.
        "tsc" => format!("tsc -v 2>/dev/null | grep -qv ' [1-6]\\.' && exec {command}\n"),
        _ => format!("command -v {program} >/dev/null && exec {command}\n"),
    };
    let attempts: String = commands.iter().zip(&programs).map(attempt).collect();
    format!(
        "{SEARCH_PATH}\n{attempts}echo 'give it a command, or install one of: {}' >&2; exit 127",
        programs.join(", ")
    )
}
