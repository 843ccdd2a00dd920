//! The user's MCP servers. None is ever waited for, except by a call that needs it.

mod names;
mod schema;
mod server;
mod settings;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::join_all;
use ports::{EngineError, McpReport, McpServer, ToolSpec};

use crate::outside::WARM_UP_DELAY;
use crate::outside::lock;
use crate::session::Session;
pub use names::{PREFIX, spelled_as_sent};
pub use server::{Host, Server, Tool};
pub use settings::{check, secrets};

/// The most that listed tools may add to each request. The tools of the servers that do not fit are found on demand.
const LISTED_BYTES: usize = 24 << 10;
/// How long a call waits for its server to start.
pub const PATIENCE: Duration = Duration::from_secs(30);
const SLOW: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Mcp(Mutex<Vec<Arc<Server>>>);

impl Mcp {
    /// Keeps each server whose settings are unchanged. Blocks.
    pub fn configure(&self, host: &Host, wanted: &BTreeMap<String, McpServer>) {
        let mut servers = lock(&self.0);
        let server = |(name, settings): (&String, &McpServer)| {
            let same = servers.iter().find(|server| server.name == *name && server.settings == *settings);
            same.cloned().unwrap_or_else(|| Arc::new(Server::new(host.clone(), name, settings.clone())))
        };
        let new: Vec<_> = wanted.iter().map(server).collect();
        servers.iter().filter(|old| !new.iter().any(|new| Arc::ptr_eq(old, new))).for_each(|old| old.close());
        *servers = new;
    }

    pub fn close(&self) {
        lock(&self.0).drain(..).for_each(|server| server.close());
    }

    pub fn enabled(&self) -> Vec<Arc<Server>> {
        lock(&self.0).iter().filter(|server| !server.settings.disabled).cloned().collect()
    }

    pub fn named(&self, name: &str) -> Result<Arc<Server>, EngineError> {
        let server = lock(&self.0).iter().find(|server| server.name == name).cloned();
        server.ok_or_else(|| EngineError::usage(format!("there is no MCP server `{name}`; see `magi mcp list`")))
    }

    pub fn report(&self) -> Vec<McpReport> {
        lock(&self.0).iter().map(|server| server.report()).collect()
    }

    /// Starts every server, and waits until each has answered or `limit` has passed.
    pub async fn await_all(&self, limit: Duration) {
        join_all(self.enabled().iter().map(|server| server.ready_within(limit))).await;
    }

    /// The tools that are known now and fit the budget, the smallest servers first, and the servers that are left out.
    pub fn listing(&self) -> (Vec<ToolSpec>, Vec<String>) {
        let specs = |server: Arc<Server>| {
            let specs: Vec<_> = server
                .tools()
                .into_iter()
                .map(|tool| tool.spec)
                .filter(|spec| schema::has_plain_names(&spec.parameters))
                .collect();
            (serde_json::json!(specs).to_string().len(), specs, server.name.clone())
        };
        let mut all: Vec<_> = self.enabled().into_iter().map(specs).collect();
        all.sort_by_key(|(bytes, ..)| *bytes);
        let (mut listed, mut unlisted, mut total) = (Vec::new(), Vec::new(), 0);
        for (bytes, specs, name) in all {
            total += bytes;
            if specs.is_empty() || total > LISTED_BYTES { unlisted.push(name) } else { listed.extend(specs) }
        }
        (listed, unlisted)
    }
}

/// Starts the servers once the first frame and the first request are on their way.
pub fn warm_up(session: &Session) {
    for server in session.family.mcp.enabled() {
        let (clock, hub, closed) = (session.outside.clock.clone(), session.hub.clone(), session.closed.clone());
        let starting = async move {
            clock.sleep(WARM_UP_DELAY).await;
            match server.ready_within(SLOW).await {
                Ok(_) => {}
                Err(_) if server.is_starting() => {
                    hub.warn(format!("the MCP server {} is slow to start; work goes on without it", server.name))
                }
                Err(problem) => hub.warn(problem),
            }
        };
        session.outside.spawner.spawn(Box::pin(async move { _ = closed.guard(starting).await }));
    }
}

#[cfg(test)]
mod tests;
