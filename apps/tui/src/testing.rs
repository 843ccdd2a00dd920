//! Drives the screen with no terminal and no engine.

use std::sync::Arc;

use ports::*;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use termina::event::{KeyCode, KeyEvent};
use unicode_width::UnicodeWidthStr;

use crate::app::App;
use crate::outbox::{Desktop, Effect};
use crate::terminal::Input;

pub struct Driver {
    pub app: App,
    pub size: (u16, u16),
    pub now: Timestamp,
    /// What was sent, bar additions to the history.
    pub sent: Vec<Command>,
    /// What was copied or notified.
    pub told: Vec<String>,
    /// The next command fails with this.
    pub refusal: Option<EngineError>,
    pub answer: fn(Query) -> Reply,
}

impl Driver {
    pub fn new() -> Self {
        let (model, branch) = ("local/coder".parse().ok(), Some("main".to_owned()));
        let status = Status { root: "/p".into(), folder: "/p".into(), model, branch, ..Status::default() };
        let app = App::new(Snapshot { status, ..Snapshot::default() });
        Self {
            app,
            size: (80, 24),
            now: Timestamp(14_000),
            sent: Vec::new(),
            told: Vec::new(),
            refusal: None,
            answer: |query| panic!("{query:?}"),
        }
    }

    pub fn events(&mut self, events: impl IntoIterator<Item = Event>) -> &mut Self {
        events.into_iter().for_each(|event| self.app.apply(&event));
        self.screen();
        self
    }

    pub fn input(&mut self, input: Input) -> &mut Self {
        self.app.handle(input, self.now);
        self.screen();
        self
    }

    /// Keys by name, with spaces between.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        keys.split(' ').fold(self, |driver, key| driver.input(Input::Key(key.parse().unwrap())))
    }

    pub fn write(&mut self, text: &str) -> &mut Self {
        text.chars().fold(self, |driver, c| driver.input(Input::Key(KeyEvent::from(KeyCode::Char(c)).into())))
    }

    pub fn draft(&self) -> String {
        self.app.composer.editor.text()
    }

    /// Does what the app has asked for, and draws it.
    pub fn screen(&mut self) -> String {
        while let Some(effect) = self.app.outbox.0.pop_front() {
            match effect {
                Effect::Send(Command::Remember { .. }, _) => {}
                Effect::Send(command, then) => {
                    self.sent.push(command);
                    then(&mut self.app, self.refusal.take().map_or(Ok(()), Err));
                }
                Effect::Ask(query, then) => then(&mut self.app, Ok((self.answer)(query))),
                Effect::Act(then) => then(&mut self.app, ()),
                Effect::Desktop(Desktop::Copy(text) | Desktop::Notify(text)) => self.told.push(text),
                Effect::Desktop(_) => {}
                Effect::Quit(_) => self.sent.push(Command::Close),
            }
        }
        let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1));
        let cursor = self.app.draw(&mut buffer, self.now);
        assert!(cursor.is_none_or(|cell| buffer.area.contains(cell)));
        let row = |cells: &[ratatui::buffer::Cell]| {
            let mut hidden = 0;
            let visible = cells.iter().map(|cell| cell.symbol()).filter(|symbol| {
                let is_visible = hidden == 0;
                hidden = if is_visible { symbol.width().saturating_sub(1) } else { hidden - 1 };
                is_visible
            });
            visible.collect::<String>().trim_end().to_owned()
        };
        buffer.content.chunks(self.size.0.into()).map(row).collect::<Vec<_>>().join("\n")
    }
}

pub fn prompt(text: &str) -> Event {
    Event::Entry(Entry::User(Arc::new(UserMessage { text: text.into(), attachments: Vec::new() })))
}

pub fn reply(parts: Vec<Part>) -> Event {
    Event::Entry(Entry::Assistant(Arc::new(AssistantMessage { parts, ..AssistantMessage::default() })))
}

pub fn answer(text: &str) -> Event {
    reply(vec![Part::Text { text: text.into(), native: None }])
}

/// The argument is also its id.
pub fn call(tool: &str, argument: &str) -> Event {
    let arguments = format!(r#"{{"path": "{argument}", "pattern": "{argument}", "command": "{argument}"}}"#);
    reply(vec![Part::Call(ToolCall { id: argument.into(), tool: tool.into(), arguments, native: None })])
}

pub fn done(tool: &str, argument: &str, success: bool, content: &str, detail: Option<Detail>) -> [Event; 2] {
    let result = ToolResult {
        call_id: argument.into(),
        success,
        content: content.into(),
        elapsed_ms: 120,
        detail,
        ..Default::default()
    };
    [call(tool, argument), Event::Entry(Entry::ToolResult(Arc::new(result)))]
}
