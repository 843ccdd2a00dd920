use ports::{DiffScope, ReviewAction};

use super::{Review, Wish};
use crate::dialog::Stroke;
use crate::keys::Action;

pub const KEYS: &[(&str, &str)] = &[
    ("j k, arrows", "Move; PgUp, PgDn and Space by pages; h and l between the columns"),
    ("] [", "Next and previous hunk"),
    ("n p", "Next and previous file"),
    ("Tab", "Uncommitted, last turn, branch"),
    ("c, Enter", "Comment on the line, or edit the comment"),
    ("v", "Start a range of lines"),
    ("r d", "Resolve or reopen the comment; delete it"),
    ("S", "Send the unresolved comments to the model"),
    ("m", "Mark the file as seen, and go on"),
    ("e", "Open the file in $EDITOR at the line"),
    ("u U z", "Revert the hunk; revert the file; undo that"),
    ("s", "Side by side or not, on a wide screen"),
    ("R", "Refresh"),
    ("q, Esc", "Close"),
];
const PAGE: isize = 15;

impl Review {
    pub fn handle(&mut self, stroke: Stroke) -> Option<Wish> {
        if self.is_writing() {
            return self.write(stroke);
        }
        self.news = None;
        let key = match stroke {
            Stroke::Char(key) => key,
            Stroke::Action(Action::Send) => 'c',
            Stroke::Action(Action::Left) => 'h',
            Stroke::Action(Action::Right) => 'l',
            Stroke::Action(Action::Help) => '?',
            Stroke::Action(Action::FollowUp) => return self.next_scope(),
            _ if stroke.closes() && self.sheet.mark.is_some() => 'v',
            _ if stroke.closes() => 'q',
            _ => return stroke.rows(PAGE).and_then(|rows| self.travel(rows)),
        };
        match key {
            'j' | 'k' | ' ' => return self.travel(if key == ' ' { PAGE } else { direction(key == 'j') }),
            'h' | 'l' => self.sheet.is_on_old = key == 'h',
            'n' | 'p' => self.step_file(direction(key == 'n')),
            ']' | '[' if !self.sheet.step_hunk(direction(key == ']')) => self.step_file(direction(key == ']')),
            'm' if self.files.toggle_seen() => self.step_file(1),
            'v' => self.sheet.mark = self.sheet.mark.xor(Some(self.sheet.cursor)),
            's' => self.is_narrow = !self.is_narrow,
            'c' => self.begin_comment(),
            'q' => self.is_open = false,
            _ => return self.wish(key),
        }
        None
    }

    fn wish(&mut self, key: char) -> Option<Wish> {
        let (file, comment) = (self.files.current(), self.sheet.comment());
        let revert = |hunk| {
            file.map(|file| ReviewAction::Revert {
                scope: self.scope.clone(),
                path: file.path.clone(),
                version: file.version.clone(),
                hunk,
            })
        };
        Some(match key {
            'r' => Wish::Act(ReviewAction::Resolve { id: comment?.id, resolved: !comment?.resolved }, ""),
            'd' => {
                self.draft.editor.hold(&comment?.text);
                Wish::Act(ReviewAction::Delete { id: comment?.id }, "deleted; Ctrl-Y in a comment brings its text back")
            }
            'u' | 'U' if file?.status == ports::FileStatus::Added => {
                Wish::Act(revert(None)?, "the new file is deleted; z undoes that")
            }
            'u' => Wish::Act(revert(Some(self.sheet.line()?.hunk))?, "the hunk is reverted; z undoes that"),
            'U' => Wish::Act(revert(None)?, "the file is reverted; z undoes that"),
            'z' => Wish::Act(ReviewAction::UndoRevert, "the revert is undone"),
            'e' => Wish::Edit(
                file?.path.clone(),
                comment.map(|comment| comment.line).or(self.sheet.line().map(|line| line.new)).unwrap_or(1).max(1),
            ),
            'S' if self.files.comments.iter().all(|comment| comment.resolved) => {
                self.news = Some(Ok("there is no unresolved comment to send"));
                return None;
            }
            'S' => {
                self.is_open = false;
                Wish::Send
            }
            'R' => Wish::Refresh,
            '?' => Wish::Help,
            _ => return None,
        })
    }

    fn travel(&mut self, rows: isize) -> Option<Wish> {
        self.sheet.step(rows);
        None
    }

    fn step_file(&mut self, by: isize) {
        if self.files.step(by) {
            self.rebuild();
        }
    }

    fn next_scope(&mut self) -> Option<Wish> {
        self.set_scope(match self.scope {
            DiffScope::Uncommitted => DiffScope::LastTurn,
            DiffScope::LastTurn => DiffScope::Branch(None),
            DiffScope::Branch(_) => DiffScope::Uncommitted,
        });
        Some(Wish::Refresh)
    }

    fn begin_comment(&mut self) {
        // Were no field to open, the comment's letters would run as commands.
        self.sheet.settle();
        let (text, path, scope) = (String::new(), self.sheet.path.clone(), self.scope.clone());
        self.draft.action = match (self.sheet.comment(), self.sheet.range()) {
            (Some(comment), _) => {
                self.draft.turn_to(Some(comment));
                Some(ReviewAction::Edit { id: comment.id, text })
            }
            (None, range) => {
                self.draft.turn_to(None);
                range.map(|(side, line, end_line)| ReviewAction::Add { scope, path, side, line, end_line, text })
            }
        };
    }

    fn write(&mut self, stroke: Stroke) -> Option<Wish> {
        let editor = &mut self.draft.editor;
        match stroke {
            _ if stroke.closes() => self.draft.action = None,
            Stroke::Action(Action::Send) => {
                let mut action = self.draft.action.take().filter(|_| !editor.text().trim().is_empty())?;
                // The agent may have moved the line while the comment was typed, and the cursor has followed it.
                if let ReviewAction::Add { side, line, end_line, .. } = &mut action {
                    let Some(range) = self.sheet.range().filter(|_| !self.sheet.has_lost_place) else {
                        self.news =
                            Some(Err("not saved: that line has changed. `c` on another brings the text back".into()));
                        return None;
                    };
                    (*side, *line, *end_line) = range;
                }
                if let ReviewAction::Add { text, .. } | ReviewAction::Edit { text, .. } = &mut action {
                    *text = editor.text();
                }
                (self.sheet.mark, self.draft.is_saving) = (None, true);
                return Some(Wish::Act(action, ""));
            }
            Stroke::Char(c) => editor.type_char(c),
            Stroke::Paste(text) => editor.paste(&text),
            Stroke::Action(action @ (Action::Up | Action::Down)) => {
                editor.move_by_row(direction(action == Action::Down), self.draft.width);
            }
            Stroke::Action(action) => editor.act(action),
            Stroke::Scroll(_) => {}
        }
        None
    }
}

fn direction(forwards: bool) -> isize {
    if forwards { 1 } else { -1 }
}
