use std::sync::{Arc, Mutex, OnceLock};

use ports::{EngineError, Environment, Launch};

use super::Session;
use crate::Outside;
use crate::hub::Hub;
use crate::models::{Directory, Models};
use crate::permissions::{Places, Rules};
use crate::project::Project;
use crate::secrets::{Secrets, is_secret_variable};
use crate::settings::{self, Settings};

/// All that follows from the settings, the stored keys and the environment.
pub struct Config {
    pub settings: Settings,
    pub models: Models,
    pub secrets: Secrets,
    /// What the model's commands get.
    pub command_environment: Environment,
    /// "Always" adds to them.
    pub rules: Mutex<Rules>,
    places: OnceLock<Places>,
}

impl Config {
    /// Blocks.
    pub fn load(outside: &Arc<Outside>, project: &Project, launch: &Launch, hub: &Hub) -> Result<Self, EngineError> {
        let settings::Loaded { settings, warnings } = settings::load(outside, project, launch)?;
        warnings.iter().for_each(|warning| hub.warn(warning));
        let directory = Directory::new(&settings.providers, &outside.profile.credentials()?, &launch.environment);

        let permissions = &settings.permissions;
        let is_key = |name: &str| directory.key_variables().any(|key| key == name);
        let is_passed = |name: &str| permissions.pass_env.iter().any(|passed| passed.0 == name);
        let [mut command_environment, mut secret_variables] = [(); 2].map(|()| launch.environment.clone());
        command_environment.retain(|name, value| is_passed(name) || !(is_key(name) || is_secret_variable(name, value)));
        secret_variables.retain(|name, value| is_key(name) || is_secret_variable(name, value));
        let in_variables = secret_variables.iter().filter_map(|(_, value)| value.to_str());
        let of_servers = settings.mcp_servers.values().flat_map(crate::mcp::secrets);
        let secrets =
            Secrets::new(directory.secrets().map(|secret| secret.expose()).chain(in_variables).chain(of_servers));

        let remembered = outside.profile.allowed(&project.origin)?.into_iter().filter_map(|rule| rule.parse().ok());
        let rules = Rules {
            allow: permissions.allow.iter().cloned().chain(remembered).collect(),
            deny: permissions.deny.clone(),
        };
        let models = Models::new(outside.clone(), launch.environment.clone(), directory, settings.catalogue.clone());
        Ok(Self { settings, models, secrets, command_environment, rules: Mutex::new(rules), places: OnceLock::new() })
    }

    /// They are found when the first call needs them, and not on the way to the first request.
    pub fn places(&self, session: &Session) -> &Places {
        let Session { outside, project, launch, .. } = session;
        self.places.get_or_init(|| {
            Places::find(
                &*outside.files,
                project,
                &self.settings,
                &launch.environment,
                outside.shell.temp_folder().ok(),
            )
        })
    }
}
