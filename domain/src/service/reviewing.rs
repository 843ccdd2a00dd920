//! The review's commands. They work with or without an open session.

use ports::{EngineError, Event, ReviewAction};

use super::SessionEngine;
use crate::review::{Review, Whose, comments};

impl SessionEngine {
    pub(super) async fn review(&self) -> Result<Review, EngineError> {
        let (project, session) = match self.session() {
            Ok(session) => (session.project.clone(), Whose::Open(session.journal.past())),
            Err(_) => (self.in_project(|_, project, _| Ok(project)).await?, Whose::Latest),
        };
        Ok(Review { outside: self.outside.clone(), project, session })
    }

    pub(super) async fn act_on_review(&self, action: ReviewAction) -> Result<(), EngineError> {
        let (review, reverts) = (self.review().await?, self.reverts.clone());
        let is_new_comment = matches!(action, ReviewAction::Add { .. });
        let acting = self.outside.blocking(move |_| match action {
            ReviewAction::Add { scope, path, side, line, end_line, text } => {
                review.add_comment(scope, &path, side, (line, end_line), &text).map(Some)
            }
            ReviewAction::Edit { id, text } => review.edit_comment(id, &text).map(Some),
            ReviewAction::Resolve { id, resolved } => review.resolve_comment(id, resolved).map(Some),
            ReviewAction::Delete { id } => review.delete_comment(id).map(Some),
            ReviewAction::Revert { scope, path, version, hunk } => {
                reverts.revert(&review, &scope, &path, &version, hunk).map(|()| None)
            }
            ReviewAction::UndoRevert => reverts.undo(&review).map(|()| None),
        });
        if let Some(book) = acting.await? {
            self.hub.update(|status| status.waiting_comments = comments::waiting(&book));
            if is_new_comment {
                self.hub.publish(Event::Commented { id: book.last_id });
            }
        }
        Ok(())
    }
}
