//! What the engine is doing now: the rule above the composer, and the input that waits.

use std::time::Duration;

use ports::{Delivery, Entry, Event, Pending, Timestamp};
use ratatui::text::Span;
use unicode_width::UnicodeWidthStr;

use crate::keys::{Action, Keymap};
use crate::text::{Rows, clip, theme};

const QUEUE_ROWS: usize = 3;

#[derive(Default)]
pub struct Activity {
    turn: Option<Timestamp>,
    shell: Option<Timestamp>,
    phase: Phase,
    queue: Vec<Pending>,
}

#[derive(Default)]
enum Phase {
    #[default]
    Working,
    Thinking,
    Compacting,
    Writing(String),
    Retrying {
        at: Timestamp,
        attempt: String,
        reason: String,
    },
}

impl Activity {
    pub fn apply(&mut self, event: &Event) {
        match event {
            Event::TurnStarted { at } => self.turn = Some(*at),
            Event::Entry(Entry::TurnEnded { .. }) => (self.turn, self.phase) = (None, Phase::Working),
            Event::ShellStarted { at, .. } => self.shell = Some(*at),
            Event::Entry(Entry::Shell(_)) => self.shell = None,
            Event::ReasoningDelta { .. } => self.phase = Phase::Thinking,
            Event::TextDelta { .. } | Event::Entry(Entry::Assistant(_) | Entry::Compacted(_)) => {
                self.phase = Phase::Working
            }
            Event::Compacting => self.phase = Phase::Compacting,
            Event::CallStarted { tool } => self.phase = Phase::Writing(tool.clone()),
            Event::Retrying { attempt, max_attempts, at, reason, .. } => {
                self.phase =
                    Phase::Retrying { at: *at, attempt: format!("{attempt}/{max_attempts}"), reason: reason.clone() };
            }
            Event::Queue { pending } => self.queue.clone_from(pending),
            _ => {}
        }
    }

    pub fn is_in_turn(&self) -> bool {
        self.turn.is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.turn.or(self.shell).is_some()
    }

    pub fn is_at_rest(&self) -> bool {
        !self.is_busy() && self.queue.is_empty()
    }

    /// How soon a clock on the screen changes. At rest there is none.
    pub fn next_tick(&self, now: Timestamp) -> Option<Duration> {
        let elapsed = now.since(self.turn.or(self.shell)?);
        Some(Duration::from_millis(u64::from(1000 - elapsed.subsec_millis())))
    }

    pub fn queue_rows(&self, keymap: &Keymap, rows: &mut Rows) {
        for (index, Pending { text, delivery }) in self.queue.iter().enumerate().take(QUEUE_ROWS) {
            let label = if *delivery == Delivery::Steer { "next step: " } else { "afterwards: " };
            let hint = match index {
                0 => format!("{} takes it back", keymap.key(Action::Withdraw)),
                _ if index + 1 == QUEUE_ROWS && self.queue.len() > QUEUE_ROWS => {
                    format!("and {} more", self.queue.len() - QUEUE_ROWS)
                }
                _ => String::new(),
            };
            rows.single(&[Span::styled(label, theme::ACCENT)], Span::raw(text), &hint);
        }
    }

    pub fn label(&self, now: Timestamp) -> Option<Span<'static>> {
        let seconds = now.since(self.turn.or(self.shell)?).as_secs();
        let doing = match &self.phase {
            Phase::Working => "working".to_owned(),
            Phase::Thinking => "thinking".to_owned(),
            Phase::Compacting => "compacting".to_owned(),
            Phase::Writing(tool) => format!("preparing {tool}"),
            Phase::Retrying { at, attempt, reason } => {
                let left = at.since(now).as_millis().div_ceil(1000);
                let when = if left > 0 { format!(" in {left}s") } else { String::new() };
                return Some(Span::styled(format!("attempt {attempt}{when}: {reason}"), theme::WARNING));
            }
        };
        Some(Span::styled(format!("{doing} {}:{:02}", seconds / 60, seconds % 60), theme::ACCENT))
    }
}

/// A horizontal rule with words set into its two ends.
pub fn rule(left: Option<Span<'_>>, right: &str, width: usize) -> Vec<Span<'static>> {
    let right = if right.is_empty() || right.width() + 24 > width { String::new() } else { format!(" {right} ──") };
    let left = left.map(|span| {
        Span::styled(format!(" {} ", clip(&span.content, width.saturating_sub(right.width() + 5))), span.style)
    });
    let left = left.unwrap_or_default();
    let fill = "─".repeat(width.saturating_sub(2 + left.width() + right.width()));
    vec![Span::styled("──", theme::DIM), left, Span::styled(fill + &right, theme::DIM)]
}
