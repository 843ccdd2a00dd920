//! One server. It starts when it is first wanted, and again after it has failed or died.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{BoxFuture, Shared, join};
use ports::{
    Cancel, Environment, Event, McpError, McpLink, McpReport, McpServer, McpState, McpTool, McpTransport, Secret,
    ShellCommand, ToolSpec,
};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use super::settings::{Target, target};
use super::{names, schema};
use crate::Outside;
use crate::hub::Hub;
use crate::outside::lock;
use crate::session::Config;
use crate::text::{head, one_line};

const MAX_DESCRIPTION_BYTES: usize = 4 << 10;
const LOGIN_TIME: Duration = Duration::from_secs(600);

type Attempt = Shared<BoxFuture<'static, Result<Arc<dyn McpLink>, String>>>;

/// What a server needs of its session.
#[derive(Clone)]
pub struct Host {
    pub outside: Arc<Outside>,
    pub hub: Arc<Hub>,
    pub config: Arc<Config>,
    pub root: PathBuf,
    /// For the variables in its settings. The server itself gets only what the model's commands get.
    pub environment: Environment,
}

#[derive(Clone)]
pub struct Tool {
    /// Under the name that the model knows.
    pub spec: ToolSpec,
    pub own_name: String,
    pub only_reads: bool,
}

pub struct Server {
    pub name: String,
    pub settings: McpServer,
    host: Host,
    attempt: Mutex<Option<Attempt>>,
    /// Until it has answered, those that it had last time.
    tools: Mutex<Vec<McpTool>>,
    closed: Cancel,
}

impl Server {
    /// Blocks.
    pub fn new(host: Host, name: &str, settings: McpServer) -> Self {
        let (attempt, tools, closed) = Default::default();
        let server = Self { name: name.to_owned(), settings, host, attempt, tools, closed };
        let remembered = server.host.outside.profile.cached(&server.cache_name());
        *lock(&server.tools) = remembered.and_then(|tools| serde_json::from_value(tools).ok()).unwrap_or_default();
        server
    }

    pub fn close(&self) {
        self.closed.cancel();
        lock(&self.attempt).take();
    }

    pub fn could_have(&self, tool: &str) -> bool {
        tool.starts_with(&names::prefix(&self.name))
    }

    pub fn is_starting(&self) -> bool {
        lock(&self.attempt).as_ref().is_none_or(|attempt| attempt.peek().is_none())
    }

    pub fn tools(&self) -> Vec<Tool> {
        let mut tools: Vec<Tool> = Vec::new();
        for McpTool { name, description, schema, only_reads } in lock(&self.tools).iter() {
            let (known_as, description) =
                (names::tool(&self.name, name), head(description, MAX_DESCRIPTION_BYTES).to_owned());
            let is_taken = tools.iter().any(|tool| tool.spec.name == known_as);
            match if is_taken { Err("another has its name") } else { schema::portable(schema) } {
                Ok(parameters) => tools.push(Tool {
                    spec: ToolSpec { name: known_as, description, parameters },
                    own_name: name.clone(),
                    only_reads: *only_reads,
                }),
                Err(cause) => self.host.hub.warn(format!("the MCP tool {known_as} is left out: {cause}")),
            }
        }
        tools
    }

    pub fn report(&self) -> McpReport {
        let state = match lock(&self.attempt).as_ref().and_then(Shared::peek) {
            _ if self.settings.disabled => McpState::Disabled,
            None => McpState::Starting,
            Some(Ok(link)) if link.is_open() => McpState::Ready,
            Some(Ok(_)) => McpState::Failed { cause: "it has stopped, and starts again at its next call".to_owned() },
            Some(Err(cause)) => McpState::Failed { cause: cause.clone() },
        };
        let McpServer { command, args, url, .. } = &self.settings;
        let target = command.iter().chain(args).chain(url).map(String::as_str).collect::<Vec<_>>().join(" ");
        let (target, tools) = (self.host.config.secrets.mask(target).into_owned(), self.tools());
        McpReport {
            name: self.name.clone(),
            target,
            state,
            tools: tools.into_iter().map(|tool| tool.spec.name).collect(),
        }
    }

