//! Which model a session uses.

use ports::{Effort, EngineError, ModelId};
use serde_json::json;

use super::Session;
use crate::outside::lock;

#[derive(Clone)]
pub struct Choice {
    pub model: ModelId,
    pub effort: Option<Effort>,
    /// The user named it for this session, so it is remembered there.
    pub is_explicit: bool,
}

impl Session {
    /// The model for the next turn: the session's own, else that of the settings, else one that is at hand.
    pub async fn choose_model(&self) -> Result<(ModelId, Option<Effort>), EngineError> {
        let (config, chosen) = (self.config(), lock(&self.choice).clone());
        let (model, effort) = match (chosen, &config.settings.model) {
            (Some(choice), _) => (choice.model, choice.effort),
            (None, Some(model)) => (model.clone(), config.settings.effort),
            (None, None) => {
                let ((model, reason), effort) = (config.models.pick().await?, config.settings.effort);
                self.hub.inform(format!("Using {model}, because {reason}."));
                *lock(&self.choice) = Some(Choice { model: model.clone(), effort, is_explicit: false });
                (model, effort)
            }
        };
        let context_window = self.window.of(&model, config.models.facts(&model).await?.context_window);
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
        *lock(&self.choice) = Some(Choice { model, effort, is_explicit: true });
        self.choose_model().await.map(drop)
    }
}
