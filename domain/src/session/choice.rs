//! Which model a session uses.

use std::sync::Mutex;

use ports::{Effort, EngineError, ModelId};
use serde_json::json;

use super::Session;
use crate::compaction::Window;
use crate::outside::lock;

pub struct ModelInUse {
    choice: Mutex<Option<Choice>>,
    pub window: Window,
}

#[derive(Clone)]
pub struct Choice {
    pub model: ModelId,
    pub effort: Option<Effort>,
    /// The user named it for this session, so it is remembered there.
    pub is_explicit: bool,
}

impl ModelInUse {
    pub fn new(choice: Option<Choice>) -> Self {
        Self { choice: Mutex::new(choice), window: Window::default() }
    }

    pub fn choice(&self) -> Option<Choice> {
        lock(&self.choice).clone()
    }

    /// A model that was only picked for being at hand is picked anew.
    pub fn forget_guess(&self) {
        lock(&self.choice).take_if(|choice| !choice.is_explicit);
    }
}

impl Session {
    /// The model for the next turn: the session's own, else that of the settings, else one that is at hand.
    pub async fn choose_model(&self) -> Result<(ModelId, Option<Effort>), EngineError> {
        let (config, chosen) = (self.config(), self.model.choice());
        let (model, effort) = match (chosen, &config.settings.model) {
            (Some(choice), _) => (choice.model, choice.effort),
            (None, Some(model)) => (model.clone(), config.settings.effort),
            (None, None) => {
                let ((model, reason), effort) = (config.models.pick().await?, config.settings.effort);
                self.hub.inform(format!("Using {model}, because {reason}."));
                *lock(&self.model.choice) = Some(Choice { model: model.clone(), effort, is_explicit: false });
                (model, effort)
            }
        };
        let context_window = self.model.window.of(&model, config.models.facts(&model).await?.context_window);
        self.hub.update(|status| {
            (status.model, status.effort, status.context_window) = (Some(model.clone()), effort, context_window)
        });
        Ok((model, effort))
    }

    pub async fn set_model(&self, model: ModelId, effort: Option<Effort>, save: bool) -> Result<(), EngineError> {
        self.config().models.prepare(&model, effort).await?;
        if save {
            let (model, effort) = (json!(model), (effort != self.config().settings.effort).then(|| json!(effort)));
            let saving = self.outside.blocking(move |outside| {
                outside.profile.save_setting(&["model".to_owned()], &model)?;
                effort.map_or(Ok(()), |effort| outside.profile.save_setting(&["effort".to_owned()], &effort))
            });
            saving.await?;
        }
        *lock(&self.model.choice) = Some(Choice { model, effort, is_explicit: true });
        self.choose_model().await.map(drop)
    }
}
