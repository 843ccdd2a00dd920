//! The commands that start with a slash. Completion and the help are built from this table.

use ports::{Command, Effort, ModelId, SessionChoice};

use super::{App, background, consent, reports, rewinding, sessions, setup, updating};
use crate::dialog::Picker;
use crate::fuzzy;
use crate::menu::Item;
use crate::outbox::{Effect, ask};
use crate::text::code_blocks;
use Run::{Alone, AsPrompt, WithWords};

pub struct Slash {
    pub name: &'static str,
    pub help: &'static str,
    pub run: Run,
}

pub enum Run {
    /// With words after it, it is no command: `/undo only the rename` must not undo everything.
    Alone(fn(&mut App)),
    WithWords(fn(&mut App, &str)),
    /// The engine knows it, so scripts have it too.
    AsPrompt,
}

pub const COMMANDS: &[Slash] = &[
    Slash { name: "/help", help: "Keys and commands", run: Alone(reports::help) },
    Slash { name: "/diff", help: "Review the changes; /diff BRANCH for a base", run: WithWords(App::open_review) },
    Slash { name: "/rewind", help: "Go back to before an earlier prompt", run: Alone(rewinding::choose_turn) },
    Slash { name: "/undo", help: "Rewind the last turn, files too", run: Alone(rewinding::undo) },
    Slash { name: "/redo", help: "Take the last rewind back", run: Alone(rewinding::redo) },
    Slash { name: "/model", help: "Choose the model; or /model provider/name", run: WithWords(model) },
    Slash { name: "/effort", help: "Choose how hard the model thinks", run: WithWords(effort) },
    Slash { name: "/permissions", help: "Choose what it may do unasked", run: WithWords(consent::choose_mode) },
    Slash { name: "/new", help: "Start a new session", run: Alone(|app| sessions::switch(app, SessionChoice::New)) },
    Slash { name: "/resume", help: "Go back to an earlier session", run: WithWords(sessions::resume) },
    Slash { name: "/compact", help: "Free up the context; add what to keep", run: AsPrompt },
    Slash { name: "/summary", help: "The running summary; start or stop it", run: WithWords(sessions::summary) },
    Slash { name: "/fork", help: "Go on in a copy, from any turn", run: Alone(sessions::fork) },
    Slash { name: "/rename", help: "Name this session", run: WithWords(sessions::rename) },
    Slash { name: "/export", help: "Save it to a .md or .html file", run: WithWords(sessions::export) },
    Slash { name: "/context", help: "Tokens, cache hits and what the model is told", run: Alone(reports::context) },
    Slash { name: "/until", help: "Keep working until a command passes", run: AsPrompt },
    Slash { name: "/jobs", help: "See or stop the background jobs", run: Alone(background::jobs) },
    Slash { name: "/subagents", help: "Read what a subagent did", run: Alone(background::subagents) },
    Slash { name: "/mcp", help: "The MCP servers and their tools", run: Alone(background::mcp) },
    Slash { name: "/skills", help: "List the skills", run: Alone(reports::skills) },
    Slash { name: "/copy", help: "Copy the last answer, or a code block in it", run: Alone(copy) },
    Slash { name: "/init", help: "Have the model draft an AGENTS.md", run: AsPrompt },
    Slash { name: "/login", help: "Set up a provider", run: Alone(setup::begin) },
    Slash {
        name: "/trust",
        help: "Review the project's own settings",
        run: Alone(|app| consent::review_trust(app, true)),
    },
    Slash { name: "/update", help: "Install a newer magi, and come back here", run: Alone(updating::begin) },
    Slash { name: "/quit", help: "Leave", run: Alone(|app| app.outbox.push(Effect::Quit(Ok(())))) },
];

/// What other agents call them.
const ALIASES: &[(&str, &str)] = &[("/exit", "/quit"), ("/clear", "/new")];