    /// Afterwards its tools are current. The start goes on past the limit.
    pub async fn ready_within(self: &Arc<Self>, limit: Duration) -> Result<Arc<dyn McpLink>, String> {
        let readying = async {
            let link = self.attempt().await?;
            self.learn_tools(&*link).await.map(|()| link)
        };
        match self.host.outside.within(limit, readying).await {
            Some(ready) => ready.map_err(|cause| format!("the MCP server {} failed: {cause}", self.name)),
            None => Err(format!("the MCP server {} has not answered in {} s", self.name, limit.as_secs())),
        }
    }

    pub async fn explained<T>(&self, result: Result<T, McpError>) -> Result<T, String> {
        match result {
            Ok(value) => Ok(value),
            Err(McpError::Unauthorized) => {
                Err(format!("it wants a login, or more rights; run `magi mcp login {}`", self.name))
            }
            Err(McpError::Other(cause)) => {
                // A server may quote the token that it objects to.
                let tokens = self.host.outside.blocking(|outside| outside.mcp.tokens()).await;
                self.host.config.secrets.learn(tokens.iter().map(Secret::expose));
                Err(one_line(&self.host.config.secrets.mask(cause), 1000))
            }
        }
    }

    pub async fn log_in(&self) -> Result<(), String> {
        let Target::Remote(endpoint) = target(&self.settings, &self.host.environment)? else {
            return Err("only a server with a `url` has a login; give this one its token in `env`".to_owned());
        };
        let (outside, (page, opened)) = (&self.host.outside, oneshot::channel());
        let showing = opened.map(|url| url.map(|url| self.host.hub.publish(Event::Browse { url })));
        let (ended, _) = outside
            .within(LOGIN_TIME, join(outside.mcp.log_in(endpoint, page), showing))
            .await
            .ok_or("nobody logged in")?;
        lock(&self.attempt).take();
        self.explained(ended).await
    }

    pub fn log_out(&self) {
        if let Ok(Target::Remote(endpoint)) = target(&self.settings, &self.host.environment) {
            self.host.outside.mcp.log_out(&endpoint.url);
        }
    }

    fn attempt(self: &Arc<Self>) -> Attempt {
        let mut attempt = lock(&self.attempt);
        attempt.take_if(|attempt| attempt.peek().is_some_and(|ended| !ended.as_ref().is_ok_and(|link| link.is_open())));
        let start = || {
            let server = self.clone();
            let connecting = async move { server.closed.guard(server.connect()).await.ok_or("it was closed")? };
            let attempt = connecting.boxed().shared();
            self.host.outside.spawner.spawn(attempt.clone().map(drop).boxed());
            attempt
        };
        attempt.get_or_insert_with(start).clone()
    }

    async fn connect(&self) -> Result<Arc<dyn McpLink>, String> {
        let Host { outside, config, root, environment, .. } = &self.host;
        let transport = match target(&self.settings, environment)? {
            Target::Remote(endpoint) => McpTransport::Http(endpoint),
            Target::Program { script, variables } => {
                let mut environment = config.command_environment.clone();
                variables.iter().for_each(|(name, value)| environment.set(name, value.expose()));
                let command = ShellCommand { script, folder: root.clone(), environment, confinement: None };
                let pipes = outside.shell.converse(command).await.map_err(|error| error.to_string())?;
                let secrets = config.secrets.clone();
                McpTransport::Stdio(pipes, Box::new(move |text| secrets.mask(text).into_owned()))
            }
        };
        let link = self.explained(outside.mcp.connect(&self.name, transport).await).await?;
        self.learn_tools(&*link).await.map(|()| link)
    }

    async fn learn_tools(&self, link: &dyn McpLink) -> Result<(), String> {
        let tools = self.explained(link.tools().await).await?;
        if std::mem::replace(&mut *lock(&self.tools), tools.clone()) != tools {
            let name = self.cache_name();
            self.host.outside.blocking(move |outside| outside.profile.cache(&name, &json!(tools))).await;
        }
        Ok(())
    }

    /// The same command in another project may be another server.
    fn cache_name(&self) -> String {
        format!("mcp-{:016x}", xxh3_64(format!("{}{}", self.host.root.display(), json!(self.settings)).as_bytes()))
    }
}
