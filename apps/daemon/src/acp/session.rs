use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{RequestPermissionRequest, SessionNotification};
use agent_client_protocol::{Client, Result};
use futures::StreamExt;
use futures::stream::BoxStream;
use ports::{
    Answer, Approval, Command, Delivery, Engine, EngineError, Entry, Event, Launch, Mode, Numbered, Outcome, Query,
    Reply, SessionChoice, Stop,
};
use present::TurnWatch;
use serde_json::{Value, json};

use super::updates::Translator;
use super::{failure, prompt, typed};

pub struct Session {
    pub id: String,
    pub engine: Arc<dyn Engine>,
    /// As they were when it was opened.
    pub modes: Value,
    folder: std::path::PathBuf,
    /// Held for a turn.
    feed: tokio::sync::Mutex<(BoxStream<'static, Numbered>, Translator)>,
    is_cancelled: AtomicBool,
}

impl Session {
    pub async fn open(launch: Launch, session: SessionChoice) -> Result<Self, EngineError> {
        let engine = wiring::local_engine(launch);
        let events = engine.subscribe().await?.events;
        engine.send(Command::Open { session }).await?;
        let status = engine.subscribe().await?.snapshot.status;
        let all: Vec<_> = Mode::ALL.iter().map(|mode| json!({"id": mode, "name": mode})).collect();
        let (modes, feed) = (
            json!({"currentModeId": status.mode, "availableModes": all}),
            (events, Translator::new(status.folder.clone())).into(),
        );
        Ok(Self { id: status.session.0, engine, modes, folder: status.folder, feed, is_cancelled: false.into() })
    }

    pub async fn replay(&self, connection: &ConnectionTo<Client>) -> Result<()> {
        let query = Query::Stored { session: SessionChoice::Id(self.id.clone()), last: None };
        let Reply::Stored(stored) = self.engine.query(query).await.map_err(failure)? else { return Ok(()) };
        // A turn may be running, and hold the feed for as long as it waits for an answer.
        let mut translator = Translator::new(self.folder.clone());
        stored
            .entries
            .iter()
            .flat_map(|entry| translator.stored(entry))
            .try_for_each(|update| self.tell(connection, update))
    }

    pub async fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
        let _ = self.engine.send(Command::Interrupt).await;
    }

    /// Gives the response to the prompt.
    pub async fn turn(&self, blocks: Value, connection: &ConnectionTo<Client>) -> Result<Value> {
        let (events, translator) = &mut *self.feed.lock().await;
        let (prompt, _images) = prompt::read(&blocks).map_err(failure)?;
        self.is_cancelled.store(false, Relaxed);
        let stop = |reason| Ok(json!({"stopReason": reason}));
        if let Err(error) = self.engine.send(Command::Prompt { prompt, delivery: Delivery::FollowUp }).await {
            return if self.is_cancelled.load(Relaxed) { stop("cancelled") } else { Err(failure(error)) };
        }
        let (mut watch, mut early_stop) = (TurnWatch::Awaited, None);
        while let Some(Numbered { event, .. }) = events.next().await {
            if let Event::Entry(Entry::Assistant(reply)) = &event {
                early_stop = match reply.stop {
                    Stop::Refused(_) => Some("refusal"),
                    Stop::Length if reply.calls().next().is_none() => Some("max_tokens"),
                    _ => None,
                };
            }
            match (watch.end_in(&event), event) {
                (Some(Outcome::Done), _) => return stop("end_turn"),
                (Some(Outcome::Failed { message }), _) if !self.is_cancelled.load(Relaxed) => {
                    return early_stop.map_or(Err(failure(message)), stop);
                }
                (Some(_), _) => return stop("cancelled"),
                (None, Event::Approval(approval)) => self.ask(connection, translator, approval)?,
                (None, event) => {
                    translator.live(&event).into_iter().try_for_each(|update| self.tell(connection, update))?
                }
            }
        }
        Err(failure("the engine has gone"))
    }

    fn tell(&self, connection: &ConnectionTo<Client>, update: Value) -> Result<()> {
        connection.send_notification(typed::<SessionNotification>(json!({"sessionId": self.id, "update": update}))?)
    }

    fn ask(&self, connection: &ConnectionTo<Client>, translator: &Translator, approval: Approval) -> Result<()> {
        let options = json!([
            {"optionId": "once", "name": "Yes, once", "kind": "allow_once"},
            {"optionId": "always", "name": format!("Always in this project: {}", approval.rules.join(", ")), "kind": "allow_always"},
            {"optionId": "no", "name": "No", "kind": "reject_once"},
        ]);
        let request = json!({"sessionId": self.id, "toolCall": translator.approval(&approval), "options": options});
        let (asked, engine) =
            (connection.send_request(typed::<RequestPermissionRequest>(request)?), self.engine.clone());
        connection.spawn(async move {
            let response = asked.block_task().await.map_or_default(|response| json!(response));
            let answer = match response["outcome"]["optionId"].as_str() {
                Some("once") => Answer::Once,
                Some("always") => Answer::Always,
                _ => Answer::No { comment: String::new() },
            };
            // After a cancel the question is settled already.
            let _ = engine.send(Command::Answer { call_id: approval.call_id, answer }).await;
            Ok(())
        })
    }
}
