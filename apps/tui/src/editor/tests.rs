use proptest::prelude::*;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::*;
use crate::keys::ACTIONS;

fn typed(text: &str) -> Editor {
    let mut editor = Editor::default();
    text.chars().for_each(|c| editor.type_char(c));
    editor
}

fn cursor(editor: &Editor, width: u16) -> Position {
    let area = Rect::new(0, 0, width, 9);
    editor.layout(width.into()).draw(area, &mut Buffer::empty(area)).unwrap()
}

#[test]
fn the_cursor_moves_by_whole_characters_and_sits_in_their_cells() {
    let mut editor = typed("10\u{202f}km 한글 e\u{301}👩‍👩‍👧");
    let mut columns = vec![cursor(&editor, 40).x];
    for action in [Action::Left, Action::Left, Action::WordLeft, Action::WordLeft, Action::WordLeft, Action::WordRight]
    {
        editor.act(action);
        columns.push(cursor(&editor, 40).x);
    }
    assert_eq!(columns, [14, 12, 11, 6, 3, 0, 2]);
}

#[test]
fn a_large_paste_is_one_unit_and_comes_back_whole() {
    let mut editor = typed("see ");
    editor.paste(&"한\r\n".repeat(500));
    "한글".chars().for_each(|c| editor.type_char(c));
    editor.act(Action::Backspace);
    assert_eq!((editor.text(), editor.layout(40).height()), (format!("see {}한", "한\n".repeat(500)), 1));
    [Action::Backspace, Action::Backspace].into_iter().for_each(|action| editor.act(action));
    assert_eq!(editor.text(), "see ");
    editor.act(Action::Undo);
    assert_eq!(editor.text().lines().count(), 500);
}

#[test]
fn cuts_can_be_put_back_and_undo_takes_a_word_at_a_time() {
    let mut editor = typed("one two three");
    editor.act(Action::Undo);
    assert_eq!(editor.text(), "one two ");
    [Action::CutWordLeft, Action::LineStart, Action::Yank].into_iter().for_each(|action| editor.act(action));
    assert_eq!(editor.text(), "two one ");
    let mut editor = typed("cd a/b-c.rs dc");
    [Action::Transpose, Action::CutToSpace, Action::CutToSpace].into_iter().for_each(|action| editor.act(action));
    assert_eq!((&*editor.text(), &*editor.cut), ("cd ", "a/b-c.rs cd"));
}

#[test]
fn up_and_down_follow_the_wrapped_rows() {
    let mut editor = typed("one two three\nx");
    assert!(editor.move_by_row(-1, 9) && editor.move_by_row(-1, 9) && !editor.move_by_row(-1, 9));
    assert_eq!(editor.before_cursor(), "o");
}

proptest! {
    #[test]
    fn any_edits_can_be_undone(steps in prop::collection::vec((0..ACTIONS.len(), "[a 한\u{301}\u{202f}\n\t\x1b\u{10f000}]{0,3}"), 0..30), width in 1..9u16) {
        let mut editor = Editor::default();
        for (action, text) in &steps {
            editor.paste(text);
            editor.act(ACTIONS[*action].action);
            editor.move_by_row(*action as isize % 3 - 1, width.into());
            prop_assert!(cursor(&editor, width).x < width);
        }
        (0..2 * steps.len()).for_each(|_| editor.act(Action::Undo));
        prop_assert!(editor.is_empty());
    }
}
