//! Loads the user's and the project's settings, and lays the environment and the flags over them.

mod layer;
mod project;
mod schema;

use std::path::Path;
use std::str::FromStr;

use ports::{Diagnostic, EngineError, Environment, FileError, Launch, Mode, TrustReport};
use serde_json::{Value, json};

use crate::Outside;
use crate::project::Project;
use crate::text::{NOT_UTF8, read_text};
use project::Source;
pub use schema::{
    BaseUrl, CatalogueSettings, Hook, HookSettings, LanguageServerSettings, ProviderSettings, Settings, SkillSettings,
};

const MAX_BYTES: u64 = 1 << 20;

pub struct Loaded {
    pub settings: Settings,
    pub warnings: Vec<Diagnostic>,
    /// The project's settings were trusted, and have changed since.
    pub has_lapsed_trust: bool,
}

pub fn load(outside: &Outside, project: &Project, launch: &Launch) -> Result<Loaded, EngineError> {
    let (mut merged, mut warnings) = (json!({}), Vec::new());
    let user_path = project.home.join("settings.json");
    let mut sources: Vec<_> =
        read(outside, &user_path)?.map(|text| Source { path: user_path, text }).into_iter().collect();
    let was_trusted = || outside.profile.trusted_settings(&project.origin).map(|text| text.is_some());
    let (mut denials, mut has_lapsed_trust) = (Vec::new(), false);
    match project::sources(outside, project) {
        Ok(None) => {}
        Ok(Some((own, TrustReport { trusted: true, .. }))) => sources.extend(own),
        Ok(Some((own, _))) => {
            let advice = "not applied until you trust it; run `magi trust` to see and accept it";
            warnings.extend(own.iter().map(|source| Diagnostic::new(&source.path, advice)));
            (denials, has_lapsed_trust) = (project::denials(outside, project), was_trusted()?);
        }
        Err(error) if was_trusted()? => return Err(error),
        // What was never trusted must not be able to stop a start.
        Err(error) => {
            warnings.push(Diagnostic::new(&project.origin, error.message));
            denials = project::denials(outside, project);
        }
    }
    for source in sources {
        let mut value = source.parse(outside).map_err(|cause| source.invalid(cause))?;
        let unknown = layer::check(&mut value).map_err(|cause| source.invalid(cause))?;
        let Source { path, text } = source;
        warnings.extend(unknown.into_iter().map(|message| Diagnostic::new(&path, message)));
        if text.contains(char::REPLACEMENT_CHARACTER) {
            warnings.push(Diagnostic::new(&path, NOT_UTF8));
        }
        layer::merge(&mut merged, value, "");
    }
    let mut settings = from_value(&merged).map_err(EngineError::usage)?;
    let Launch { flags, environment, .. } = launch;
    settings.model = flags.model.clone().or(variable(environment, "MC_MODEL")?).or(settings.model);
    settings.effort = flags.effort.or(settings.effort);
    settings.mcp_servers.extend(flags.mcp_servers.clone());
    let mode = flags.permissions.or(variable(environment, "MC_PERMISSIONS")?);
    settings.permissions.mode = mode.unwrap_or(settings.permissions.mode);
    // Start-up files and every other project would be writable.
    if project.holds_home() && mode.is_none() && settings.permissions.mode == Mode::Workspace {
        settings.permissions.mode = Mode::Ask;
        warnings.push(Diagnostic::new(
            &project.root,
            "this is too wide to be written unasked, so the mode is `ask`; start in a project",
        ));
    }
    for rule in &flags.allow {
        settings.permissions.allow.push(rule.parse().map_err(|cause| EngineError::usage(format!("--allow: {cause}")))?);
    }
    let deny = &mut settings.permissions.deny;
    deny.extend(denials);
    // What is not committed, as a secret is not, lies in the main checkout.
    if project.origin != project.root {
        deny.extend(deny.iter().filter_map(|rule| rule.in_checkout(&project.origin)).collect::<Vec<_>>());
    }
    Ok(Loaded { settings, warnings, has_lapsed_trust })
}

pub fn settings_schema() -> Value {
    schemars::schema_for!(Settings).to_value()
}

/// The project's own settings, and whether the user has trusted exactly this text.
pub fn project_settings(outside: &Outside, project: &Project) -> Result<Option<TrustReport>, EngineError> {
    Ok(project::sources(outside, project)?.map(|(_, report)| report))
}

/// Settings that cannot be used must not be trusted: they would stop every later start.
pub fn check_project(outside: &Outside, project: &Project) -> Result<(), EngineError> {
    project::sources(outside, project)?.into_iter().flat_map(|(sources, _)| sources).try_for_each(|source| {
        let checked = source.parse(outside).and_then(|mut value| layer::check(&mut value));
        checked.map(drop).map_err(|cause| source.invalid(cause))
    })
}

fn read(outside: &Outside, path: &Path) -> Result<Option<String>, EngineError> {
    match outside.files.resolve(path).and_then(|target| read_text(&*outside.files, &target, MAX_BYTES)) {
        Ok(decoded) => Ok(Some(decoded.text)),
        Err(FileError::NotFound) => Ok(None),
        Err(error) => Err(EngineError::usage(format!("{}: {error}", path.display()))),
    }
}

fn from_value(value: &Value) -> Result<Settings, String> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        // serde quotes a string that stands in the wrong place, and it may be a key.
        let cause = error.inner().to_string();
        let expected =
            cause.rsplit_once(", expected ").filter(|(found, _)| found.contains('"')).map(|(_, expected)| expected);
        format!(
            "`{}`: {}",
            error.path(),
            expected.map_or(cause.clone(), |expected| format!("expected {expected}, and not a string"))
        )
    })
}

fn variable<T: FromStr<Err = String>>(environment: &Environment, name: &str) -> Result<Option<T>, EngineError> {
    let parsed = environment.get(name).map(str::parse).transpose();
    parsed.map_err(|cause| EngineError::usage(format!("{name}: {cause}")))
}

#[cfg(test)]
mod tests;
