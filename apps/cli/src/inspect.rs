//! `magi context`, `skills` and `models`.

use ports::{ContextReport, Engine, EngineError, SkillReport};
use present::amount;
use serde_json::{Value, json};

use crate::failure::Failure;
use crate::output::{note, print, print_json, print_table};
use crate::questions::ask;

/// The word that a value is written as in JSON.
fn word(value: impl serde::Serialize) -> String {
    json!(value).as_str().unwrap_or_default().to_owned()
}

pub async fn context(engine: &dyn Engine, full: bool, json: bool) -> Result<(), Failure> {
    let ContextReport { sources, diagnostics, system, messages, tools } = ask!(engine, Context);
    if json {
        let mut rows: Vec<Value> = sources.iter().map(|source| json!(source)).collect();
        rows.extend(
            diagnostics
                .iter()
                .map(|problem| json!({"kind": "diagnostic", "path": problem.path, "message": problem.message})),
        );
        rows.extend(full.then(|| json!({"kind": "request", "system": system, "messages": messages, "tools": tools})));
        return Ok(print_json(&rows)?);
    }
    if full {
        print(format_args!("{system}\n{:#}", json!(tools)))?;
        messages.iter().try_for_each(|message| print(format_args!("\n{message}")))?;
        diagnostics.iter().for_each(|problem| note(format_args!("warning: {problem}")));
        return Ok(());
    }
    let path = |path: &Option<std::path::PathBuf>| {
        path.as_ref().map_or("built in".to_owned(), |path| path.display().to_string())
    };
    let rows =
        sources.iter().map(|source| [word(source.kind), format!("{:>7} bytes", source.bytes), path(&source.path)]);
    let total: usize = sources.iter().map(|source| source.bytes).sum();
    print_table(rows.chain([["total".to_owned(), format!("{total:>7} bytes"), String::new()]]))?;
    Ok(diagnostics.iter().try_for_each(|problem| print(format_args!("! {problem}")))?)
}

pub async fn skills(engine: &dyn Engine, json: bool) -> Result<(), Failure> {
    let skills = ask!(engine, Skills);
    if json {
        return Ok(print_json(&skills)?);
    }
    if skills.is_empty() {
        note("No skills. A skill is a folder with a SKILL.md, in the project's .agents/skills or in ~/.magi/skills.");
    }
    Ok(skills.iter().try_for_each(print_skill)?)
}

fn print_skill(skill: &SkillReport) -> std::io::Result<()> {
    let state = if skill.state == ports::SkillState::Off {
        "off: it is in `skills.disabled`".to_owned()
    } else {
        word(skill.state)
    };
    print(format_args!("{}  ({state}; {}: {})", skill.name, word(skill.source), skill.path.display()))?;
    let description = Some(skill.description.clone()).filter(|text| !text.is_empty());
    let shadows = skill.shadows.iter().map(|path| format!("shadows {}", path.display()));
    let problems = skill.diagnostics.iter().map(|problem| format!("! {problem}"));
    description.into_iter().chain(shadows).chain(problems).try_for_each(|line| print(format_args!("    {line}")))
}

pub async fn models(engine: &dyn Engine, provider: Option<String>, json: bool) -> Result<(), Failure> {
    let catalog = ask!(engine, Models { provider });
    if json {
        print_json(&catalog.models)?;
    } else {
        print_table(
            catalog.models.iter().map(|model| [model.id.to_string(), model.context_window.map_or_default(amount)]),
        )?;
    }
    match (catalog.models.is_empty(), catalog.problems.is_empty()) {
        (true, true) => note("No provider is set up, and no local server answers. See `magi login`."),
        (true, false) => return Err(EngineError::failed(catalog.problems.join("\n")).into()),
        (false, _) => catalog.problems.iter().for_each(|problem| note(format_args!("warning: {problem}"))),
    }
    Ok(())
}
