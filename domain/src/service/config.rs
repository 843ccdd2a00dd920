use std::sync::Arc;

use ports::{EngineError, Environment, Launch};

use crate::Outside;
use crate::hub::Hub;
use crate::models::{Directory, Models};
use crate::project::Project;
use crate::secrets::Secrets;
use crate::settings::{self, Settings};

/// All that follows from the settings, the stored keys and the environment.
pub struct Config {
    pub settings: Settings,
    pub models: Models,
    pub secrets: Secrets,
    /// What the model's commands get.
    pub command_environment: Environment,
}

impl Config {
    /// Blocks.
    pub fn load(outside: &Arc<Outside>, project: &Project, launch: &Launch, hub: &Hub) -> Result<Self, EngineError> {
        let settings::Loaded { settings, warnings } = settings::load(outside, project, launch)?;
        warnings.iter().for_each(|warning| hub.warn(warning));
        let directory = Directory::new(&settings.providers, &outside.profile.credentials()?, &launch.environment);

        let mut command_environment = launch.environment.clone();
        directory.key_variables().for_each(|name| command_environment.remove(name));
        let in_variables = directory.key_variables().filter_map(|name| launch.environment.get(name));
        let secrets = Secrets::new(directory.secrets().map(|secret| secret.expose()).chain(in_variables));

        let models = Models::new(outside.clone(), launch.environment.clone(), directory);
        Ok(Self { settings, models, secrets, command_environment })
    }
}
