//! A request beside the conversation, for a title, a summary or a compaction. It offers no tools and takes plain text.

use std::sync::Arc;

use futures::StreamExt;
use ports::{Fault, Message, ModelEvent, ModelId, ModelRequest, Part, ProviderError, Setup, Stop, UserContent};

use crate::models::Model;
use crate::session::Session;
use crate::text::ends;

/// The model of the settings for this job, or else the session's.
pub async fn model(session: &Session, chosen: Option<ModelId>) -> Result<Model, String> {
    let id = match chosen {
        Some(id) => id,
        None => session.choose_model().await.map_err(|error| error.message)?.0,
    };
    session.config().models.prepare(&id, None).await.map_err(|error| error.message)
}

/// One attempt.
pub async fn ask(session: &Session, model: &Model, system: &str, text: String) -> Result<String, ProviderError> {
    let (outside, limit) = (&session.outside, session.config().settings.stream.idle_timeout.duration());
    let setup = Arc::new(Setup { system: system.to_owned(), ..Setup::default() });
    let messages = [Message::User(Arc::new(UserContent { text, images: Vec::new() }))];
    let mut stream = outside.providers.connect(&model.spec).ask(ModelRequest {
        session: &session.journal.id,
        setup: &setup,
        messages: &messages,
    });
    loop {
        let event = outside.within(limit, stream.next()).await.flatten();
        let ModelEvent::Done(reply) =
            event.unwrap_or_else(|| Err(ProviderError::new(Fault::Transient, "the reply stalled")))?
        else {
            continue;
        };
        session.spend(model.priced(reply.usage));
        let text = reply.text();
        return match (without_reasoning(&text).trim(), reply.stop) {
            (_, Stop::Refused(reason)) => Err(ProviderError::new(Fault::Rejected, reason)),
            ("", _) => Err(ProviderError::new(Fault::Rejected, "the reply was empty")),
            (text, _) => Ok(text.to_owned()),
        };
    }
}

/// Some local servers leave the reasoning in the text, with or without its opening tag. A mere mention of the tag stays.
fn without_reasoning(text: &str) -> &str {
    let is_reasoning = |(before, _): &(&str, &str)| {
        before.trim_start().starts_with("<think>") || !before.ends_with(['`', '"', '\'', ' '])
    };
    text.split_once("</think>").filter(is_reasoning).map_or(text, |(_, after)| after)
}

/// A message as part of a record that another request reads. Tool traffic is cut to `limit` bytes, and words to four times that.
pub fn retold(message: &Message, limit: usize) -> String {
    let part = |part: &Part| match part {
        Part::Text { text, .. } if !text.trim().is_empty() => Some(format!("AGENT: {}\n", ends(text, limit * 4))),
        Part::Call(call) => Some(format!("CALL {} {}\n", call.tool, ends(&call.arguments, limit))),
        Part::Text { .. } | Part::Reasoning { .. } => None,
    };
    match message {
        Message::User(content) => format!("USER: {}\n", ends(&content.text, limit * 4)),
        Message::Assistant(reply) => reply.parts.iter().filter_map(part).collect(),
        Message::Tool(result) => {
            // A subagent's report stands for all of its work.
            let limit = if result.tool == "subagent" { limit * 4 } else { limit };
            format!("{}: {}\n", if result.success { "RESULT" } else { "FAILED" }, ends(&result.content, limit))
        }
    }
}
