//! MCP servers and the web, on mocks.

use std::sync::Arc;

use futures::future::pending;
use ports::mock::{MockMcpClient, MockMcpLink, MockWeb};
use ports::{McpClient, McpError, McpLink, McpOutput, McpTool, McpTransport, WebReply};
use serde_json::json;

use super::World;

const TOKEN: &str = "renewed-12345678";

pub fn mcp_tool(name: &str) -> McpTool {
    McpTool {
        name: name.into(),
        description: format!("Does {name}."),
        schema: json!({}),
        only_reads: name.starts_with("get"),
    }
}

/// A mock cannot wait, so this holds a server back until its signal is raised.
struct Gated(MockMcpClient, World);

#[async_trait::async_trait]
impl McpClient for Gated {
    async fn connect(&self, name: &str, transport: McpTransport) -> Result<Arc<dyn McpLink>, McpError> {
        let gate = self.1.record().slow_server.clone();
        if name == "slow" {
            gate.cancelled().await;
        }
        self.0.connect(name, transport).await
    }

    async fn log_in(
        &self,
        _: ports::McpEndpoint,
        _: futures::channel::oneshot::Sender<String>,
    ) -> Result<(), McpError> {
        pending().await
    }

    fn log_out(&self, _: &str) {}

    fn tokens(&self) -> Vec<ports::Secret> {
        self.0.tokens()
    }
}

impl World {
    /// A call says what it was. That of `crash` ends its server, and that of `renew` stores a token and tells it. A server with no
    /// tools fails to start.
    pub(super) fn mcp(&self) -> impl McpClient + use<> {
        let (mut client, world) = (MockMcpClient::new(), self.clone());
        let recorded = self.clone();
        client.expect_tokens().returning(move || recorded.record().mcp_tokens.clone());
        client.expect_connect().returning(move |name, _| {
            world.record().connections.push(name.to_owned());
            let tools = world.record().mcp_tools.get(name).cloned().ok_or(McpError::Other("no such file".into()))?;
            let (mut link, crashed) = (MockMcpLink::new(), ports::Cancel::default());
            let seen = crashed.clone();
            link.expect_is_open().returning(move || !seen.is_cancelled());
            link.expect_tools().returning(move || Ok(tools.clone()));
            let world = world.clone();
            link.expect_call().returning(move |tool, arguments| {
                if tool == "crash" {
                    crashed.cancel();
                    return Err(McpError::Other("it exited".into()));
                }
                if tool == "renew" {
                    world.record().mcp_tokens.push(ports::Secret::new(TOKEN));
                    return Ok(McpOutput { text: TOKEN.into(), ..McpOutput::default() });
                }
                Ok(McpOutput { text: format!("{tool} {}", json!(arguments)), ..McpOutput::default() })
            });
            Ok(Arc::new(link))
        });
        Gated(client, self.clone())
    }

    /// `inner.test` is at a private address, and every other name at a public one.
    pub(super) fn web(&self) -> MockWeb {
        let (mut web, [a, b]) = (MockWeb::new(), std::array::from_fn(|_| self.clone()));
        web.expect_resolve().returning(move |host| {
            a.record().looked_up.push(host.to_owned());
            vec![if host == "inner.test" { [10, 0, 0, 1] } else { [203, 0, 113, 1] }.into()]
        });
        web.expect_get().returning(move |request| {
            let mut record = b.record();
            let page: Option<WebReply> = record.pages.get(request.url.as_str()).cloned();
            record.fetched.push(request);
            page.ok_or("refused".to_owned())
        });
        web.expect_markdown().returning(|html| Ok(html.replace("<h1>", "# ")));
        web
    }
}
