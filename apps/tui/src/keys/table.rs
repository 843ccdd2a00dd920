pub struct ActionRow {
    pub action: Action,
    /// Its name in the settings.
    pub name: &'static str,
    pub keys: &'static str,
    pub help: &'static str,
    pub group: &'static str,
}

macro_rules! actions {
    ($($group:literal { $($action:ident $name:literal $keys:literal $help:literal,)+ })+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $($($action),+),+ }

        pub const ACTIONS: &[ActionRow] =
            &[$($(ActionRow { action: Action::$action, name: $name, keys: $keys, help: $help, group: $group }),+),+];
    };
}

actions! {
    "Working" {
        Send "send" "enter" "Send; during a turn, steer it",
        Newline "newline" "ctrl-j shift-enter alt-enter" "New line",
        FollowUp "follow_up" "tab" "Complete, or queue for after the turn",
        Withdraw "withdraw" "alt-up" "Take queued text back",
        Interrupt "interrupt" "esc" "Interrupt, or close; twice, go back",
        NextMode "next_mode" "shift-tab" "Workspace, read-only or ask",
        Clear "clear" "ctrl-c" "Clear the draft; else stop; else leave",
        Leave "leave" "ctrl-d" "Leave, when the draft is empty",
        History "history" "ctrl-r" "Search earlier prompts",
        Editor "editor" "ctrl-g" "Edit the draft in $EDITOR",
        PasteImage "paste_image" "ctrl-v" "Attach the clipboard's image",
        Suspend "suspend" "ctrl-z" "Suspend",
        Help "help" "f1" "This help; also ? on an empty draft",
    }
    "Reading" {
        OpenOutput "open_output" "ctrl-o" "Open or fold all output; a click, one",
        PageUp "page_up" "pgup" "Page up",
        PageDown "page_down" "pgdn" "Page down",
        ScrollUp "scroll_up" "shift-up" "Scroll up",
        ScrollDown "scroll_down" "shift-down" "Scroll down",
        Top "top" "ctrl-home" "Go to the start",
        Latest "latest" "ctrl-end" "Go to the end",
        PreviousPrompt "previous_prompt" "ctrl-up alt-p" "Go to the previous prompt",
        NextPrompt "next_prompt" "ctrl-down alt-n" "Go to the next prompt",
        Search "search" "ctrl-s" "Search the conversation",
        Copy "copy" "alt-c" "Copy the last answer",
        Redraw "redraw" "ctrl-l" "Redraw the screen",
    }
    "Editing" {
        Up "up" "up ctrl-p" "Up, or the previous prompt",
        Down "down" "down ctrl-n" "Down, or the next prompt",
        Left "left" "left ctrl-b" "Left",
        Right "right" "right ctrl-f" "Right",
        WordLeft "word_left" "alt-b ctrl-left alt-left" "A word left",
        WordRight "word_right" "alt-f ctrl-right alt-right" "A word right",
        LineStart "line_start" "ctrl-a home" "Start of the line",
        LineEnd "line_end" "ctrl-e end" "End of the line",
        Backspace "backspace" "backspace ctrl-h shift-backspace" "Delete to the left",
        Delete "delete" "delete" "Delete to the right",
        CutToSpace "cut_to_space" "ctrl-w" "Cut back to a space",
        CutWordLeft "cut_word_left" "alt-backspace ctrl-backspace" "Cut a word to the left",
        CutWordRight "cut_word_right" "alt-d" "Cut a word to the right",
        CutToStart "cut_to_start" "ctrl-u" "Cut to the start of the line",
        CutToEnd "cut_to_end" "ctrl-k" "Cut to the end of the line",
        Yank "yank" "ctrl-y" "Put back what was cut",
        Transpose "transpose" "ctrl-t" "Swap two characters",
        Undo "undo" "ctrl-_ ctrl-/ ctrl--" "Undo",
        Redo "redo" "alt-_ alt-/" "Redo",
    }
}
