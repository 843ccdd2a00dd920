//! Calls to MCP servers, and the search for their tools that are not listed.

use std::cmp::Reverse;
use std::fmt::Write;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::prepare_image;
use super::{Call, INTERRUPTED, MAX_RESULT_BYTES, Output, bash};
use crate::mcp::{PATIENCE, Tool};
use crate::text::{head, nearest};
use crate::{checkpoints, permissions};

const DEFAULT_CALL_SECONDS: u32 = 300;
const SEARCH_PATIENCE: Duration = Duration::from_secs(5);
const MAX_DESCRIBED: usize = 8;
const MAX_NAMED: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    query: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Use {
    pub tool: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

pub async fn search(call: &Call<'_>, Search { query }: Search) -> Result<Output, String> {
    let mcp = &call.session.family.mcp;
    call.cancel.guard(mcp.await_all(SEARCH_PATIENCE)).await.ok_or(INTERRUPTED)?;
    let query = query.to_lowercase();
    let words: Vec<_> = query.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let score = |Tool { spec, .. }: &Tool| {
        let (name, description) = (spec.name.to_lowercase(), spec.description.to_lowercase());
        words
            .iter()
            .map(|word| 3 * usize::from(name.contains(word)) + usize::from(description.contains(word)))
            .sum::<usize>()
    };
    let mut tools: Vec<_> = mcp.enabled().iter().flat_map(|server| server.tools()).collect();
    tools.retain(|tool| call.session.may_use(&tool.spec.name));
    tools.sort_by_cached_key(|tool| Reverse(score(tool)));

    let (mut text, mut rest) = (String::new(), Vec::new());
    for (rank, tool) in tools.iter().enumerate() {
        if rank < MAX_DESCRIBED && score(tool) > 0 && text.len() < MAX_RESULT_BYTES / 2 {
            let _ =
                writeln!(text, "{}: {}\nArguments: {}\n", tool.spec.name, tool.spec.description, tool.spec.parameters);
        } else {
            rest.push(tool.spec.name.as_str());
        }
    }
    if text.is_empty() {
        text.push_str("No tool fits those words.\n");
    }
    if !rest.is_empty() {
        let _ = writeln!(text, "{} more: {}", rest.len(), rest[..rest.len().min(MAX_NAMED)].join(", "));
    }
    for report in mcp.report() {
        let _ = match report.state {
            ports::McpState::Starting => writeln!(text, "[The server {} is still starting.]", report.name),
            ports::McpState::Failed { cause } => writeln!(text, "[The server {} failed: {cause}]", report.name),
            ports::McpState::Ready | ports::McpState::Disabled => Ok(()),
        };
    }
    Ok(Output::text(bash::bounded(call.session, &text)))
}

pub async fn call(call: &Call<'_>, Use { tool: name, arguments }: Use) -> Result<Output, String> {
    let session = call.session;
    let server = session.family.mcp.enabled().into_iter().find(|server| server.could_have(&name));
    let server = server.ok_or_else(|| format!("No MCP server has a tool `{}`.", head(&name, 100)))?;
    let link = call.cancel.guard(server.ready_within(PATIENCE)).await.ok_or(INTERRUPTED)?;
    let (link, tools) = (link.map_err(|problem| format!("The call did not run: {problem}."))?, server.tools());
    let Some(tool) = tools.iter().find(|tool| tool.spec.name == name) else {
        let hint = nearest(&name, tools.iter().map(|tool| tool.spec.name.as_str()));
        let hint = hint.map_or_default(|name| format!(" The nearest is `{name}`."));
        return Err(format!("The server {} has no tool `{}`.{hint}", server.name, head(&name, 100)));
    };
    permissions::clear_tool(call, tool, &arguments).await?;
    if !tool.only_reads {
        checkpoints::before_change(call.session, None, call.cancel).await?;
    }

    let seconds = server.settings.timeout.map_or(DEFAULT_CALL_SECONDS, u32::from);
    let calling = session.outside.within(Duration::from_secs(seconds.into()), link.call(&tool.own_name, arguments));
    let unsure = |what: &str| format!("{what}. The call may or may not have taken effect.");
    let result = call.cancel.guard(calling).await.ok_or_else(|| unsure("The user interrupted it"))?;
    let result = result.ok_or_else(|| unsure(&format!("The server {} did not answer in {seconds} s", server.name)))?;
    if server.settings.url.is_some() {
        let session = session.clone();
        call.session.outside.blocking(move |_| session.learn_secrets()).await;
    }
    let result =
        server.explained(result).await.map_err(|cause| format!("The server {} failed: {cause}", server.name))?;

    let mut output = Output { is_failure: result.is_error, ..Output::text(bash::bounded(session, &result.text)) };
    for encoded in result.images {
        let preparing =
            session.outside.blocking(|_| prepare_image(&STANDARD.decode(encoded).or(Err("is not base64"))?));
        let remark = match preparing.await {
            Ok((image, _)) if output.image.is_none() => output.image.insert(image).media_type.clone(),
            Ok(_) => "left out, since a result holds only one".to_owned(),
            Err(problem) => format!("left out, since it {problem}"),
        };
        let _ = write!(output.content, "\n[An image: {remark}]");
    }
    if output.content.is_empty() {
        "[No output]".clone_into(&mut output.content);
    }
    Ok(output)
}
