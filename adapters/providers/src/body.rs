//! Builds request bodies, serialising each message once.

use std::sync::Arc;

use bytes::Bytes;
use ports::{Message, ModelRequest, ModelSpec, SessionId, Setup};
use serde_json::Value;

use crate::dialect::{Dialect, Input};

const CLOSE: &[u8] = b"]}";

/// The last body sent. The next one is the same bytes with more added, in place.
#[derive(Default)]
pub struct BodyCache {
    conversation: Option<(SessionId, Arc<Setup>)>,
    bytes: Arc<Vec<u8>>,
    messages: Vec<Message>,
    /// After the envelope and after each group: how many messages and how many bytes lie before that point.
    marks: Vec<(usize, usize)>,
}

struct Shared(Arc<Vec<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

fn is_assistant(message: &Message) -> bool {
    matches!(message, Message::Assistant(_))
}

impl BodyCache {
    pub fn encode(&mut self, dialect: &dyn Dialect, spec: &ModelSpec, request: ModelRequest<'_>) -> Bytes {
        let same = |(id, setup): &(SessionId, Arc<Setup>)| id == request.session && Arc::ptr_eq(setup, request.setup);
        if !self.conversation.as_ref().is_some_and(same) {
            *self = Self::start(dialect.envelope(spec, request), request);
        }
        let messages = request.messages;
        let mut done = self.keep_common_prefix(messages, dialect.marks_newest(spec));
        let bytes = Arc::make_mut(&mut self.bytes);
        while let Some(first) = messages.get(done) {
            let (start, mut is_lasting) = (done, true);
            let items = if let Message::Assistant(message) = first {
                done += 1;
                dialect.assistant(spec, message)
            } else {
                done += messages[start..].iter().take_while(|message| !is_assistant(message)).count();
                let caller = match messages[..start].last() {
                    Some(Message::Assistant(caller)) => Some(&**caller),
                    _ => None,
                };
                let is_newest = done == messages.len();
                is_lasting = !(is_newest && dialect.marks_newest(spec));
                dialect.input(spec, &Input::new(spec, caller, &messages[start..done], is_newest))
            };
            items.iter().for_each(|item| push_item(bytes, item));
            if is_lasting {
                self.messages.extend_from_slice(&messages[start..done]);
                self.marks.push((done, bytes.len()));
            }
        }
        bytes.extend_from_slice(CLOSE);
        Bytes::from_owner(Shared(self.bytes.clone()))
    }

    fn start(envelope: Value, request: ModelRequest<'_>) -> Self {
        let mut bytes = envelope.to_string().into_bytes();
        bytes.truncate(bytes.len() - CLOSE.len());
        let conversation = Some((request.session.clone(), request.setup.clone()));
        Self { conversation, marks: vec![(0, bytes.len())], bytes: Arc::new(bytes), messages: Vec::new() }
    }

    /// Cuts back to the last group that `messages` has unchanged, and says how many messages that leaves.
    fn keep_common_prefix(&mut self, messages: &[Message], marks_newest: bool) -> usize {
        let common = self.messages.iter().zip(messages).take_while(|(old, new)| old.is(new)).count();
        let ends_a_group = |count: usize| {
            count == 0 || is_assistant(&messages[count - 1]) || messages.get(count).map_or(!marks_newest, is_assistant)
        };
        let kept = self.marks.iter().rposition(|&(count, _)| count <= common && ends_a_group(count)).unwrap_or(0);
        let (count, length) = self.marks[kept];
        self.marks.truncate(kept + 1);
        self.messages.truncate(count);
        Arc::make_mut(&mut self.bytes).truncate(length);
        count
    }
}

fn push_item(bytes: &mut Vec<u8>, item: &Value) {
    if bytes.last() != Some(&b'[') {
        bytes.push(b',');
    }
    serde_json::to_writer(bytes, item).expect("a JSON value always serialises");
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use ports::{Api, AssistantMessage, Quirk};
    use proptest::prelude::*;

    use super::*;
    use crate::dialect::{self, Decoder};
    use crate::testing::{assistant, call, result, setup, spec, user};

    #[derive(Default)]
    struct Counting(AtomicUsize);

    impl Dialect for Counting {
        fn route(&self, _: &ModelSpec) -> String {
            String::new()
        }
        fn envelope(&self, _: &ModelSpec, _: ModelRequest<'_>) -> Value {
            serde_json::json!({"messages": []})
        }
        fn assistant(&self, _: &ModelSpec, _: &AssistantMessage) -> Vec<Value> {
            vec![self.0.fetch_add(1, Relaxed).into()]
        }
        fn input(&self, _: &ModelSpec, _: &Input<'_>) -> Vec<Value> {
            vec![self.0.fetch_add(1, Relaxed).into()]
        }
        fn decoder(&self) -> Box<dyn Decoder> {
            unreachable!()
        }
    }

    #[test]
    fn each_message_is_serialised_once() {
        let (dialect, spec, setup, session) =
            (Counting::default(), spec(Api::Chat, "m", &[]), setup(), SessionId::default());
        let (mut cache, mut messages) = (BodyCache::default(), vec![user("go")]);
        for _ in 0..50 {
            messages.extend([assistant(&spec, vec![call("c", "{}")]), result("c", "ok")]);
            cache.encode(&dialect, &spec, ModelRequest { session: &session, setup: &setup, messages: &messages });
        }
        assert_eq!(dialect.0.into_inner(), messages.len());
    }

    proptest! {
        #[test]
        fn a_cached_body_equals_a_fresh_one_however_the_history_changes(api in 0..3usize, edits in prop::collection::vec(0..5u8, 1..25)) {
            let (spec, setup, session) = (spec(Api::ALL[api], "anthropic/m", &[Quirk::Router]), setup(), SessionId::default());
            let (dialect, mut cache, mut messages) = (dialect::of(Api::ALL[api]), BodyCache::default(), Vec::new());
            for (n, edit) in edits.into_iter().enumerate() {
                let text = n.to_string();
                match edit {
                    0 => messages.push(user(&text)),
                    1 => messages.push(assistant(&spec, vec![call(&text, "{}")])),
                    2 => messages.push(result(&text, "ok")),
                    3 => drop(messages.pop()),
                    _ => messages.iter_mut().take(1).for_each(|first| *first = user(&text)),
                }
                let request = ModelRequest { session: &session, setup: &setup, messages: &messages };
                let body = cache.encode(dialect, &spec, request);
                prop_assert!(serde_json::from_slice::<Value>(&body).is_ok());
                prop_assert_eq!(body, BodyCache::default().encode(dialect, &spec, request));
            }
        }
    }
}
