//! The commands that look for and install a newer magi. Both work in the background, and tell by events.

use ports::{Cancel, EngineError, Event, UpdateState};

use super::SessionEngine;
use crate::outside::WARM_UP_DELAY;
use crate::outside::lock;
use crate::{settings, updates};

impl SessionEngine {
    pub(super) async fn check_for_update(&self) -> Result<(), EngineError> {
        if !self.launch.flags.is_attended || self.launch.environment.get("MC_NO_UPDATE_CHECK").is_some() {
            return Ok(());
        }
        let loaded = self.in_project(|outside, project, launch| settings::load(outside, &project, launch)).await?;
        let (outside, hub) = (self.outside.clone(), self.hub.clone());
        if loaded.settings.updates.check != Some(false) {
            self.outside.spawner.spawn(Box::pin(async move {
                outside.clock.sleep(WARM_UP_DELAY).await;
                if let Some(name) = updates::check_daily(&outside).await {
                    hub.inform(format!("A newer magi is out, {name}. /update installs it."));
                }
            }));
        }
        Ok(())
    }

    pub(super) fn update(&self) -> Result<(), EngineError> {
        let mut running = lock(&self.updating);
        if running.as_ref().is_some_and(|cancel| !cancel.is_cancelled()) {
            return Err(EngineError::usage("an update is running already"));
        }
        let (outside, hub, cancel) =
            (self.outside.clone(), self.hub.clone(), running.insert(Cancel::default()).clone());
        self.outside.spawner.spawn(Box::pin(async move {
            let show = |state| hub.publish(Event::Update(state));
            let ended = cancel.guard(updates::install(&outside, show)).await;
            cancel.cancel();
            show(ended.unwrap_or(UpdateState::Failed { cause: "it was interrupted".to_owned() }));
        }));
        Ok(())
    }

    pub(super) fn cancel_update(&self) {
        lock(&self.updating).iter().for_each(Cancel::cancel);
    }
}
