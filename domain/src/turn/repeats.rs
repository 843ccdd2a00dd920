//! Notices a model that keeps making the same failing call.

use std::collections::HashMap;

use ports::{Detail, ToolCall, ToolResult};

const WARN_AT: u32 = 3;
const STOP_AT: u32 = 5;

#[derive(Default)]
pub struct Repeats {
    /// By tool and arguments.
    failures: HashMap<(String, String), u32>,
}

impl Repeats {
    pub fn observe(&mut self, call: &ToolCall, result: &mut ToolResult) {
        let key = || (call.tool.clone(), call.arguments.clone());
        match (result.success, &result.detail) {
            // Running the same failing test after each attempt at a fix is ordinary work.
            (true, Some(Detail::Change { .. } | Detail::Command { .. } | Detail::Subagent { .. })) => {
                self.failures.clear()
            }
            (true, None | Some(Detail::Plan { .. })) => drop(self.failures.remove(&key())),
            (false, _) => {
                let count = self.failures.entry(key()).or_default();
                *count += 1;
                if *count >= WARN_AT {
                    result.content += &format!(
                        "\n[You have repeated this same call, and it has failed {count} times. Do something else, or tell \
                         the user what is in the way. At {STOP_AT} the turn is stopped.]"
                    );
                }
            }
        }
    }

    pub fn check(&self) -> Result<(), String> {
        match self.failures.iter().find(|(_, count)| **count >= STOP_AT) {
            Some(((tool, _), count)) => {
                Err(format!("stopped, because the model repeated one failing `{tool}` call {count} times"))
            }
            None => Ok(()),
        }
    }
}
