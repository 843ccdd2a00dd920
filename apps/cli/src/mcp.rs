//! `magi mcp`.

use futures::StreamExt;
use ports::{Command, Engine, EngineError, Event, McpReport, McpServer, McpState, Secret};
use present::mcp_state;
use wiring::StopSignals;

use crate::arguments::{McpAddition, McpCommand};
use crate::failure::Failure;
use crate::output::{note, print_json, print_table};
use crate::questions::ask;

pub async fn run(engine: &dyn Engine, command: McpCommand) -> Result<(), Failure> {
    let (mut events, mut signals) = (engine.subscribe().await?.events, StopSignals::listen()?);
    let mut working = std::pin::pin!(carry_out(engine, command));
    loop {
        tokio::select! {
            biased;
            Some(numbered) = events.next() => match numbered.event {
                Event::Notice { text, .. } => note(format_args!("warning: {text}")),
                Event::Browse { url } => {
                    note(format_args!("Log in at this page:\n{url}"));
                    wiring::browse(&url);
                }
                _ => {}
            },
            result = &mut working => return result,
            () = signals.next() => return Err(Failure::Interrupted),
        }
    }
}

async fn carry_out(engine: &dyn Engine, command: McpCommand) -> Result<(), Failure> {
    match command {
        McpCommand::Add(addition) => {
            let name = addition.name.clone();
            engine
                .send(Command::SaveMcpServer { name: name.clone(), server: Some(Box::new(server(addition))) })
                .await?;
            note(format_args!("Added {name}. Trying it."));
            Ok(show(ask!(engine, Mcp).iter().filter(|report| report.name == name))?)
        }
        McpCommand::List { json } => {
            let reports = ask!(engine, Mcp);
            match json {
                true => print_json(&reports)?,
                false if reports.is_empty() => note("No MCP server is set up. See `magi mcp add --help`."),
                false => show(&reports)?,
            }
            let is_well = |report: &McpReport| matches!(report.state, McpState::Ready | McpState::Disabled);
            if reports.iter().all(is_well) {
                Ok(())
            } else {
                Err(EngineError::failed("not every server is ready").into())
            }
        }
        McpCommand::Remove { name } => Ok(engine.send(Command::SaveMcpServer { name, server: None }).await?),
        McpCommand::Login { name } => Ok(engine.send(Command::McpLogin { name }).await.map(|()| note("Logged in."))?),
    }
}

fn server(McpAddition { mut target, env, header, .. }: McpAddition) -> McpServer {
    let secrets =
        |pairs: Vec<(String, String)>| pairs.into_iter().map(|(name, value)| (name, Secret::new(value))).collect();
    let first = target.remove(0);
    let (url, command) = if first.contains("://") { (Some(first), None) } else { (None, Some(first)) };
    McpServer { url, command, args: target, env: secrets(env), headers: secrets(header), ..McpServer::default() }
}

fn show<'a>(reports: impl IntoIterator<Item = &'a McpReport>) -> std::io::Result<()> {
    print_table(reports.into_iter().map(|report| [report.name.clone(), report.target.clone(), mcp_state(report)]))
}