/// A hint, if `text` starts like a command and is none. It may still be a path, as in "/tmp is full".
pub fn doubt(text: &str, skills: &[Item]) -> Option<String> {
    let word = text.split(char::is_whitespace).next()?;
    if find(word).is_some() && find(text).is_none() {
        return Some(format!("{word} takes no words. Enter again sends this as text"));
    }
    let names = || COMMANDS.iter().map(|command| command.name).chain(skills.iter().map(|skill| &*skill.label));
    let is_name = word.strip_prefix('/')?.chars().all(|c| c.is_alphanumeric() || c == '-');
    let nearest =
        fuzzy::nearest(word, names()).filter(|nearest| is_name && *nearest != word && find(text).is_none())?;
    Some(format!("no {word}; the nearest is {nearest}. Enter again sends it as text"))
}

/// The command that `text` starts with, and the rest.
pub fn find(text: &str) -> Option<(&'static Slash, &str)> {
    let (name, argument) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let name = ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, name)| name);
    let (command, argument) =
        (COMMANDS.iter().find(|command| command.name.eq_ignore_ascii_case(name))?, argument.trim());
    (argument.is_empty() || !matches!(command.run, Alone(_))).then_some((command, argument))
}

pub fn offers(query: &str, skills: &[Item]) -> Vec<Item> {
    let commands = COMMANDS.iter().map(|command| Item::new(command.name, command.help));
    let all: Vec<_> = commands.chain(skills.iter().cloned()).collect();
    let mut ranked = fuzzy::rank(query, all.iter().map(|item| &item.label[1..]));
    ranked.sort_by_key(|index| all[*index].label[1..] != *query);
    ranked.into_iter().map(|index| all[index].clone()).collect()
}

fn model(app: &mut App, name: &str) {
    if name.is_empty() {
        app.hint = Some("asking the providers for their models".to_owned());
        return ask!(app.outbox, Models { provider: None }, |app, catalog| setup::pick_model(app, catalog, None));
    }
    match name.parse::<ModelId>() {
        Ok(model) => {
            set_model(app, model.clone(), app.status.effort);
            let provider = Some(model.provider.clone());
            ask!(app.outbox, Models { provider }, |app, catalog| {
                if !catalog.models.is_empty() && catalog.models.iter().all(|listed| listed.id != model) {
                    app.warn(format!("{} does not list {}. /model shows what it does.", model.provider, model.name));
                }
            });
        }
        Err(problem) => app.fail(problem),
    }
}

fn effort(app: &mut App, word: &str) {
    let Some(model) = app.status.model.clone() else { return setup::begin(app) };
    if word.is_empty() {
        let levels = Effort::ALL.iter().map(|effort| (Item::new(effort.as_str(), ""), Some(*effort)));
        let choices = [(Item::new("default", "the model's own"), None)].into_iter().chain(levels);
        return app.open(Picker::new("Effort", choices, |app, effort| set_model(app, model, effort)));
    }
    match word.parse() {
        Ok(effort) => set_model(app, model, Some(effort)),
        Err(problem) => app.fail(problem),
    }
}

pub fn set_model(app: &mut App, model: ModelId, effort: Option<Effort>) {
    let news = format!(
        "Using {model}{}, in new sessions too.",
        effort.map_or_default(|effort| format!(" at {effort} effort"))
    );
    app.outbox.send_then(Command::SetModel { model, effort, save: true }, |app| app.inform(news));
}

fn copy(app: &mut App) {
    let answer = app.transcript.last_answer().to_owned();
    let blocks = code_blocks(&answer);
    if blocks.is_empty() {
        return app.copy(answer);
    }
    let item = |label: &str, text: &str| Item::new(label, present::count(text.lines().count(), "line"));
    let blocks = blocks.into_iter().map(|code| (item(code.lines().next().unwrap_or_default(), &code), code));
    app.open(Picker::new("Copy", [(item("the whole answer", &answer), answer)].into_iter().chain(blocks), App::copy));
}
