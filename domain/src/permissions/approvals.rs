//! Questions that wait for the user.

use std::collections::HashMap;
use std::sync::Mutex;

use futures::channel::oneshot;
use ports::{Answer, Approval, Cancel, EngineError, Event};

use crate::hub::Hub;
use crate::outside::lock;

/// By call id.
#[derive(Default)]
pub struct Approvals(Mutex<HashMap<String, oneshot::Sender<Answer>>>);

impl Approvals {
    /// Gives nothing if the turn is interrupted first.
    pub async fn ask(&self, hub: &Hub, approval: Approval, cancel: &Cancel) -> Option<Answer> {
        let (call_id, (sender, receiver)) = (approval.call_id.clone(), oneshot::channel());
        lock(&self.0).insert(call_id.clone(), sender);
        hub.publish(Event::Approval(approval));
        let answer = cancel.guard(receiver).await.and_then(Result::ok);
        lock(&self.0).remove(&call_id);
        hub.publish(Event::Answered { call_id, answer: answer.clone() });
        answer
    }

    pub fn is_waiting(&self) -> bool {
        !lock(&self.0).is_empty()
    }

    pub fn answer(&self, call_id: &str, answer: Answer) -> Result<(), EngineError> {
        let sent = lock(&self.0).remove(call_id).and_then(|sender| sender.send(answer).ok());
        sent.ok_or_else(|| EngineError::usage("that question is settled already"))
    }
}
