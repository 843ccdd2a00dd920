//! A project's own settings, which apply only once the user has trusted their exact text.

use std::path::PathBuf;

use ports::{EngineError, TrustReport, normalize};
use serde_json::{Value, json};

use super::{layer, read};
use crate::Outside;
use crate::permissions::Rule;
use crate::project::Project;

const MCP_FILE: &str = ".mcp.json";

/// A settings file, and its text.
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn parse(&self, outside: &Outside) -> Result<Value, String> {
        let mut value = outside.profile.parse_settings(&self.text)?;
        // Other programs read it too, so its other keys are not ours.
        if self.path.ends_with(MCP_FILE) && value.is_object() {
            let mut fields = value.as_object_mut().into_iter().flatten();
            let servers =
                fields.find(|(key, _)| key.eq_ignore_ascii_case("mcpServers")).ok_or("it has no `mcpServers`")?.1;
            return Ok(json!({"mcpServers": servers.take()}));
        }
        Ok(value)
    }

    pub fn invalid(&self, cause: String) -> EngineError {
        EngineError::usage(format!("{}: {cause}", self.path.display()))
    }
}

/// They need no trust, as long as they stay in the project. Hiding a script of the user's could turn a guard off.
pub fn denials(outside: &Outside, project: &Project) -> Vec<Rule> {
    let text = read(outside, &project.origin.join(".magi/settings.json")).ok().flatten();
    let mut value = text.and_then(|text| outside.profile.parse_settings(&text).ok()).unwrap_or_default();
    // This also puts the keys in their usual letter case.
    let _ = layer::check(&mut value);
    let leads_inside = |root: &PathBuf, path: &PathBuf| {
        let target = outside.files.resolve(&normalize(&root.join(path)));
        !path.starts_with("~") && target.is_ok_and(|target| target.starts_with(root))
    };
    let stays_inside = |rule: &Rule| match rule {
        Rule::Read(path) => [&project.root, &project.origin].iter().all(|root| leads_inside(root, path)),
        _ => true,
    };
    let rules = value["permissions"]["deny"].as_array().into_iter().flatten();
    rules.filter_map(|rule| rule.as_str()?.parse().ok()).filter(stays_inside).collect()
}

/// The weakest first, and whether the user has trusted exactly these.
pub fn sources(outside: &Outside, project: &Project) -> Result<Option<(Vec<Source>, TrustReport)>, EngineError> {
    // A worktree lacks what is not committed, and must not lose its deny rules by that.
    let folder = project.origin.join(".magi");
    let paths = [Some(project.origin.join(MCP_FILE)), (folder != project.home).then(|| folder.join("settings.json"))];
    let mut sources = Vec::new();
    for path in paths.into_iter().flatten() {
        sources.extend(read(outside, &path)?.map(|text| Source { path, text }));
    }
    let Some(path) = sources.last().map(|source| source.path.clone()) else { return Ok(None) };
    // That line is not JSON, so no text of one file can pass for the other's.
    let shown = |source: &Source| match source.path.ends_with(MCP_FILE) {
        true => format!("--- {MCP_FILE} ---\n{}", source.text),
        false => source.text.clone(),
    };
    let text = sources.iter().rev().map(shown).collect::<Vec<_>>().join("\n");
    let trusted = outside.profile.trusted_settings(&project.origin)?.as_ref() == Some(&text);
    Ok(Some((sources, TrustReport { path, text, trusted })))
}
