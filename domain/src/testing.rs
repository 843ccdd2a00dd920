//! Mocks of every port, with just enough behaviour behind them to run whole turns.

mod disk;
mod extensions;
mod mocks;
mod running;
mod runtime;
mod versions;
mod world;

use std::collections::VecDeque;

use ports::{AssistantMessage, Launch, Message, Part, ToolCall};

use crate::project::Project;
pub use disk::{Disk, Node};
pub use extensions::mcp_tool;
pub use running::Running;
pub use runtime::Runtime;
pub use world::{Step, World};

/// In the project `/p`, with the user's home at `/u`.
pub fn launch() -> Launch {
    let environment = [("HOME", "/u")].into_iter().collect();
    Launch { folder: "/p".into(), home: "/u/.magi".into(), environment, flags: Default::default() }
}

pub fn project() -> Project {
    Project {
        root: "/p".into(),
        origin: "/p".into(),
        folder: "/p".into(),
        home: "/u/.magi".into(),
        user_home: Some("/u".into()),
    }
}

pub fn call(tool: &str, arguments: impl ToString) -> ToolCall {
    ToolCall { id: "c".into(), tool: tool.into(), arguments: arguments.to_string(), native: None }
}

pub fn reply(text: &str, calls: impl IntoIterator<Item = ToolCall>) -> AssistantMessage {
    let text = (!text.is_empty()).then(|| Part::Text { text: text.into(), native: None });
    AssistantMessage {
        parts: text.into_iter().chain(calls.into_iter().map(Part::Call)).collect(),
        ..Default::default()
    }
}

/// What a strict server checks: each call has one result, before anything else is said.
pub fn assert_valid(messages: &[Message]) {
    let mut open = VecDeque::new();
    for message in messages {
        match message {
            Message::Tool(result) => {
                let index = open.iter().position(|id| *id == &result.call_id);
                open.remove(index.unwrap_or_else(|| panic!("a result without a call in {messages:#?}")));
            }
            _ if !open.is_empty() => panic!("a call without a result in {messages:#?}"),
            Message::Assistant(reply) => open = reply.calls().map(|call| &call.id).collect(),
            Message::User(_) => {}
        }
    }
    assert!(open.is_empty(), "a call without a result in {messages:#?}");
}
