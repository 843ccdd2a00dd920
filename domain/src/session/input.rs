//! Turns what the user sent into a message: the skill that it invokes and the files that it attaches.

use std::path::Path;

use ports::{Attachment, Delivery, EngineError, Prompt, UserMessage};

use super::Session;
use crate::review::{Review, Whose, comments};
use crate::tools;
use crate::turn::Conditions;

const MAX_FILES: usize = 1000;
const NO_COMMENTS: &str = "there is no unresolved comment to send";
/// What `/init` means, unless a skill has that name.
const INIT: &str = include_str!("../prompt/init.md");

pub struct Input {
    pub wish: Wish,
    /// As the user gets it back, if it is never worked on.
    pub typed: String,
    pub delivery: Delivery,
}

pub enum Wish {
    Answer(UserMessage),
    /// With what the summary is to keep above all.
    Compact(String),
}

impl Input {
    pub fn read(session: &Session, prompt: Prompt, delivery: Delivery) -> Result<Self, EngineError> {
        let typed = prompt.text.clone();
        let wish = match after_command(&typed, "/compact") {
            Some(focus) => Wish::Compact(focus.to_owned()),
            None => Wish::Answer(message(session, prompt)?),
        };
        let can_steer = matches!(&wish, Wish::Answer(message) if !Conditions::of(message).is_any());
        Ok(Self { wish, typed, delivery: if can_steer { delivery } else { Delivery::FollowUp } })
    }

    /// Its message, if that is for the running turn.
    pub fn steering(&self) -> Option<&UserMessage> {
        if let (Wish::Answer(message), Delivery::Steer) = (&self.wish, self.delivery) { Some(message) } else { None }
    }
}

pub fn check_limits(prompt: &Prompt) -> Result<(), EngineError> {
    if prompt.text.len() > Prompt::MAX_BYTES {
        return Err(EngineError::usage("the prompt is over the limit of 8 MiB; save it as a file, and name that"));
    }
    if prompt.attachments.len() + prompt.mentions.len() > MAX_FILES {
        return Err(EngineError::usage("the prompt is over the limit of 1,000 files; name their folder"));
    }
    Ok(())
}

/// Whether `Input::read` has files to read.
pub fn needs_files(prompt: &Prompt) -> bool {
    prompt.text.starts_with('/')
        || comments::is_asked_for(&prompt.text)
        || !prompt.attachments.is_empty()
        || !prompt.mentions.is_empty()
}

fn message(session: &Session, prompt: Prompt) -> Result<UserMessage, EngineError> {
    let Prompt { mut text, attachments: paths, mentions, mut until, schema } = prompt;
    if let Some(rest) = after_command(&text, "/until") {
        let (command, task) = rest.split_once('\n').unwrap_or((rest, ""));
        (until, text) = (Some(command.trim().to_owned()), task.trim().to_owned());
    }
    match &until {
        Some(command) if command.trim().is_empty() => {
            return Err(EngineError::usage("name the command, as in `/until cargo test`"));
        }
        Some(command) if text.trim().is_empty() => text = format!("Make `{command}` pass."),
        _ => {}
    }
    until.as_deref().map_or(Ok(()), tools::check_command).map_err(EngineError::usage)?;
    if let Some(Err(cause)) = schema.as_ref().map(|schema| session.outside.validator.violations(schema, &().into())) {
        return Err(EngineError::usage(format!("the schema is not valid: {cause}")));
    }
    if text.trim().is_empty() && paths.is_empty() {
        return Err(EngineError::usage("the prompt is empty"));
    }
    let mut attachments = Vec::new();
    let invoked = text.strip_prefix('/').and_then(|rest| rest.split(char::is_whitespace).next());
    if let Some(name) = invoked.filter(|name| session.family.skills.named(name).is_some()) {
        let body = session.family.skills.load(&*session.outside.files, name).map_err(EngineError::usage)?;
        let text =
            format!("The user invoked this skill. What follows /{name} in the message is its arguments.\n{body}");
        attachments.push(Attachment::Skill { name: name.to_owned(), text });
    } else if invoked == Some("init") {
        attachments.push(Attachment::Skill { name: "init".to_owned(), text: INIT.to_owned() });
    }
    if comments::is_asked_for(&text) {
        let review = Review {
            outside: session.outside.clone(),
            project: session.project.clone(),
            session: Whose::Open(session.journal.past()),
        };
        match review.attachment(|text| session.config().secrets.mask(text).into_owned())? {
            Some(attachment) => attachments.push(attachment),
            None if comments::is_only_the_tag(&text) => return Err(EngineError::usage(NO_COMMENTS)),
            None => session.hub.inform(format!("Not attached: {NO_COMMENTS}.")),
        }
    }
    for path in paths {
        attachments.push(tools::attach(session, &path).map_err(EngineError::usage)?);
    }
    let exists = |path: &&Path| session.outside.files.kind(&session.project.locate(path)).is_ok();
    for mention in &mentions {
        // In "see @a.rs, then", the comma is not part of the name.
        let bare = mention.trim_end_matches(['.', ',', ':', ';', '?', '!', ')']);
        let spellings = [mention, bare, bare.trim_end_matches(|c: char| c.is_ascii_digit() || ":-".contains(c))];
        let Some(path) = spellings.into_iter().filter(|name| !name.is_empty()).map(Path::new).find(exists) else {
            // `@alice` and `@Override` were never meant as files.
            if bare.contains(['.', '/']) {
                session.hub.inform(format!("Not attached: there is no file {bare}."));
            }
            continue;
        };
        match tools::attach(session, path) {
            Ok(attachment) if attachments.contains(&attachment) => {}
            Ok(attachment) => attachments.push(attachment),
            Err(problem) => session.hub.inform(format!("Not attached: {problem}")),
        }
    }
    attachments.extend(until.map(|command| Attachment::Until { command }));
    attachments.extend(schema.map(|schema| Attachment::Schema { schema }));
    Ok(UserMessage { text, attachments })
}

/// What follows `name`, if the prompt starts with that word.
fn after_command<'a>(prompt: &'a str, name: &str) -> Option<&'a str> {
    prompt.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace)).map(str::trim)
}
