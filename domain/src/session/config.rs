use std::sync::{Arc, LazyLock, Mutex};

use ports::{EngineError, Environment, Launch};

use crate::Outside;
use crate::hub::Hub;
use crate::models::{Directory, Models};
use crate::permissions::{Places, Rules};
use crate::project::Project;
use crate::secrets::{self, Secrets, is_secret_variable};
use crate::settings::{self, Loaded, Settings};

/// All that follows from the settings, the stored keys and the environment.
pub struct Config {
    pub settings: Arc<Settings>,
    /// The project's settings were trusted, and have changed since.
    pub has_lapsed_trust: bool,
    pub models: Models,
    pub secrets: Arc<Secrets>,
    /// Found when the first call needs them, and not on the way to the first request.
    pub places: LazyLock<Places, Box<dyn FnOnce() -> Places + Send>>,
    /// What the model's commands get.
    pub command_environment: Environment,
    /// "Always" adds to them.
    pub rules: Mutex<Rules>,
}

impl Config {
    /// Blocks.
    pub fn load(outside: &Arc<Outside>, project: &Project, launch: &Launch, hub: &Hub) -> Result<Self, EngineError> {
        let Loaded { settings, warnings, has_lapsed_trust } = settings::load(outside, project, launch)?;
        warnings.iter().for_each(|warning| hub.warn(warning));
        let (settings, environment) = (Arc::new(settings), &launch.environment);
        let directory = Directory::new(&settings.providers, &outside.profile.credentials()?, environment);
        let permissions = &settings.permissions;

        let is_key = |name: &str| directory.key_variables().any(|key| key == name);
        let is_passed = |name: &str| permissions.pass_env.iter().any(|passed| passed.0 == name);
        let mut command_environment = environment.clone();
        command_environment.retain(|name, value| is_passed(name) || !(is_key(name) || is_secret_variable(name, value)));

        let variables = environment.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str()));
        let in_variables =
            variables.flat_map(|(name, value)| secrets::in_variable(name, value).chain(is_key(name).then_some(value)));
        let of_servers = settings.mcp_servers.values().flat_map(crate::mcp::secrets);
        let secrets = Arc::new(Secrets::new(directory.secrets().chain(in_variables).chain(of_servers)));

        let remembered = outside.profile.allowed(&project.origin)?.into_iter().filter_map(|rule| rule.parse().ok());
        let allow = permissions.allow.iter().cloned().chain(remembered).collect();
        let find_places = {
            let (outside, project, settings, environment) =
                (outside.clone(), project.clone(), settings.clone(), environment.clone());
            move || Places::find(&*outside.files, &project, &settings, &environment, outside.shell.temp_folder().ok())
        };
        Ok(Self {
            rules: Mutex::new(Rules { allow, deny: permissions.deny.clone() }),
            models: Models::new(
                outside.clone(),
                environment.clone(),
                directory,
                settings.catalogue.clone(),
                secrets.clone(),
            ),
            secrets,
            places: LazyLock::new(Box::new(find_places)),
            settings,
            has_lapsed_trust,
            command_environment,
        })
    }
}
