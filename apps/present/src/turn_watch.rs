use ports::{Entry, Event, Outcome};

/// Finds the end of one turn among the events.
#[derive(Clone, Copy, PartialEq)]
pub enum TurnWatch {
    /// Its prompt has been sent. A resumed session may first record the end of a turn that a crash cut short.
    Awaited,
    Running,
}

impl TurnWatch {
    pub fn end_in(&mut self, event: &Event) -> Option<Outcome> {
        match (*self, event) {
            (_, Event::TurnStarted { .. }) => *self = Self::Running,
            (Self::Running, Event::Entry(entry)) => return entry.outcome().cloned(),
            // The watcher fell behind, and the end may be among what was skipped.
            (Self::Running, Event::Opened { history, .. }) => {
                // A title's cost, or the user's own command, can follow the end.
                let is_of_turn =
                    |entry: &&Entry| matches!(entry, Entry::User(_) | Entry::Assistant(_) | Entry::TurnEnded { .. });
                return history.entries.iter().rfind(is_of_turn)?.outcome().cloned();
            }
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use ports::Page;

    use super::*;

    #[test]
    fn only_an_end_after_the_start_counts_even_if_it_comes_in_a_snapshot() {
        let end = Entry::TurnEnded { outcome: Outcome::Done, usage: Default::default(), elapsed_ms: 0 };
        let entries = vec![end.clone(), Entry::Spent { usage: Default::default() }];
        let snapshot = Event::Opened { session: Default::default(), history: Page { start: 0, entries } };
        for end in [Event::Entry(end), snapshot] {
            let (mut watch, start) = (TurnWatch::Awaited, Event::TurnStarted { at: Default::default() });
            assert_eq!([&end, &start, &end].map(|event| watch.end_in(event)), [None, None, Some(Outcome::Done)]);
        }
    }
}
