//! A provider that is no model: it plays a script, and checks that the real tools answer as the script assumes.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::{StreamExt, stream};
use ports::{
    AssistantMessage, Endpoint, Fault, Message, ModelEvent, ModelInfo, ModelRequest, ModelSpec, ModelStream, Origin,
    Part, Provider, ProviderError, Providers, ToolCall,
};
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Debug, Deserialize)]
pub struct ReplayStep {
    pub say: String,
    pub tool: Option<String>,
    #[serde(default)]
    pub arguments: Value,
    /// The call is meant to fail.
    #[serde(default)]
    pub fails: bool,
}

#[derive(Clone)]
pub struct Replay {
    /// The last one answers whatever is asked after the others.
    steps: Arc<[ReplayStep]>,
    /// The pause before each word, so that a viewer can follow.
    pace: Duration,
    origin: Origin,
}

impl Replay {
    pub fn new(steps: Vec<ReplayStep>, pace: Duration) -> Self {
        Self { steps: steps.into(), pace, origin: Origin::default() }
    }

    fn reply(&self, messages: &[Message]) -> Result<AssistantMessage, ProviderError> {
        let stopped = |why: &str| ProviderError::new(Fault::Rejected, format!("the replay cannot go on: {why}"));
        let played = messages.iter().filter(|message| matches!(message, Message::Assistant(_))).count();
        let previous = played.checked_sub(1).and_then(|index| self.steps.get(index));
        let mut since = messages.iter().rev().take_while(|message| !matches!(message, Message::Assistant(_)));
        let result = since.find_map(|message| if let Message::Tool(result) = message { Some(result) } else { None });
        match (previous.filter(|step| step.tool.is_some()), result) {
            (Some(_), None) => return Err(stopped("it was interrupted")),
            (Some(step), Some(result)) if result.success == step.fails => return Err(stopped(&result.content)),
            _ => {}
        }
        let step = self.steps.get(played).or(self.steps.last()).ok_or_else(|| stopped("its script is empty"))?;
        let call = step.tool.clone().map(|tool| {
            Part::Call(ToolCall {
                id: format!("replay{played}"),
                tool,
                arguments: step.arguments.to_string(),
                native: None,
            })
        });
        let parts = [Part::Text { text: step.say.clone(), native: None }].into_iter().chain(call).collect();
        Ok(AssistantMessage { origin: self.origin.clone(), parts, ..AssistantMessage::default() })
    }
}

#[async_trait]
impl Providers for Replay {
    fn connect(&self, spec: &ModelSpec) -> Arc<dyn Provider> {
        Arc::new(Self { origin: Origin { model: spec.id.clone(), api: spec.endpoint.api }, ..self.clone() })
    }

    async fn window(&self, _: &ModelSpec) -> Option<u64> {
        None
    }

    async fn list_models(&self, _: &Endpoint) -> Result<Vec<ModelInfo>, ProviderError> {
        Ok(Vec::new())
    }
}

impl Provider for Replay {
    fn ask(&self, request: ModelRequest<'_>) -> ModelStream {
        let (reply, pace) = (self.reply(request.messages), self.pace);
        let text = reply.as_ref().map_or_default(AssistantMessage::text);
        let words: Vec<_> = text.split_inclusive(' ').map(|word| ModelEvent::Text(word.to_owned())).collect();
        let words = stream::iter(words).then(move |word| async move {
            if !pace.is_zero() {
                tokio::time::sleep(pace).await;
            }
            Ok(word)
        });
        words.chain(stream::iter([reply.map(ModelEvent::Done)])).boxed()
    }
}
