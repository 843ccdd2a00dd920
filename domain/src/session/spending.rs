//! What a turn costs, its subagents and its side requests included.

use std::sync::Mutex;

use ports::{Entry, Usage};

use super::Session;
use crate::outside::lock;

#[derive(Default)]
pub struct Spending(Mutex<Usage>);

impl Session {
    pub fn turn_usage(&self) -> Usage {
        *lock(&self.spending.0)
    }

    pub fn start_counting(&self) {
        *lock(&self.spending.0) = Usage::default();
    }

    /// Counts what is in the log already.
    pub fn count(&self, usage: Usage) {
        *lock(&self.spending.0) += usage;
        if !self.is_main() {
            self.top().spend(usage);
        }
        self.report_context();
    }

    /// Counts a request beside the conversation.
    pub fn spend(&self, usage: Usage) {
        // If the log cannot take it, the conversation's own next entry says so.
        if !usage.is_empty() && self.journal.record(Entry::Spent { usage }).is_ok() {
            self.count(usage);
        }
    }
}
