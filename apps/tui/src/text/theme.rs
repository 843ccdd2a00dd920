//! Only the terminal's own palette, and none of its whites, blacks or yellows, so light and dark both read well.
//! Colour never carries a meaning alone.

use ratatui::style::Style;

pub const PLAIN: Style = Style::new();
pub const DIM: Style = Style::new().dim();
pub const BOLD: Style = Style::new().bold();
pub const ACCENT: Style = Style::new().cyan();
pub const HEADING: Style = ACCENT.bold();
pub const GOOD: Style = Style::new().green();
pub const BAD: Style = Style::new().red();
pub const ALARM: Style = BAD.bold();
pub const WARNING: Style = Style::new().magenta().bold();
pub const THOUGHT: Style = DIM.italic();
pub const CHOSEN: Style = Style::new().reversed();

pub const KEYWORD: Style = Style::new().magenta();
pub const STRING: Style = GOOD;
pub const NUMBER: Style = ACCENT;
pub const COMMENT: Style = DIM;
