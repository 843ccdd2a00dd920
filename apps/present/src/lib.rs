//! The display code that the frontends share. Nothing here is durable, and nothing here decides.

mod call;
mod changes;
mod diff;
pub mod export;
mod safe;
mod states;
mod transcript;
mod turn_watch;
mod units;

pub use call::{call_title, describe_exit, result_summary, subagent_progress};
pub use changes::{action_word, changes_summary, comment_state, status_letter};
pub use diff::{DiffLine, LineKind, changed_words, diff_lines};
pub use safe::{safe, safe_json, safe_line};
pub use states::{exit_code, live_word, mcp_state, step_mark};
pub use transcript::{Block, BlockId, Call, CallState, Content, Transcript};
pub use turn_watch::TurnWatch;
pub use units::{age, amount, count, dollars, duration};
