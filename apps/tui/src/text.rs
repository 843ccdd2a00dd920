//! Turns text into styled rows of a given width.

mod highlight;
mod markdown;
mod rows;
pub mod theme;

pub use highlight::Highlighter;
pub use markdown::{code_blocks, markdown};
pub use rows::{Row, Rows, breaks, clip, draw_line, draw_rows};
