//! Each generation of models asks for thinking in its own way, and refuses the others.

use ports::{Effort, ModelSpec, Quirk};
use serde_json::{Value, json};

use crate::dialect::has;

const MIN_BUDGET: u32 = 1024;

pub fn set_limits(body: &mut Value, spec: &ModelSpec) {
    let version = version(&spec.id.name);
    let default_cap = if version.is_some_and(|version| version < (3, 7)) { 8192 } else { 32_000 };
    let cap = spec.max_output_tokens.unwrap_or(default_cap);
    body["max_tokens"] = cap.into();

    let is_adaptive = version.is_some_and(|version| version >= (4, 6));
    // Unless it is asked for a summary, a new model hides even its remarks between calls.
    let adaptive = json!({"type": "adaptive", "display": "summarized"});
    match spec.effort {
        None if is_adaptive && has(spec, Quirk::ReasonByDefault) => body["thinking"] = adaptive,
        // The newest models refuse `disabled`, so the field is left out.
        None | Some(Effort::None) => {}
        Some(effort) if is_adaptive => {
            body["thinking"] = adaptive;
            let effort = match effort {
                Effort::Minimal => Effort::Low,
                Effort::ExtraHigh if version < Some((4, 7)) => Effort::High,
                effort => effort,
            };
            body["output_config"] = json!({"effort": effort});
        }
        Some(effort) if cap > MIN_BUDGET => {
            let budget = match effort {
                Effort::None | Effort::Minimal => MIN_BUDGET,
                Effort::Low => 4096,
                Effort::Medium => 10_000,
                Effort::High => 16_000,
                Effort::ExtraHigh | Effort::Max => 24_000,
            };
            body["thinking"] = json!({"type": "enabled", "budget_tokens": budget.min(cap / 4 * 3).max(MIN_BUDGET)});
        }
        Some(_) => {}
    }
}

/// `(4, 5)` for `claude-haiku-4-5-20251001`, and `(3, 7)` for `claude-3.7-sonnet`.
fn version(model: &str) -> Option<(u8, u8)> {
    let mut numbers = model.split_once("claude")?.1.split(['-', '.', '@']).filter_map(|word| word.parse().ok());
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}
