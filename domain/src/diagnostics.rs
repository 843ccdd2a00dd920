//! Tells the model of the errors that its edit caused, as a language server sees them.

mod presets;

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use async_lock::Mutex;
use ports::{CodeError, LanguageServer, Mode, SourceFile};

use crate::permissions::Reach;
use crate::session::Session;
use crate::text::{count, one_line};
use crate::tools::{self, Call};
use presets::Language;

const MAX_FILE_BYTES: usize = 2 << 20;
const MAX_SHOWN: usize = 20;
const MAX_STARTS: u32 = 3;

/// By the name in the settings.
#[derive(Default)]
pub struct Diagnostics(Mutex<HashMap<String, Slot>>);

#[derive(Default)]
struct Slot {
    /// With the mode whose fence it stands in.
    running: Option<(Mode, Arc<dyn LanguageServer>)>,
    failures: u32,
}

impl Diagnostics {
    pub fn close(&self) {
        self.0.try_lock().into_iter().for_each(|mut slots| slots.clear());
    }
}

/// Whether `after_edit` could have a use for this file's text.
pub fn is_wanted(session: &Session, path: &Path, bytes: usize) -> bool {
    bytes <= MAX_FILE_BYTES && path.starts_with(&session.project.root) && language_of(session, path).is_some()
}

fn language_of(session: &Session, path: &Path) -> Option<Language> {
    session
        .config()
        .settings
        .language_servers
        .iter()
        .find_map(|(name, settings)| Language::serving(name, settings, path))
}

/// What to add to the result of an edit, which has been made whatever happens here.
pub async fn after_edit(call: &Call<'_>, path: &Path, old: Option<String>, new: String) -> Option<String> {
    let (session, language) = (call.session, language_of(call.session, path)?);
    let checking = async {
        let Some(server) = server(session, &language).await? else { return Ok(Vec::new()) };
        let errors = |text| server.errors(SourceFile { path: path.to_owned(), language: language.id.clone(), text });
        let after = errors(new).await?;
        // Most edits leave no error, and then the old text need not be checked.
        let before = match old.filter(|_| !after.is_empty()) {
            Some(old) => errors(old).await?,
            None => Vec::new(),
        };
        Ok::<_, String>(caused(before, after))
    };
    match call.cancel.guard(session.outside.within(language.patience, checking)).await? {
        Some(Ok(errors)) => describe(&session.project.show(path), &errors),
        Some(Err(cause)) => {
            let mut slots = session.family.diagnostics.0.lock().await;
            let slot = slots.entry(language.name.clone()).or_default();
            *slot = Slot { running: None, failures: slot.failures + 1 };
            let cause = one_line(&session.config().secrets.mask(cause), 400);
            session.hub.warn(format!("the {} language server failed: {cause}", language.name));
            None
        }
        None => Some("[The language server is still busy, so this edit is not checked.]".to_owned()),
    }
}

/// `None` once it has failed too often.
async fn server(session: &Session, language: &Language) -> Result<Option<Arc<dyn LanguageServer>>, String> {
    let (mut slots, mode) = (session.family.diagnostics.0.lock().await, session.family.permissions.mode());
    let slot = slots.entry(language.name.clone()).or_default();
    slot.running.take_if(|(started_in, _)| *started_in != mode);
    if slot.running.is_none() && slot.failures < MAX_STARTS {
        let mut command = tools::configured(session, &language.script, Reach::Sandbox).await?;

        command.folder.clone_from(&session.project.root);
        let pipes = session.outside.shell.converse(command).await.map_err(|error| error.to_string())?;
        slot.running = Some((mode, session.outside.languages.connect(pipes, &session.project.root, &language.options)));
    }
    Ok(slot.running.as_ref().map(|(_, server)| server.clone()))
}

/// An edit moves lines, so an old error is known by its words: first where it was, then anywhere.
fn caused(mut before: Vec<CodeError>, mut after: Vec<CodeError>) -> Vec<CodeError> {
    for must_stay_put in [true, false] {
        after.retain(|new| {
            let is_same = |old: &CodeError| old.message == new.message && (old.line == new.line || !must_stay_put);
            before.iter().position(is_same).map(|at| before.swap_remove(at)).is_none()
        });
    }
    after
}

fn describe(name: &str, errors: &[CodeError]) -> Option<String> {
    let mut text = format!("This edit caused {}:", count(errors.len(), "error"));
    for CodeError { line, message } in errors.iter().take(MAX_SHOWN) {
        let _ = write!(text, "\n{name}:{line}: {}", one_line(message, 400));
    }
    (!errors.is_empty()).then_some(text)
}

#[cfg(test)]
mod tests;
