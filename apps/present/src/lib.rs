//! The display code that the frontends share. Nothing here is durable, and nothing here decides.

mod call;
mod safe;
mod units;

pub use call::{call_title, exit_summary, result_summary};
pub use safe::{safe, safe_json, safe_line};
pub use units::{age, amount, duration};
