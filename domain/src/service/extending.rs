//! The commands and queries on MCP servers. They work with or without an open session.

use std::sync::Arc;

use ports::{EngineError, McpReport, McpServer};
use serde_json::{Value, json};

use super::SessionEngine;
use crate::mcp::{self, Host, Mcp};
use crate::session::Config;

impl SessionEngine {
    /// Servers of its own. A caller that starts them must close them.
    pub(super) async fn spare_mcp(&self) -> Result<Mcp, EngineError> {
        let (outside, hub) = (self.outside.clone(), self.hub.clone());
        self.in_project(move |_, project, launch| {
            let config = Arc::new(Config::load(&outside, &project, launch, &hub)?);
            let (host, mcp) = (
                Host { outside, hub, config, root: project.root, environment: launch.environment.clone() },
                Mcp::default(),
            );
            mcp.configure(&host, &host.config.settings.mcp_servers);
            Ok(mcp)
        })
        .await
    }

    pub(super) async fn mcp_report(&self) -> Result<Vec<McpReport>, EngineError> {
        if let Ok(session) = self.session() {
            return Ok(session.family.mcp.report());
        }
        let mcp = self.spare_mcp().await?;
        mcp.await_all(mcp::PATIENCE).await;
        let report = mcp.report();
        mcp.close();
        Ok(report)
    }

    pub(super) async fn mcp_login(&self, name: &str) -> Result<(), EngineError> {
        let server = match self.session() {
            Ok(session) => session.family.mcp.named(name)?,
            Err(_) => self.spare_mcp().await?.named(name)?,
        };
        server.log_in().await.map_err(|cause| EngineError::failed(format!("the login to {name} failed: {cause}")))?;
        self.reconfigure().await
    }

    pub(super) async fn save_mcp_server(&self, name: String, server: Option<McpServer>) -> Result<(), EngineError> {
        let known = self.spare_mcp().await?.named(&name);
        let value = match (server, &known) {
            (Some(_), Ok(_)) => {
                return Err(EngineError::usage(format!("there is an MCP server `{name}` already; remove it first")));
            }
            (Some(_), _) if name.trim().is_empty() => return Err(EngineError::usage("the name is empty")),
            (Some(server), _) => {
                mcp::check(&server).map(|()| without_defaults(json!(server))).map_err(EngineError::usage)?
            }
            (None, known) => known.clone().map(|_| Value::Null)?,
        };
        let (key, is_removal) = (["mcpServers".to_owned(), name.clone()], value.is_null());
        self.outside.blocking(move |outside| outside.profile.save_setting(&key, &value)).await?;
        if is_removal && self.config().await?.settings.mcp_servers.contains_key(&name) {
            return Err(EngineError::failed(format!(
                "`{name}` is in this project's .mcp.json or .magi/settings.json; take it out there"
            )));
        }
        known.iter().for_each(|removed| removed.log_out());
        self.reconfigure().await
    }
}

fn without_defaults(value: Value) -> Value {
    let Value::Object(fields) = value else { return value };
    let fields = fields.into_iter().map(|(key, value)| (key, without_defaults(value)));
    fields.filter(|(_, value)| ![Value::Null, json!(false), json!([]), json!({})].contains(value)).collect()
}
