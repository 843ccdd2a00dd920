//! The way from no provider to a working session: provider, address, key, model.

use ports::{Command, Credential, ModelCatalog, ModelId, ProviderReport, Secret};
use present::amount;

use super::App;
use super::commands::set_model;
use crate::dialog::{Picker, Question};
use crate::menu::Item;
use crate::outbox::ask;

const KEY_HELP: &str = "Paste it. It is stored in a file that only you can read.";

pub fn begin(app: &mut App) {
    ask!(app.outbox, Providers, |app, providers| {
        // The key of a server that is set up already must not go to the new one.
        let is_free = |name: &String| !providers.iter().any(|provider| provider.name == *name && provider.has_key);
        let name = ["custom".to_owned()].into_iter().chain((2..).map(|n| format!("custom{n}"))).find(is_free);
        let known = providers.into_iter().map(|provider| {
            let detail = match (provider.has_key, provider.needs_key) {
                (true, _) => "has a key".to_owned(),
                (false, true) => "needs an API key".to_owned(),
                (false, false) => provider.base_url.clone().unwrap_or_default(),
            };
            (Item::new(&provider.name, detail), provider)
        });
        let custom = ProviderReport {
            name: name.unwrap_or_default(),
            base_url: None,
            needs_key: false,
            has_key: false,
            default_model: None,
        };
        let choices = known.chain([(Item::new("another server", "any with an OpenAI-style chat API"), custom)]);
        app.open(Picker::new("Where does your model run?", choices, ask_address));
    });
}

fn ask_address(app: &mut App, provider: ProviderReport) {
    match provider.base_url {
        Some(_) if provider.needs_key => ask_key(app, provider),
        Some(_) => list_models(app, provider),
        None => app.open(Question::new("The server's address", "Such as http://localhost:8000/v1", |app, url| {
            let url = if url.contains("://") || url.is_empty() { url } else { format!("http://{url}") };
            let login = Command::Login { provider: provider.name.clone(), base_url: Some(url), credential: None };
            app.outbox.try_send(login, |app, saved| match saved {
                Ok(()) => ask_key(app, provider),
                Err(error) => again(app, error.message, provider, ask_address),
            });
        })),
    }
}

fn ask_key(app: &mut App, provider: ProviderReport) {
    let help = match (provider.has_key, provider.needs_key) {
        (true, _) => format!("{KEY_HELP} Enter alone keeps the present one."),
        (false, false) => format!("{KEY_HELP} Enter alone goes on without one."),
        (false, true) => KEY_HELP.to_owned(),
    };
    let question = Question::new(format!("API key for {}", provider.name), help, |app, key| {
        let credential = (!key.is_empty()).then(|| Credential::Key(Secret::new(key)));
        let login = Command::Login { provider: provider.name.clone(), base_url: None, credential };
        app.outbox.try_send(login, |app, saved| match saved {
            Ok(()) => list_models(app, provider),
            Err(error) => again(app, error.message, provider, ask_key),
        });
    });
    app.open(question.secret());
}

/// Asking for the list is also the test of the address and the key.
fn list_models(app: &mut App, provider: ProviderReport) {
    app.hint = Some(format!("asking {} for its models", provider.name));
    let name = Some(provider.name.clone());
    ask!(app.outbox, Models { provider: name }, |app, catalog| {
        // A server that is ours to start has a list when it runs.
        match catalog.problems.first().filter(|_| !provider.needs_key && provider.base_url.is_some()) {
            Some(problem) => {
                app.hint = None;
                app.fail(format!("{problem}. Start the server, and choose it again."));
                begin(app);
            }
            None => pick_model(app, catalog, Some(provider)),
        }
    });
}

fn again(app: &mut App, problem: String, provider: ProviderReport, step: fn(&mut App, ProviderReport)) {
    app.fail(problem);
    step(app, provider);
}

/// Some servers list no models, so a name can always be typed.
pub fn pick_model(app: &mut App, mut catalog: ModelCatalog, provider: Option<ProviderReport>) {
    app.hint = None;
    catalog.problems.iter().for_each(|problem| app.warn(format!("{problem}. /login sets a provider up again.")));
    let usual = provider.as_ref().and_then(|provider| provider.default_model.clone());
    let is_first = |id: &ModelId| Some(id) == app.status.model.as_ref() || Some(&id.name) == usual.as_ref();
    catalog.models.sort_by_key(|model| !is_first(&model.id));
    let choices = catalog.models.into_iter().map(|model| {
        let window = model.context_window.map(|tokens| format!("{} tokens", amount(tokens)));
        (Item::new(model.id.to_string(), window.unwrap_or_default()), model.id)
    });
    let prefix = provider.map_or_default(|provider| provider.name + "/");
    let picker = Picker::new("Model", choices, |app, model| set_model(app, model, app.status.effort));
    app.open(picker.or_typed(move |name| format!("{prefix}{}", name.trim_prefix(&prefix)).parse().ok()));
}
