//! The Agent Client Protocol, version 1: a thin translation to and from one engine for each session.

mod prompt;
mod session;
mod stdio;
mod updates;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use agent_client_protocol::v1::schema::{
    CancelNotification, InitializeRequest, LoadSessionRequest, NewSessionRequest, PromptRequest, SessionId,
    SetSessionModeRequest,
};
use agent_client_protocol::{Agent, Error, Result, on_receive_notification, on_receive_request};
use ports::{Command, EngineError, Launch, McpServer, SessionChoice};
use serde_json::{Value, json};

use session::Session;

#[derive(Clone)]
struct Sessions {
    launch: Launch,
    open: Arc<Mutex<HashMap<String, Arc<Session>>>>,
}

/// A message, checked against the protocol's own type for it.
fn typed<T: serde::de::DeserializeOwned>(message: Value) -> Result<T> {
    serde_json::from_value(message).map_err(failure)
}

fn failure(cause: impl ToString) -> Error {
    const INTERNAL: i32 = -32603;
    Error::new(INTERNAL, cause.to_string())
}

/// The protocol lists variables and headers as names with values, where settings have maps.
fn mcp_server(named: &Value) -> Result<(String, McpServer)> {
    let (mut server, name) = (named.clone(), |named: &Value| named["name"].as_str().unwrap_or_default().to_owned());
    for key in ["env", "headers"] {
        server[key] =
            named[key].as_array().into_iter().flatten().map(|pair| (name(pair), pair["value"].clone())).collect();
    }
    Ok((name(named), typed(server)?))
}

impl Sessions {
    async fn open(&self, folder: std::path::PathBuf, servers: Value, choice: SessionChoice) -> Result<Arc<Session>> {
        let mut launch = Launch { folder, ..self.launch.clone() };
        launch.flags.mcp_servers = servers.as_array().into_iter().flatten().map(mcp_server).collect::<Result<_>>()?;
        let session = Arc::new(Session::open(launch, choice).await.map_err(failure)?);
        self.open.lock().expect("no holder panics").insert(session.id.clone(), session.clone());
        Ok(session)
    }

    fn get(&self, id: &SessionId) -> Result<Arc<Session>> {
        self.open
            .lock()
            .expect("no holder panics")
            .get(&*id.0)
            .cloned()
            .ok_or_else(|| failure(EngineError::usage("that session is not open")))
    }
}

pub async fn serve(launch: Launch) -> Result<()> {
    let sessions = Sessions { launch, open: Arc::default() };
    let [for_new, for_load, for_prompt, for_mode, for_cancel] = std::array::from_fn(|_| sessions.clone());
    let (lines, writing) = stdio::open();
    let serving = Agent
        .v1()
        .on_receive_request(
            async |_: InitializeRequest, responder, _| {
                let capabilities = json!({
                    "loadSession": true,
                    "promptCapabilities": {"image": true, "embeddedContext": true},
                    "mcpCapabilities": {"http": true},
                });
                let info = json!({"name": "magi", "version": ports::wire::VERSION});
                responder.respond_with_result(typed(
                    json!({"protocolVersion": 1, "agentCapabilities": capabilities, "agentInfo": info}),
                ))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: NewSessionRequest, responder, _| {
                let opened = for_new.open(request.cwd, json!(request.mcp_servers), SessionChoice::New).await;
                responder.respond_with_result(
                    opened.and_then(|session| typed(json!({"sessionId": session.id, "modes": session.modes}))),
                )
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: LoadSessionRequest, responder, connection| {
                let loading = async {
                    let session = match for_load.get(&request.session_id) {
                        Ok(session) => session,
                        Err(_) => {
                            for_load
                                .open(
                                    request.cwd,
                                    json!(request.mcp_servers),
                                    SessionChoice::Id(request.session_id.0.to_string()),
                                )
                                .await?
                        }
                    };
                    session.replay(&connection).await.and_then(|()| typed(json!({"modes": session.modes})))
                };
                responder.respond_with_result(loading.await)
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: PromptRequest, responder, connection| {
                // A handler holds up all others, so a cancel or an answer could not arrive during the turn.
                let (session, own) = (for_prompt.get(&request.session_id), connection.clone());
                connection.spawn(async move {
                    responder.respond_with_result(
                        async { session?.turn(json!(request.prompt), &own).await.and_then(typed) }.await,
                    )
                })
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: SetSessionModeRequest, responder, _| {
                let setting = async {
                    let command = Command::SetMode { mode: request.mode_id.0.parse().map_err(failure)? };
                    for_mode
                        .get(&request.session_id)?
                        .engine
                        .send(command)
                        .await
                        .map_err(failure)
                        .and_then(|()| typed(json!({})))
                };
                responder.respond_with_result(setting.await)
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async move |cancel: CancelNotification, _| {
                if let Ok(session) = for_cancel.get(&cancel.session_id) {
                    session.cancel().await;
                }
                Ok(())
            },
            on_receive_notification!(),
        )
        .connect_to(lines);
    let mut signals = wiring::StopSignals::listen().map_err(failure)?;
    let served = tokio::select! {
        (served, _) = futures::future::join(serving, writing) => served,
        () = signals.next() => Ok(()),
    };
    let open: Vec<_> = sessions.open.lock().expect("no holder panics").values().cloned().collect();
    futures::future::join_all(open.iter().map(|session| session.engine.send(Command::Close))).await;
    served
}
